#include "tools/cli/classes.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/labels.h"

namespace inlay::cli {
namespace {

constexpr int kUsualTop = 5;

}  // namespace

Ranker::Ranker(const Request& request) : top_(request.top), labels_path_(request.labels) {
  if (labels_path_.empty()) return;
  labels_ = read_labels(labels_path_);
  if (top_ == 0) top_ = kUsualTop;
}

void Ranker::check(const TensorInfo& output) const {
  if (!wanted()) return;
  const Sizes sizes = to_sizes(output.type.shape);
  const int64_t classes = element_count(sizes);
  if (std::ranges::count(sizes, classes) == 0) {
    refuse("output '{}' is {}, not one list of scores, so it has no top classes", output.name,
           to_string(sizes));
  }
  if (!labels_path_.empty() && std::ssize(labels_) != classes) {
    refuse("{} has {} line(s), but output '{}' has {} classes; give one label on each line{}",
           labels_path_, labels_.size(), output.name, classes,
           std::ssize(labels_) + 1 == classes ? ". The first class may be 'background'" : "");
  }
}

std::vector<RankedClass> Ranker::rank(const Tensor& scores) const {
  if (!wanted()) return {};
  Sizes order(scores.count());
  std::iota(order.begin(), order.end(), 0);
  const auto last = order.begin() + std::min(top_, scores.count());
  std::ranges::partial_sort(order, last, {}, [&](int64_t index) {
    const double score = scores.value(index);
    return std::pair(std::isnan(score) ? HUGE_VAL : -score, index);
  });
  order.erase(last, order.end());

  std::vector<RankedClass> classes;
  for (const int64_t index : order) {
    classes.push_back({index, scores.value(index), labels_.empty() ? "" : labels_[index]});
  }
  return classes;
}

}  // namespace inlay::cli

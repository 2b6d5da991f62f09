#include "ops/shuffle.h"

namespace inlay::ops {
namespace {

// In between, the shallow picture has these six axes. The deep one has the image, then the channel
// and the two within a block in any order, and then the row and the column of blocks.
constexpr int64_t kImage = 0;
constexpr int64_t kChannel = 1;
constexpr int64_t kRow = 2;
constexpr int64_t kRowWithin = 3;
constexpr int64_t kColumn = 4;
constexpr int64_t kColumnWithin = 5;
constexpr int64_t kAxes = 6;

// `places` has the deep form's axis for each of the shallow form's, and `split` the latter's sizes.
std::optional<Shuffle> between(const Sizes& deep, const Sizes& shallow, const Sizes& split,
                               const Sizes& places) {
  const Sizes blocks = {split[kImage], split[kChannel] * split[kRowWithin] * split[kColumnWithin],
                        split[kRow], split[kColumn]};
  const Sizes pixels = {split[kImage], split[kChannel], split[kRow] * split[kRowWithin],
                        split[kColumn] * split[kColumnWithin]};
  if (deep != blocks || shallow != pixels || element_count(split) == 0 || places[kImage] != 0 ||
      places[kRow] != kAxes - 2 || places[kColumn] != kAxes - 1) {
    return std::nullopt;
  }
  const auto stride = [&](int64_t axis) {
    int64_t product = 1;
    for (const int64_t other : {kChannel, kRowWithin, kColumnWithin}) {
      if (places[other] > places[axis]) product *= split[other];
    }
    return product;
  };
  return Shuffle{.height = split[kRowWithin],
                 .width = split[kColumnWithin],
                 .channel_stride = stride(kChannel),
                 .row_stride = stride(kRowWithin),
                 .column_stride = stride(kColumnWithin)};
}

}  // namespace

std::optional<Shuffle> shuffle_of(const graph::Graph& graph, const graph::Node& node) {
  if (!graph::is_any_of<graph::Reshape>(node.op)) return std::nullopt;
  const graph::Node* middle = graph.producer(node.inputs[0]);
  const auto* transpose = middle != nullptr ? std::get_if<graph::Transpose>(&middle->op) : nullptr;
  if (transpose == nullptr || transpose->axes.size() != kAxes) return std::nullopt;
  const graph::Node* first = graph.producer(middle->inputs[0]);
  if (first == nullptr || !graph::is_any_of<graph::Reshape>(first->op)) return std::nullopt;

  Sizes axes = transpose->axes;
  Sizes inverse(kAxes);
  for (int64_t i = 0; i < kAxes; ++i) inverse[axes[i] = graph::resolve_axis(axes[i], kAxes)] = i;

  const Sizes from = graph.sizes(first->inputs[0]);
  const Sizes to = graph.sizes(node.output);
  std::optional<Shuffle> shuffle = between(from, to, graph.sizes(middle->output), axes);
  const bool to_space = shuffle.has_value();
  if (!to_space) shuffle = between(to, from, graph.sizes(first->output), inverse);
  if (shuffle) {
    shuffle->source = first->inputs[0];
    shuffle->to_space = to_space;
  }
  return shuffle;
}

}  // namespace inlay::ops

#include "runtime/planner/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace inlay::runtime {
namespace {

// A ring holds a picture of one image, with its rows outermost.
Sizes ring_strides(const Tensor& tensor) {
  Sizes sizes = tensor.sizes;
  sizes.back() = tensor.ring->columns;
  ops::Order order = tensor.order;
  std::erase(order, 0);
  if (sizes.size() == 4)
    std::ranges::stable_partition(order, [](int64_t axis) { return axis == 2; });
  return ops::dense_strides(sizes, order);
}

}  // namespace

std::string Tensor::type_text() const {
  return fmt::format("{} {} {}", to_string(dtype), to_string(sizes), ops::describe(order));
}

int64_t Tensor::ring_bytes() const {
  return round_up(ring->rows * ring->columns * sizes[1] * size_of(dtype), ops::kAlignment);
}

TensorId Schedule::root_of(TensorId id) const {
  const Home& home = tensors[id].home;
  if (const auto* region = std::get_if<Region>(&home)) return root_of(region->parent);
  const auto* overlay = std::get_if<Overlay>(&home);
  return overlay != nullptr ? root_of(overlay->parent) : id;
}

Location Schedule::locate(TensorId id) const {
  const Tensor& tensor = tensors[id];
  if (const auto* region = std::get_if<Region>(&tensor.home)) {
    const Location parent = locate(region->parent);
    Location location = {parent.root, std::inner_product(region->start.begin(), region->start.end(),
                                                         parent.strides.begin(), parent.offset)};
    for (const int64_t axis : region->axes) location.strides.push_back(parent.strides[axis]);
    for (size_t i = 0; i < region->steps.size(); ++i) location.strides[i] *= region->steps[i];
    return location;
  }
  const auto* overlay = std::get_if<Overlay>(&tensor.home);
  Location location = overlay != nullptr ? locate(overlay->parent) : Location{id, 0};
  location.strides =
      tensor.ring ? ring_strides(tensor) : ops::dense_strides(tensor.sizes, tensor.order);
  return location;
}

std::vector<ops::Range> Schedule::runs() const {
  std::vector<ops::Range> runs(steps.size());
  for (int64_t index = 0; index < std::ssize(steps); ++index) runs[index] = {index, index + 1};
  for (const Sweep& sweep : sweeps) {
    std::fill_n(runs.begin() + sweep.steps.begin, sweep.steps.size(), sweep.steps);
  }
  return runs;
}

size_t Schedule::dense_axes(TensorId id) const {
  const Tensor& tensor = tensors[id];
  const Sizes strides = locate(id).strides;
  const Sizes dense = ops::dense_strides(tensor.sizes, tensor.order);
  const ops::Order axes = ops::significant_axes(tensor.sizes, tensor.order);
  const auto gap = std::ranges::find_if(std::views::reverse(axes),
                                        [&](int64_t axis) { return strides[axis] != dense[axis]; });
  return gap - axes.rbegin();
}

bool Schedule::has_gaps(TensorId id) const {
  return dense_axes(id) < ops::significant_axes(tensors[id].sizes, tensors[id].order).size();
}

std::vector<ops::Range> Schedule::lifetimes() const {
  const std::vector<ops::Range> together = runs();
  std::vector<ops::Range> spans(tensors.size());
  for (size_t index = 0; index < steps.size(); ++index) {
    const auto touch = [&](TensorId id) {
      if (id == kNoTensor) return;
      ops::Range& span = spans[root_of(id)];
      span = span.joined(together[index]);
    };
    for (const TensorId input : steps[index].inputs) touch(input);
    touch(steps[index].output);
  }
  return spans;
}

}  // namespace inlay::runtime

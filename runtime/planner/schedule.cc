#include "runtime/planner/schedule.h"

#include <numeric>

namespace inlay::runtime {

Location Schedule::locate(TensorId id) const {
  const Tensor& tensor = tensors[id];
  if (const auto* region = std::get_if<Region>(&tensor.home)) {
    const Location parent = locate(region->parent);
    Location location = {parent.root, std::inner_product(region->start.begin(), region->start.end(),
                                                         parent.strides.begin(), parent.offset)};
    for (const int64_t axis : region->axes) location.strides.push_back(parent.strides[axis]);
    return location;
  }
  const auto* overlay = std::get_if<Overlay>(&tensor.home);
  Location location = overlay != nullptr ? locate(overlay->parent) : Location{id, 0};
  location.strides = ops::dense_strides(tensor.sizes, tensor.order);
  return location;
}

std::vector<ops::Range> Schedule::lifetimes() const {
  std::vector<ops::Range> spans(tensors.size());
  for (int64_t index = 0; index < std::ssize(steps); ++index) {
    const auto touch = [&](TensorId id) {
      if (id == kNoTensor) return;
      ops::Range& span = spans[locate(id).root];
      span = {span.empty() ? index : span.begin, index + 1};
    };
    for (const TensorId input : steps[index].inputs) touch(input);
    touch(steps[index].output);
  }
  return spans;
}

}  // namespace inlay::runtime

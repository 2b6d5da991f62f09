// GridSample, along any number of axes.

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/geometry.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::GridSample;
using Mode = graph::Resize::Mode;
using Place = std::array<double, graph::kMaxRank>;  // In pixels, along each spatial axis.

constexpr double kCubicA = -0.75;  // As in ONNX and PyTorch.

// Where the border rule takes a coordinate along an axis of `size` pixels.
double within_border(const GridSample& op, double at, double size) {
  if (op.border == GridSample::Border::zeros) return at;
  if (op.border == GridSample::Border::reflect && size > 1) {
    const double mirror = op.align_corners ? 0 : -0.5;
    const double period = 2 * (size - 1 - 2 * mirror);
    at = mirror + std::abs(std::remainder(at - mirror, period));
  }
  return std::clamp(at, 0.0, size - 1);
}

double in_pixels(const GridSample& op, double coordinate, double size) {
  const double at =
      op.align_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
  return op.mode == Mode::cubic ? at : within_border(op, at, size);
}

// Interpolates along `axis` of one channel, and the axes after it. `corner` has the earlier ones
// applied.
double sample(const GridSample& op, const Strided& plane, const std::byte* corner,
              const Place& place, size_t axis) {
  if (axis == plane.rank) return plane.read(corner);
  const auto size = static_cast<double>(plane.sizes[axis]);
  const auto pixel = [&](double at) {
    at = within_border(op, at, size);
    const bool inside = at >= 0 && at < size;  // A NaN is not.
    if (!inside) return 0.0;
    return sample(op, plane, corner + static_cast<int64_t>(at) * plane.strides[axis], place,
                  axis + 1);
  };
  if (op.mode == Mode::nearest) return pixel(std::nearbyint(place[axis]));
  const int reach = op.mode == Mode::cubic ? 2 : 1;
  double sum = 0;
  for (int tap = 1 - reach; tap <= reach; ++tap) {
    const double at = std::floor(place[axis]) + tap;
    sum += graph::filter_weight(op.mode, at - place[axis], kCubicA) * pixel(at);
  }
  return sum;
}

}  // namespace

Function kernel_for(const GridSample& op, const Site& /*site*/) {
  return [op](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided grid(inputs[1]);
    const Strided y(output);
    const size_t axes = x.rank - 2;
    for_each_line(grid, grid.rank - 1, [&](const Index& at) {
      const Strided coordinates = grid.line(at, grid.rank - 1);
      Place place{};
      Index target = {at[0]};
      for (size_t axis = 0; axis < axes; ++axis) {
        const double coordinate = coordinates.read(Index{static_cast<int64_t>(axes - 1 - axis)});
        place[axis] = in_pixels(op, coordinate, static_cast<double>(x.sizes[2 + axis]));
        target[2 + axis] = at[1 + axis];
      }
      for (int64_t& channel = target[1]; channel < y.sizes[1]; ++channel) {
        const Strided plane = x.picked(0, at[0]).picked(0, channel);
        y.write(y.at(target), sample(op, plane, plane.data, place, 0));
      }
    });
  };
}

}  // namespace inlay::ops::reference

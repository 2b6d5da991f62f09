// Resize, along any number of axes.

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "graph/geometry.h"
#include "ops/quantization.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using Samples = std::vector<graph::Sample>;

// Interpolates along `axis` and the axes after it. `corner` has the earlier ones applied.
double interpolate(const Strided& x, const std::byte* corner, std::span<const Samples> samples,
                   const Index& at, size_t axis) {
  if (axis == x.rank) return x.read(corner);
  const auto from = [&](int64_t position) {
    return interpolate(x, corner + position * x.strides[axis], samples, at, axis + 1);
  };
  const auto [low, high, weight] = samples[axis][at[axis]];
  return low == high ? from(low) : (1.0 - weight) * from(low) + weight * from(high);
}

// The centred sum of up to four quantised pixels. No more than two axes have a second sample.
float blend(const Strided& x, int32_t zero_point, std::span<const Samples> samples,
            const Index& at) {
  struct Step {
    int64_t bytes = 0;
    float weight = 0;
  };
  std::array<Step, 2> steps;
  size_t found = 0;
  const std::byte* corner = x.data;
  for (size_t axis = 0; axis < x.rank; ++axis) {
    const auto [low, high, weight] = samples[axis][at[axis]];
    corner += low * x.strides[axis];
    if (low != high) steps.at(found++) = {x.strides[axis], weight};
  }
  const auto both_sides = [](const Step& step) {
    return std::array{Step{0, 1 - step.weight}, step};
  };
  double sum = 0;
  for (const Step& down : both_sides(steps[0])) {
    for (const Step& across : both_sides(steps[1])) {
      sum += blend_weight(down.weight, across.weight) *
             (x.read(corner + down.bytes + across.bytes) - zero_point);
    }
  }
  return static_cast<float>(sum);
}

using Taps = std::vector<std::vector<graph::Tap>>;

// As `interpolate`, with any number of taps.
double filter(const Strided& x, const std::byte* corner, std::span<const Taps> taps,
              const Index& at, size_t axis) {
  if (axis == x.rank) return x.read(corner);
  double sum = 0;
  for (const auto& [position, weight] : taps[axis][at[axis]]) {
    sum += weight * filter(x, corner + position * x.strides[axis], taps, at, axis + 1);
  }
  return sum;
}

Function filter_kernel(const graph::Resize& resize, const Site& site) {
  std::vector<Taps> taps(site.input_sizes().size());
  for (size_t axis = 0; axis < taps.size(); ++axis) {
    taps[axis] = graph::resize_taps(site.graph, site.node, axis);
  }
  return [taps = std::move(taps), fill = resize.fill](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_index(y, [&](const Index& at) {
      bool outside = false;
      for (size_t axis = 0; axis < x.rank; ++axis) outside |= taps[axis][at[axis]].empty();
      y.write(y.at(at), outside ? fill : filter(x, x.data, taps, at, 0));
    });
  };
}

}  // namespace

Function kernel_for(const graph::Resize& resize, const Site& site) {
  if (!resize.has_two_taps()) return filter_kernel(resize, site);
  std::vector<Samples> samples(site.input_sizes().size());
  for (size_t axis = 0; axis < samples.size(); ++axis) {
    samples[axis] = graph::resize_samples(site.graph, site.node, axis);
  }
  std::optional<Rescale> rescale;
  if (site.quantized() && resize.mode == graph::Resize::Mode::linear) {
    rescale = rescale_of(site.graph, site.node);
  }
  return [samples = std::move(samples), rescale, zero_point = site.zero_point(0)](
             Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_index(y, [&](const Index& at) {
      y.write(y.at(at), rescale ? rescale->apply(blend(x, zero_point, samples, at))
                                : interpolate(x, x.data, samples, at, 0));
    });
  };
}

}  // namespace inlay::ops::reference

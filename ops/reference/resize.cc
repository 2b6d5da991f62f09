// Resize, along any number of axes.

#include <span>
#include <utility>
#include <vector>

#include "graph/geometry.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using Samples = std::vector<graph::Sample>;

// Interpolates along `axis` and the axes after it. `corner` has the earlier ones applied.
double interpolate(const Strided& x, const std::byte* corner, std::span<const Samples> samples,
                   const Index& at, size_t axis) {
  if (axis == x.rank) return load<float>(corner);
  const auto from = [&](int64_t position) {
    return interpolate(x, corner + position * x.strides[axis], samples, at, axis + 1);
  };
  const auto [low, high, weight] = samples[axis][at[axis]];
  return low == high ? from(low) : (1.0 - weight) * from(low) + weight * from(high);
}

}  // namespace

Function kernel_for(const graph::Resize& /*resize*/, const Site& site) {
  std::vector<Samples> samples(site.input_sizes().size());
  for (size_t axis = 0; axis < samples.size(); ++axis) {
    samples[axis] = graph::resize_samples(site.graph, site.node, axis);
  }
  return [samples = std::move(samples)](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_index(y, [&](const Index& at) {
      store(y.at(at), static_cast<float>(interpolate(x, x.data, samples, at, 0)));
    });
  };
}

}  // namespace inlay::ops::reference

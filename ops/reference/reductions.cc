// Pool, Reduce and Softmax. Each narrows its input to the elements that an output depends on.

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>

#include "base/arithmetic.h"
#include "graph/geometry.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Range;

double sum_of(const Strided& part) {
  double sum = 0;
  for_each_element([&](const std::byte* x) { sum += load<float>(x); }, part);
  return sum;
}

double maximum_of(const Strided& part) {
  double best = -std::numeric_limits<double>::infinity();
  for_each_element([&](const std::byte* x) { best = maximum(best, load<float>(x)); }, part);
  return best;
}

// The positions under the window of `output` that lie in [low, high).
Range window_within(const graph::Axis& axis, int64_t output, int64_t low, int64_t high) {
  const int64_t origin = output * axis.stride - axis.begin;
  const int64_t first_tap = std::max<int64_t>(ceil_div(low - origin, axis.dilation), 0);
  const int64_t end_tap = std::min(ceil_div(high - origin, axis.dilation), axis.kernel);
  return {.start = origin + first_tap * axis.dilation,
          .count = std::max<int64_t>(end_tap - first_tap, 0),
          .step = axis.dilation};
}

// What an average divides by. Taps that `ceil_mode` takes beyond the padding never count.
int64_t counted_taps(const graph::Axis& axis, int64_t output, bool count_padding) {
  return count_padding ? window_within(axis, output, -axis.begin, axis.input + axis.end).count
                       : window_within(axis, output, 0, axis.input).count;
}

}  // namespace

Function kernel_for(const graph::Pool& pool, const Site& site) {
  return [pool, geometry = graph::geometry_of(site.graph, site.node)](Inputs inputs,
                                                                      const View& output) {
    const Strided x = as_image(inputs[0], pool.window.layout);
    const Strided y = as_image(output, pool.window.layout);
    const auto pool_at = [&](const Index& at) {
      const Strided window =
          x.narrowed(0, {.start = at[0], .count = 1})
              .narrowed(1, {.start = at[1], .count = 1})
              .narrowed(2, window_within(geometry.y, at[2], 0, geometry.y.input))
              .narrowed(3, window_within(geometry.x, at[3], 0, geometry.x.input));
      if (pool.kind == graph::Pool::Kind::max) return maximum_of(window);
      const int64_t taps = counted_taps(geometry.y, at[2], pool.count_padding) *
                           counted_taps(geometry.x, at[3], pool.count_padding);
      return sum_of(window) / static_cast<double>(std::max<int64_t>(taps, 1));
    };
    for_each_index(y, [&](const Index& at) { store(y.at(at), static_cast<float>(pool_at(at))); });
  };
}

Function kernel_for(const graph::Reduce& reduce, const Site& site) {
  using enum graph::Reduce::Kind;
  const Sizes sizes = site.input_sizes();
  std::bitset<graph::kMaxRank> reduced;
  double count = 1;
  for (const int64_t axis : reduce.axes) {
    reduced.set(site.input_axis(axis));
    count *= static_cast<double>(sizes[site.input_axis(axis)]);
  }
  return [reduce, reduced, count](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    Strided y(output);
    for (size_t axis = 0; axis < x.rank; ++axis) {
      if (reduced[axis] && !reduce.keep_axes) y = y.with_axis(axis);
    }
    for_each_index(y, [&](const Index& at) {
      Strided part = x;
      for (size_t axis = 0; axis < x.rank; ++axis) {
        if (!reduced[axis]) part = part.narrowed(axis, {.start = at[axis], .count = 1});
      }
      const double total = reduce.kind == max ? maximum_of(part) : sum_of(part);
      store(y.at(at), static_cast<float>(reduce.kind == mean ? total / count : total));
    });
  };
}

Function kernel_for(const graph::Softmax& softmax, const Site& site) {
  return [axis = site.input_axis(softmax.axis)](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_line(x, axis, [&](const Index& at) {
      const Strided line = x.line(at, axis);
      const double peak = maximum_of(line);
      const auto weight = [&](const std::byte* from) { return std::exp(load<float>(from) - peak); };
      double total = 0;
      for_each_element([&](const std::byte* from) { total += weight(from); }, line);
      const auto normalize = [&](const std::byte* from, std::byte* to) {
        store(to, static_cast<float>(weight(from) / total));
      };
      for_each_element(normalize, line, y.line(at, axis));
    });
  };
}

}  // namespace inlay::ops::reference

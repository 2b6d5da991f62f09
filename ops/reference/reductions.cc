// Pool, Reduce and Softmax. Each narrows its input to the elements that an output depends on.

#include <algorithm>
#include <bitset>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "base/arithmetic.h"
#include "graph/geometry.h"
#include "ops/quantization.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Range;

double centred_sum(const Strided& part, int32_t zero_point) {
  double sum = 0;
  for_each_element([&](const std::byte* x) { sum += part.read(x) - zero_point; }, part);
  return sum;
}

double maximum_of(const Strided& part) {
  double best = -std::numeric_limits<double>::infinity();
  for_each_element([&](const std::byte* x) { best = maximum(best, part.read(x)); }, part);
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

// Every count by which a window may divide.
std::set<int64_t> counts_of(const graph::Geometry& geometry, bool count_padding) {
  const auto along = [&](const graph::Axis& axis) {
    std::set<int64_t> counts;
    for (int64_t i = 0; i < axis.output; ++i) counts.insert(counted_taps(axis, i, count_padding));
    return counts;
  };
  std::set<int64_t> counts;
  const std::set<int64_t> columns = along(geometry.x);
  for (const int64_t rows : along(geometry.y)) {
    for (const int64_t width : columns) counts.insert(std::max<int64_t>(rows * width, 1));
  }
  return counts;
}

// Sums elements, and divides by one of the counts that it was made for.
class Averager {
 public:
  Averager(const Site& site, const std::set<int64_t>& counts) : zero_point_(site.zero_point(0)) {
    if (!site.quantized()) return;
    for (const int64_t count : counts) rescales_[count] = rescale_of(site.graph, site.node, count);
  }

  double operator()(const Strided& part, int64_t count) const {
    const double sum = centred_sum(part, zero_point_);
    if (rescales_.empty()) return sum / static_cast<double>(count);
    return rescales_.at(count).apply(static_cast<float>(sum));
  }

 private:
  int32_t zero_point_;
  std::map<int64_t, Rescale> rescales_;
};

// `share(x, peak)` weighs an element, and `result(share, total)` gives its output.
template <class Share, class Result>
Function softmax_along(int64_t axis, Share share, Result result) {
  return [=](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_line(x, axis, [&](const Index& at) {
      const Strided line = x.line(at, axis);
      const double peak = maximum_of(line);
      decltype(share(peak, peak)) total = 0;
      for_each_element([&](const std::byte* from) { total += share(x.read(from), peak); }, line);
      const auto normalize = [&](const std::byte* from, std::byte* to) {
        y.write(to, result(share(x.read(from), peak), total));
      };
      for_each_element(normalize, line, y.line(at, axis));
    });
  };
}

}  // namespace

Function kernel_for(const graph::Pool& pool, const Site& site) {
  const graph::Geometry geometry = graph::geometry_of(site.graph, site.node);
  const Averager average(
      site, site.empty() ? std::set<int64_t>() : counts_of(geometry, pool.count_padding));
  return [pool, geometry, average](Inputs inputs, const View& output) {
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
      return average(window, std::max<int64_t>(taps, 1));
    };
    for_each_index(y, [&](const Index& at) { y.write(y.at(at), pool_at(at)); });
  };
}

Function kernel_for(const graph::Reduce& reduce, const Site& site) {
  using enum graph::Reduce::Kind;
  const Sizes sizes = site.input_sizes();
  std::bitset<graph::kMaxRank> reduced;
  int64_t count = 1;
  for (const int64_t axis : reduce.axes) {
    reduced.set(site.input_axis(axis));
    if (reduce.kind == mean) count *= sizes[site.input_axis(axis)];
  }
  return [reduce, reduced, count, average = Averager(site, {count})](Inputs inputs,
                                                                     const View& output) {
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
      y.write(y.at(at), reduce.kind == max ? maximum_of(part) : average(part, count));
    });
  };
}

Function kernel_for(const graph::Softmax& softmax, const Site& site) {
  const int64_t axis = site.input_axis(softmax.axis);
  if (!site.quantized()) {
    return softmax_along(
        axis, [](double x, double peak) { return std::exp(x - peak); }, std::divides());
  }
  const SoftmaxTable table = softmax_table_of(site.graph, site.node);
  return softmax_along(
      axis,
      [table](double x, double peak) -> int64_t {
        return table.shares[static_cast<size_t>(peak - x)];
      },
      [table](int64_t share, int64_t total) {
        return table.apply(static_cast<int32_t>(share), total);
      });
}

}  // namespace inlay::ops::reference

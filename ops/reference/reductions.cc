// Pool, Reduce, Normalize and Softmax. Each narrows its input to what an output depends on.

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
#include "ops/reference/combine.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Binary;
using graph::Range;

double centred_sum(const Strided& part, int32_t zero_point) {
  double sum = 0;
  for_each_element([&](const std::byte* x) { sum += part.read(x) - zero_point; }, part);
  return sum;
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class Wide>
Wide folded(const Strided& part, Binary::Kind kind, Wide result) {
  for_each_element(
      [&](const std::byte* x) { result = combined(kind, result, read<Wide>(part.dtype, x)); },
      part);
  return result;
}

double maximum_of(const Strided& part) { return folded(part, Binary::Kind::maximum, -kInfinity); }

// The axes of a Reduce or a Normalize.
class Span {
 public:
  Span(const Site& site, const Sizes& axes) {
    for (const int64_t axis : axes) {
      axes_.set(site.input_axis(axis));
      count_ *= site.input_sizes()[site.input_axis(axis)];
    }
  }

  bool has(size_t axis) const { return axes_[axis]; }
  int64_t count() const { return count_; }

  // The elements that differ from the one at `at` only along these axes.
  Strided through(Strided tensor, const Index& at) const {
    for (size_t axis = 0; axis < tensor.rank; ++axis) {
      if (!has(axis)) tensor = tensor.narrowed(axis, {.start = at[axis], .count = 1});
    }
    return tensor;
  }

 private:
  std::bitset<graph::kMaxRank> axes_;
  int64_t count_ = 1;
};

// The kernel that stores `result(part)` for each part of the input that is reduced.
template <class Result>
Function reduce_with(const graph::Reduce& reduce, const Span& span, Result result) {
  return [keep_axes = reduce.keep_axes, span, result](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    Strided y(output);
    for (size_t axis = 0; axis < x.rank; ++axis) {
      if (span.has(axis) && !keep_axes) y = y.with_axis(axis);
    }
    for_each_index(
        y, [&](const Index& at) { write_wide(y.dtype, y.at(at), result(span.through(x, at))); });
  };
}

// How a Reduce takes in one more element, and what it gives for none.
struct Fold {
  Binary::Kind kind;
  double empty;
};

Fold fold_of(graph::Reduce::Kind kind, DType dtype) {
  using enum graph::Reduce::Kind;
  const double lowest = dtype == DType::boolean ? 0 : -kInfinity;
  if (kind == max) return {Binary::Kind::maximum, lowest};
  if (kind == min) return {Binary::Kind::minimum, kInfinity};
  if (kind == product) return {Binary::Kind::multiply, 1};
  return {Binary::Kind::add, 0};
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
  const Span span(site, reduce.axes);
  const int64_t count = reduce.kind == mean ? span.count() : 1;
  if (site.quantized() && reduce.kind != max) {
    return reduce_with(reduce, span,
                       [count, average = Averager(site, {count})](const Strided& part) {
                         return average(part, count);
                       });
  }
  const DType dtype = site.type(0).dtype;
  const Fold fold = fold_of(reduce.kind, dtype);
  return with_wide_type(dtype, [&]<class Wide>(Wide) {
    // Integers saturate the infinities to their own range.
    const auto start =
        dtype == DType::i32 ? Wide(narrow<int32_t>(fold.empty)) : narrow<Wide>(fold.empty);
    return reduce_with(reduce, span, [kind = fold.kind, start, count](const Strided& part) {
      return combined(Binary::Kind::divide, folded(part, kind, start), static_cast<Wide>(count));
    });
  });
}

Function kernel_for(const graph::Normalize& normalize, const Site& site) {
  return [normalize, span = Span(site, normalize.axes), has_scale = site.has(1),
          has_bias = site.has(2)](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    const Strided scale = has_scale ? Strided(inputs[1]).broadcast_to(x) : x;
    const Strided bias = has_bias ? Strided(inputs[2]).broadcast_to(x) : x;
    const auto count = static_cast<double>(span.count());
    Strided groups = x;
    for (size_t axis = 0; axis < x.rank; ++axis) {
      if (span.has(axis)) groups.sizes[axis] = 1;
    }
    for_each_index(groups, [&](const Index& at) {
      const Strided part = span.through(x, at);
      const double mean = normalize.centre ? centred_sum(part, 0) / count : 0;
      double squares = 0;
      for_each_element([&](const std::byte* from) { squares += std::pow(x.read(from) - mean, 2); },
                       part);
      const double deviation = std::sqrt(squares / count + normalize.epsilon);
      const auto visit = [&](const std::byte* from, const std::byte* factor,
                             const std::byte* addend, std::byte* to) {
        y.write(to, (x.read(from) - mean) / deviation * (has_scale ? scale.read(factor) : 1) +
                        (has_bias ? bias.read(addend) : 0));
      };
      for_each_element(visit, part, span.through(scale, at), span.through(bias, at),
                       span.through(y, at));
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

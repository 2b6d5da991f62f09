// Attention, RunningSum, TopIndices and Iota.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "ops/reference/combine.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

constexpr double kNoScore = -std::numeric_limits<double>::infinity();

// Attention sums this many columns at a time, on the stack. Wider heads score their keys again.
constexpr int64_t kColumnsAtOnce = 128;

// The matrix of a stack that goes with the result's row at `at`, among `rank` axes.
Strided matrix_at(Strided stack, const Index& at, size_t rank) {
  while (stack.rank < rank) stack = stack.with_axis(0);
  for (size_t axis = 0; axis + 2 < rank; ++axis) {
    stack = stack.picked(0, stack.sizes[0] == 1 ? 0 : at[axis]);
  }
  return stack;
}

// The average of the rows of `values`, weighted by the softmax of `score(row)`.
template <class Score>
void attend(const Strided& values, const Score& score, const Strided& result) {
  double peak = kNoScore;
  for (int64_t row = 0; row < values.sizes[0]; ++row) {
    peak = combined(graph::Binary::Kind::maximum, peak, score(row));
  }
  for (int64_t first = 0; first < values.sizes[1]; first += kColumnsAtOnce) {
    const int64_t count = std::min(kColumnsAtOnce, values.sizes[1] - first);
    std::array<double, kColumnsAtOnce> sums{};
    double total = 0;
    for (int64_t row = 0; row < values.sizes[0] && peak != kNoScore; ++row) {
      const double share = std::exp(score(row) - peak);
      total += share;
      for (int64_t i = 0; i < count; ++i) sums[i] += share * values.read(Index{row, first + i});
    }
    for (int64_t i = 0; i < count; ++i) {
      result.write(result.at({first + i}), total == 0 ? 0 : sums[i] / total);
    }
  }
}

// The kernel that calls `visit` with each line of the input along `axis`, and the output's.
template <class Visit>
Function map_lines(int64_t axis, Visit visit) {
  return [axis, visit](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_line(y, axis, [&](const Index& at) { visit(x.line(at, axis), y.line(at, axis)); });
  };
}

// Keeps the best positions so far in order, in `top`, and inserts each that beats the last.
template <class Wide>
void find_top(const graph::TopIndices& op, const Strided& line, const Strided& top) {
  const auto is_above = [](Wide a, Wide b) { return a > b || (std::isnan(a) && !std::isnan(b)); };
  const auto held = [&](int64_t place) { return load<int64_t>(top.at({place})); };
  const auto beats = [&](int64_t later, int64_t earlier) {
    auto a = read<Wide>(line.dtype, line.at({later}));
    auto b = read<Wide>(line.dtype, line.at({earlier}));
    if (op.smallest) std::swap(a, b);
    return op.later_first ? !is_above(b, a) : is_above(a, b);
  };
  const int64_t count = top.sizes[0];
  for (int64_t position = 0; position < line.sizes[0]; ++position) {
    int64_t place = std::min(position, count);
    for (; place > 0 && beats(position, held(place - 1)); --place) {
      if (place < count) store(top.at({place}), held(place - 1));
    }
    if (place < count) store(top.at({place}), position);
  }
}

}  // namespace

Function kernel_for(const graph::Attention& attention, const Site& site) {
  return [attention, has_mask = site.has(3)](Inputs inputs, const View& output) {
    const Strided y(output);
    for_each_line(y, y.rank - 1, [&](const Index& at) {
      const auto matrix = [&](size_t i) { return matrix_at(Strided(inputs[i]), at, y.rank); };
      const int64_t row = at[y.rank - 2];
      const Strided query = matrix(0).picked(0, row);
      const Strided keys = matrix(1);
      const std::optional<Strided> mask = has_mask ? std::optional(matrix(3)) : std::nullopt;
      const auto score = [&](int64_t key) {
        const double product = attention.scale * dot(query, keys.picked(0, key));
        if (!mask) return product;
        return product + mask->read(Index{row % mask->sizes[0], key % mask->sizes[1]});
      };
      attend(matrix(2), score, y.line(at, y.rank - 1));
    });
  };
}

Function kernel_for(const graph::RunningSum& sum, const Site& site) {
  return with_wide_type(site.type(0).dtype, [&]<class Wide>(Wide) {
    return map_lines(site.input_axis(sum.axis), [sum](const Strided& x, const Strided& y) {
      Wide total = 0;
      for (int64_t i = 0; i < x.sizes[0]; ++i) {
        const Index at = {sum.reverse ? x.sizes[0] - 1 - i : i};
        const Wide before = total;
        total = combined(graph::Binary::Kind::add, total, read<Wide>(x.dtype, x.at(at)));
        write_wide(y.dtype, y.at(at), sum.exclusive ? before : total);
      }
    });
  });
}

Function kernel_for(const graph::TopIndices& top, const Site& site) {
  return with_wide_type(site.type(0).dtype, [&]<class Wide>(Wide) {
    return map_lines(site.input_axis(top.axis),
                     [top](const Strided& x, const Strided& y) { find_top<Wide>(top, x, y); });
  });
}

Function kernel_for(const graph::Iota& /*iota*/, const Site& /*site*/) {
  return [](Inputs /*inputs*/, const View& output) {
    const Strided y(output);
    for_each_index(y, [&](const Index& at) { store(y.at(at), at[0]); });
  };
}

}  // namespace inlay::ops::reference

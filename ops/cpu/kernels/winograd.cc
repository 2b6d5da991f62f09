#include "ops/cpu/kernels/winograd.h"

#include <array>

#include "ops/cpu/kernels/tile.h"
#include "ops/cpu/kernels/toom_cook.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

template <int Points>
using Line = std::array<Vector, Points>;

// The sum of `coefficient(i) * value(i)` for i below Count, with the last coefficient taken as 1.
template <int Count, auto Coefficients>
HWY_INLINE Vector monic_sum(const auto& value) {
  Vector sum = value(Count - 1);
  unroll<Count - 1>([&](auto i) HWY_ATTR {
    sum = hn::MulAdd(value(i), splat(static_cast<float>(Coefficients[i])), sum);
  });
  return sum;
}

// Calls `put(point, value)` for each point.
template <int Points>
HWY_INLINE void weigh_inputs(const auto& get, const auto& put) {
  constexpr int kPairs = pairs_among(Points);
  Line<Points> in;
  unroll<Points>([&](auto i) HWY_ATTR { in[i] = get(i); });
  const auto from = [&](int first) HWY_ATTR {
    return [&in, first](int i) HWY_ATTR { return in[first + 2 * i]; };
  };
  put(0, monic_sum<kPairs + 1, vanishing(Points)>(from(0)));
  if constexpr (Points > 1) put(Points - 1, monic_sum<kPairs + 1, vanishing(Points)>(from(1)));
  unroll<kPairs>([&](auto pair) HWY_ATTR {
    constexpr auto kOthers = vanishing(Points, pair);
    const Vector even = monic_sum<kPairs, kOthers>(from(2));
    const Vector odd = monic_sum<kPairs, kOthers>(from(1));
    const Vector p = splat(static_cast<float>(magnitudes(Points)[pair]));
    put(2 * pair + 1, hn::MulAdd(odd, p, even));
    put(2 * pair + 2, hn::NegMulAdd(odd, p, even));
  });
}

// Calls `put(output, value)` for each of `outputs`.
template <int Points>
HWY_INLINE void sum_products(int outputs, const auto& get, const auto& put) {
  constexpr int kPairs = pairs_among(Points);
  if constexpr (Points == 1) {
    put(0, get(0));
  } else {
    std::array<Line<kPairs>, 2> parts;  // Even, and odd.
    unroll<kPairs>([&](auto pair) HWY_ATTR {
      const Vector plus = get(2 * pair + 1);
      const Vector minus = get(2 * pair + 2);
      parts[0][pair] = hn::Add(plus, minus);
      parts[1][pair] = hn::Sub(plus, minus);
    });
    unroll<Points - 1>([&](auto i) HWY_ATTR {
      if (i >= outputs) return;
      Vector sum = i == 0 ? get(0) : i == outputs - 1 ? get(Points - 1) : splat(0);
      unroll<kPairs>([&](auto pair) HWY_ATTR {
        constexpr auto kFactor = static_cast<float>(power(magnitudes(Points)[pair], i));
        const Vector part = parts[i % 2][pair];
        sum = kFactor == 1 ? hn::Add(sum, part) : hn::MulAdd(part, splat(kFactor), sum);
      });
      put(i, sum);
    });
  }
}

// Calls `put(point, value)` for each point.
template <int Points>
HWY_INLINE void evaluate_filter(auto taps, const auto& get, const auto& put) {
  put(Points - 1, get(taps - 1));
  if constexpr (Points > 1) {
    const auto weight = []<int Point, int Tap>(Int<Point>, Int<Tap>) HWY_ATTR {
      constexpr auto kWeight = static_cast<float>(tap_weight(Points, Point, Tap));
      return splat(kWeight);
    };
    put(0, hn::Mul(get(0), weight(Int<0>(), Int<0>())));
    unroll<pairs_among(Points)>([&](auto pair) HWY_ATTR {
      constexpr Int<2 * pair + 1> kPlus;
      Line<2> parts;  // Even, and odd.
      unroll<Points - 1>([&](auto tap) HWY_ATTR {
        if (tap > 1 && tap >= taps) return;
        parts[tap % 2] = tap < 2 ? hn::Mul(get(tap), weight(kPlus, tap))
                                 : hn::MulAdd(get(tap), weight(kPlus, tap), parts[tap % 2]);
      });
      put(kPlus, hn::Add(parts[0], parts[1]));
      put(kPlus + 1, hn::Sub(parts[0], parts[1]));
    });
  }
}

// Calls `body(Int<y points>, Int<x points>)`. A tile is square, or has one row.
HWY_INLINE void with_points(const auto& row, const auto& body) {
  unroll<kPointCounts.size()>([&](auto i) HWY_ATTR {
    constexpr Int<kPointCounts[i]> kPoints;
    if (row.x.points != kPoints) return;
    row.y.points == 1 ? body(Int<1>(), kPoints) : body(kPoints, kPoints);
  });
}

template <int Rows, int Columns>
HWY_FLATTEN HWY_NOINLINE void filters_to_points(const FilterTask task, auto height, auto width) {
  for (int64_t i = 0; i < task.count; i += kLanes) {
    std::array<Line<Columns>, Rows> half;
    for (int y = 0; y < height; ++y) {
      const float* const row = task.taps + y * width * task.tap_stride + i;
      evaluate_filter<Columns>(
          width, [&](int x) HWY_ATTR { return load(row + x * task.tap_stride); },
          [&](int x, Vector v) HWY_ATTR { half[y][x] = v; });
    }
    for (int x = 0; x < Columns; ++x) {
      float* const to = task.points + x * Rows * task.point_stride + i;
      evaluate_filter<Rows>(
          height, [&](int y) HWY_ATTR { return half[y][x]; },
          [&](int y, Vector v) HWY_ATTR { store(v, to + y * task.point_stride); });
    }
  }
}

template <int Rows, int Columns, class Count>
HWY_FLATTEN HWY_NOINLINE void tile_to_points(const ToPointsTask& task, int64_t tile, Range channels,
                                             Count lanes) {
  const Pixels inputs = task.inputs + tile * task.to.x.outputs;
  const int64_t span = task.span;
  const int64_t stride = task.to.point_stride;
  float* const first = task.to.data + tile * task.to.tile_stride;
  for (int64_t c = channels.begin; c < channels.end; c += kLanes) {
    std::array<Line<Columns>, Rows> half;
    for (int y = 0; y < Rows; ++y) {
      const Pixels row = inputs + y * span;
      weigh_inputs<Columns>([&](int x) HWY_ATTR { return WordFormat::read(row[x], c, lanes); },
                            [&](int x, Vector v) HWY_ATTR { half[y][x] = v; });
    }
    for (int x = 0; x < Columns; ++x) {
      float* const to = first + x * Rows * stride + (c - task.channels.begin);
      weigh_inputs<Rows>([&](int y) HWY_ATTR { return half[y][x]; },
                         [&](int y, Vector v) HWY_ATTR { store(v, to + y * stride); });
    }
  }
}

template <int Rows, int Columns>
HWY_FLATTEN HWY_NOINLINE void tile_from_points(const FromPointsTask& task, int64_t tile) {
  const TileRow row = task.from;
  const int64_t row_stride = task.row_stride;
  const int64_t pixel_stride = task.pixel_stride;
  const float* const points = row.data + tile * row.tile_stride;
  float* const pixels = task.outputs + tile * row.x.outputs * pixel_stride;
  for (int64_t c = 0; c < task.channels; c += kLanes) {
    std::array<Line<Columns>, Rows> half;
    for (int x = 0; x < Columns; ++x) {
      const float* const from = points + x * Rows * row.point_stride + c;
      sum_products<Rows>(
          row.y.outputs, [&](int y) HWY_ATTR { return load(from + y * row.point_stride); },
          [&](int y, Vector v) HWY_ATTR { half[y][x] = v; });
    }
    const Vector bias = load(task.bias + c);
    for (int y = 0; y < row.y.outputs; ++y) {
      float* const to = pixels + y * row_stride + c;
      sum_products<Columns>(
          row.x.outputs, [&](int x) HWY_ATTR { return half[y][x]; },
          [&](int x, Vector v) HWY_ATTR { store(hn::Add(v, bias), to + x * pixel_stride); });
    }
  }
}

}  // namespace

void filter_to_points(const FilterTask& task) {
  with_points(task, [&](auto rows, auto columns) HWY_ATTR {
    if constexpr (rows > 1) {
      if (task.y.taps() == 3 && task.x.taps() == 3) {
        return filters_to_points<rows, columns>(task, Int<3>(), Int<3>());
      }
    }
    filters_to_points<rows, columns>(task, task.y.taps(), task.x.taps());
  });
}

void to_points(const ToPointsTask& task) {
  const int64_t rest = task.channels.size() % kLanes;
  const int64_t whole = task.channels.end - rest;
  with_points(task.to, [&](auto rows, auto columns) HWY_ATTR {
    for (int64_t tile = 0; tile < task.to.tiles; ++tile) {
      tile_to_points<rows, columns>(task, tile, {task.channels.begin, whole}, Whole());
      if (rest > 0) tile_to_points<rows, columns>(task, tile, {whole, task.channels.end}, rest);
    }
  });
}

void from_points(const FromPointsTask& task) {
  with_points(task.from, [&](auto rows, auto columns) HWY_ATTR {
    for (int64_t tile = 0; tile < task.from.tiles; ++tile) {
      tile_from_points<rows, columns>(task, tile);
    }
  });
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

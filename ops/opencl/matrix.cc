#include "ops/opencl/matrix.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ops/elements.h"

namespace inlay::ops::opencl {
namespace {

using Column = Filter::Column;

// A filter of phases has all groups within each phase. The kernel wants it the other way round.
std::vector<Column> by_group(const Filter& filter, int64_t channels) {
  std::vector<Column> columns;
  for (int64_t group = 0; group < filter.groups; ++group) {
    for (int64_t first = group * channels; first < std::ssize(filter.columns);
         first += filter.groups * channels) {
      columns.insert(columns.end(), filter.columns.begin() + first,
                     filter.columns.begin() + first + channels);
    }
  }
  return columns;
}

int32_t lowering_of(const Filter& filter) { return middle_of(filter.weights.dtype()); }

// Calls `visit` with the stored numbers of a column, in the order of its line.
void for_each_weight(const Filter& filter, const Column& column, const auto& visit) {
  with_reader(filter.weights, [&](const auto& read) {
    for (const int64_t tap : filter.taps) {
      for (int64_t i = 0; i < filter.depth; ++i) {
        visit(read(column.offset + tap + i * filter.depth_stride));
      }
    }
  });
}

// The scales stay out of the weights, where they could overflow an f16.
template <class Factor>
void pack_lines(const Filter& filter, int64_t depth, std::byte* destination) {
  const auto lowering = static_cast<float>(lowering_of(filter));
  const auto factor = [&](float stored) { return hwy::ConvertScalarTo<Factor>(stored - lowering); };
  auto* next = reinterpret_cast<Factor*>(destination);
  for (const Column& column : filter.columns) {
    for_each_weight(filter, column, [&](float stored) { *next++ = factor(stored); });
    next = std::fill_n(next, depth - filter.rows(), factor(static_cast<float>(column.zero_point)));
  }
}

Packing lines_packing(const Filter& filter, const MatrixFormat& format) {
  auto* const pack = format.factors == DType::f32    ? pack_lines<float>
                     : format.factors == DType::f16  ? pack_lines<hwy::float16_t>
                     : format.factors == DType::bf16 ? pack_lines<hwy::bfloat16_t>
                                                     : pack_lines<int8_t>;
  return {fmt::format("lines {} {} {}", to_string(format.factors), format.depth, filter.key()),
          std::ssize(filter.columns) * format.depth * size_of(format.factors),
          filter.weights.bytes(),
          [=, depth = format.depth](std::byte* destination) { pack(filter, depth, destination); }};
}

// The bias, less the input's zero point times the sum of the centred weights.
Packing sum_bias_packing(const Filter& filter) {
  const auto pack = [filter](std::byte* destination) {
    auto* next = reinterpret_cast<int32_t*>(destination);
    for (const Column& column : filter.columns) {
      int64_t sum = 0;
      for_each_weight(filter, column, [&](float stored) {
        sum += static_cast<int64_t>(stored) - column.zero_point;
      });
      *next++ = static_cast<int32_t>(column.sum_bias - sum * filter.input.zero_point);
    }
  };
  return {"sum bias " + filter.key(), std::ssize(filter.columns) * size_of(DType::i32),
          filter.weights.bytes(), pack};
}

// Where a weight lies within its fragment's bites. Threads hold columns 2t, 2t + 1, 2t + 8 and
// 2t + 9 of a fragment, which are made to be the layer's four from 4t on.
int64_t place_in_fragment(Unit unit, int64_t column, int64_t k) {
  const int64_t line = column / 4 * 2 + column % 2 + column / 2 % 2 * 8;
  if (unit == Unit::fma) return (k / 8 * kFragment + line) * 8 + k % 8;
  const int64_t thread = k / 16 * kWarp + line % 8 * 4 + k % 8 / 2;
  return thread * 8 + line / 8 * 4 + k / 8 % 2 * 2 + k % 2;
}

int64_t fragment_factors(const FragmentFormat& format) {
  return kFragment * format.bites * bite_of(format.unit) * kChunkBytes / size_of(format.factors);
}

template <class Factor>
void pack_fragments(const Filter& filter, const FragmentFormat& format, std::byte* destination) {
  auto* factors = reinterpret_cast<Factor*>(destination);
  std::fill_n(factors, format.fragments * fragment_factors(format),
              hwy::ConvertScalarTo<Factor>(0.0F));
  for (int64_t column = 0; column < std::ssize(filter.columns); ++column) {
    Factor* fragment = factors + column / kFragment * fragment_factors(format);
    int64_t row = 0;
    for_each_weight(filter, filter.columns[column], [&](float weight) {
      const int64_t tap = row / filter.depth;
      const int64_t place =
          tap / format.taps_across * format.places_across + tap % format.taps_across;
      const int64_t k = place * format.tap_depth + row++ % filter.depth;
      fragment[place_in_fragment(format.unit, column % kFragment, k)] =
          hwy::ConvertScalarTo<Factor>(weight);
    });
  }
}

// [tap][channel], centred and scaled.
Packing depthwise_packing(const Filter& filter) {
  const auto pack = [filter](std::byte* destination) {
    auto* next = reinterpret_cast<float*>(destination);
    with_reader(filter.weights, [&](const auto& read) {
      for (const int64_t tap : filter.taps) {
        for (const Filter::Column& column : filter.columns) {
          *next++ =
              (read(column.offset + tap) - static_cast<float>(column.zero_point)) * column.scale;
        }
      }
    });
  };
  return {"depthwise " + filter.key(), filter.rows() * filter.groups * size_of(DType::f32),
          filter.weights.bytes(), pack};
}

void add_scale_and_bias(Builder& builder, const Filter& filter, const Sizes& columns) {
  builder.table("bias", each(filter.columns, &Column::bias), columns);
  builder.table("scale", each(filter.columns, &Column::scale), columns);
}

}  // namespace

void add_matrix(Builder& builder, Filter filter, const MatrixFormat& format) {
  filter.columns = by_group(filter, format.channels);
  const Sizes columns = {std::ssize(filter.columns) / filter.groups, filter.groups};
  builder.weights("weights", lines_packing(filter, format), format.factors,
                  {format.depth, columns[0], columns[1]});

  if (filter.input.is_byte() && !filter.is_symmetric()) {
    std::vector<int32_t> zero_points = each(filter.columns, &Column::zero_point);
    for (int32_t& zero_point : zero_points) zero_point -= lowering_of(filter);
    builder.table("zero_points", zero_points, columns);
  }
  if (filter.input.is_byte()) {
    builder.weights("bias", sum_bias_packing(filter), DType::i32, columns);
  } else {
    add_scale_and_bias(builder, filter, columns);
  }
}

void add_fragment_matrix(Builder& builder, const Filter& filter, const FragmentFormat& format) {
  auto* const pack = format.factors == DType::f16 ? pack_fragments<hwy::float16_t>
                                                  : pack_fragments<hwy::bfloat16_t>;
  const int64_t count = format.fragments * fragment_factors(format);
  const std::string key =
      fmt::format("fragments {} {} {} {} {} {} {} {}", to_string(format.factors),
                  name_of(format.unit), format.fragments, format.bites, format.tap_depth,
                  format.taps_across, format.places_across, filter.key());
  builder.weights("weights",
                  {key, count * size_of(format.factors), filter.weights.bytes(),
                   [=](std::byte* destination) { pack(filter, format, destination); }},
                  format.factors, {count});
  add_scale_and_bias(builder, filter, {std::ssize(filter.columns)});
}

void add_depthwise_weights(Builder& builder, const Filter& filter) {
  builder.weights("weights", depthwise_packing(filter), DType::f32, {filter.groups, filter.rows()});
  if (filter.input.is_byte()) {
    builder.table("bias", each(filter.columns, &Column::sum_bias), {filter.groups});
  } else {
    builder.table("bias", each(filter.columns, &Column::bias), {filter.groups});
  }
}

}  // namespace inlay::ops::opencl

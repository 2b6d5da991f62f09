// Unary, Clamp, Binary, Compare and BatchNorm.

#include <cmath>

#include "ops/activation.h"
#include "ops/quantization.h"
#include "ops/reference/combine.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Binary;

template <class T>
bool holds(graph::Compare::Kind kind, T a, T b) {
  using enum graph::Compare::Kind;
  if (kind == equal || kind == not_equal) return (a == b) == (kind == equal);
  return kind == less ? a < b : a <= b;
}

// The kernel that calls `visit` with the addresses of two operands and their result.
template <class Visit>
Function broadcast(Visit visit) {
  return [visit](Inputs inputs, const View& output) {
    const Strided result(output);
    for_each_element(visit, Strided(inputs[0]).broadcast_to(result),
                     Strided(inputs[1]).broadcast_to(result), result);
  };
}

template <class T>
Function combine_as(Binary binary) {
  return broadcast([binary](const std::byte* a, const std::byte* b, std::byte* y) {
    store<T>(y, combined(binary.kind, load<T>(a), load<T>(b)));
  });
}

// The kernel that stores `function(a, b)`. It is given centred operands, which f32 holds exactly.
template <class Combine>
Function combine(const Site& site, Combine function) {
  const auto reader = [&](size_t operand) {
    return [dtype = site.type(operand).dtype, zero = site.zero_point(operand)](const std::byte* x) {
      return static_cast<float>(read(dtype, x) - zero);
    };
  };
  return broadcast([function, first = reader(0), second = reader(1),
                    dtype = site.graph.value(site.node.output).type.dtype](
                       const std::byte* a, const std::byte* b, std::byte* y) {
    write(dtype, y, function(first(a), second(b)));
  });
}

Function combine_quantized(Binary binary, const Site& site) {
  using enum Binary::Kind;
  if (binary.kind == add || binary.kind == subtract) {
    return combine(site, [sum = weighted_sum_of(site.graph, site.node)](float a, float b) {
      return sum.rescale.apply(sum.first * a + sum.second * b);
    });
  }
  // A slope is dequantised. The scale of a factor is part of the rescaling.
  const float unit =
      binary.kind == prelu ? graph::encoding_of(site.type(1)).value_or(Encoding{}).scale : 1;
  return combine(site,
                 [binary, unit, rescale = rescale_of(site.graph, site.node)](float a, float b) {
                   return rescale.apply(combined(binary.kind, a, b * unit));
                 });
}

Function activation(const auto& op, const Site& site) {
  if (site.quantized()) return look_up(site);
  return map_elements([op](double x) { return activate(op, x); });
}

}  // namespace

Function kernel_for(const graph::Unary& unary, const Site& site) { return activation(unary, site); }

Function kernel_for(const graph::Clamp& clamp, const Site& site) { return activation(clamp, site); }

Function kernel_for(const Binary& binary, const Site& site) {
  if (site.quantized()) return combine_quantized(binary, site);
  if (site.type(0).dtype == DType::i32) return combine_as<int32_t>(binary);
  if (site.type(0).dtype == DType::i64) return combine_as<int64_t>(binary);
  if (site.type(0).dtype == DType::f64) return combine_as<double>(binary);
  return combine(site, [binary](float a, float b) { return combined(binary.kind, a, b); });
}

Function kernel_for(const graph::Compare& compare, const Site& site) {
  const DType dtype = site.type(0).dtype;
  return with_wide_type(dtype, [&]<class Wide>(Wide) {
    return broadcast([compare, dtype](const std::byte* a, const std::byte* b, std::byte* y) {
      store(y, holds(compare.kind, read<Wide>(dtype, a), read<Wide>(dtype, b)));
    });
  });
}

Function kernel_for(const graph::BatchNorm& norm, const Site& /*site*/) {
  return [norm](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for (int64_t channel = 0; channel < y.sizes[1] && !y.empty(); ++channel) {
      const auto statistic = [&](size_t operand) -> double {
        return read(inputs[operand].dtype, Strided(inputs[operand]).at({channel}));
      };
      const double scale = statistic(1) / std::sqrt(statistic(4) + norm.epsilon);
      const double bias = statistic(2);
      const double mean = statistic(3);
      const auto visit = [&](const std::byte* from, std::byte* to) {
        y.write(to, (x.read(from) - mean) * scale + bias);
      };
      const graph::Range plane{.start = channel, .count = 1};
      for_each_element(visit, x.narrowed(1, plane), y.narrowed(1, plane));
    }
  };
}

}  // namespace inlay::ops::reference

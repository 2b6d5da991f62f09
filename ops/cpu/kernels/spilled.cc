// The parts of the epilogue that are too long or too rare to be inlined into every tile.

#include <algorithm>
#include <bit>

#include "ops/cpu/kernels/functions.h"
#include "ops/cpu/kernels/tile.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

// Multiplier::apply, for results that are then clamped to 16 bits or fewer.
HWY_INLINE hn::Vec<Ints> fixed_point_scale(hn::Vec<Ints> sum, hn::Vec<Ints> mantissa,
                                           hn::Vec<Ints> exponent) {
  const Ints d;
  const auto left = hn::Max(exponent, hn::Zero(d));
  const auto right = hn::Sub(left, exponent);
  const auto most = hn::Shr(hn::Set(d, hwy::LimitsMax<int32_t>()), left);
  sum = hn::Shl(hn::Clamp(sum, hn::Not(most), most), left);

  // Each 64-bit product, plus a half, has its result in bits 31 to 62.
  const hn::RepartitionToWide<Ints> wide;
  const auto half = hn::Set(wide, int64_t{1} << 30);
  const auto even = hn::Add(hn::MulEven(sum, mantissa), half);
  const auto odd = hn::Add(hn::MulOdd(sum, mantissa), half);
  const auto product = hn::InterleaveOdd(d, hn::BitCast(d, hn::ShiftLeft<1>(even)),
                                         hn::BitCast(d, hn::ShiftLeft<1>(odd)));

  // Ties go away from zero. The magnitude is unsigned, so that adding the half cannot overflow.
  const Lanes<uint32_t> u;
  const auto shift = hn::BitCast(u, right);
  const auto tie = hn::ShiftRight<1>(hn::Shl(hn::Set(u, 1), shift));
  const auto size = hn::BitCast(d, hn::Shr(hn::Add(hn::BitCast(u, hn::Abs(product)), tie), shift));
  return hn::IfNegativeThenElse(product, hn::Neg(size), size);
}

// Calls `body(values, pixel, channel, lanes)` for each vector.
template <class Body>
HWY_INLINE void for_each_vector(const Spilled& tile, const Body& body) {
  float* values = tile.values;
  for (int p = 0; p < tile.pixels; ++p) {
    for (int v = 0; v < tile.vectors; ++v, values += kLanes) {
      body(values, tile.place.pixel + p, tile.place.channel + v * kLanes,
           v + 1 < tile.vectors ? kLanes : tile.place.last_lanes);
    }
  }
}

HWY_INLINE Vector combine(const Stage& stage, Vector v, Vector operand) {
  switch (stage.kind) {
    using enum Stage::Kind;
    case add:
      return hn::Add(v, operand);
    case multiply:
      return hn::Mul(v, operand);
    case subtract:
      return hn::Sub(v, operand);
    case subtract_from:
      return hn::Sub(operand, v);
    case divide:
      return hn::Div(v, operand);
    case divide_into:
      return hn::Div(operand, v);
    case minimum:
      return HWY_NAMESPACE::minimum(v, operand);
    case maximum:
      return HWY_NAMESPACE::maximum(v, operand);
    default:
      return HWY_NAMESPACE::weighted_add(v, operand, stage);
  }
}

HWY_FLATTEN void apply_operand(const LaneStage& stage, Pixels operand, const Spilled& tile) {
  with_format(stage.element, [&](const auto& format) HWY_ATTR {
    for_each_vector(tile, [&](float* values, int64_t p, int64_t channel, int64_t lanes) HWY_ATTR {
      const Vector other = stage.spread      ? hn::BroadcastLane<0>(format.read(operand[p], 0, 1))
                           : lanes == kLanes ? format.read(operand[p], channel, Whole())
                                             : format.read(operand[p], channel, lanes);
      store(combine(stage, load(values), other), values);
    });
  });
}

// No instruction set multiplies and shifts 64-bit lanes well, and no importer emits this stage.
void apply_integer_scale(const LaneStage& stage, const Spilled& tile) {
  for_each_vector(tile, [&](float* values, int64_t /*p*/, int64_t channel, int64_t lanes) {
    for (int64_t i = 0; i < lanes; ++i) {
      const int64_t at = channel * stage.step + i;
      const int64_t sum = int64_t{std::bit_cast<int32_t>(values[i])} + stage.addend;
      const int64_t scaled = sum * stage.multiplier[at] >> stage.exponent[at];
      values[i] = std::clamp(static_cast<float>(scaled) - static_cast<float>(stage.zero_point),
                             stage.low, stage.high);
    }
  });
}

}  // namespace

HWY_FLATTEN void apply_spilled(const LaneStage& stage, const Store& to, const Spilled& tile) {
  if (stage.operand >= 0) {
    apply_operand(stage, to.operands[stage.operand], tile);
    return;
  }

  // `function` also takes the index at which its lanes are in the stage's lists.
  const auto update = [&](const auto& function) HWY_ATTR {
    for_each_vector(tile, [&](float* values, int64_t, int64_t channel, int64_t) HWY_ATTR {
      store(function(load(values), channel * stage.step), values);
    });
  };
  const auto integers = [](const int32_t& first) HWY_ATTR { return hn::LoadU(Ints(), &first); };
  const Vector low = splat(stage.low);
  const Vector high = splat(stage.high);

  using Kind = Stage::Kind;
  switch (stage.kind) {
    case Kind::sigmoid:
      update([](Vector v, int64_t) HWY_ATTR { return logistic(v); });
      break;
    case Kind::silu:
      update([](Vector v, int64_t) HWY_ATTR { return hn::Mul(v, logistic(v)); });
      break;
    case Kind::tanh:
      update([](Vector v, int64_t) HWY_ATTR { return hyperbolic_tangent(v); });
      break;
    case Kind::sqrt:
      update([](Vector v, int64_t) HWY_ATTR { return hn::Sqrt(v); });
      break;
    case Kind::floor:
      update([](Vector v, int64_t) HWY_ATTR { return hn::Floor(v); });
      break;
    case Kind::gelu:
      update([](Vector v, int64_t) HWY_ATTR { return gelu(v); });
      break;
    case Kind::gelu_tanh:
      update([](Vector v, int64_t) HWY_ATTR { return gelu_by_tanh(v); });
      break;
    case Kind::erf:
      update([](Vector v, int64_t) HWY_ATTR { return error_function(v); });
      break;
    case Kind::exp:
      update([](Vector v, int64_t) HWY_ATTR { return exponential(v); });
      break;
    case Kind::log:
      update([](Vector v, int64_t) HWY_ATTR { return logarithm(v); });
      break;
    case Kind::softplus:
      update([](Vector v, int64_t) HWY_ATTR { return softplus(v); });
      break;
    case Kind::abs:
      update([](Vector v, int64_t) HWY_ATTR { return hn::Abs(v); });
      break;
    case Kind::square:
      update([](Vector v, int64_t) HWY_ATTR { return hn::Mul(v, v); });
      break;
    case Kind::elu:
      update([&](Vector v, int64_t) HWY_ATTR { return elu(v, load(stage.slope.data())); });
      break;
    case Kind::round_to_f16:
      update([](Vector v, int64_t) HWY_ATTR {
        return convert_halves(Floats(), convert_halves(Lanes<hwy::float16_t>(), v));
      });
      break;
    case Kind::quantize:
      update([&](Vector v, int64_t at) HWY_ATTR {
        return hn::IfThenZeroElse(hn::IsNaN(v),
                                  hn::Round(scale_within(v, load(&stage.slope[at]), stage)));
      });
      break;
    case Kind::lookup:  // The mask is for unused lanes, which may hold anything.
      update([&](Vector v, int64_t) HWY_ATTR {
        const auto index = hn::ConvertTo(Ints(), hn::Sub(v, low));
        return hn::GatherIndex(Floats(), stage.table.data(), hn::And(index, hn::Set(Ints(), 255)));
      });
      break;
    case Kind::add_to_sums:
      update([&](Vector v, int64_t at) HWY_ATTR {
        return from_sums(hn::Add(as_sums(v), integers(stage.multiplier[at])));
      });
      break;
    case Kind::fixed_point_scale:
      update([&](Vector v, int64_t at) HWY_ATTR {
        const auto scaled = fixed_point_scale(as_sums(v), integers(stage.multiplier[at]),
                                              integers(stage.exponent[at]));
        return clamp(hn::ConvertTo(Floats(), scaled), low, high);
      });
      break;
    case Kind::integer_scale:
      apply_integer_scale(stage, tile);
      break;
    default:
      break;  // Tile::apply has the rest.
  }
}

HWY_FLATTEN void write_spilled(const Store& to, const Spilled& tile) {
  const auto write = [&](const auto& format) HWY_ATTR {
    for_each_vector(tile, [&](float* values, int64_t p, int64_t channel, int64_t lanes) HWY_ATTR {
      format.write(load(values), to.pixels[p], channel, lanes);
    });
  };
  if (to.element.is_byte()) write(ByteFormat(to.element));
  if (to.element.dtype == DType::f16) write(HalfFormat());
  if (to.element.dtype == DType::i16) write(IntegerFormat<uint16_t>(to.element));
}

void finish_spilled(const Store& to, const Spilled& tile) {
  for_each_vector(tile, [&](float* values, int64_t p, int64_t channel, int64_t lanes) HWY_ATTR {
    Tile<1, 1> one;
    one.at(0, 0) = load(values);
    one.finish(to, {p, channel, lanes});
  });
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

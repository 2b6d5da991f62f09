// The stages of ops/stage.h, each under its name, and the epilogue that applies a launch's STAGES.

#include "common.cl"

INLINE Floats stage_clamp(Floats v, float low, float high) {
  v = larger(v, low);
  return high == INFINITY ? v : smaller(v, high);
}
INLINE Floats stage_prelu(Floats v, Floats slope) { return v < 0.0f ? slope * v : v; }
INLINE Floats stage_affine(Floats v, Floats slope, Floats offset) { return slope * v + offset; }
INLINE Floats stage_hard_swish(Floats v) { return v * stage_clamp(v * (1.0f / 6) + 0.5f, 0, 1); }
INLINE Floats stage_sigmoid(Floats v) { return 1.0f / (1.0f + exp(-v)); }
INLINE Floats stage_silu(Floats v) { return v * stage_sigmoid(v); }
INLINE Floats stage_tanh(Floats v) { return tanh(v); }
INLINE Floats stage_sqrt(Floats v) { return sqrt(v); }
INLINE Floats stage_floor(Floats v) { return floor(v); }
INLINE Floats stage_gelu(Floats v) { return v * (0.5f + 0.5f * erf(v * M_SQRT1_2_F)); }
INLINE Floats stage_gelu_tanh(Floats v) {
  return v * stage_sigmoid(M_2_SQRTPI_F * M_SQRT2_F * (v + 0.044715f * v * v * v));
}
INLINE Floats stage_erf(Floats v) { return erf(v); }
INLINE Floats stage_exp(Floats v) { return exp(v); }
INLINE Floats stage_log(Floats v) { return log(v); }
INLINE Floats stage_softplus(Floats v) { return fmax(v, 0.0f) + log1p(exp(-fabs(v))); }
INLINE Floats stage_elu(Floats v, Floats slope) { return v < 0.0f ? slope * expm1(v) : v; }
INLINE Floats stage_abs(Floats v) { return fabs(v); }
INLINE Floats stage_square(Floats v) { return v * v; }
INLINE Floats stage_round_to_f16(Floats v) { return OWN(from_f16)(OWN(to_f16)(v, 0), 0); }

// OpenCL lets a quotient be 2.5 units off, which would make floor(6 / 3) 1. One Newton step mends
// it.
INLINE Floats quotient(Floats a, Floats b) {
  const Floats rough = a / b;
  const Floats refined = rough + fma(-rough, b, a) / b;
  return isfinite(refined) && rough != 0.0f ? refined : rough;
}

INLINE Floats stage_add(Floats v, Floats operand) { return v + operand; }
INLINE Floats stage_multiply(Floats v, Floats operand) { return v * operand; }
INLINE Floats stage_subtract(Floats v, Floats operand) { return v - operand; }
INLINE Floats stage_subtract_from(Floats v, Floats operand) { return operand - v; }
INLINE Floats stage_divide(Floats v, Floats operand) { return quotient(v, operand); }
INLINE Floats stage_divide_into(Floats v, Floats operand) { return quotient(operand, v); }
INLINE Floats stage_minimum(Floats v, Floats operand) { return smaller(v, operand); }
INLINE Floats stage_maximum(Floats v, Floats operand) { return larger(v, operand); }
INLINE Floats stage_weighted_add(Floats v, Floats operand, Floats slope, Floats offset) {
  return slope * v + offset * operand;
}

// Adding 0 turns the -0 of rounding into the 0 that a stored integer would give.
INLINE Floats stage_rescale(Floats v, Floats slope, float low, float high) {
  return stage_clamp(rint(slope * v), low, high) + 0.0f;
}
INLINE Floats stage_quantize(Floats v, Floats slope, float low, float high) {
  v *= slope;
  return stage_rescale(v != v ? (Floats)0 : v, 1, low, high);
}
INLINE Floats stage_lookup(Floats v, global const float* table, float low, float high) {
  const Ints index = CONVERT(int, clamp(v, low, high) - low);
#define ENTRY(i) table[i]
  return EACH_LANE(float, ENTRY, index);
}

// Sums wrap around, so they are added as unsigned numbers.
INLINE Floats stage_add_to_sums(Floats v, Ints addend) {
  return REINTERPRET(float, REINTERPRET(uint, v) + REINTERPRET(uint, addend));
}
INLINE Floats stage_sums_to_float(Floats v) { return CONVERT(float, REINTERPRET(int, v)); }

// Multiplier::apply. Rounding the magnitude sends ties away from zero.
INLINE Floats stage_fixed_point_scale(Floats v, Ints multiplier, Ints exponent, float low,
                                      float high) {
  const Longs left = CONVERT(long, max(exponent, 0));
  const Longs right = CONVERT(long, max(-exponent, 0));
  const Longs shifted = CONVERT(long, SATURATE(int, CONVERT(long, REINTERPRET(int, v)) << left));
  const Longs product = (shifted * CONVERT(long, multiplier) + (1L << 30)) >> 31;
  const Longs magnitude = (max(product, -product) + ((Longs)1 << right >> 1)) >> right;
  return stage_clamp(CONVERT(float, product < 0L ? -magnitude : magnitude), low, high);
}

INLINE Floats stage_integer_scale(Floats v, Ints multiplier, Ints exponent, long addend,
                                  long zero_point, float low, float high) {
  const Longs product = (CONVERT(long, REINTERPRET(int, v)) + addend) * CONVERT(long, multiplier);
  return stage_clamp(CONVERT(float, (product >> CONVERT(long, exponent)) - zero_point), low, high);
}

// What the stages read for one place. A kernel can ask for it long before it is needed.
#define OPERAND_FIELD(t) STORED(t) t;
#define READ_OPERAND(t) operands.t = READ(t, place);
typedef struct {
  FOR_EACH_OPERAND(OPERAND_FIELD)
  char never_empty;
} Operands;

INLINE Operands read_operands(PARAMETERS, Place place) {
  Operands operands;
  FOR_EACH_OPERAND(READ_OPERAND)
  return operands;
}

INLINE Floats apply_stages(PARAMETERS, Floats v, Operands operands) {
  STAGES
  return v;
}

#ifdef output_TYPE
INLINE void finish(PARAMETERS, Floats v, Place place) {
  STORE(output, place, apply_stages(ARGUMENTS, v, read_operands(ARGUMENTS, place)));
}
#endif

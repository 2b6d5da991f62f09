// The conversions are nodes, which the model folds away as it is built.

#include "frontends/dsl/numbers.h"

#include <cmath>
#include <vector>

#include "base/fail.h"
#include "frontends/dsl/builder.h"
#include "inlay/layers/conversion.h"

namespace inlay::dsl {
namespace {

constexpr double kStepsFromZero = 127;  // Either way, in eight bits.

Tensor float_constant(const Tensor& x, double number) {
  return x.net().constant(Array({}, {static_cast<float>(number)}));
}

}  // namespace

Tensor in_type_of(const Tensor& x, const Tensor& constant, double largest) {
  if (!x.type().quantization) return constant << Cast{.to = x.dtype()};
  const Encoding encoding = {
      .dtype = x.dtype(),
      .scale = static_cast<float>(largest > 0 ? largest / kStepsFromZero : 1),
      .zero_point = x.dtype() == DType::u8 ? 128 : 0};
  return constant << Quantize{.encoding = encoding};
}

Tensor number_like(const Tensor& x, double number) {
  if (x.type().quantization) return in_type_of(x, float_constant(x, number), std::abs(number));
  require(is_float(x.dtype()) || number == std::trunc(number),
          "{} is not a whole number, so it cannot go with a tensor of {}; Cast the tensor first",
          number, to_string(x.dtype()));
  return x.net().constant(Array({}, std::vector{number})) << Cast{.to = x.dtype()};
}

Tensor element_of(const Tensor& x, double number) {
  if (!x.type().quantization) return number_like(x, number);
  return float_constant(x, number) << Quantize{.encoding = graph::encoding_of(x.type())};
}

}  // namespace inlay::dsl

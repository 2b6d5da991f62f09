#include "frontends/tflite/tensors.h"

#include <cstring>
#include <optional>
#include <utility>

#include "frontends/tflite/sparse.h"

namespace inlay::tflite {
namespace {

DType dtype_of(const schema::Tensor& tensor) {
  switch (tensor.type()) {
    using enum schema::ElementType;
    case FLOAT32:
      return DType::f32;
    case FLOAT16:
      return DType::f16;
    case BFLOAT16:
      return DType::bf16;
    case FLOAT64:
      return DType::f64;
    case INT8:
      return DType::i8;
    case UINT8:
      return DType::u8;
    case INT16:
      return DType::i16;
    case INT32:
      return DType::i32;
    case INT64:
      return DType::i64;
    case BOOL:
      return DType::boolean;
    default:
      unsupported("the element type {}", spelling(tensor.type(), schema::EnumNameElementType));
  }
}

// The verifier does not check that a list of 64-bit numbers is aligned.
int32_t zero_point_at(const flatbuffers::Vector<int64_t>& list, size_t index) {
  int64_t zero_point = 0;
  std::memcpy(&zero_point, list.Data() + index * sizeof zero_point, sizeof zero_point);
  require(std::in_range<int32_t>(zero_point), "a zero point cannot be {}", zero_point);
  return static_cast<int32_t>(zero_point);
}

// Converters leave scales on other types too. A bias's follow from its layer's, and a float
// tensor's mean nothing.
std::optional<Quantization> quantization_of(const schema::Tensor& tensor, DType dtype) {
  const schema::Quantization* source = tensor.quantization();
  if (source == nullptr) return std::nullopt;
  if (source->details_type() != 0) unsupported("blockwise or custom quantisation");
  const int64_t count = length_of(source->scale());
  const bool narrow = dtype == DType::i8 || dtype == DType::u8 || dtype == DType::i16;
  if (!narrow || count == 0) return std::nullopt;

  const int64_t zero_count = length_of(source->zero_point());
  require(zero_count == count || zero_count == 1, "a tensor has {} scales, but {} zero points",
          count, zero_count);
  Quantization quantization{.axis = count > 1 ? source->quantized_dimension() : 0};
  for (int64_t i = 0; i < count; ++i) {
    quantization.scales.push_back(source->scale()->Get(i));
    quantization.zero_points.push_back(zero_point_at(*source->zero_point(), i % zero_count));
  }
  return quantization;
}

}  // namespace

TensorType type_of(const schema::Tensor& tensor) {
  if (tensor.is_variable()) unsupported("a variable tensor");
  if (tensor.external_buffer() != 0) unsupported("weights in another file");
  const DType dtype = dtype_of(tensor);
  const auto* sizes =
      length_of(tensor.shape_signature()) > 0 ? tensor.shape_signature() : tensor.shape();
  return {dtype, to_shape(integers_of(sizes)), quantization_of(tensor, dtype)};
}

graph::Constant constant_of(const schema::Tensor& tensor, const Bytes& data) {
  const DType dtype = dtype_of(tensor);
  const Sizes sizes = integers_of(tensor.shape());
  const schema::Sparsity* sparsity = tensor.sparsity();
  return {dtype, sizes,
          sparsity != nullptr ? densify(*sparsity, sizes, size_of(dtype), data) : data};
}

}  // namespace inlay::tflite

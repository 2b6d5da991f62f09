#include "graph/encoding.h"

#include <limits>
#include <optional>
#include <utility>

#include "base/fail.h"

namespace inlay::graph {
namespace {

template <class T>
constexpr StoredRange kRange = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

}  // namespace

StoredRange stored_range(DType dtype) {
  if (dtype == DType::i8) return kRange<int8_t>;
  if (dtype == DType::u8) return kRange<uint8_t>;
  if (dtype == DType::i16) return kRange<int16_t>;
  require(dtype == DType::i32 || dtype == DType::i64, "{} cannot be quantised", to_string(dtype));
  return kRange<int32_t>;
}

std::optional<Encoding> encoding_of(const TensorType& type) {
  if (!type.quantization || type.quantization->scales.size() != 1) return std::nullopt;
  return Encoding{type.dtype, type.quantization->scales[0], zero_point_of(type)};
}

int32_t zero_point_of(const TensorType& type) {
  return type.quantization ? type.quantization->zero_points.at(0) : 0;
}

TensorType encoded_type(const Encoding& encoding, Shape shape) {
  return {encoding.dtype, std::move(shape), Quantization{{encoding.scale}, {encoding.zero_point}}};
}

std::string describe(const Encoding& encoding) {
  return fmt::format("{} with scale {} and zero point {}", to_string(encoding.dtype),
                     encoding.scale, encoding.zero_point);
}

ValueId in_encoding(Graph& graph, ValueId x, const Encoding& encoding, std::string name) {
  if (encoding_of(graph.value(x).type) == encoding) return x;
  return graph.add_node(
      {.name = std::move(name), .op = Quantize{}, .inputs = {x}, .encoding = encoding});
}

}  // namespace inlay::graph

#include "tools/cli/files/arrays.h"

#include <algorithm>
#include <string_view>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/interrupts.h"

namespace inlay::cli {
namespace {

// Elements are written this many at a time: few enough to convert in cache, and to heed Ctrl-C.
constexpr int64_t kChunkElements = 65536;

// What to do about an array of `stored` elements, which an input of this type does not take.
std::string_view remedy(DType stored, const TensorType& type) {
  if (type.quantization && is_floating(stored)) {
    return "add --quantize if it holds real values, or else convert it with astype()";
  }
  if (stored == DType::u8 && type.dtype == DType::i8) {
    return "uint8 bytes are never taken for int8: quantise with the input's own zero point";
  }
  if (stored == DType::i8 && type.dtype == DType::u8) {
    return "int8 bytes are never taken for uint8: quantise with the input's own zero point";
  }
  return "convert the array with astype()";
}

}  // namespace

Tensor read_array(const NpyFile& file, const std::string& name, const TensorInfo& input,
                  bool quantize) {
  const TensorType& type = input.type;
  Tensor tensor(type, file.sizes());
  const bool takes_floats = is_floating(type.dtype) || (type.quantization && quantize);
  if (file.readable_as(type.dtype)) {
    file.read(tensor.as_output());
  } else if (is_floating(file.dtype()) && takes_floats) {
    file.read_floats([&](int64_t index, double value) { tensor.set_value(index, value); });
  } else {
    refuse("{}: it holds {}, but input '{}' is {}; {}", name, to_string(file.dtype()), input.name,
           to_string(type), remedy(file.dtype(), type));
  }
  return tensor;
}

void ArrayEncoder::encode(const Tensor& tensor, const ByteSink& sink) const {
  sink(std::as_bytes(std::span(header_)));
  const int64_t size = size_of(dtype_);
  for (int64_t first = 0, end = tensor.count(); first < end; first += kChunkElements) {
    check_interrupt();
    const int64_t count = std::min(kChunkElements, end - first);
    if (tensor.dtype() == dtype_) {
      sink(tensor.elements<std::byte>().subspan(first * size, count * size));
    } else {
      Tensor chunk(dtype_, {count});
      for (int64_t i = 0; i < count; ++i) chunk.set_value(i, tensor.value(first + i));
      sink(chunk.elements<std::byte>());
    }
  }
}

}  // namespace inlay::cli

// How a tensor is described: its element type, shape and quantisation. All plain data.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {

enum class DType : uint8_t { f32, f16, bf16, f64, i8, u8, i16, i32, i64, boolean };

// Where a spatial tensor has its channel axis: after the batch, or last.
enum class Layout : uint8_t { nchw, nhwc };

// A concrete shape, or any other list with an entry for each axis.
using Sizes = std::vector<int64_t>;

// A dimension is known (`224`), named (`"height"`) or unknown (`Dim{}`).
// Dimensions with the same name have the same size.
struct Dim {
  Dim() = default;
  Dim(int64_t size) : size(size) {}
  Dim(int size) : size(size) {}
  Dim(std::string name) : name(std::move(name)) {}
  Dim(const char* name) : name(name) {}

  bool known() const { return size >= 0; }
  bool operator==(const Dim&) const = default;

  int64_t size = -1;
  std::string name;
};

using Shape = std::vector<Dim>;

// real = scale * (stored - zero_point). One pair for the tensor, or one for each index of `axis`.
struct Quantization {
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int64_t axis = 0;

  bool operator==(const Quantization&) const = default;
};

// How a quantised layer stores its result.
struct Encoding {
  DType dtype = DType::i8;
  float scale = 1;
  int32_t zero_point = 0;

  bool operator==(const Encoding&) const = default;
};

// How a quantised convolution's int32 sums are scaled. docs/quantization.md has the arithmetic.
enum class Rounding : uint8_t {
  floating,     // As in ONNX: multiply in f32, and round ties to even.
  fixed_point,  // As in TFLite's reference kernels, gemmlowp and Arm Compute Library.
};

struct TensorType {
  DType dtype = DType::f32;
  Shape shape;
  std::optional<Quantization> quantization;

  bool operator==(const TensorType&) const = default;
};

// An input or output of a model.
struct TensorInfo {
  std::string name;
  TensorType type;
};

int64_t size_of(DType dtype);  // Bytes in one element.

bool is_known(const Shape& shape);
Sizes to_sizes(const Shape& shape);  // Throws unless every dimension is known.
Shape to_shape(const Sizes& sizes);

// These throw on a negative size, and on a tensor too large to address.
int64_t element_count(const Sizes& sizes);
int64_t byte_count(const TensorType& type);

std::string_view to_string(DType dtype);        // "f32"
std::string to_string(const Sizes& sizes);      // "1x3x224x224", or "scalar"
std::string to_string(const Shape& shape);      // "1x3x{height}x?"
std::string to_string(const TensorType& type);  // "f32 1x3x224x224"

// The element type that the C++ type `T` stands for.
template <class T>
inline constexpr std::optional<DType> dtype_of;
template <>
inline constexpr std::optional<DType> dtype_of<float> = DType::f32;
template <>
inline constexpr std::optional<DType> dtype_of<double> = DType::f64;
template <>
inline constexpr std::optional<DType> dtype_of<int8_t> = DType::i8;
template <>
inline constexpr std::optional<DType> dtype_of<uint8_t> = DType::u8;
template <>
inline constexpr std::optional<DType> dtype_of<int16_t> = DType::i16;
template <>
inline constexpr std::optional<DType> dtype_of<int32_t> = DType::i32;
template <>
inline constexpr std::optional<DType> dtype_of<int64_t> = DType::i64;
template <>
inline constexpr std::optional<DType> dtype_of<bool> = DType::boolean;

}  // namespace inlay

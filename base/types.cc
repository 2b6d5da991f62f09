#include "inlay/types.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/fail.h"

namespace inlay {
namespace {

// Far beyond any memory, yet small enough that sums of byte counts cannot overflow.
constexpr int64_t kMaxElements = int64_t{1} << 44;

struct DTypeFacts {
  std::string_view name;
  int64_t bytes;
};

constexpr auto kDTypes = std::to_array<DTypeFacts>({{"f32", 4},
                                                    {"f16", 2},
                                                    {"bf16", 2},
                                                    {"f64", 8},
                                                    {"i8", 1},
                                                    {"u8", 1},
                                                    {"i16", 2},
                                                    {"i32", 4},
                                                    {"i64", 8},
                                                    {"bool", 1}});

std::string to_string(const Dim& dim) {
  if (dim.known()) return std::to_string(dim.size);
  return dim.name.empty() ? "?" : "{" + dim.name + "}";
}

std::string to_string(const Quantization& quantization) {
  const auto& [scales, zero_points, axis] = quantization;
  if (scales.size() > 1) return fmt::format("({} scales along axis {})", scales.size(), axis);
  return fmt::format("(scale {}, zero point {})", fmt::join(scales, ", "),
                     fmt::join(zero_points, ", "));
}

}  // namespace

int64_t size_of(DType dtype) { return kDTypes.at(static_cast<size_t>(dtype)).bytes; }

bool is_known(const Shape& shape) { return std::ranges::all_of(shape, &Dim::known); }

Sizes to_sizes(const Shape& shape) {
  if (!is_known(shape)) fail(ErrorCode::invalid, "the shape {} is not known", to_string(shape));
  Sizes sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), &Dim::size);
  return sizes;
}

Shape to_shape(const Sizes& sizes) { return {sizes.begin(), sizes.end()}; }

int64_t element_count(const Sizes& sizes) {
  // Empty axes are set aside, so that the strides of an empty tensor cannot overflow either.
  int64_t count = 1;
  for (const int64_t size : sizes) {
    if (size < 0 || size > kMaxElements / count) {
      fail(ErrorCode::invalid, "a tensor cannot have the shape {}", to_string(sizes));
    }
    count *= std::max<int64_t>(size, 1);
  }
  return std::ranges::count(sizes, 0) > 0 ? 0 : count;
}

int64_t byte_count(const TensorType& type) {
  return element_count(to_sizes(type.shape)) * size_of(type.dtype);
}

std::string_view to_string(DType dtype) { return kDTypes.at(static_cast<size_t>(dtype)).name; }

std::string to_string(const Sizes& sizes) {
  return sizes.empty() ? "scalar" : fmt::to_string(fmt::join(sizes, "x"));
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const Dim& dim : shape) text += (text.empty() ? "" : "x") + to_string(dim);
  return shape.empty() ? "scalar" : text;
}

std::string to_string(const TensorType& type) {
  return fmt::format("{} {}{}", to_string(type.dtype), to_string(type.shape),
                     type.quantization ? " quantised " + to_string(*type.quantization) : "");
}

}  // namespace inlay

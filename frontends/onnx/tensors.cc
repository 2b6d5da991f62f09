#include "frontends/onnx/tensors.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/fail.h"

namespace inlay::onnx {
namespace {

namespace fs = std::filesystem;

struct ElementType {
  std::string_view name;
  std::optional<DType> dtype;
};

// In the order of ONNX's numbers.
constexpr auto kElementTypes = std::to_array<ElementType>({
    {"undefined"},
    {"float", DType::f32},
    {"uint8", DType::u8},
    {"int8", DType::i8},
    {"uint16"},
    {"int16", DType::i16},
    {"int32", DType::i32},
    {"int64", DType::i64},
    {"string"},
    {"bool", DType::boolean},
    {"float16", DType::f16},
    {"double", DType::f64},
    {"uint32"},
    {"uint64"},
    {"complex64"},
    {"complex128"},
    {"bfloat16", DType::bf16},
    {"float8e4m3fn"},
    {"float8e4m3fnuz"},
    {"float8e5m2"},
    {"float8e5m2fnuz"},
    {"uint4"},
    {"int4"},
    {"float4e2m1"},
});

// Keeps the low bytes of each 32-bit word.
Bytes narrow(const Bytes& words, DType dtype) {
  std::vector<std::byte> elements;
  for (size_t i = 0; i < words.size(); i += sizeof(int32_t)) {
    elements.insert(elements.end(), words.data() + i, words.data() + i + size_of(dtype));
  }
  return Bytes(std::move(elements));
}

uint64_t number_or(const std::map<std::string, std::string>& entries, const std::string& key,
                   uint64_t fallback) {
  if (!entries.contains(key)) return fallback;
  const std::string& digits = entries.at(key);
  const char* end = digits.data() + digits.size();
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  require(error == std::errc() && stop == end, "the {} '{}' is not a number of bytes", key, digits);
  return number;
}

// The absolute path, with every link followed.
fs::path resolve(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::canonical(path, error);
  require(!error, "cannot read {}: {}", path.string(), error.message());
  return resolved;
}

}  // namespace

DType to_dtype(int64_t element_type) {
  require(element_type > 0, "{} is not an element type", element_type);
  if (element_type >= std::ssize(kElementTypes)) unsupported("element type {}", element_type);
  const auto& [name, dtype] = kElementTypes.at(element_type);
  if (!dtype) unsupported("element type {}", name);
  return *dtype;
}

graph::Constant TensorLoader::load(const proto::Tensor& tensor) {
  const DType dtype = to_dtype(tensor.element_type);
  return in_context(fmt::format("tensor '{}'", tensor.name), [&] {
    Bytes bytes = tensor.widened ? narrow(tensor.data, dtype) : tensor.data;
    if (tensor.side_file) {
      bytes = from_side_file(*tensor.side_file, element_count(tensor.sizes) * size_of(dtype));
    }
    return graph::Constant(dtype, tensor.sizes, bytes);
  });
}

Bytes TensorLoader::from_side_file(const std::map<std::string, std::string>& entries,
                                   uint64_t size) {
  require(entries.contains("location"), "it is in a side file, but does not say which");
  const std::string& location = entries.at("location");
  return in_context(fmt::format("side file '{}'", location), [&] {
    if (!side_files_.contains(location)) side_files_[location] = map_side_file(location);
    return side_files_[location].slice(number_or(entries, "offset", 0),
                                       number_or(entries, "length", size));
  });
}

Bytes TensorLoader::map_side_file(const std::string& location) const {
  require(directory_.has_value(), "a model in memory has no side files; load it by its path");
  const fs::path base = directory_->empty() ? "." : *directory_;
  const fs::path root = resolve(base);
  const fs::path path = resolve(base / location);
  require(std::ranges::mismatch(root, path).in1 == root.end(),
          "it lies outside the model's directory, {}; copy it there", root.string());
  return Bytes::map(path);
}

}  // namespace inlay::onnx

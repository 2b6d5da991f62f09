// Writes small ONNX models. It spells out ONNX's field numbers by itself, so the tests check those
// in schemas/onnx.proto too.

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontends/onnx/onnx.h"
#include "inlay/types.h"
#include "ops/reference/reference.h"
#include "tests/frontends/damage.h"

namespace inlay::testing::onnx_format {

// A message is its fields, one after another.
using Message = std::string;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;

using ElementType = int;
inline constexpr ElementType kFloat = 1;
inline constexpr ElementType kUint8 = 2;
inline constexpr ElementType kInt8 = 3;
inline constexpr ElementType kInt16 = 5;
inline constexpr ElementType kInt32 = 6;
inline constexpr ElementType kInt64 = 7;
inline constexpr ElementType kString = 8;
inline constexpr ElementType kBool = 9;
inline constexpr ElementType kHalf = 10;
inline constexpr ElementType kFloat8 = 17;
inline constexpr ElementType kInt4 = 22;

inline std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 128; number /= 128) bytes += static_cast<char>(number % 128 + 128);
  return bytes + static_cast<char>(number);
}

template <class T>
std::string raw(const std::vector<T>& elements) {
  const auto* begin = reinterpret_cast<const char*>(elements.data());
  return {begin, begin + elements.size() * sizeof(T)};
}

inline Message field(int number, int64_t value) { return varint(number << 3) + varint(value); }

inline Message field(int number, const std::string& value) {
  return varint(number << 3 | 2) + varint(value.size()) + value;
}

template <class T>
Message repeated(int number, const std::vector<T>& values) {
  Message fields;
  for (const T& value : values) fields += field(number, value);
  return fields;
}

// Tensors.

inline Message tensor(ElementType type, const Sizes& sizes, const Message& data) {
  return repeated(1, sizes) + field(2, type) + data;
}

inline Message floats(const Sizes& sizes, const Floats& elements) {
  return tensor(kFloat, sizes, field(9, raw(elements)));
}

inline Message list(const Sizes& elements) {
  return tensor(kInt64, {std::ssize(elements)}, field(9, raw(elements)));
}

// Attributes.

inline Message attribute(const std::string& name, int type, const Message& value) {
  return field(5, field(1, name) + value + field(20, type));
}

inline Message real(const std::string& name, float value) {
  return attribute(name, 1, varint(2 << 3 | 5) + raw(Floats{value}));
}

inline Message integer(const std::string& name, int64_t value) {
  return attribute(name, 2, field(3, value));
}

inline Message word(const std::string& name, const std::string& value) {
  return attribute(name, 3, field(4, value));
}

inline Message value(const Message& tensor) { return attribute("value", 4, field(5, tensor)); }

inline Message integers(const std::string& name, const Sizes& values) {
  return attribute(name, 7, repeated(8, values));
}

// These go among a node's attributes.
inline Message named(const std::string& name) { return field(3, name); }
inline Message in_domain(const std::string& domain) { return field(7, domain); }

class OnnxModel {
 public:
  explicit OnnxModel(int64_t opset) { import("", opset); }

  OnnxModel& import(const std::string& domain, int64_t opset) {
    opsets_ += field(8, field(1, domain) + field(2, opset));
    return *this;
  }

  OnnxModel& input(const std::string& name, const Shape& shape, ElementType type = kFloat) {
    Message dims;
    for (const Dim& dim : shape) {
      dims += field(1, dim.name.empty() ? field(1, dim.size) : field(2, dim.name));
    }
    return add(11, field(1, name) + field(2, field(1, field(1, type) + field(2, dims))));
  }

  OnnxModel& initializer(const std::string& name, const Message& tensor) {
    return add(5, tensor + field(8, name));
  }

  OnnxModel& node(const std::string& op, const Names& inputs, const Names& outputs,
                  const Message& attributes = {}) {
    return add(1, repeated(1, inputs) + repeated(2, outputs) + field(4, op) + attributes);
  }

  OnnxModel& output(const std::string& name) { return add(12, field(1, name)); }

  // The graph alone, as an attribute of an If.
  Message as_branch(const std::string& name) const { return attribute(name, 5, field(6, graph_)); }

  std::string file() const { return field(1, 8) + field(7, graph_) + opsets_; }

  graph::Graph read(const std::optional<std::filesystem::path>& directory = {}) const {
    return onnx::read(bytes_of(file()), directory, ops::reference::evaluate);
  }

 private:
  OnnxModel& add(int number, const Message& part) {
    graph_ += field(number, part);
    return *this;
  }

  Message graph_;
  Message opsets_;
};

}  // namespace inlay::testing::onnx_format

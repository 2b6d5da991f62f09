// Operators whose result is known before anything runs.

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Constant;

// A few bytes of a model should not be able to ask for all of the machine's memory.
constexpr int64_t kMaxFilledBytes = int64_t{1} << 30;

void constant(Node& node) {
  if (const auto tensor = node.tensor("value")) {
    node.produce(*tensor);
  } else if (const auto real = node.find<float>("value_float")) {
    node.produce(Constant::of<float>({}, {*real}));
  } else if (const auto integer = node.find<int64_t>("value_int")) {
    node.produce(Constant::of<int64_t>({}, {*integer}));
  } else if (const auto reals = node.find<std::vector<float>>("value_floats")) {
    node.produce(Constant::of({std::ssize(*reals)}, *reals));
  } else if (const auto integers = node.find<Sizes>("value_ints")) {
    node.produce(Constant::of({std::ssize(*integers)}, *integers));
  } else {
    unsupported("a value that is not a dense tensor of numbers");
  }
}

void constant_of_shape(Node& node) {
  const Constant fill = node.tensor("value").value_or(Constant::of<float>({}, {0}));
  require(fill.count() == 1, "'value' must be one number, but is {}", to_string(fill.sizes()));
  const std::optional<Constant> shape = node.constant_input(0, "shape");
  require(shape.has_value(), "the shape is missing");

  const Sizes sizes = shape->integers();
  const int64_t size = element_count(sizes) * size_of(fill.dtype());
  if (size > kMaxFilledBytes) unsupported("a result of over {} bytes", kMaxFilledBytes);
  std::vector<std::byte> bytes(size);
  for (auto next = bytes.begin(); next != bytes.end();) {
    next = std::ranges::copy(fill.bytes().span(), next).out;
  }
  node.produce(Constant(fill.dtype(), sizes, Bytes(std::move(bytes))));
}

void shape(Node& node) {
  constexpr int64_t kToTheEnd = std::numeric_limits<int64_t>::max();
  const int64_t start = node.integer("start", 0);
  const int64_t end = node.integer("end", kToTheEnd);
  const ValueId whole = node.add_shape_of(node.input(0));
  if (start == 0 && end == kToTheEnd) {
    node.produce(whole);
  } else {
    node.produce(graph::Slice{}, {whole, node.add_list({start}), node.add_list({end})});
  }
}

}  // namespace

Lowerings constant_lowerings() {
  return {
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"Shape", shape},
  };
}

}  // namespace inlay::onnx

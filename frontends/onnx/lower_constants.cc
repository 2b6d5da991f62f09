// Operators whose result is known before anything runs.

#include <algorithm>
#include <utility>
#include <vector>

#include "frontends/onnx/lowerings.h"
#include "frontends/onnx/tensors.h"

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
  const Term wanted = node.sizing_term(0, "input");
  const std::optional<Constant> shape = node.scope().evaluate(wanted.id());
  if (!shape) {
    node.produce(graph::Expand{},
                 {node.add(Constant(fill.dtype(), {}, fill.bytes())), wanted.id()});
    return;
  }

  const Sizes sizes = shape->integers();
  const int64_t length = element_count(sizes) * size_of(fill.dtype());
  if (length > kMaxFilledBytes) unsupported("a result of over {} bytes", kMaxFilledBytes);
  std::vector<std::byte> bytes(length);
  for (auto next = bytes.begin(); next != bytes.end();) {
    next = std::ranges::copy(fill.bytes().span(), next).out;
  }
  node.produce(Constant(fill.dtype(), sizes, Bytes(std::move(bytes))));
}

void shape(Node& node) {
  const int64_t start = node.integer("start", 0);
  const int64_t end = node.integer("end", kToTheEnd);
  const ValueId whole = node.add_shape_of(node.input(0));
  if (start == 0 && end == kToTheEnd) {
    node.produce(whole);
  } else {
    node.produce(graph::Slice{}, {whole, node.add_list({start}), node.add_list({end})});
  }
}

void size(Node& node) {
  node.produce(node.term(0).sizes().reduce(graph::Reduce::Kind::product, {0}, /*keep_axes=*/false));
}

void range(Node& node) {
  node.ignore({"stash_type"});  // Nothing is accumulated.
  const auto bound = [&](size_t position, std::string_view role) {
    return node.sizing_term(position, role).widened().reshaped({});
  };
  const Term start = bound(0, "start");
  const Term limit = bound(1, "limit");
  const Term delta = bound(2, "delta");
  const Term steps = (limit - start).cast(DType::f64) / delta.cast(DType::f64);
  const Term count = steps.apply(graph::Unary::Kind::ceil).cast(DType::i64);
  const Term indices =
      count.apply(graph::Binary::Kind::maximum, count.like(0)).apply(graph::Iota{});
  node.produce((indices.cast(start.dtype()) * delta + start).narrowed(node.term(0).dtype()));
}

void eye_like(Node& node) {
  const int64_t shift = node.integer("k", 0);
  const std::optional<int64_t> element_type = node.find<int64_t>("dtype");
  const Term x = node.term(0);
  require(x.rank() == 2, "its input must be a matrix, but is {}", to_string(x.shape()));
  const Term diagonal =
      (x.positions(0) + x.list({shift})).apply(graph::Compare::Kind::equal, x.positions(1));
  node.produce(diagonal.cast(element_type ? to_dtype(*element_type) : x.dtype()));
}

}  // namespace

Lowerings constant_lowerings() {
  return {
      {"Constant", constant}, {"ConstantOfShape", constant_of_shape},
      {"EyeLike", eye_like},  {"Range", range},
      {"Shape", shape},       {"Size", size},
  };
}

}  // namespace inlay::onnx

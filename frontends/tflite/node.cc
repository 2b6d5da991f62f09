#include "frontends/tflite/node.h"

#include <array>
#include <utility>

#include "frontends/tflite/tensors.h"

namespace inlay::tflite {
namespace {

using flatbuffers::voffset_t;

constexpr int64_t kLeftOut = -1;

// A FlatBuffer table that sets no field, after the directory that says so.
alignas(int32_t) constexpr std::array<voffset_t, 4> kEmptyTable = {4, 4, 4, 0};

}  // namespace

Node::Node(const schema::Operator& source, const std::string& name, Scope& scope)
    : Expansion(scope.graph(), name),
      source_(source),
      name_(name),
      scope_(scope),
      inputs_(integers_of(source.inputs())),
      outputs_(integers_of(source.outputs())),
      input_taken_(inputs_.size()) {}

const void* Node::options_table(schema::Options type, size_t known_fields) {
  if (source_.options_type() == schema::Options::NONE || source_.options() == nullptr) {
    return &kEmptyTable[2];
  }
  require(source_.options_type() == type, "its options are of type {}, but must be {}",
          spelling(source_.options_type(), schema::EnumNameOptions), schema::EnumNameOptions(type));

  // A directory holds its own size and the table's, and then where each field is, if it is set.
  const auto* table = static_cast<const flatbuffers::Table*>(source_.options());
  const size_t entries = flatbuffers::ReadScalar<voffset_t>(table->GetVTable()) / sizeof(voffset_t);
  for (auto field = static_cast<voffset_t>(known_fields); field + 2U < entries; ++field) {
    if (table->CheckField(flatbuffers::FieldIndexToOffset(field))) {
      refuse(fmt::format("field {} of its options", field));
    }
  }
  return table;
}

void Node::fuse(schema::Activation activation) {
  switch (activation) {
    using enum schema::Activation;
    case NONE:
      break;
    case RELU:
      activation_ = graph::Unary{graph::Unary::Kind::relu};
      break;
    case RELU6:
      activation_ = graph::Clamp{.low = 0, .high = 6};
      break;
    case RELU_N1_TO_1:
      activation_ = graph::Clamp{.low = -1, .high = 1};
      break;
    default:
      refuse("fused activation " + spelling(activation, schema::EnumNameActivation));
  }
}

bool Node::has_input(size_t position) const {
  return position < inputs_.size() && inputs_[position] != kLeftOut;
}

ValueId Node::input(size_t position) {
  require(has_input(position), "input {} is missing", position);
  input_taken_[position] = true;
  return scope_.find(inputs_[position]);
}

ValueId Node::optional_input(size_t position) {
  return has_input(position) ? input(position) : graph::kAbsent;
}

ValueId Node::image(size_t position) {
  const ValueId value = input(position);
  require(rank(value) == 4, "input {} ({}) must have 4 axes", position, to_string(type(value)));
  return value;
}

Sizes Node::integers(size_t position, std::string_view role) {
  const graph::Constant* constant = scope_.graph().constant(input(position));
  if (constant == nullptr) unsupported("input '{}' that is not a constant", role);
  return constant->integers();
}

int64_t Node::integer(size_t position, std::string_view role) {
  const Sizes list = integers(position, role);
  require(list.size() == 1, "'{}' has {} elements, but must have one", role, list.size());
  return list[0];
}

int64_t Node::known_size(ValueId value, int64_t axis) const {
  const Dim size = type(value).shape[graph::resolve_axis(axis, rank(value))];
  if (!size.known()) unsupported("an input whose size varies along axis {}", axis);
  return size.size;
}

int64_t Node::next_output() const {
  require(produced_ < outputs_.size(), "output {} is missing", produced_);
  return outputs_[produced_];
}

TensorType Node::output_type() const { return type_of(scope_.file().tensor(next_output())); }

ValueId Node::add_result(graph::Op op, std::vector<ValueId> inputs,
                         std::optional<Encoding> encoding) {
  const std::string name = produced_ == 0 ? name_ : helper_name(std::to_string(produced_));
  const ValueId result = add_node(name, std::move(op), std::move(inputs), name, encoding);
  return activation_ ? add(*activation_, {result}) : result;
}

ValueId Node::compute(graph::Op op, std::vector<ValueId> inputs) {
  return add_result(std::move(op), std::move(inputs), graph::encoding_of(output_type()));
}

ValueId Node::select(graph::Op op, std::vector<ValueId> inputs) {
  return add_result(std::move(op), std::move(inputs), std::nullopt);
}

ValueId Node::requantized(ValueId x) {
  const std::optional<Encoding> wanted = graph::encoding_of(output_type());
  return !wanted || wanted == graph::encoding_of(type(x)) ? x : add(graph::Quantize{}, {x}, wanted);
}

void Node::produce(ValueId result) {
  const TensorType actual = type(result);
  const TensorType declared = output_type();
  if (actual.dtype != declared.dtype) {
    unsupported("a result of {} in an output of {}", to_string(actual.dtype),
                to_string(declared.dtype));
  }
  if (actual.quantization != declared.quantization) {
    unsupported("an output that is not quantised as its input is");
  }
  scope_.define(next_output(), result);
  ++produced_;
}

void Node::refuse_leftovers() {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (has_input(i) && !input_taken_[i]) refuse(fmt::format("input {}", i));
  }
  for (size_t i = produced_; i < outputs_.size(); ++i) refuse(fmt::format("output {}", i));
}

}  // namespace inlay::tflite

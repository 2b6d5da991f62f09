#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "frontends/native/codec.h"
#include "frontends/native/elements.h"
#include "frontends/native/names.h"
#include "frontends/native/operators.h"
#include "schemas/model_generated.h"

namespace inlay::native {
namespace {

using flatbuffers::Offset;
using graph::ValueId;

// Constants of up to this many elements stay in the buffer, where people can read them and the
// checksum covers them. That takes in every operand that decides a shape.
constexpr int64_t kMaxListedElements = 64;

class Encoder {
 public:
  Encoder(const graph::Graph& graph, Weights placement)
      : graph_(graph), placement_(placement), names_(distinct_names(graph)) {}

  EncodedModel finish() && {
    std::vector<ValueId> constant_ids;
    for (ValueId id = 0; id < std::ssize(graph_.values()); ++id) {
      if (graph_.constant(id) != nullptr) constant_ids.push_back(id);
    }
    const auto name = text(graph_.name());
    const auto inputs = list(graph_.inputs(), &Encoder::input);
    const auto outputs = list(graph_.outputs(), &Encoder::output);
    const auto nodes = list(graph_.nodes(), &Encoder::node);
    const auto constants = list(constant_ids, &Encoder::constant);
    std::optional<schema::Rounding> rounding;  // Left out if it can be, for older readers.
    if (graph_.rounding() == Rounding::fixed_point) rounding = schema::Rounding::fixed_point;
    const auto graph =
        schema::CreateGraph(builder_, name, inputs, outputs, nodes, constants, rounding);
    schema::FinishSizePrefixedModelBuffer(
        builder_, schema::CreateModel(builder_, kFormatVersion, graph, weights_size_));
    return {builder_.Release(), std::move(weights_)};
  }

 private:
  template <class Items, class Item, class T>
  Offset<flatbuffers::Vector<Offset<T>>> list(const Items& items, Offset<T> (Encoder::*add)(Item)) {
    std::vector<Offset<T>> added;
    added.reserve(items.size());
    for (const auto& item : items) added.push_back((this->*add)(item));
    return builder_.CreateVector(added);
  }

  Offset<flatbuffers::String> text(const std::string& text) {
    return builder_.CreateSharedString(text);
  }

  Offset<flatbuffers::String> reference(ValueId id) {
    return text(id == graph::kAbsent ? "" : names_[id]);
  }

  Offset<schema::Dim> dim(const Dim& dim) {
    return schema::CreateDim(builder_, dim.size, dim.name.empty() ? 0 : text(dim.name));
  }

  Offset<schema::Quantization> quantization(const TensorType& type) {
    if (!type.quantization) return 0;
    const auto& [scales, zero_points, axis] = *type.quantization;
    return schema::CreateQuantizationDirect(builder_, &scales, &zero_points, axis);
  }

  Offset<schema::Encoding> encoding(const std::optional<Encoding>& encoding) {
    if (!encoding) return 0;
    return schema::CreateEncoding(builder_, static_cast<schema::DType>(encoding->dtype),
                                  encoding->scale, encoding->zero_point);
  }

  Offset<schema::Input> input(ValueId id) {
    const TensorType& type = graph_.value(id).type;
    const auto name = reference(id);
    const auto shape = list(type.shape, &Encoder::dim);
    return schema::CreateInput(builder_, name, static_cast<schema::DType>(type.dtype), shape,
                               quantization(type));
  }

  Offset<schema::Output> output(const graph::Output& output) {
    const auto name = text(output.name);
    return schema::CreateOutput(builder_, name, reference(output.value));
  }

  Offset<schema::Node> node(const graph::Node& node) {
    const auto name = text(node.name);
    const EncodedOp op = encode_op(node.op, builder_);
    const auto inputs = list(node.inputs, &Encoder::reference);
    const auto outputs = list(std::vector{node.output}, &Encoder::reference);
    const auto method = node.method.empty() ? 0 : text(node.method);
    return schema::CreateNode(builder_, name, op.type, op.table, inputs, outputs,
                              /*output_quantization=*/0, /*subgraphs=*/0, encoding(node.encoding),
                              method);
  }

  template <class T>
  Offset<flatbuffers::Vector<T>> numbers(const std::optional<std::vector<T>>& numbers) {
    return numbers ? builder_.CreateVector(*numbers) : 0;
  }

  Offset<schema::Constant> constant(ValueId id) {
    const graph::Constant& constant = *graph_.constant(id);
    const auto name = reference(id);
    const auto shape = builder_.CreateVector(constant.sizes());
    const auto scaling = quantization(graph_.value(id).type);

    const bool small = constant.count() <= kMaxListedElements;
    const auto floats = small ? numbers(as_floats(constant)) : 0;
    const auto integers = small ? numbers(as_integers(constant)) : 0;
    Offset<flatbuffers::String> hex;
    std::optional<uint64_t> offset;
    if (!small && placement_ == Weights::after_buffer) {
      offset = append_weights(constant.bytes());
    } else if (floats.IsNull() && integers.IsNull()) {
      hex = builder_.CreateString(as_hex(constant.bytes()));
      constant.bytes().release_pages();
    }
    return schema::CreateConstant(builder_, name, static_cast<schema::DType>(constant.dtype()),
                                  shape, scaling, floats, integers, hex, offset);
  }

  uint64_t append_weights(const Bytes& bytes) {
    weights_.push_back(bytes);
    return std::exchange(weights_size_,
                         weights_size_ + round_up(std::ssize(bytes), kWeightAlignment));
  }

  const graph::Graph& graph_;
  Weights placement_;
  std::vector<std::string> names_;
  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Bytes> weights_;
  uint64_t weights_size_ = 0;
};

}  // namespace

EncodedModel encode(const graph::Graph& graph, Weights placement) {
  return Encoder(graph, placement).finish();
}

}  // namespace inlay::native

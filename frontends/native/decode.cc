#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "frontends/native/codec.h"
#include "frontends/native/elements.h"
#include "frontends/native/names.h"
#include "frontends/native/operators.h"
#include "frontends/native/reflection.h"
#include "schemas/model_generated.h"

namespace inlay::native {
namespace {

using flatbuffers::GetString;
using flatbuffers::String;
using graph::ValueId;

// The entries of a list that may be absent.
template <class T>
std::vector<const T*> each(const flatbuffers::Vector<flatbuffers::Offset<T>>* list) {
  return list != nullptr ? std::vector<const T*>(list->begin(), list->end())
                         : std::vector<const T*>();
}

std::optional<Quantization> decode_quantization(const schema::Quantization* stored) {
  if (stored == nullptr) return std::nullopt;
  return Quantization{to_vector(stored->scales()), to_vector(stored->zero_points()),
                      stored->axis()};
}

std::optional<Encoding> decode_encoding(const schema::Encoding* stored) {
  if (stored == nullptr) return std::nullopt;
  return Encoding{static_cast<DType>(stored->dtype()), stored->scale(), stored->zero_point()};
}

Rounding decode_rounding(const schema::Graph& stored) {
  return stored.rounding() == schema::Rounding::fixed_point ? Rounding::fixed_point
                                                            : Rounding::floating;
}

TensorType decode_type(const schema::Input& input) {
  Shape shape;
  for (const schema::Dim* stored : each(input.shape())) {
    shape.emplace_back(stored->size()).name = GetString(stored->name());
  }
  return {static_cast<DType>(input.dtype()), shape, decode_quantization(input.quantization())};
}

graph::Constant decode_constant(const schema::Constant& stored, const Bytes& weights) {
  const auto dtype = static_cast<DType>(stored.dtype());
  const Sizes sizes = to_vector(stored.shape());
  std::vector<Bytes> given;
  if (const auto* floats = stored.floats()) given.push_back(from_floats(to_vector(floats), dtype));
  if (const auto* integers = stored.integers()) {
    given.push_back(from_integers(to_vector(integers), dtype));
  }
  if (const String* hex = stored.hex()) given.push_back(from_hex(hex->string_view()));
  if (const auto offset = stored.offset()) {
    given.push_back(weights.slice(*offset, element_count(sizes) * size_of(dtype)));
  }
  require(given.size() == 1, "it has {} of 'floats', 'integers', 'hex' and 'offset', and needs one",
          given.size());
  return {dtype, sizes, given.front()};
}

// Rebuilds a graph piece by piece, so that Graph checks each piece.
class Decoder {
 public:
  Decoder(const schema::Graph& stored, const Bytes& weights)
      : graph_(GetString(stored.name()), decode_rounding(stored)) {
    for (const auto* input : each(stored.inputs())) add(*input);
    for (const auto* constant : each(stored.constants())) add(*constant, weights);
    for (const auto* node : each(stored.nodes())) add(*node);
    for (const auto* output : each(stored.outputs())) add(*output);
  }

  graph::Graph finish() && { return std::move(graph_); }

 private:
  void add(const schema::Input& input) {
    define(*input.name(),
           graph_.add_input(without_suffix(input.name()->str()), decode_type(input)));
  }

  void add(const schema::Constant& stored, const Bytes& weights) {
    const std::string name = stored.name()->str();
    const graph::Constant constant = in_context(fmt::format("constant '{}'", name),
                                                [&] { return decode_constant(stored, weights); });
    define(*stored.name(), graph_.add_constant(without_suffix(name), constant,
                                               decode_quantization(stored.quantization())));
  }

  void add(const schema::Node& node) {
    const std::vector<const String*> outputs = each(node.outputs());
    require(!outputs.empty(), "node '{}' has no output", GetString(node.name()));
    const String& output = *outputs.front();
    const std::string name = node.name() != nullptr ? node.name()->str() : output.str();
    if (outputs.size() > 1) {
      unsupported("node '{}' has {} outputs, but in this release of Inlay a node has one", name,
                  outputs.size());
    }

    const std::string context = fmt::format("node '{}'", name);
    std::vector<ValueId> inputs;
    for (const String* input : each(node.inputs())) {
      inputs.push_back(input->empty() ? graph::kAbsent : find(*input, context));
    }
    const graph::Node decoded{.name = name,
                              .op = in_context(context, [&] { return decode_op(node); }),
                              .inputs = inputs,
                              .encoding = decode_encoding(node.encoding()),
                              .method = GetString(node.method())};
    define(output, graph_.add_node(decoded, without_suffix(output.str())));
  }

  void add(const schema::Output& output) {
    const std::string name = output.name()->str();
    graph_.add_output(name, find(*output.value(), fmt::format("output '{}'", name)));
  }

  void define(const String& name, ValueId id) {
    require(!name.empty(), "a value has an empty name");
    const bool is_new = ids_.emplace(name.string_view(), id).second;
    require(is_new, "two values are named '{}'; rename one", name.string_view());
  }

  ValueId find(const String& name, std::string_view user) const {
    const auto found = ids_.find(name.string_view());
    require(found != ids_.end(),
            "{} uses '{}', which is not an input, a constant or the output of an earlier node",
            user, name.string_view());
    return found->second;
  }

  graph::Graph graph_;
  std::unordered_map<std::string_view, ValueId> ids_;
};

}  // namespace

graph::Graph decode(std::span<const uint8_t> buffer, const Bytes& weights) {
  require(buffer.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "the graph takes {} bytes, over 2 GiB",
          buffer.size());
  flatbuffers::Verifier verifier(buffer.data(), buffer.size());
  require(schema::VerifySizePrefixedModelBuffer(verifier),
          "the file is damaged: its graph is not a valid FlatBuffer");

  const schema::Model& model = *schema::GetSizePrefixedModel(buffer.data());
  require(model.version() > 0, "the model has no 'version'; the current one is {}", kFormatVersion);
  if (model.version() > kFormatVersion) {
    unsupported("the file has format version {}, and this release reads up to {}; upgrade Inlay",
                model.version(), kFormatVersion);
  }
  refuse_unknown(*flatbuffers::GetAnySizePrefixedRoot(buffer.data()), *model_schema().root_table());
  require(model.weights_size() <= weights.size(),
          "the file is cut short: it has {} of its {} bytes of weights", weights.size(),
          model.weights_size());
  return Decoder(*model.graph(), weights).finish();
}

}  // namespace inlay::native

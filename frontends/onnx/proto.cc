#include "frontends/onnx/proto.h"

#include <limits>
#include <memory>
#include <span>
#include <utility>

#include "base/fail.h"
#include "schemas/onnx.upb.h"

namespace inlay::onnx::proto {
namespace {

// A repeated field, through its upb accessor.
template <class Message, class T>
std::span<const T> each(const T* (*field)(const Message*, size_t*), const Message* message) {
  size_t size = 0;
  const T* data = field(message, &size);
  return {data, size};
}

template <class T>
std::vector<T> copy(std::span<const T> list) {
  return {list.begin(), list.end()};
}

template <class T>
Bytes bytes_of(std::span<const T> list) {
  return Bytes::copy_of(std::as_bytes(list));
}

std::string text(upb_StringView view) { return {view.data, view.data + view.size}; }

std::vector<std::string> texts(std::span<const upb_StringView> views) {
  std::vector<std::string> texts;
  for (const upb_StringView view : views) texts.push_back(text(view));
  return texts;
}

std::string domain(upb_StringView view) { return text(view) == "ai.onnx" ? "" : text(view); }

Tensor convert(const inlay_pb_Tensor* message, const Bytes& file) {
  Tensor tensor{.name = text(inlay_pb_Tensor_name(message)),
                .element_type = inlay_pb_Tensor_data_type(message),
                .sizes = copy(each(inlay_pb_Tensor_dims, message))};
  if (inlay_pb_Tensor_is_external(message)) {
    tensor.side_file.emplace();
    for (const auto* entry : each(inlay_pb_Tensor_external_data, message)) {
      tensor.side_file->emplace(text(inlay_pb_Tensor_Entry_key(entry)),
                                text(inlay_pb_Tensor_Entry_value(entry)));
    }
  } else if (const upb_StringView raw = inlay_pb_Tensor_raw_data(message); raw.size > 0) {
    tensor.data = file.slice(reinterpret_cast<const std::byte*>(raw.data) - file.data(), raw.size);
  } else if (tensor.element_type == kFloat) {
    tensor.data = bytes_of(each(inlay_pb_Tensor_float_data, message));
  } else if (tensor.element_type == kDouble) {
    tensor.data = bytes_of(each(inlay_pb_Tensor_double_data, message));
  } else if (tensor.element_type == kInt64) {
    tensor.data = bytes_of(each(inlay_pb_Tensor_int64_data, message));
  } else {
    tensor.data = bytes_of(each(inlay_pb_Tensor_int32_data, message));
    tensor.widened = true;
  }
  return tensor;
}

Graph convert(const inlay_pb_Graph* message, const Bytes& file);

decltype(Attribute::value) convert(const inlay_pb_Attribute* message, const Bytes& file) {
  switch (inlay_pb_Attribute_type(message)) {
    case inlay_pb_Attribute_INT:
      return inlay_pb_Attribute_i(message);
    case inlay_pb_Attribute_FLOAT:
      return inlay_pb_Attribute_f(message);
    case inlay_pb_Attribute_STRING:
      return text(inlay_pb_Attribute_s(message));
    case inlay_pb_Attribute_INTS:
      return copy(each(inlay_pb_Attribute_ints, message));
    case inlay_pb_Attribute_FLOATS:
      return copy(each(inlay_pb_Attribute_floats, message));
    case inlay_pb_Attribute_TENSOR:
      if (!inlay_pb_Attribute_has_t(message)) return {};
      return convert(inlay_pb_Attribute_t(message), file);
    case inlay_pb_Attribute_STRINGS:
      return texts(each(inlay_pb_Attribute_strings, message));
    case inlay_pb_Attribute_GRAPH:  // The parser bounds how deeply they nest.
      if (!inlay_pb_Attribute_has_g(message)) return {};
      return std::make_shared<const Graph>(convert(inlay_pb_Attribute_g(message), file));
    default:
      return {};
  }
}

Node convert(const inlay_pb_Node* message, const Bytes& file) {
  Node node{.name = text(inlay_pb_Node_name(message)),
            .domain = domain(inlay_pb_Node_domain(message)),
            .op_type = text(inlay_pb_Node_op_type(message)),
            .inputs = texts(each(inlay_pb_Node_input, message)),
            .outputs = texts(each(inlay_pb_Node_output, message))};
  for (const auto* attribute : each(inlay_pb_Node_attribute, message)) {
    node.attributes.push_back({text(inlay_pb_Attribute_name(attribute)), convert(attribute, file)});
  }
  return node;
}

Dim convert(const inlay_pb_Dim* message) {
  if (inlay_pb_Dim_has_dim_value(message)) return inlay_pb_Dim_dim_value(message);
  return text(inlay_pb_Dim_dim_param(message));
}

Input convert(const inlay_pb_ValueInfo* message) {
  Input input{.name = text(inlay_pb_ValueInfo_name(message))};
  const inlay_pb_Type* type = inlay_pb_ValueInfo_type(message);
  const inlay_pb_TensorType* tensor = type != nullptr ? inlay_pb_Type_tensor_type(type) : nullptr;
  if (tensor == nullptr) return input;
  input.element_type = inlay_pb_TensorType_elem_type(tensor);
  if (const inlay_pb_Shape* shape = inlay_pb_TensorType_shape(tensor)) {
    input.shape.emplace();
    for (const auto* dim : each(inlay_pb_Shape_dim, shape)) input.shape->push_back(convert(dim));
  }
  return input;
}

Graph convert(const inlay_pb_Graph* message, const Bytes& file) {
  Graph graph{.name = text(inlay_pb_Graph_name(message))};
  for (const auto* input : each(inlay_pb_Graph_input, message))
    graph.inputs.push_back(convert(input));
  for (const auto* output : each(inlay_pb_Graph_output, message)) {
    graph.outputs.push_back(text(inlay_pb_ValueInfo_name(output)));
  }
  for (const auto* tensor : each(inlay_pb_Graph_initializer, message)) {
    graph.initializers.push_back(convert(tensor, file));
  }
  for (const auto* sparse : each(inlay_pb_Graph_sparse_initializer, message)) {
    if (const inlay_pb_Tensor* values = inlay_pb_SparseTensor_values(sparse)) {
      graph.sparse_initializers.push_back(text(inlay_pb_Tensor_name(values)));
    }
  }
  for (const auto* node : each(inlay_pb_Graph_node, message)) {
    Node converted = convert(node, file);
    if (converted.name.empty()) {
      converted.name = fmt::format("{}_{}", converted.op_type, graph.nodes.size());
    }
    graph.nodes.push_back(std::move(converted));
  }
  return graph;
}

}  // namespace

Model parse(const Bytes& bytes) {
  require(bytes.size() > 0, "not a model: it is empty");
  require(bytes.size() <= std::numeric_limits<int32_t>::max(),
          "not an ONNX model: it has {} bytes, and ONNX keeps weights past 2 GiB in side files",
          bytes.size());

  const std::unique_ptr<upb_Arena, decltype(&upb_Arena_Free)> arena(upb_Arena_New(),
                                                                    upb_Arena_Free);
  if (!arena) fail(ErrorCode::system, "out of memory while reading an ONNX model");
  const inlay_pb_Model* message =
      inlay_pb_Model_parse_ex(reinterpret_cast<const char*>(bytes.data()), bytes.size(), nullptr,
                              kUpb_DecodeOption_AliasString, arena.get());

  // The opsets come after the graph, so a file that is cut between two fields lacks them.
  require(message != nullptr && inlay_pb_Model_has_graph(message) &&
              !each(inlay_pb_Model_opset_import, message).empty(),
          "not an ONNX model, or one that is damaged or cut short (it has {} bytes)", bytes.size());
  bytes.release_pages();  // Lists of numbers are in the arena now, and are about to be copied.
  Model model{.graph = convert(inlay_pb_Model_graph(message), bytes)};
  for (const auto* opset : each(inlay_pb_Model_opset_import, message)) {
    model.opsets[domain(inlay_pb_Opset_domain(opset))] = inlay_pb_Opset_version(opset);
  }
  return model;
}

}  // namespace inlay::onnx::proto

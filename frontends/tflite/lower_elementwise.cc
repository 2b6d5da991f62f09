// Activations, arithmetic between tensors, and changes of type.

#include "frontends/tflite/lowerings.h"

namespace inlay::tflite {
namespace {

using graph::Binary;
using graph::Unary;

template <Unary::Kind kKind>
void unary(Node& node) {
  node.produce(node.compute(Unary{kKind}, {node.input(0)}));
}

void leaky_relu(Node& node) {
  const Unary leaky{Unary::Kind::leaky_relu, node.options<schema::LeakyReluOptions>().alpha()};
  node.produce(node.compute(leaky, {node.input(0)}));
}

template <int kLow, int kHigh>
void clamp(Node& node) {
  node.produce(node.compute(graph::Clamp{kLow, kHigh}, {node.input(0)}));
}

template <Binary::Kind kKind, class Options>
void binary(Node& node) {
  node.fuse(node.options<Options>().activation());
  node.produce(node.compute(Binary{kKind}, {node.input(0), node.input(1)}));
}

void prelu(Node& node) {
  node.produce(node.compute(Binary{Binary::Kind::prelu}, {node.input(0), node.input(1)}));
}

// Its options only repeat the tensors' types.
void cast(Node& node) {
  node.produce(node.select(graph::Cast{node.output_type().dtype}, {node.input(0)}));
}

void quantize(Node& node) { node.produce(node.compute(graph::Quantize{}, {node.input(0)})); }

// It widens f16 weights too.
void dequantize(Node& node) {
  const ValueId x = node.input(0);
  const DType to = node.output_type().dtype;
  node.produce(node.type(x).quantization ? node.select(graph::Dequantize{to}, {x})
                                         : node.select(graph::Cast{to}, {x}));
}

// A sparse constant is made dense as it is read.
void densify(Node& node) { node.produce(node.input(0)); }

}  // namespace

Lowerings elementwise_lowerings() {
  return {
      {"ADD", binary<Binary::Kind::add, schema::AddOptions>},
      {"CAST", cast},
      {"DENSIFY", densify},
      {"DEQUANTIZE", dequantize},
      {"DIV", binary<Binary::Kind::divide, schema::DivOptions>},
      {"FLOOR", unary<Unary::Kind::floor>},
      {"HARD_SWISH", unary<Unary::Kind::hard_swish>},
      {"LEAKY_RELU", leaky_relu},
      {"LOGISTIC", unary<Unary::Kind::sigmoid>},
      {"MUL", binary<Binary::Kind::multiply, schema::MulOptions>},
      {"PRELU", prelu},
      {"QUANTIZE", quantize},
      {"RELU", unary<Unary::Kind::relu>},
      {"RELU6", clamp<0, 6>},
      {"RELU_0_TO_1", clamp<0, 1>},
      {"RELU_N1_TO_1", clamp<-1, 1>},
      {"SQRT", unary<Unary::Kind::sqrt>},
      {"SUB", binary<Binary::Kind::subtract, schema::SubOptions>},
      {"TANH", unary<Unary::Kind::tanh>},
  };
}

}  // namespace inlay::tflite

"""Restates the suite's built networks for LiteRT, as its converter would have written them.

Images are channels-last, batch norms are folded, activations are fused, and a QDQ graph becomes
int8 operators. Only what `Builder` and the quantiser write is covered.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from bench.floor import shapes_in
from bench.suite.tflite_writer import Quantization, Writer, options

ACTIVATIONS = {
    "Relu": schema.ActivationFunctionType.RELU,
    "Clip": schema.ActivationFunctionType.RELU6,
}
CHANNELS_LAST = (0, 2, 3, 1)


@dataclass
class Layer:
    """A node, with those after it that TFLite makes a part of it."""

    node: onnx.NodeProto
    output: str
    batch_norm: onnx.NodeProto | None = None
    fused: dict[str, int] = field(default_factory=dict)  # Fields of its options.
    quantization: Quantization | None = None


def to_tflite(model: onnx.ModelProto) -> bytes:
    """`model` has a fixed shape."""
    return _Converter(model).run()


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


class _Converter:
    def __init__(self, model: onnx.ModelProto) -> None:
        self._graph = model.graph
        self._shapes = shapes_in(model)
        self._arrays = {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
        self._weight_scales: dict[str, Quantization] = {}
        self._writer = Writer()
        self._tensors: dict[str, int] = {}

    def run(self) -> bytes:
        input_name, output_name = self._graph.input[0].name, self._graph.output[0].name
        x = self._tensors[input_name] = self._activation(input_name)
        for layer in self._layers():
            y = self._tensors[layer.output] = self._activation(layer.output, layer.quantization)
            self._write(layer, y)
        y = self._tensors[output_name]
        if self._weight_scales:
            quantized, y = y, self._activation(output_name)
            self._writer.builtin("DEQUANTIZE", [quantized], [y])
        return self._writer.finish([x], [y])

    def _layers(self) -> list[Layer]:
        """In these networks, nothing else uses a value that a norm or an activation takes."""
        layers: list[Layer] = []
        maker: dict[str, Layer] = {}
        for node in self._graph.node:
            source, result = node.input[0], node.output[0]
            if source in self._arrays:  # Quantised weights.
                self._arrays[result] = self._arrays[source]
                self._weight_scales[result] = self._quantization(node)
                continue
            parts = ("BatchNormalization", "QuantizeLinear", "DequantizeLinear", *ACTIVATIONS)
            if node.op_type not in parts or source not in maker:
                layers.append(Layer(node, result))
                maker[source] = maker.get(source, layers[-1])
                maker[result] = layers[-1]
            layer = maker.setdefault(result, maker[source])
            layer.output = result
            if node.op_type == "BatchNormalization":
                layer.batch_norm = node
            elif node.op_type == "QuantizeLinear":
                layer.quantization = self._quantization(node)
            elif node.op_type in ACTIVATIONS:
                layer.fused = {"fusedActivationFunction": ACTIVATIONS[node.op_type]}
        return layers

    def _write(self, layer: Layer, y: int) -> None:
        def write(name: str, inputs: list[int], table: Any = None) -> None:
            self._writer.builtin(name, inputs, [y], table)

        node, fused = layer.node, layer.fused
        x, *others = (self._tensors[name] for name in node.input if name in self._tensors)
        attributes = _attributes(node)
        stride = attributes.get("strides", [1])[0]
        window = {"strideH": stride, "strideW": stride, **fused}
        match node.op_type:
            case "Conv":
                x, padding = self._padded(x, node)
                if attributes["group"] > 1:
                    table = options("DepthwiseConv2D", padding=padding, depthMultiplier=1, **window)
                    write("DEPTHWISE_CONV_2D", [x, *self._weights(layer, (1, 2, 3, 0), 3)], table)
                else:
                    table = options("Conv2D", padding=padding, **window)
                    write("CONV_2D", [x, *self._weights(layer, CHANNELS_LAST)], table)
            case "ConvTranspose":
                padding = schema.Padding.SAME if any(attributes["pads"]) else schema.Padding.VALID
                weights, bias = self._weights(layer, (1, 2, 3, 0))
                inputs = [self._writer.integers(self._shape(layer.output)), weights, x, bias]
                write("TRANSPOSE_CONV", inputs, options("TransposeConv", padding=padding, **window))
            case "MaxPool":  # It follows a ReLU, so padding with zeros changes no maximum.
                x, padding = self._padded(x, node)
                window["filterHeight"], window["filterWidth"] = attributes["kernel_shape"]
                write("MAX_POOL_2D", [x], options("Pool2D", padding=padding, **window))
            case "Gemm":
                inputs = [x, *self._weights(layer, (0, 1))]
                write("FULLY_CONNECTED", inputs, options("FullyConnected", **fused))
            case "GlobalAveragePool":
                write("MEAN", [x, self._writer.integers([1, 2])], options("Reducer", keepDims=True))
            case "Flatten":
                write("RESHAPE", [x, self._writer.integers(self._shape(layer.output))])
            case "Add":
                write("ADD", [x, *others], options("Add", **fused))
            case "Concat":
                write("CONCATENATION", [x, *others], options("Concatenation", axis=3))
            case _:
                write({"Tanh": "TANH", "QuantizeLinear": "QUANTIZE"}[node.op_type], [x])

    def _padded(self, x: int, node: onnx.NodeProto) -> tuple[int, int]:
        """The input and the padding rule. With a stride, SAME would not pad both sides alike."""
        attributes = _attributes(node)
        pad = attributes["pads"][0]
        if pad == 0:
            return x, schema.Padding.VALID
        if attributes["strides"][0] == 1:
            return x, schema.Padding.SAME
        pads = np.array([[0, 0], [pad, pad], [pad, pad], [0, 0]])
        source = self._writer.graph.tensors[x]
        stored = source.quantization
        padded = self._writer.tensor(
            (source.shape + pads.sum(axis=1)).tolist(),
            np.int8 if stored else np.float32,
            stored and Quantization(stored.scale, stored.zeroPoint),
        )
        self._writer.builtin("PAD", [x, self._writer.integers(pads)], [padded])
        return padded, schema.Padding.VALID

    def _weights(self, layer: Layer, axes: tuple[int, ...], channel_axis: int = 0) -> list[int]:
        """The weights, with their axes in this order, and the bias."""
        _, name, *bias_name = layer.node.input
        weights = self._arrays[name].transpose(axes)
        if name in self._weight_scales:
            return [
                self._writer.constant(
                    weights, self._weight_scales[name]._replace(axis=channel_axis)
                ),
                self._writer.constant(
                    self._arrays[bias_name[0]], self._weight_scales[bias_name[0]]
                ),
            ]
        bias: NDArray[Any] = np.zeros(weights.shape[channel_axis], np.float32)
        if bias_name:
            bias = self._arrays[bias_name[0]]
        if layer.batch_norm:
            gain, shift, mean, variance = (self._arrays[n] for n in layer.batch_norm.input[1:])
            factor = gain / np.sqrt(variance + _attributes(layer.batch_norm)["epsilon"])
            weights = (weights.swapaxes(channel_axis, -1) * factor).swapaxes(channel_axis, -1)
            bias = (bias - mean) * factor + shift
        return [self._writer.constant(weights), self._writer.constant(bias)]

    def _quantization(self, node: onnx.NodeProto) -> Quantization:
        return Quantization(self._arrays[node.input[1]], self._arrays[node.input[2]])

    def _shape(self, name: str) -> list[int]:
        shape = self._shapes[name]
        return [shape[axis] for axis in CHANNELS_LAST] if len(shape) == 4 else shape

    def _activation(self, name: str, quantization: Quantization | None = None) -> int:
        dtype = np.int8 if quantization else np.float32
        return self._writer.tensor(self._shape(name), dtype, quantization)

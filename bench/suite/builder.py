"""Writes an ONNX graph a layer at a time, with the nodes and names that PyTorch would export."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from bench.suite.weights import Weights
from bench.tensors import Shape

OPSET = 17
IR_VERSION = 8

# A ReLU drops half of the signal's power, which the layer before it makes up for.
RELU_GAIN = math.sqrt(2)

# How far seeded biases and batch norms stray from doing nothing: enough that dropping one shows.
JITTER = 0.1

type Dimensions = Sequence[int | str]


class Value(NamedTuple):
    name: str
    channels: int


class Builder:
    """One network with one input and one output. `gain` scales a layer's seeded weights."""

    def __init__(self, weights: Weights, input_name: str, dimensions: Dimensions) -> None:
        self.input = Value(input_name, int(dimensions[1]))
        self._weights = weights
        self._input_dimensions = dimensions
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []

    def conv(
        self,
        x: Value,
        name: str,
        channels: int,
        *,
        kernel: int,
        stride: int = 1,
        groups: int = 1,
        bias: bool = False,
        gain: float = RELU_GAIN,
    ) -> Value:
        """A convolution, padded so that stride 1 keeps the size."""
        shape = (channels, x.channels // groups, kernel, kernel)
        deviation = gain / math.sqrt(math.prod(shape[1:]))
        operands = self._linear_operands(name, shape, deviation, channels if bias else None)
        window = _window(kernel, stride, kernel // 2)
        return self._node("Conv", x, operands, channels, name, group=groups, **window)

    def deconv(
        self,
        x: Value,
        name: str,
        channels: int,
        *,
        kernel: int,
        stride: int,
        pad: int = 0,
        bias: bool = False,
        gain: float = RELU_GAIN,
    ) -> Value:
        shape = (x.channels, channels, kernel, kernel)
        deviation = gain / math.sqrt(x.channels * (kernel / stride) ** 2)
        operands = self._linear_operands(name, shape, deviation, channels if bias else None)
        window = _window(kernel, stride, pad)
        return self._node("ConvTranspose", x, operands, channels, name, group=1, **window)

    def dense(self, x: Value, name: str, channels: int) -> Value:
        shape = (channels, x.channels)
        operands = self._linear_operands(name, shape, 1 / math.sqrt(x.channels), channels)
        return self._node("Gemm", x, operands, channels, name, alpha=1.0, beta=1.0, transB=1)

    def batch_norm(self, x: Value, name: str) -> Value:
        neutral = {"weight": 1, "bias": 0, "running_mean": 0, "running_var": 1}
        operands = [
            self._parameter(f"{name}.{field}", (x.channels,), mean, JITTER)
            for field, mean in neutral.items()
        ]
        return self._node("BatchNormalization", x, operands, name=name, epsilon=1e-5, momentum=0.9)

    def max_pool(self, x: Value, *, kernel: int, stride: int, pad: int = 0) -> Value:
        return self._node("MaxPool", x, ceil_mode=0, **_window(kernel, stride, pad))

    def global_average(self, x: Value) -> Value:
        """The mean of each channel, as a matrix with a row for each picture."""
        return self._node("Flatten", self._node("GlobalAveragePool", x), axis=1)

    def relu(self, x: Value) -> Value:
        return self._node("Relu", x)

    def relu6(self, x: Value) -> Value:
        return self._node("Clip", x, [self._scalar(0), self._scalar(6)])

    def tanh(self, x: Value) -> Value:
        return self._node("Tanh", x)

    def add(self, a: Value, b: Value) -> Value:
        return self._node("Add", a, [b.name])

    def concat(self, a: Value, b: Value) -> Value:
        return self._node("Concat", a, [b.name], a.channels + b.channels, axis=1)

    def finish(self, y: Value, output_name: str, dimensions: Dimensions) -> onnx.ModelProto:
        """The checked model, whose output is `y`."""
        (last,) = (node for node in self._nodes if node.output[0] == y.name)
        last.output[0] = output_name
        f32 = onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self._nodes,
            "main_graph",
            [helper.make_tensor_value_info(self.input.name, f32, self._input_dimensions)],
            [helper.make_tensor_value_info(output_name, f32, dimensions)],
            self._initializers,
        )
        model = make_model(graph)
        onnx.checker.check_model(model, full_check=True)
        return model

    def _node(
        self,
        op: str,
        x: Value,
        operands: Sequence[str] = (),
        channels: int | None = None,
        name: str | None = None,
        **attributes: Any,
    ) -> Value:
        name = name or f"{op}_{len(self._nodes)}"
        y = Value(f"{name}_output", channels or x.channels)
        self._nodes.append(helper.make_node(op, [x.name, *operands], [y.name], name, **attributes))
        return y

    def _linear_operands(
        self, name: str, shape: Shape, deviation: float, bias_size: int | None
    ) -> list[str]:
        operands = [self._parameter(f"{name}.weight", shape, 0, deviation)]
        if bias_size:
            operands.append(self._parameter(f"{name}.bias", (bias_size,), 0, JITTER))
        return operands

    def _parameter(self, name: str, shape: Shape, mean: float, deviation: float) -> str:
        return self._initializer(name, self._weights.get(name, shape, mean, deviation))

    def _scalar(self, value: float) -> str:
        return self._initializer(f"Constant_{len(self._initializers)}", value)

    def _initializer(self, name: str, values: ArrayLike) -> str:
        self._initializers.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name


def make_model(graph: onnx.GraphProto, opset: int = OPSET) -> onnx.ModelProto:
    """Wraps `graph` in a file version old enough for every engine."""
    opsets = [helper.make_opsetid("", opset)]
    return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)


def _window(kernel: int, stride: int, pad: int) -> dict[str, Any]:
    return {
        "dilations": [1, 1],
        "kernel_shape": [kernel] * 2,
        "pads": [pad] * 4,
        "strides": [stride] * 2,
    }

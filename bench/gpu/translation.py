"""Turns one of the suite's ONNX models into the PyTorch module that its author would deploy."""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import fx, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

type Attributes = dict[str, Any]


def to_module(model: onnx.ModelProto) -> Any:
    """With batch norms folded and activations in place, which is PyTorch at its best."""
    constants = {
        tensor.name: torch.from_numpy(numpy_helper.to_array(tensor).copy())
        for tensor in model.graph.initializer
    }
    graph = fx.Graph()
    layers: dict[str, Any] = {}
    values = {model.graph.input[0].name: graph.placeholder("x")}
    for index, node in enumerate(model.graph.node):
        attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        operands = tuple(values[name] for name in node.input if name in values)
        weights = [constants[name] for name in node.input if name in constants]
        if node.op_type == "Add":
            result = graph.call_function(torch.add, operands)
        elif node.op_type == "Concat":
            result = graph.call_function(torch.cat, (operands, attributes["axis"]))
        elif node.op_type == "BatchNormalization":
            (result,) = operands
            layers[result.target] = _folded(layers[result.target], attributes, weights)
        else:
            layers[f"layer{index}"] = _LAYERS[node.op_type](attributes, *weights).eval()
            result = graph.call_module(f"layer{index}", operands)
        values[node.output[0]] = result
    graph.output(values[model.graph.output[0].name])
    return fx.GraphModule(layers, graph).eval().requires_grad_(False)


def _with(layer: Any, **tensors: Any) -> Any:
    layer.load_state_dict({name: x for name, x in tensors.items() if x is not None}, strict=False)
    return layer


def _window(attributes: Attributes) -> Attributes:
    return {
        "kernel_size": tuple(attributes["kernel_shape"]),
        "stride": tuple(attributes.get("strides", (1, 1))),
        "padding": tuple(attributes.get("pads", (0, 0))[:2]),
    }


def _conv(attributes: Attributes, weight: Any, bias: Any = None) -> Any:
    groups = attributes.get("group", 1)
    channels = (weight.shape[1] * groups, weight.shape[0])
    layer = nn.Conv2d(*channels, groups=groups, bias=bias is not None, **_window(attributes))
    return _with(layer, weight=weight, bias=bias)


def _deconv(attributes: Attributes, weight: Any, bias: Any = None) -> Any:
    extra = tuple(attributes.get("output_padding", (0, 0)))
    layer = nn.ConvTranspose2d(
        *weight.shape[:2], output_padding=extra, bias=bias is not None, **_window(attributes)
    )
    return _with(layer, weight=weight, bias=bias)


def _folded(layer: Any, attributes: Attributes, statistics: list[Any]) -> Any:
    names = ("weight", "bias", "running_mean", "running_var")
    norm = nn.BatchNorm2d(len(statistics[0]), attributes["epsilon"]).eval()
    norm = _with(norm, **dict(zip(names, statistics, strict=True)))
    return fuse_conv_bn_eval(layer, norm, transpose=isinstance(layer, nn.ConvTranspose2d))


_LAYERS: dict[str, Callable[..., Any]] = {
    "Clip": lambda _, low, high: nn.Hardtanh(float(low), float(high), inplace=True),
    "Conv": _conv,
    "ConvTranspose": _deconv,
    "Flatten": lambda _: nn.Flatten(),
    "Gemm": lambda _, w, bias: _with(nn.Linear(w.shape[1], w.shape[0]), weight=w, bias=bias),
    "GlobalAveragePool": lambda _: nn.AdaptiveAvgPool2d(1),
    "MaxPool": lambda attributes: nn.MaxPool2d(**_window(attributes)),
    "PRelu": lambda _, slope: _with(nn.PReLU(slope.numel()), weight=slope.flatten()),
    "Relu": lambda _: nn.ReLU(inplace=True),
    "Tanh": lambda _: nn.Tanh(),
}

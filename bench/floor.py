"""The floor: the time that a model's direct arithmetic would take at this machine's peak rate."""

import copy
import math
import subprocess
from typing import Any

import numpy as np
import onnx
import onnxruntime
from ai_edge_litert import schema_py_generated as schema

from bench.paths import PEAK_PROGRAM


def measure_peak_gflops(threads: int) -> float:
    """The rate of that many multiply-add loops side by side, which may share a core or a clock."""
    loops = [subprocess.Popen(PEAK_PROGRAM, stdout=subprocess.PIPE) for _ in range(threads)]
    return sum(float(loop.communicate()[0]) for loop in loops)


def shapes_in(model: onnx.ModelProto) -> dict[str, list[int]]:
    """Of every tensor in a model whose input has a fixed shape."""
    graph = onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True).graph
    return {tensor.name: list(tensor.dims) for tensor in graph.initializer} | {
        value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for value in (*graph.input, *graph.value_info, *graph.output)
    }


def _measured_shapes(model: onnx.ModelProto, names: list[str]) -> dict[str, list[int]]:
    """From a run on zeros, since ONNX's inference gives up on some shape arithmetic."""
    probe = copy.deepcopy(model)
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(probe.SerializeToString(), options)
    results = session.run(names, {x.name: np.zeros(x.shape, "f4") for x in session.get_inputs()})
    return {name: list(result.shape) for name, result in zip(names, results, strict=True)}


def direct_flops(model: onnx.ModelProto) -> int:
    """Two for each product in the linear layers of a model whose input has a fixed shape."""
    linear = ("Conv", "ConvTranspose", "Gemm", "MatMul")
    layers = [node for node in model.graph.node if node.op_type in linear]
    names = {name for node in layers for name in (*node.input[:2], node.output[0])}
    shapes = _measured_shapes(model, sorted(names))

    def products(node: onnx.NodeProto) -> int:
        x, weights, y = shapes[node.input[0]], shapes[node.input[1]], shapes[node.output[0]]
        match node.op_type:
            case "Conv":
                return math.prod(y) * math.prod(weights[1:])
            case "ConvTranspose":
                return math.prod(x) * math.prod(weights[1:])
            case "Gemm":
                return math.prod(x) * y[-1]
            case _:
                return math.prod(y) * x[-1]

    return 2 * sum(products(node) for node in layers)


def direct_flops_of_tflite(file: bytes) -> int:
    """The same, for a network whose linear layers are convolutions and deconvolutions."""
    model = schema.ModelT.InitFromPackedBuf(file)
    graph = model.subgraphs[0]

    def products(operator: Any) -> int:
        def count(tensor: int, axes: slice = slice(None)) -> int:
            return math.prod(graph.tensors[tensor].shape[axes].tolist())

        code = model.operatorCodes[operator.opcodeIndex]
        x, y = operator.inputs[0], operator.outputs[0]
        if code.customCode == b"Convolution2DTransposeBias":
            return count(x) * count(operator.inputs[1], slice(3))
        match max(code.builtinCode, code.deprecatedBuiltinCode):
            case schema.BuiltinOperator.CONV_2D:
                return count(y) * count(operator.inputs[1], slice(1, 4))
            case schema.BuiltinOperator.DEPTHWISE_CONV_2D:
                return count(y) * count(operator.inputs[1], slice(3))
            case _:
                return 0

    return 2 * sum(products(operator) for operator in graph.operators)

"""The floor: the time that a model's direct arithmetic would take at this machine's peak rate."""

import math
import subprocess

import onnx

from bench.paths import PEAK_PROGRAM


def measure_peak_gflops(threads: int) -> float:
    """The rate of that many multiply-add loops side by side, which may share a core or a clock."""
    loops = [subprocess.Popen(PEAK_PROGRAM, stdout=subprocess.PIPE) for _ in range(threads)]
    return sum(float(loop.communicate()[0]) for loop in loops)


def direct_flops(model: onnx.ModelProto) -> int:
    """Two for each product in the linear layers of a model whose input has a fixed shape."""
    graph = onnx.shape_inference.infer_shapes(model, strict_mode=True, data_prop=True).graph
    shapes: dict[str, list[int]] = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    shapes |= {
        value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim]
        for value in (*graph.input, *graph.value_info, *graph.output)
    }

    def products(node: onnx.NodeProto) -> int:
        if node.op_type not in ("Conv", "ConvTranspose", "Gemm", "MatMul"):
            return 0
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

    return 2 * sum(products(node) for node in graph.node)

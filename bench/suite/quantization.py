"""Makes the suite's int8 models, with ONNX Runtime's static quantiser."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization

from bench.tensors import Tensor


class _Samples:
    def __init__(self, name: str, samples: Sequence[Tensor]) -> None:
        self._feeds = ({name: sample} for sample in samples)

    def get_next(self) -> dict[str, Tensor] | None:
        return next(self._feeds, None)


def quantize(model: onnx.ModelProto, samples: Sequence[Tensor]) -> onnx.ModelProto:
    """The QDQ form: int8 throughout, weights per channel, ranges as wide as `samples` need."""
    with tempfile.TemporaryDirectory() as folder:
        folded, quantized = Path(folder) / "folded.onnx", Path(folder) / "quantized.onnx"
        quantization.quant_pre_process(model, folded, skip_symbolic_shape=True)
        quantization.quantize_static(
            folded,
            quantized,
            _Samples(model.graph.input[0].name, samples),
            quant_format=quantization.QuantFormat.QDQ,
            per_channel=True,
            activation_type=quantization.QuantType.QInt8,
            weight_type=quantization.QuantType.QInt8,
        )
        return onnx.load(quantized)


def with_unsigned_activations(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same numbers, stored 128 higher: x86 multiplies unsigned bytes by signed ones."""
    unsigned = copy.deepcopy(model)
    graph = unsigned.graph
    zero_points = {node.input[2] for node in graph.node if node.op_type == "QuantizeLinear"}
    for tensor in graph.initializer:
        if tensor.name in zero_points:
            raised = numpy_helper.to_array(tensor).astype(int) + 128
            tensor.CopyFrom(numpy_helper.from_array(np.asarray(raised, np.uint8), tensor.name))
    del graph.value_info[:]  # It has the old types.
    return unsigned

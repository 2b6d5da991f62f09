"""Layers whose input is quantised as it arrives, as `quantize_dynamic` leaves them."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from bench.suite.builder import OPSET, make_model
from tests.models.oracles import onnx_runtime

LAYERS = [
    ("MatMulInteger", (2, 9, 40), (40, 24), {}),
    ("ConvInteger", (2, 8, 9, 11), (6, 8, 3, 3), {"pads": [1, 2, 0, 1]}),
]


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(("op", "shape", "weights", "attributes"), LAYERS)
def test_sums_are_exact(run, tmp_path, op, shape, weights, attributes, backend):
    random = np.random.default_rng(0)
    stored = {"w": random.integers(0, 256, weights, np.uint8), "w_zero": np.uint8(120)}
    graph = helper.make_graph(
        [
            helper.make_node("DynamicQuantizeLinear", ["x"], ["q", "scale", "zero"]),
            helper.make_node(op, ["q", "w", "zero", "w_zero"], ["sums"], **attributes),
        ],
        op,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", *shape[1:]])],
        [helper.make_empty_tensor_value_info("sums")],
        [numpy_helper.from_array(np.asarray(array), name) for name, array in stored.items()],
    )
    model = make_model(graph, OPSET)
    onnx.save(model, tmp_path / "layer.onnx")
    inputs = [random.uniform(-1, 3, shape).astype(np.float32)]
    (actual,) = run(tmp_path / "layer.onnx", inputs, "--backend", backend)
    np.testing.assert_array_equal(actual, onnx_runtime(model, inputs)[0], strict=True)

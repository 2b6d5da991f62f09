"""Each imported operator, alone in a model, gives an outside oracle's result on each back end."""

import numpy as np
import onnx
import pytest

from tests.models.operators import encoders, others, windows

# Of the largest element. Sums of a few hundred f32 products differ by less, in whatever order.
TOLERANCE = 1e-5


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("case", windows.CASES + others.CASES + encoders.CASES, ids=repr)
def test_operator(run, tmp_path, case, backend):
    model, inputs = case.build()
    onnx.save(model, tmp_path / "case.onnx")
    outputs = run(tmp_path / "case.onnx", inputs, "--backend", backend, output_count=case.outputs)
    for actual, expected in zip(outputs, case.oracle(model, inputs), strict=True):
        limit = TOLERANCE * np.abs(expected).max(initial=0)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=limit, strict=True)

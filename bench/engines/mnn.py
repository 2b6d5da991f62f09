"""MNN's CPU back end, at high precision. Like the others, it takes and gives the model's layout."""

from pathlib import Path

import MNN
import numpy as np

from bench.tensors import Tensor


class Session:
    def __init__(self, model: Path, inputs: list[Tensor], threads: int) -> None:
        self._interpreter = MNN.Interpreter(str(model.with_suffix(".mnn")))
        settings = {"backend": "CPU", "numThread": threads, "precision": "high"}
        self._session = self._interpreter.createSession(settings)
        self._input = self._interpreter.getSessionInput(self._session)
        self._output = self._interpreter.getSessionOutput(self._session)
        self._given = _on_host(*inputs)
        self._taken = _on_host(np.zeros(self._output.getShape(), np.float32))

    def run(self) -> None:
        self._input.copyFrom(self._given)
        self._interpreter.runSession(self._session)
        self._output.copyToHostTensor(self._taken)

    def output(self) -> Tensor:
        return np.array(self._taken.getNumpyData(), np.float32)


def _on_host(values: Tensor) -> MNN.Tensor:
    return MNN.Tensor(values.shape, MNN.Halide_Type_Float, values, MNN.Tensor_DimensionType_Caffe)

"""OpenVINO's CPU plugin, tuned for latency."""

from pathlib import Path

import openvino

from bench.tensors import Tensor


class Session:
    def __init__(self, model: Path, inputs: list[Tensor], threads: int) -> None:
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",  # Left alone, it takes bf16 where the CPU has it.
        }
        self._request = openvino.Core().compile_model(model, "CPU", settings).create_infer_request()
        for index, x in enumerate(inputs):
            self._request.set_input_tensor(index, openvino.Tensor(x, shared_memory=True))
        self._inputs = inputs  # The request only borrows them.

    def run(self) -> None:
        self._request.infer(share_outputs=True)

    def output(self) -> Tensor:
        output: Tensor = self._request.get_output_tensor().data.copy()
        return output

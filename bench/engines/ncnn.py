"""ncnn, in f32 throughout, with its own choice of Winograd and packing."""

from pathlib import Path

import ncnn
import numpy as np

from bench.tensors import Tensor


class Session:
    def __init__(self, model: Path, inputs: list[Tensor], threads: int) -> None:
        self._net = ncnn.Net()
        options = self._net.opt
        options.num_threads = threads
        options.use_fp16_packed = options.use_fp16_storage = options.use_fp16_arithmetic = False
        options.use_bf16_storage = False
        self._net.load_param(str(model.with_suffix(".param")))
        self._net.load_model(str(model.with_suffix(".bin")))
        ((image,),) = inputs  # It has no batches.
        self._input = ncnn.Mat(image).clone()

    def run(self) -> None:
        extractor = self._net.create_extractor()
        extractor.input("in0", self._input)
        _, self._output = extractor.extract("out0")

    def output(self) -> Tensor:
        return np.array(self._output)[None]

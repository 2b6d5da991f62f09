"""LiteRT's interpreter with its default delegate, XNNPACK, which keeps an f32 model in f32."""

from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from bench.tensors import Tensor


class Session:
    def __init__(self, model: Path, inputs: list[Tensor], threads: int) -> None:
        self._interpreter = Interpreter(str(model), num_threads=threads)
        self._interpreter.allocate_tensors()
        for declared, x in zip(self._interpreter.get_input_details(), inputs, strict=True):
            self._interpreter.set_tensor(declared["index"], x)

    def run(self) -> None:
        self._interpreter.invoke()

    def output(self) -> Tensor:
        index = self._interpreter.get_output_details()[0]["index"]
        output: Tensor = self._interpreter.get_tensor(index)
        return output

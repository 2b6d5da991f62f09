"""ONNX Runtime's CPU provider, with every graph optimisation, and threads that spin for work."""

from pathlib import Path

import onnxruntime

from bench.tensors import Tensor


class Session:
    optimization = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL

    def __init__(self, model: Path, inputs: list[Tensor], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = self.optimization
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "1")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

        # Inputs are read in place. The first run allocates the output, and later ones reuse it.
        self._binding = self._session.io_binding()
        for declared, x in zip(self._session.get_inputs(), inputs, strict=True):
            self._binding.bind_cpu_input(declared.name, x)
        self._inputs = inputs  # The binding only borrows them.
        self._binding.bind_output(self._session.get_outputs()[0].name)

    def run(self) -> None:
        self._session.run_with_iobinding(self._binding)

    def output(self) -> Tensor:
        output: Tensor = self._binding.copy_outputs_to_cpu()[0]
        return output


class LiteralSession(Session):
    """Runs each node as it is written, so a QDQ graph's layers compute in f32."""

    optimization = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL

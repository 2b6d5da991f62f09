"""ONNX models in the formats of the peers that read no ONNX, by their makers' own converters.

Each writes its files beside the model, where the peer's `Session` looks for them.
"""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

from bench.tensors import Shape


def to_ncnn(model: Path, shape: Shape) -> None:
    # The program itself: the package around it would need PyTorch.
    pnnx = importlib.metadata.distribution("pnnx").locate_file("pnnx/pnnx")
    files = [f"ncnnparam={model.with_suffix('.param')}", f"ncnnbin={model.with_suffix('.bin')}"]
    _call(model.parent, pnnx, model.name, f"inputshape={list(shape)}", "fp16=0", *files)


def to_mnn(model: Path) -> None:
    # The converter itself: the command around it would also report usage to its makers.
    converter = [sys.executable, "-c", "import sys, _tools; _tools.mnnconvert(sys.argv)"]
    files = ["--modelFile", model, "--MNNModel", model.with_suffix(".mnn")]
    _call(model.parent, *converter, "--framework", "ONNX", *files)


def _call(folder: Path, *command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)

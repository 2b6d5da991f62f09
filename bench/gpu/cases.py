"""What is timed, and how much faster than PyTorch at its best Inlay is meant to be."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from torch.fx.experimental.optimization import fuse

from bench.gpu import untuned
from bench.gpu.translation import to_module
from bench.paths import CACHE
from bench.suite import SUITE, inputs
from bench.tensors import Tensor


class Case(NamedTuple):
    name: str
    x: Tensor
    file: Path
    module: Any  # The same network in PyTorch, with its batch norms folded.
    int8_file: Path | None = None


class Group(NamedTuple):
    title: str
    models: list[str]
    case_of: Callable[[str, Path], Case]  # From a model's name and the data folder.
    mean_speedup: float
    least_speedup: float


def _from_suite(batch: int) -> Callable[[str, Path], Case]:
    def case_of(name: str, data: Path) -> Case:
        model = replace(SUITE[name], shape=(batch, *SUITE[name].shape[1:]))
        int8 = SUITE.get(model.in_int8().name)
        module = to_module(model.with_fixed_shape(data))
        x = inputs.noise(data, model.shape)
        return Case(name, x, model.file(data), module, int8.file(data) if int8 else None)

    return case_of


def _untuned(name: str, data: Path) -> Case:
    module = untuned.module(name)
    file = CACHE / "untuned" / f"{name}.onnx"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(untuned.exported(module))
    return Case(name, inputs.noise(data, untuned.SHAPE), file, fuse(module))


GROUPS = {
    "single": Group(
        "Batch 1", ["resnet50", "mobilenet_v2", "unet", "fsrcnn", "dcgan"], _from_suite(1), 2, 1.1
    ),
    "batched": Group("Batch 32", ["resnet50", "mobilenet_v2"], _from_suite(32), 1, 1),
    "untuned": Group("Never tuned", untuned.NAMES, _untuned, 1.2, 0),
}

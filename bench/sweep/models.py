"""The models that are swept. A new one is an entry in `MODELS`."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from bench.paths import CACHE, EXPORT_PYTHON
from bench.suite import SUITE, inputs, with_input_shapes
from bench.sweep import published

type Inputs = Sequence[NDArray[Any]]


@dataclass(frozen=True)
class Export:
    """A PyTorch model, and how export.py is to export it."""

    library: str
    name: str
    opset: int | None  # None asks for the torch.export exporter, and its own default.
    size: tuple[int, int]

    def photos(self, data: Path, count: int = 1) -> Inputs:
        return [inputs.standardised_photos(data, (count, 3, *self.size))]


@dataclass(frozen=True)
class Model:
    name: str
    source: Export | Callable[[Path], onnx.ModelProto]
    make_inputs: Callable[[Path], Inputs]

    def file(self) -> Path:
        return CACHE / "sweep" / f"{self.name}.onnx"

    def exporter(self) -> str:
        if not isinstance(self.source, Export):
            return "its publisher's"
        opset = self.source.opset
        return "torch.export" if opset is None else "TorchScript"


def make_missing_files(models: Sequence[Model], data: Path) -> None:
    """All exports share one process, since PyTorch is slow to start."""
    (CACHE / "sweep").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        requests = []
        for model in (model for model in models if not model.file().exists()):
            if isinstance(model.source, Export):
                requests.append(_request(model.source, model.file(), data, Path(scratch)))
            else:
                shapes = [array.shape for array in model.make_inputs(data)]
                onnx.save(with_input_shapes(model.source(data), shapes), model.file())
        if requests:
            script = Path(__file__).with_name("export.py")
            command = [str(EXPORT_PYTHON), "-P", "-Wignore", str(script)]
            subprocess.run(command, input=json.dumps(requests), text=True, check=True)


def _request(export: Export, to: Path, data: Path, scratch: Path) -> dict[str, object]:
    photos = scratch / f"{to.stem}.npy"
    np.save(photos, export.photos(data, len(inputs.PHOTOS))[0])
    files = {"photos": str(photos), "hub_cache": str(CACHE / "hub"), "to": str(to)}
    return {"library": export.library, "name": export.name, "opset": export.opset, **files}


def _from_suite(name: str) -> Model:
    model = SUITE[name]
    return Model(name, model.with_fixed_shape, lambda data: [model.make_input(data, model.shape)])


def _exported(
    library: str, name: str, opset: int | None = None, size: tuple[int, int] = (224, 224)
) -> Model:
    export = Export(library, name, opset, size)
    label = name.split("/")[-1] + ("" if opset is None else f".{opset}")
    return Model(label, export, export.photos)


_timm = partial(_exported, "timm")
_torchvision = partial(_exported, "torchvision")
_transformers = partial(_exported, "transformers")

# Below opset 17 a layer norm is spelled out, and below 20 a GELU is.
MODELS = {
    model.name: model
    for model in [
        _from_suite("ocr_detector"),
        _from_suite("ocr_recogniser"),
        Model("all-MiniLM-L6-v2", lambda _: published.minilm(), lambda _: published.tokens()),
        Model("piper_decoder", lambda _: published.piper_decoder(), lambda _: published.latents()),
        _transformers("google/vit-base-patch16-224"),
        _transformers("facebook/detr-resnet-50", 17, (480, 640)),
        _torchvision("densenet121", 11),
        _torchvision("efficientnet_b0"),
        _torchvision("googlenet", 9),
        _torchvision("lraspp_mobilenet_v3_large", 13, (320, 320)),
        _torchvision("mnasnet0_5", 11),
        _torchvision("mobilenet_v3_small"),
        _torchvision("regnet_y_400mf"),
        _torchvision("resnext50_32x4d", 13),
        _torchvision("shufflenet_v2_x1_0"),
        _torchvision("shufflenet_v2_x1_0", 11),
        _torchvision("squeezenet1_1"),
        _torchvision("swin_t", 17),
        _timm("coat_lite_tiny", 17),
        _timm("convnext_atto", 13),
        _timm("convnextv2_atto"),
        _timm("deit_tiny_patch16_224"),
        _timm("deit_tiny_patch16_224", 14),
        _timm("dla46_c", 13),
        _timm("edgenext_xx_small", 17, (256, 256)),
        _timm("efficientformer_l1", 17),
        _timm("ghostnet_100"),
        _timm("hrnet_w18_small", 13),
        _timm("levit_128s", 17),
        _timm("mixer_s32_224"),
        _timm("mobilevit_xxs", None, (256, 256)),
        _timm("poolformer_s12", 17),
        _timm("pvt_v2_b0"),
        _timm("repvgg_a0", 13),
        _timm("resnest14d"),
        _timm("xcit_nano_12_p16_224", 20),
    ]
}

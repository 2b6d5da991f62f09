"""The models that are benchmarked and checked. A new one is an entry in `SUITE`."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import onnx

from bench.paths import CACHE
from bench.suite import architectures, inputs
from bench.tensors import Shape, Tensor


@dataclass(frozen=True)
class Model:
    name: str
    shape: Shape  # Of the input that is timed.
    source: str | Callable[[], onnx.ModelProto]  # A file in the data folder, or what builds it.
    make_input: Callable[[Path, Shape], Tensor]

    def file(self, data: Path) -> Path:
        """The model's ONNX file, which is made if it is missing or older than its recipe."""
        path = CACHE / "suite" / f"{self.name}.onnx"
        recipe_changed = max(file.stat().st_mtime for file in Path(__file__).parent.glob("*.py"))
        if not path.exists() or path.stat().st_mtime < recipe_changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            if isinstance(self.source, str):
                shutil.copyfile(data / self.source, partial)
            else:
                partial.write_bytes(self.source().SerializeToString())
            partial.replace(path)
        return path

    def with_fixed_shape(self, data: Path) -> onnx.ModelProto:
        """The model as it is timed. Peers optimise further if they know each size as they load."""
        model = onnx.load(self.file(data))
        dims = model.graph.input[0].type.tensor_type.shape.dim
        for dim, size in zip(dims, self.shape, strict=True):
            dim.dim_value = size
        return model


SUITE = {
    model.name: model
    for model in [
        Model("fsrcnn", (1, 3, 360, 640), "models/fsrcnn_x3.onnx", inputs.ycbcr_photos),
        Model(
            "ocr_detector", (1, 3, 640, 640), "models/ppocr_v4_det.onnx", inputs.standardised_pages
        ),
        Model("unet", (1, 3, 256, 256), architectures.unet, inputs.standardised_photos),
        Model("dcgan", (1, 100, 1, 1), architectures.dcgan, inputs.noise),
        Model("resnet50", (1, 3, 224, 224), architectures.resnet50, inputs.standardised_photos),
        Model(
            "mobilenet_v2", (1, 3, 224, 224), architectures.mobilenet_v2, inputs.standardised_photos
        ),
    ]
}

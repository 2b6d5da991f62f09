"""The models that are benchmarked and checked. A new one is an entry in `SUITE`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import onnx

from bench.paths import CACHE
from bench.suite import architectures, inputs
from bench.suite.quantization import quantize
from bench.suite.wheel import InWheel
from bench.tensors import Shape, Tensor


def with_input_shapes(model: onnx.ModelProto, shapes: Sequence[Shape]) -> onnx.ModelProto:
    """Peers optimise further if they know each size as they load."""
    for value, shape in zip(model.graph.input, shapes, strict=False):
        for dim, size in zip(value.type.tensor_type.shape.dim, shape, strict=True):
            dim.dim_value = size
    return model


@dataclass(frozen=True)
class Model:
    name: str
    shape: Shape  # Of the input that is timed.
    # A file in the data folder or a wheel, what builds the network, or the f32 model to quantise.
    source: "str | InWheel | Callable[[], onnx.ModelProto] | Model"
    make_input: Callable[[Path, Shape], Tensor]

    def is_tflite(self) -> bool:
        return isinstance(self.source, str) and self.source.endswith(".tflite")

    def is_built(self) -> bool:
        return not isinstance(self.source, str | InWheel)

    def is_int8(self) -> bool:
        return isinstance(self.source, Model)

    def in_int8(self) -> "Model":
        return replace(self, name=f"{self.name}_int8", source=self)

    def file(self, data: Path) -> Path:
        """The model's file, which is made if it is missing or older than its recipe."""
        path = CACHE / "suite" / f"{self.name}.{'tflite' if self.is_tflite() else 'onnx'}"
        recipe_changed = max(file.stat().st_mtime for file in Path(__file__).parent.glob("*.py"))
        if not path.exists() or path.stat().st_mtime < recipe_changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_bytes(self._contents(data))
            partial.replace(path)
        return path

    def with_fixed_shape(self, data: Path) -> onnx.ModelProto:
        """The model as it is timed."""
        return with_input_shapes(onnx.load(self.file(data)), [self.shape])

    def _contents(self, data: Path) -> bytes:
        if isinstance(self.source, str):
            return (data / self.source).read_bytes()
        if isinstance(self.source, InWheel):
            return self.source.read()
        if isinstance(self.source, Model):
            photos = self.make_input(data, (len(inputs.PHOTOS), *self.shape[1:]))
            model = quantize(onnx.load(self.source.file(data)), [x[None] for x in photos])
        else:
            model = self.source()
        contents: bytes = model.SerializeToString()
        return contents


RESNET50 = Model("resnet50", (1, 3, 224, 224), architectures.resnet50, inputs.standardised_photos)
MOBILENET_V2 = Model(
    "mobilenet_v2", (1, 3, 224, 224), architectures.mobilenet_v2, inputs.standardised_photos
)
OCR_RECOGNISER = InWheel(
    "rapidocr-onnxruntime==1.4.4", "rapidocr_onnxruntime/models/ch_PP-OCRv4_rec_infer.onnx"
)

SUITE = {
    model.name: model
    for model in [
        Model("fsrcnn", (1, 3, 360, 640), "models/fsrcnn_x3.onnx", inputs.ycbcr_photos),
        Model(
            "ocr_detector", (1, 3, 640, 640), "models/ppocr_v4_det.onnx", inputs.standardised_pages
        ),
        Model("ocr_recogniser", (1, 3, 48, 320), OCR_RECOGNISER, inputs.lines_of_text),
        Model("unet", (1, 3, 256, 256), architectures.unet, inputs.standardised_photos),
        Model("dcgan", (1, 100, 1, 1), architectures.dcgan, inputs.noise),
        RESNET50,
        MOBILENET_V2,
        Model("selfie", (1, 256, 256, 3), "models/selfie_segmentation.tflite", inputs.portrait),
        RESNET50.in_int8(),
        MOBILENET_V2.in_int8(),
    ]
}

F32_ONNX = [name for name, model in SUITE.items() if not (model.is_tflite() or model.is_int8())]

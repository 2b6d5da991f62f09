"""Writes a model and its input for each engine that can run it, in the form that suits it best."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from bench.conversions import to_mnn, to_ncnn
from bench.engines import INLAY, LITE_RT, MNN, NCNN, ONNX_RUNTIME, OPEN_VINO, QDQ_IN_F32
from bench.engines.engine import Engine
from bench.floor import direct_flops, direct_flops_of_tflite
from bench.suite import Model
from bench.suite.quantization import with_unsigned_activations
from bench.suite.to_tflite import CHANNELS_LAST, to_tflite
from bench.tensors import Tensor


@dataclass(frozen=True)
class Form:
    model: Path
    input: Path
    transposed: bool = False  # Whether its images are channels-last, though the model's are not.

    def in_model_layout(self, output: Tensor) -> Tensor:
        return np.moveaxis(output, -1, 1) if self.transposed else output


@dataclass(frozen=True)
class Entry:
    """A model, ready to be timed."""

    forms: dict[Engine, Form]
    oracle: Engine  # Its output, on Inlay's form, counts as right.
    flops: int


def write_forms(model: Model, data: Path, folder: Path) -> Entry:
    stem = folder / model.name
    x = model.make_input(data, model.shape)
    input_file = stem.with_suffix(".npy")
    np.save(input_file, x)
    if model.is_tflite():
        form = Form(model.file(data), input_file)
        flops = direct_flops_of_tflite(form.model.read_bytes())
        return Entry({INLAY: form, LITE_RT: form}, LITE_RT, flops)

    fixed = model.with_fixed_shape(data)
    ours = theirs = Form(stem.with_suffix(".onnx"), input_file)
    onnx.save(fixed, ours.model)
    if model.is_int8():
        theirs = Form(stem.with_suffix(".u8.onnx"), input_file)
        onnx.save(with_unsigned_activations(fixed), theirs.model)
    forms: dict[Engine, Form] = {INLAY: ours, ONNX_RUNTIME: theirs, OPEN_VINO: theirs}
    if not model.is_int8():  # ncnn and MNN are timed in f32 only.
        to_ncnn(ours.model, model.shape)
        to_mnn(ours.model)
        forms |= {NCNN: ours, MNN: ours}
    if model.is_built():
        form = Form(stem.with_suffix(".tflite"), stem.with_suffix(".nhwc.npy"), transposed=True)
        form.model.write_bytes(to_tflite(fixed))
        np.save(form.input, np.ascontiguousarray(x.transpose(CHANNELS_LAST)))
        forms[LITE_RT] = form
    return Entry(forms, QDQ_IN_F32 if model.is_int8() else ONNX_RUNTIME, direct_flops(fixed))

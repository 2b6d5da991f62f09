"""Whole models on the machine's first OpenCL device, or on the pinned PoCL if it has none."""

import numpy as np
import pytest

from bench.engines import inlay
from bench.paths import ROOT
from bench.suite import F32_ONNX, SUITE, inputs
from bench.sweep import published
from bench.tensors import F16_TOLERANCE, TOLERANCE, relative_error

ON_DEVICE = ("--backend=opencl", "--no-fallback")
TOLERANCES = {"f32": TOLERANCE, "tf32": F16_TOLERANCE, "f16": F16_TOLERANCE}

# The detector's steep sigmoid magnifies rounding: ONNX Runtime, in f32, moves by 0.7% when only the
# weights are rounded to f16. The other models move by about 0.1% with everything rounded.
DETECTOR_TOLERANCES = TOLERANCES | {"tf32": 0.03, "f16": 0.03}

FLOAT_FILES = [
    "face_detection_short_range.tflite",
    "fsrcnn_x2.onnx",
    "pretrainedResnet.tflite",
    "selfie_segmentation.tflite",
]
QUANTISED_FILES = [
    "kws_ref_model.tflite",
    "person_detect.tflite",
    "pretrainedResnet_quant.tflite",
    "vww_96_int8.tflite",
]


@pytest.fixture(autouse=True)
def device(monkeypatch):
    if not inlay.call("devices")["opencl"]:
        monkeypatch.setenv("LD_LIBRARY_PATH", str(ROOT / ".env/opencl/lib"))
    return inlay.call("devices")["opencl"][0]


def tensors_of(file):
    """The shape of the model's input, and how many outputs it has."""
    report = inlay.call("inspect", file)
    shape = [size if isinstance(size, int) else 48 for size in report["inputs"][0]["shape"]]
    return tuple(shape), len(report["outputs"])


def cpu_choices():
    names = inlay.call("devices")["cpu"]["instruction_sets"]
    return [f"--instruction-set={name}" for name in names]


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("name", F32_ONNX)
def test_suite(run, data, device, name, precision):
    if precision == "tf32" and not device["tensor_cores"]:
        pytest.skip("without tensor cores, tf32 is f32")
    file, x = SUITE[name].file(data), SUITE[name].make_input(data, SUITE[name].shape)
    (expected,) = run(file, [x])
    (y,) = run(file, [x], *ON_DEVICE, "--precision", precision)
    tolerances = DETECTOR_TOLERANCES if name == "ocr_detector" else TOLERANCES
    assert relative_error(y, expected) <= tolerances[precision]


@pytest.mark.parametrize("precision", ["f32", "f16"])
def test_minilm(run, precision):
    file, tokens = published.minilm_file(), published.tokens(2, 19)
    (y,) = run(file, tokens, *ON_DEVICE, "--precision", precision)
    assert relative_error(y, run(file, tokens)[0]) <= TOLERANCES[precision]


def test_upscaler_within_a_budget(run, data):
    file, x = SUITE["fsrcnn"].file(data), SUITE["fsrcnn"].make_input(data, (1, 3, 180, 320))
    (y,) = run(file, [x], *ON_DEVICE, "--max-memory=2MiB")
    assert relative_error(y, run(file, [x])[0]) <= TOLERANCE


@pytest.mark.parametrize("name", [name for name, model in SUITE.items() if model.is_int8()])
def test_int8_suite(run, data, name):
    file, x = SUITE[name].file(data), SUITE[name].make_input(data, SUITE[name].shape)
    (y,) = run(file, [x], *ON_DEVICE)
    for choice in cpu_choices():
        np.testing.assert_array_equal(y, run(file, [x], choice)[0])


@pytest.mark.parametrize("precision", ["f32", "f16"])
@pytest.mark.parametrize("name", FLOAT_FILES)
def test_float_file(run, data, name, precision):
    file = data / "models" / name
    shape, count = tensors_of(file)
    x = (inputs.portrait if file.suffix == ".tflite" else inputs.ycbcr_photos)(data, shape)
    outputs = run(file, [x], *ON_DEVICE, "--precision", precision, output_count=count)
    for y, expected in zip(outputs, run(file, [x], output_count=count), strict=True):
        assert relative_error(y, expected) <= TOLERANCES[precision]


@pytest.mark.parametrize("name", QUANTISED_FILES)
def test_quantised_file(run, data, name):
    file = data / "models" / name
    shape, _ = tensors_of(file)
    x = (inputs.portrait(data, shape)[..., : shape[-1]] * 255 - 128).round().astype(np.int8)
    (y,) = run(file, [x], *ON_DEVICE)
    for choice in cpu_choices():
        np.testing.assert_array_equal(y, run(file, [x], choice)[0])

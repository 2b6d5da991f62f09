"""The benchmark's models agree with ONNX Runtime, in every file format and at other shapes."""

import functools

import onnx
import pytest

from bench.engines import inlay
from bench.suite import F32_ONNX, SUITE
from bench.tensors import TOLERANCE, relative_error
from tests.models.oracles import onnx_runtime

# As near to odd sizes and to a batch as each model allows.
OTHER_SHAPES = {
    "fsrcnn": (1, 3, 37, 53),
    "ocr_detector": (2, 3, 160, 352),
    "ocr_recogniser": (2, 3, 48, 107),
    "unet": (2, 3, 48, 80),
    "dcgan": (3, 100, 1, 1),
    "resnet50": (2, 3, 97, 131),
    "mobilenet_v2": (2, 3, 97, 131),
}


@functools.cache
def example(name, shape, data):
    """An input, and ONNX Runtime's output for it."""
    x = SUITE[name].make_input(data, shape)
    (y,) = onnx_runtime(onnx.load(SUITE[name].file(data)), [x])
    return x, y


@pytest.fixture
def error_of(run, data):
    def error_of(name, shape, *options, file=None):
        x, expected = example(name, shape, data)
        (y,) = run(file or SUITE[name].file(data), [x], *options)
        return relative_error(y, expected)

    return error_of


@pytest.fixture
def convert(data, tmp_path):
    """Converts a model through each format in turn, and returns the last file."""

    def convert(name, *suffixes):
        source = SUITE[name].file(data)
        for suffix in suffixes:
            converted = tmp_path / f"{source.name}{suffix}"
            inlay.call("convert", source, "-o", converted)
            source = converted
        return source

    yield convert
    for file in tmp_path.iterdir():
        file.unlink()


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", F32_ONNX)
def test_onnx_file(error_of, name, threads):
    assert error_of(name, SUITE[name].shape, "--threads", threads) <= TOLERANCE


@pytest.mark.parametrize("backend", ["cpu", "reference"])
@pytest.mark.parametrize("name", OTHER_SHAPES)
def test_other_shape(error_of, name, backend):
    assert error_of(name, OTHER_SHAPES[name], "--backend", backend, "--threads", 3) <= TOLERANCE


@pytest.mark.parametrize("name", F32_ONNX)
def test_inlay_file(error_of, convert, name):
    assert error_of(name, SUITE[name].shape, file=convert(name, ".inlay")) <= TOLERANCE


@pytest.mark.parametrize("suffixes", [[".json"], [".inlay", ".json", ".inlay"]], ids="".join)
@pytest.mark.parametrize("name", ["fsrcnn", "ocr_detector"])
def test_json_form(error_of, convert, name, suffixes):
    assert error_of(name, OTHER_SHAPES[name], file=convert(name, *suffixes)) <= TOLERANCE


@pytest.mark.parametrize("method", ["gemm", "direct"])
@pytest.mark.parametrize("name", ["fsrcnn", "ocr_detector", "unet", "dcgan"])
def test_deconvolution_method(error_of, name, method):
    assert error_of(name, OTHER_SHAPES[name], "--method", f"deconv={method}") <= TOLERANCE

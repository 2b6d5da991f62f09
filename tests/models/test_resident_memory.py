"""The program holds what it planned, and one copy of each input and output."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import Image

from bench.engines import inlay
from bench.paths import PROGRAM, ROOT
from bench.suite import SUITE

MIB = 1 << 20
ALLOWANCE = 8 * MIB
FIXTURES = ROOT / "tests/cli/fixtures"
DEPTH, WIDTH = 6144, 4096  # Of the dense layer, which then takes 96 MiB.

# A child starts with its parent's peak, so a bare interpreter stands in between.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss * 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def peak_bytes(*arguments):
    command = [sys.executable, "-S", "-c", MEASURE, PROGRAM, *map(str, arguments)]
    return int(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1])


def bytes_of(tensors):
    sizes = {"f32": 4, "f16": 2, "i64": 8, "i8": 1, "u8": 1}
    return sum(np.prod(tensor["shape"]) * sizes[tensor["dtype"]] for tensor in tensors)


def excess_over_plan(model, *options):
    """The peak of loading, preparing and running, less the plan and the caller's tensors."""
    options = (*options, "--threads", 2)
    plan = inlay.call("plan", model, *options)
    report = inlay.call("bench", model, *options, "--runs", 1, "--warmup", 0)
    expected = plan["memory"]["total_bytes"] + bytes_of(plan["inputs"] + plan["outputs"])
    return report["peak_rss_bytes"] - report["start_rss_bytes"] - expected


def check_import_and_load(model, folder, *options):
    weights = inlay.call("inspect", model)["weights_bytes"]
    assert excess_over_plan(model, *options) <= weights + ALLOWANCE
    converted = folder / "model.inlay"
    inlay.call("convert", model, "-o", converted)
    assert excess_over_plan(converted, *options) <= ALLOWANCE
    converted.unlink()


@pytest.mark.parametrize("name", ["resnet50", "resnet50_int8", "unet", "dcgan", "selfie"])
def test_suite_model(data, tmp_path, name):
    shape = "x".join(map(str, SUITE[name].shape))
    check_import_and_load(SUITE[name].file(data), tmp_path, "--shape", shape)


@pytest.mark.parametrize("form", ["inputs_first", "outputs_first", "list", "table"])
def test_one_huge_layer(tmp_path, form):
    weights = np.random.default_rng(0).random((DEPTH, WIDTH), np.float32)
    node, x_type, x_shape = helper.make_node("Gemm", ["x", "w"], ["y"]), "FLOAT", [1, DEPTH]
    if form == "outputs_first":
        node, weights = helper.make_node("Gemm", ["x", "w"], ["y"], transB=1), weights.T
    if form == "table":
        node, x_type, x_shape = helper.make_node("Gather", ["w", "x"], ["y"]), "INT64", [1]
    constant = numpy_helper.from_array(weights, "w")
    if form == "list":  # Packed floats are raw bytes under another field's number.
        tag_of_raw_data, tag_of_float_data = b"\x4a", b"\x22"
        raw = onnx.TensorProto(raw_data=constant.raw_data).SerializeToString()
        constant.ClearField("raw_data")
        constant.MergeFromString(raw.replace(tag_of_raw_data, tag_of_float_data, 1))
    x = helper.make_tensor_value_info("x", getattr(onnx.TensorProto, x_type), x_shape)
    y = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [1, WIDTH])
    graph = helper.make_graph([node], form, [x], [y], [constant])
    path = tmp_path / "layer.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    check_import_and_load(path, tmp_path)
    path.unlink()


@pytest.mark.parametrize(
    ("source", "model", "destination", "options"),
    [
        ("in.png", "classifier.onnx", "out.npy", []),
        ("in.jpg", "classifier.onnx", "out.npy", []),
        ("in.npz", "split.onnx", "out.npz", []),
        ("in.npy", "split.onnx", "out.npy", []),
        ("in.jpg", "split.onnx", "out.jpg", []),
        ("in.jpg", "split.onnx", "out.png", []),
        ("in.npy", "quantized.json", "out.npy", ["--quantize", "--dequantize"]),
    ],
)
def test_4k_files_are_held_once(tmp_path, source, model, destination, options):
    source, destination, model = tmp_path / source, tmp_path / destination, FIXTURES / model
    axes = (0, 1, 2) if model.suffix == ".json" else (2, 0, 1)

    def excess(height, width):
        picture = Image.open(FIXTURES / "turned_6.png").resize((height, width))
        array = np.asarray(picture, np.float64).transpose(1, 0, 2).transpose(axes)[None] / 255
        if source.suffix in (".npy", ".npz"):
            (np.save if source.suffix == ".npy" else np.savez)(source, array)
        else:
            picture.save(source, exif=picture.getexif())
        plan = inlay.call("plan", model, "--shape", "x".join(map(str, array.shape)))
        expected = plan["memory"]["total_bytes"] + bytes_of(plan["inputs"] + plan["outputs"])
        return peak_bytes("run", model, "-i", source, "-o", destination, *options) - expected

    assert excess(2160, 3840) <= excess(6, 8) + ALLOWANCE
    for file in (source, destination):
        file.unlink()

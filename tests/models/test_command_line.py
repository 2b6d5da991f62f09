"""What only another program can see of the command line: its signals, its terminal, its files."""

import os
import pty
import signal
import subprocess
import time

import numpy as np
import onnx
import pytest

from bench.engines import inlay
from bench.paths import PROGRAM, ROOT
from bench.suite import SUITE
from bench.tensors import TOLERANCE, relative_error
from tests.models.oracles import onnx_runtime

SPLIT = ROOT / "tests/cli/fixtures/split.onnx"


def start(*arguments, **options):
    # A shell's background jobs inherit Ctrl-C ignored, and the program would leave it so.
    command = ["env", "--default-signal=INT", PROGRAM, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)


def test_numpy_reads_the_archive_that_is_written(tmp_path):
    x = np.random.default_rng(0).random((1, 3, 200, 300), np.float32)
    np.savez_compressed(tmp_path / "größe 1.npz", image=x, unrelated=[1])
    inlay.call("run", SPLIT, "-i", tmp_path / "größe 1.npz", "-o", tmp_path / "{} out.npz")
    with np.load(tmp_path / "größe 1 out.npz") as outputs:
        assert list(outputs) == ["same", "mask"]
        assert np.array_equal(outputs["same"], x)
        assert np.array_equal(outputs["mask"], x[:, :1])


def test_a_terminal_gets_a_bar_and_ctrl_c_ends_the_run(data, tmp_path):
    screen, terminal = pty.openpty()
    arguments = ("-i", data / "photos/astronaut.png", "-o", tmp_path / "large.png")
    model = SUITE["fsrcnn"].file(data)
    process = start("run", model, *arguments, "--backend", "reference", stderr=terminal)
    os.close(terminal)
    assert b"%" in os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=5) == 130
    assert b"interrupted" in os.read(screen, 1000)
    os.close(screen)
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_while_writing_leaves_the_old_file(tmp_path):
    source, result = tmp_path / "noise.npy", tmp_path / "result.png"
    np.save(source, np.random.default_rng(0).random((1, 3, 2000, 2000), np.float32))
    result.write_text("precious")
    process = start("run", SPLIT, "-i", source, "-o", result)
    while not any(file.stat().st_size > 0 for file in tmp_path.glob(".*") if file.exists()):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=5) == 130
    assert sorted(tmp_path.iterdir()) == [source, result]
    assert result.read_text() == "precious"


def test_inner_tensors_have_onnx_s_names_and_values(data, tmp_path):
    file = SUITE["ocr_detector"].file(data)
    model = onnx.load(file)
    computed = [node.output[0] for node in model.graph.node if node.op_type != "Constant"]
    names = computed[:-1:25]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    x = SUITE["ocr_detector"].make_input(data, (1, 3, 96, 160))
    np.save(tmp_path / "x.npy", x)
    wanted = (f"{name}={tmp_path / 'inner.npz'}" for name in names)
    inlay.call("run", file, "-i", tmp_path / "x.npy", "-o", *wanted)
    with np.load(tmp_path / "inner.npz") as actual:
        for name, expected in zip(names, onnx_runtime(model, [x])[1:], strict=True):
            assert relative_error(actual[name], expected) <= TOLERANCE, name


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("fsrcnn", "1x3x40x56"),
        ("ocr_detector", "1x3x96x160"),
        ("unet", "1x3x32x48"),
        ("mobilenet_v2", "1x3x97x131"),
        ("mobilenet_v2_int8", "1x3x224x224"),
        ("selfie", "1x256x256x3"),
    ],
)
def test_verify_passes_a_sound_model(data, name, shape):
    report = inlay.call("verify", SUITE[name].file(data), "--shape", shape)
    assert report["agrees"]
    assert len(report["layers"]) > 5

"""The networks that examples/ writes in C++ do what the same networks do in ONNX Runtime."""

import subprocess

import numpy as np
import pytest
from onnx import numpy_helper
from PIL import Image
from safetensors.numpy import save_file

from bench.engines import inlay
from bench.paths import ROOT
from bench.suite.architectures import PICTURES, unet
from bench.suite.builder import Builder
from bench.suite.inputs import IMAGENET_DEVIATION, IMAGENET_MEAN, to_tensor
from bench.suite.weights import Trained
from bench.tensors import TOLERANCE, relative_error
from tests.models.oracles import onnx_runtime
from tests.models.test_tasks import DOMESTIC_CATS


def write(example, *arguments):
    subprocess.run([ROOT / "bazel-bin/examples" / example / example, *arguments], check=True)
    return arguments[-1]


def resnet18_in_onnx(weights):
    net = Builder(weights, "image", PICTURES)

    def unit(x, conv, norm, width, **window):
        return net.batch_norm(net.conv(x, conv, width, **window), norm)

    x = net.relu(unit(net.input, "conv1", "bn1", 64, kernel=7, stride=2))
    x = net.max_pool(x, kernel=3, stride=2, pad=1)
    for stage, width in enumerate((64, 128, 256, 512), start=1):
        for name in (f"layer{stage}.0", f"layer{stage}.1"):
            stride = width // x.channels
            y = net.relu(unit(x, f"{name}.conv1", f"{name}.bn1", width, kernel=3, stride=stride))
            y = unit(y, f"{name}.conv2", f"{name}.bn2", width, kernel=3)
            if stride > 1:
                down = f"{name}.downsample"
                x = unit(x, f"{down}.0", f"{down}.1", width, kernel=1, stride=stride)
            x = net.relu(net.add(y, x))
    return net.finish(net.dense(net.global_average(x), "fc", 1000), "logits", ("batch", 1000))


@pytest.fixture(scope="module")
def checkpoint():
    return Trained("timm/resnet18.a1_in1k")


@pytest.fixture
def resnet18(checkpoint, tmp_path):
    return write("resnet18", checkpoint.path, tmp_path / "resnet18.inlay")


@pytest.fixture
def chelsea(data):
    return to_tensor(Image.open(data / "photos/chelsea.png").convert("RGB").resize((224, 224)))


def test_resnet18_calls_chelsea_a_cat(resnet18, data, tmp_path):
    logits = tmp_path / "logits.npy"
    inlay.call("run", resnet18, "-i", data / "photos/chelsea.png", "--resize", "-o", logits)
    assert np.load(logits).argmax() in DOMESTIC_CATS


def test_resnet18_agrees_with_onnx_runtime(resnet18, checkpoint, chelsea, run):
    mean, deviation = (np.float32(v).reshape(3, 1, 1) for v in (IMAGENET_MEAN, IMAGENET_DEVIATION))
    (expected,) = onnx_runtime(resnet18_in_onnx(checkpoint), [(chelsea - mean) / deviation])
    (logits,) = run(resnet18, [chelsea])
    assert relative_error(logits, expected) < TOLERANCE


@pytest.mark.parametrize("stored", [np.float32, np.float64])
def test_unet_agrees_with_onnx_runtime(stored, chelsea, run, tmp_path):
    model, weights = unet(), tmp_path / "unet.safetensors"
    tensors = {t.name: numpy_helper.to_array(t).astype(stored) for t in model.graph.initializer}
    save_file(tensors, weights, metadata={"format": "pt"})
    x = np.ascontiguousarray(chelsea[:, :, :48, :80])
    (logits,) = onnx_runtime(model, [x])
    (mask,) = run(write("unet", weights, tmp_path / "unet.inlay"), [x])
    assert relative_error(mask, 1 / (1 + np.exp(-logits))) < TOLERANCE


def test_unet_needs_no_checkpoint(chelsea, run, tmp_path):
    (mask,) = run(write("unet", tmp_path / "unet.inlay"), [chelsea])
    assert mask.shape == (1, 1, 224, 224)
    assert 0 < mask.min() < mask.max() < 1

"""Trained networks do their jobs, from picture files, through the command line."""

import numpy as np
import pytest
from PIL import Image

from bench.engines import inlay
from bench.suite import SUITE
from bench.suite.inputs import IMAGENET_DEVIATION, IMAGENET_MEAN, PHOTOS, render_page, to_tensor

STANDARDISE = (
    *("--mean", ",".join(map(str, IMAGENET_MEAN))),
    *("--deviation", ",".join(map(str, IMAGENET_DEVIATION))),
)
DOMESTIC_CATS = range(281, 286)  # ImageNet's classes from tabby to Egyptian cat.


def psnr(actual, expected, where=...):
    difference = np.asarray(actual, float) - np.asarray(expected, float)
    return 10 * np.log10(255**2 / np.mean(difference[where] ** 2))


def photo_and_shrunk(data, name, factor):
    """A photograph, cropped to a multiple of `factor`, and a copy that many times smaller."""
    photo = Image.open(data / "photos" / f"{name}.png").convert("RGB")
    width, height = photo.width // factor, photo.height // factor
    photo = photo.crop((0, 0, width * factor, height * factor))
    return photo, photo.resize((width, height), Image.Resampling.BICUBIC)


def test_ocr_detector_finds_each_line_and_nothing_else(data, tmp_path):
    page = render_page(640, 480)
    page_file, mask_file = tmp_path / "page.png", tmp_path / "mask.png"
    page.picture.save(page_file)
    model = SUITE["ocr_detector"].file(data)
    inlay.call("run", model, "-i", page_file, "-o", mask_file, *STANDARDISE)

    is_text = np.asarray(Image.open(mask_file)) > 127
    assert is_text.shape == (480, 640)
    assert len(page.lines) == 5
    is_blank = np.ones_like(is_text)
    for left, top, right, bottom in page.lines:
        # The detector marks a line's core, which stops a little short of its ends.
        assert is_text[top:bottom, left:right].any(axis=0).mean() > 0.9
        is_blank[top:bottom, left:right] = False
    assert not is_text[is_blank].any()


def test_resnet50_calls_chelsea_a_cat(data, tmp_path):
    model, logits_file = SUITE["resnet50"].file(data), tmp_path / "logits.npy"
    picture = ("-i", data / "photos/chelsea.png", "--shape", "1x3x224x224", "--resize")
    inlay.call("run", model, *picture, "-o", logits_file, *STANDARDISE)
    assert np.load(logits_file).argmax() in DOMESTIC_CATS


@pytest.mark.parametrize(("factor", "onnx_runtime_psnr"), [(2, 32.46), (3, 28.74)])
def test_fsrcnn_reaches_its_known_luma_psnr(run, data, factor, onnx_runtime_psnr):
    photo, small = photo_and_shrunk(data, "astronaut", factor)
    (y,) = run(data / f"models/fsrcnn_x{factor}.onnx", [to_tensor(small.convert("YCbCr"))])
    luma = photo.convert("YCbCr").getchannel("Y")
    assert psnr(255 * y[0, 0], luma) == pytest.approx(onnx_runtime_psnr, abs=0.01)


@pytest.mark.parametrize("name", PHOTOS)
def test_demo_beats_bicubic(data, tmp_path, name):
    photo, small = photo_and_shrunk(data, name, 2)
    small.save(tmp_path / "small.png")
    inlay.call("demo", tmp_path / "small.png", "-o", tmp_path / "large.png")

    upscaled = Image.open(tmp_path / "large.png")
    bicubic = small.resize(photo.size, Image.Resampling.BICUBIC)
    assert psnr(upscaled, photo) > psnr(bicubic, photo) + 1

    border = np.ones((photo.height, photo.width), bool)
    border[4:-4, 4:-4] = False
    assert psnr(upscaled, photo, border) > psnr(bicubic, photo, border)

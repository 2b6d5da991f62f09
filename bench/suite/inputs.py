"""What the suite's models are fed.

A trained network can answer noise with next to nothing, and a comparison of two such answers proves
little. So each model gets the kind of input that it was trained on.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from bench.tensors import Shape, Tensor

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)

# One for each place in a batch.
PHOTOS = ("chelsea", "astronaut", "coffee", "camera")
SENTENCES = (
    "Everything is planned first",
    "Each buffer has its place",
    "Invoice 2048, due 16 March",
    "Rows, columns and channels",
    "Quick foxes jump over dogs",
)


class Page(NamedTuple):
    picture: Image.Image
    lines: list[tuple[int, int, int, int]]  # The left, top, right and bottom of each line's ink.


def render_page(width: int, height: int, first_sentence: int = 0) -> Page:
    """Lines of black text on white, with blank bands between them."""
    font = ImageFont.load_default(size=width // 20)
    picture = Image.new("RGB", (width, height), "white")
    draw = ImageDraw.Draw(picture)
    lines = []
    pitch = width // 8
    for row, top in enumerate(range(pitch // 2, height - pitch // 2, pitch)):
        corner = (width // 16 * (1 + row % 3), top)
        sentence = SENTENCES[(first_sentence + row) % len(SENTENCES)]
        draw.text(corner, sentence, "black", font)
        left, top, right, bottom = map(round, draw.textbbox(corner, sentence, font))
        lines.append((left, top, right, bottom))
    return Page(picture, lines)


def to_tensor(*pictures: Image.Image) -> Tensor:
    """A batch, channels first, with values from 0 to 1."""
    pixels = np.stack([np.asarray(picture, np.float32) / 255 for picture in pictures])
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2))


def noise(data: Path, shape: Shape) -> Tensor:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def ycbcr_photos(data: Path, shape: Shape) -> Tensor:
    return _photos(data, shape, "YCbCr")


def standardised_photos(data: Path, shape: Shape) -> Tensor:
    return _standardise(_photos(data, shape, "RGB"))


def standardised_pages(data: Path, shape: Shape) -> Tensor:
    batch, _, height, width = shape
    return _standardise(to_tensor(*(render_page(width, height, n).picture for n in range(batch))))


def lines_of_text(data: Path, shape: Shape) -> Tensor:
    """With values from -1 to 1."""
    batch, _, height, width = shape
    pages = (render_page(2 * width, width, n) for n in range(batch))
    lines = (page.picture.crop(page.lines[0]).resize((width, height)) for page in pages)
    return 2 * to_tensor(*lines) - 1


def portrait(data: Path, shape: Shape) -> Tensor:
    """One picture of a person, channels last, with values from 0 to 1."""
    _, height, width, _ = shape
    picture = Image.open(data / "photos/astronaut.png").convert("RGB").resize((width, height))
    return np.ascontiguousarray(to_tensor(picture).transpose(0, 2, 3, 1))


def _photos(data: Path, shape: Shape, mode: str) -> Tensor:
    batch, _, height, width = shape
    paths = (data / "photos" / f"{PHOTOS[n % len(PHOTOS)]}.png" for n in range(batch))
    return to_tensor(*(Image.open(path).convert(mode).resize((width, height)) for path in paths))


def _standardise(pictures: Tensor) -> Tensor:
    mean, deviation = np.reshape((IMAGENET_MEAN, IMAGENET_DEVIATION), (2, 3, 1, 1))
    standardised: Tensor = ((pictures - mean) / deviation).astype(np.float32)
    return standardised

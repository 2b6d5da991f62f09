"""Paints dead-leaves pictures: opaque shapes of every size, dropped on one another.

With radii that follow an inverse cube law, such a picture has much the same edges and spectrum as a
photograph, at any scale. Run as a program, this paints the demo's sample.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter

type Floats = NDArray[np.float64]

SUPERSAMPLING = 3  # Leaves are drawn this many times larger, which smooths their edges.
DEPTH = 5  # How many leaves cover a point, on average.
SAMPLE_PALETTE = ("#12343b", "#1f6f78", "#5fb0a5", "#f6ecd4", "#f2b84b", "#e8743b", "#b8323c")


@dataclass(frozen=True)
class Style:
    palette: Floats  # Rows of red, green and blue, from 0 to 1.
    smallest_radius: float  # In pixels.
    polygon_share: float  # The other leaves are discs.
    shading: float  # The change in brightness from a leaf's centre to its rim.
    stripes: float = 0
    grain: float = 0
    blur: float = 0  # In pixels.


def random_style(random: Generator) -> Style:
    """Colours vary far more in brightness than in hue, as they do in photographs."""
    brightness = random.uniform(random.uniform(-0.05, 0.4), random.uniform(0.6, 1.05), (32, 1))
    tint = random.normal(0, 0.08, 3) + random.normal(0, random.exponential(0.05), (32, 3))
    return Style(
        palette=brightness + tint * (random.random() > 0.1),  # One picture in ten is grey.
        smallest_radius=2 ** random.uniform(0.3, 4),
        polygon_share=random.uniform(0.2, 0.8),
        shading=random.uniform(0, 0.2),
        stripes=random.exponential(0.02),
        grain=random.exponential(0.025),
        blur=max(0, random.uniform(-0.6, 0.8)),
    )


def paint(random: Generator, width: int, height: int, style: Style) -> Image.Image:
    size = np.array([width, height]) * SUPERSAMPLING
    radii = _radii(random, style.smallest_radius * SUPERSAMPLING, size.min() / 3, size.prod())
    centres = random.uniform(-0.1, 1.1, (len(radii), 2)) * size
    top = _top_leaves(random, size, centres, radii, style.polygon_share)
    y, x = np.indices(top.shape)
    x, y = x - centres[top, 0], y - centres[top, 1]

    def ramp(steepness: Floats) -> Floats:
        """Rises across each leaf, in a direction of the leaf's own."""
        angle = random.uniform(0, math.tau, len(radii))
        rise: Floats = (steepness * np.cos(angle))[top] * x + (steepness * np.sin(angle))[top] * y
        return rise

    def strength(mean: float) -> Floats:
        return random.exponential(mean, len(radii))[top]

    wavelengths = SUPERSAMPLING * 2 ** random.uniform(1.5, 5, len(radii))
    light = (
        ramp(style.shading / radii).clip(-style.shading, style.shading)
        + strength(style.stripes) * np.sin(ramp(math.tau / wavelengths))
        + strength(style.grain) * _pink_noise(random, top.shape)
    )
    colours = random.choice(style.palette, len(radii))[top] + light[..., np.newaxis]
    picture = Image.fromarray(np.rint(255 * colours.clip(0, 1)).astype(np.uint8))
    picture = picture.filter(ImageFilter.GaussianBlur(style.blur * SUPERSAMPLING))
    return picture.resize((width, height), Image.Resampling.LANCZOS)


def _radii(random: Generator, smallest: float, largest: float, area: float) -> Floats:
    """Enough radii to cover `area`, with a density proportional to 1 / r^3."""
    mean_leaf_area = math.tau * smallest**2 * math.log(largest / smallest)
    count = math.ceil(2 * DEPTH * area / mean_leaf_area)  # Half falls outside or is cut away.
    return random.uniform(largest**-2, smallest**-2, count) ** -0.5


def _top_leaves(
    random: Generator, size: NDArray[np.int64], centres: Floats, radii: Floats, polygon_share: float
) -> NDArray[np.int32]:
    """For each pixel, the index of the last leaf to fall on it."""
    canvas = Image.new("I", tuple(size))
    draw = ImageDraw.Draw(canvas)
    for leaf, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        if random.random() < polygon_share:
            angles = np.sort(random.uniform(0, math.tau, random.integers(3, 7)))
            corners = centre + 1.5 * radius * np.column_stack([np.cos(angles), np.sin(angles)])
            draw.polygon(corners.ravel().tolist(), fill=leaf)
        else:
            draw.circle(centre.tolist(), radius, fill=leaf)
    return np.asarray(canvas)


def _pink_noise(random: Generator, shape: tuple[int, ...]) -> Floats:
    """Noise of unit variance whose amplitude falls as 1 / frequency, like a natural texture's."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, np.newaxis], np.fft.rfftfreq(shape[1]))
    spectrum = np.fft.rfft2(random.standard_normal(shape)) / np.maximum(frequency, 1 / 64)
    noise = np.fft.irfft2(spectrum, shape)
    return noise / float(noise.std())


if __name__ == "__main__":
    palette = np.array([ImageColor.getrgb(colour) for colour in SAMPLE_PALETTE]) / 255
    style = Style(palette, smallest_radius=7, polygon_share=0, shading=0.07)
    sample = paint(np.random.default_rng(5), 256, 192, style)
    sample.save(Path(__file__).with_name("sample.png"), optimize=True)

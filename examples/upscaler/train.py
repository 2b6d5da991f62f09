"""Trains the demo's x2 upscaler on dead-leaves pictures, and exports it to ONNX."""

import argparse
import multiprocessing
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from examples.upscaler import dead_leaves

CHANNELS = 16
BLOCKS = 4
PICTURE_SIZE = 192
PATCH_SIZE = 96  # Small enough that the network meets a border often, and learns what to do there.
BATCH_SIZE = 64
LEARNING_RATE = 1.5e-3
GRADIENT_LIMIT = 0.1  # With no normalising layers, one large step can undo the training.
STEPS_PER_REPORT = 2000


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def make_network() -> nn.Module:
    """Works at the input's size until the deconvolution, which is the last layer."""

    def conv(inputs: int) -> nn.Module:
        return nn.Conv2d(inputs, CHANNELS, kernel_size=3, padding=1)

    return nn.Sequential(
        conv(3),
        *(Residual(conv(CHANNELS), nn.PReLU(CHANNELS), conv(CHANNELS)) for _ in range(BLOCKS)),
        nn.ConvTranspose2d(CHANNELS, 3, kernel_size=6, stride=2, padding=2),
    )


def paint_picture(seed: int) -> NDArray[np.uint8]:
    random = np.random.default_rng(seed)
    style = dead_leaves.random_style(random)
    return np.asarray(dead_leaves.paint(random, PICTURE_SIZE, PICTURE_SIZE, style))


def paint_pictures(count: int) -> Tensor:
    with multiprocessing.Pool() as pool:
        pictures = np.stack(pool.map(paint_picture, range(count), chunksize=8))
    return torch.from_numpy(pictures).permute(0, 3, 1, 2)


def random_patches(pictures: Tensor) -> Tensor:
    top, left = torch.randint(PICTURE_SIZE - PATCH_SIZE + 1, (2,)).tolist()
    chosen = torch.randint(len(pictures), (BATCH_SIZE,), device=pictures.device)
    patches = pictures[chosen, :, top : top + PATCH_SIZE, left : left + PATCH_SIZE] / 255
    return patches.rot90(int(torch.randint(4, ())), dims=(2, 3))


def shrink(patches: Tensor) -> Tensor:
    """Halves the size as Pillow's bicubic filter does, and rounds to 8 bits."""
    small = functional.interpolate(patches, scale_factor=0.5, mode="bicubic", antialias=True)
    return (small.clamp(0, 1) * 255).round() / 255


def train(network: nn.Module, pictures: Tensor, steps: int) -> None:
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.05)
    for step in range(1, steps + 1):
        patches = random_patches(pictures)
        loss = functional.smooth_l1_loss(network(shrink(patches)), patches, beta=0.02)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_LIMIT)
        optimiser.step()
        schedule.step()
        if step % STEPS_PER_REPORT == 0:
            print(f"step {step}: loss {loss.item():.5f}", flush=True)


def export(network: nn.Module, path: Path) -> None:
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(1, 3, 32, 32),),
        path,
        input_names=["image"],
        output_names=["upscaled"],
        dynamic_axes={
            "image": {2: "height", 3: "width"},
            "upscaled": {2: "upscaled_height", 3: "upscaled_width"},
        },
        opset_version=17,
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=3000)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("upscaler.onnx"))
    arguments = parser.parse_args()

    pictures = paint_pictures(arguments.pictures)
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = make_network().to(device)
    train(network, pictures.to(device), arguments.steps)
    export(network, arguments.output)


if __name__ == "__main__":
    main()

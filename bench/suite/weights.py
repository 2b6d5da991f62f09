"""Where a built network gets its weights: from a seed, or from a trained checkpoint."""

from typing import Protocol

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from bench.paths import CACHE
from bench.tensors import Shape, Tensor


class Weights(Protocol):
    def get(self, name: str, shape: Shape, mean: float, deviation: float) -> Tensor:
        """The tensor that PyTorch calls `name`. The distribution is for one that is made up."""
        ...


class Seeded:
    """Normally distributed weights, the same on every machine."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def get(self, name: str, shape: Shape, mean: float, deviation: float) -> Tensor:
        return self._random.normal(mean, deviation, shape).astype(np.float32)


class Trained:
    """The weights of a model on the Hugging Face hub."""

    def __init__(self, repository: str) -> None:
        self.path = hf_hub_download(repository, "model.safetensors", cache_dir=CACHE / "hub")
        self._tensors = load_file(self.path)

    def get(self, name: str, shape: Shape, mean: float, deviation: float) -> Tensor:
        tensor = self._tensors[name]
        if tensor.shape != shape:
            raise ValueError(f"{name} is {tensor.shape} in the checkpoint; the layer needs {shape}")
        return tensor

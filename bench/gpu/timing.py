"""What is measured of each contestant, and how often."""

from typing import NamedTuple

from bench.tensors import Tensor

WARMUP_RUNS = 50
TIMED_RUNS = 300

EAGER = "Eager"
CUDA_GRAPH = "CUDA graph"
COMPILED = "Compiled + graph"


class Timing(NamedTuple):
    """Median times from launch to completion, and the outputs that those runs give."""

    resident_ms: float  # The input and the output stay on the device.
    transferred_ms: float  # From an f32 array in ordinary host memory, to another.
    outputs: list[Tensor]

"""What the benchmark asks of an engine, and what it gets back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bench.tensors import Tensor


@dataclass(frozen=True)
class Job:
    model: Path
    inputs: Sequence[Path]  # .npy files, in the model's order.
    threads: int
    warmup_runs: int
    timed_runs: int
    options: Sequence[str] = ()  # For Inlay's command line.


@dataclass(frozen=True)
class Measurement:
    min_ms: float
    median_ms: float
    startup_ms: float  # From opening the model to the end of its first run.
    rss_growth_bytes: int  # From just before opening the model, to the peak.


class Engine(Protocol):
    """Each call has a process of its own, which has ended by the time the call returns."""

    @property
    def name(self) -> str: ...

    def infer(self, job: Job) -> Tensor: ...

    def measure(self, job: Job) -> Measurement: ...

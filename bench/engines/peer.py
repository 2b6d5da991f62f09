"""Measures an engine that has a Python binding, in the steps that `inlay bench` takes."""

import importlib
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from bench.engines.engine import Job, Measurement
from bench.tensors import Tensor


class Session(Protocol):
    """A loaded model, bound to its inputs. `run` is what is timed, so it should copy nothing."""

    def __init__(self, model: Path, inputs: list[Tensor], threads: int) -> None: ...

    def run(self) -> None: ...

    def output(self) -> Tensor: ...


@dataclass(frozen=True)
class Peer:
    name: str
    module: str  # Only the process that runs the peer imports it.
    session: str = "Session"  # The class in it.

    def infer(self, job: Job) -> Tensor:
        return _in_fresh_process(self._infer, job)

    def measure(self, job: Job) -> Measurement:
        return _in_fresh_process(self._measure, job)

    def _session_type(self) -> type[Session]:
        session_type: type[Session] = getattr(importlib.import_module(self.module), self.session)
        return session_type

    def _infer(self, job: Job) -> Tensor:
        session = self._session_type()(job.model, list(map(np.load, job.inputs)), job.threads)
        session.run()
        return session.output()

    def _measure(self, job: Job) -> Measurement:
        session_type = self._session_type()
        start_rss = _process_bytes("VmRSS")
        inputs = list(map(np.load, job.inputs))

        start = time.perf_counter()
        session = session_type(job.model, inputs, job.threads)
        session.run()
        startup_ms = _ms_since(start)

        for _ in range(job.warmup_runs):
            session.run()
        times = []
        for _ in range(job.timed_runs):
            start = time.perf_counter()
            session.run()
            times.append(_ms_since(start))

        return Measurement(
            min_ms=min(times),
            median_ms=statistics.median(times),
            startup_ms=startup_ms,
            rss_growth_bytes=_process_bytes("VmHWM") - start_rss,
        )


def _in_fresh_process[Result](work: Callable[[Job], Result], job: Job) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _keep_off_report) as process:
        return process.submit(work, job).result()


def _keep_off_report() -> None:
    """Some peers print as they load, and the report goes to standard output."""
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _ms_since(start: float) -> float:
    return 1000 * (time.perf_counter() - start)


def _process_bytes(field: str) -> int:
    """A figure that the kernel keeps about this process's memory."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(status[field].removesuffix("kB"))

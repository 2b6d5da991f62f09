"""Inlay, driven through its command line."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bench.engines.engine import Job, Measurement
from bench.paths import PROGRAM
from bench.tensors import Tensor

STARTUP_STAGES = ("load_ms", "plan_ms", "prepare_ms", "first_run_ms")


def call(*arguments: object) -> Any:
    """Runs the program, and returns its report."""
    command = [str(word) for word in (PROGRAM, *arguments, "--json")]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} exited with {result.returncode}: {result.stderr}")
    return json.loads(result.stdout)


class Inlay:
    name = "Inlay"

    def infer(self, job: Job) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "output.npy"
            call("run", *_job_arguments(job), "-o", path)
            output: Tensor = np.load(path)
            return output

    def measure(self, job: Job) -> Measurement:
        report = _bench(job)
        return Measurement(
            min_ms=report["min_ms"],
            median_ms=report["median_ms"],
            startup_ms=sum(report[stage] for stage in STARTUP_STAGES),
            rss_growth_bytes=report["peak_rss_bytes"] - report["start_rss_bytes"],
        )

    def profile(self, job: Job) -> Any:
        """Each step's method, time and share."""
        return _bench(job, "--profile")["profile"]


def _bench(job: Job, *options: str) -> Any:
    runs = ("--warmup", job.warmup_runs, "--runs", job.timed_runs)
    return call("bench", *_job_arguments(job), *runs, *options)


def _job_arguments(job: Job) -> list[object]:
    inputs = [f"--input={file}" for file in job.inputs]
    return [job.model, *inputs, "--threads", job.threads, *job.options]

"""Sets the engines the same jobs, checks their answers, and times them in turn."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from bench.engines import ENGINES, ONNX_RUNTIME
from bench.engines.engine import Job
from bench.floor import direct_flops, measure_peak_gflops
from bench.results import Result
from bench.suite import Model
from bench.tensors import TOLERANCE, relative_error

# Every engine makes the same number of runs: as many as would fill this time at the floor.
TIMED_MS = 300
LEAST_TIMED_RUNS = 3
TIMED_RUNS_PER_WARMUP = 4

log = logging.getLogger(__name__)


class MismatchError(Exception):
    """An engine's output is not ONNX Runtime's, so its time would mean nothing."""


@dataclass(frozen=True)
class Heat:
    """A job that every engine does, and how they fared."""

    job: Job
    result: Result


def compete(
    models: Sequence[Model], data: Path, thread_counts: Sequence[int], rounds: int, scratch: Path
) -> list[Result]:
    peaks = {threads: measure_peak_gflops(threads) for threads in thread_counts}
    heats = [heat for model in models for heat in _set_up(model, data, peaks, scratch)]
    log.info("Checking outputs")
    for heat in heats:
        _check(heat)
    for round_index in range(rounds):
        log.info("Round %d of %d", round_index + 1, rounds)
        first = round_index % len(ENGINES)  # No engine always follows the same other.
        for heat in heats:
            for engine in ENGINES[first:] + ENGINES[:first]:
                heat.result.rounds.setdefault(engine.name, []).append(engine.measure(heat.job))
    return [heat.result for heat in heats]


def _set_up(model: Model, data: Path, peaks: dict[int, float], scratch: Path) -> Iterator[Heat]:
    model_file, input_file = scratch / f"{model.name}.onnx", scratch / f"{model.name}.npy"
    fixed = model.with_fixed_shape(data)
    onnx.save(fixed, model_file)
    np.save(input_file, model.make_input(data, model.shape))
    flops = direct_flops(fixed)
    for threads, peak_gflops in peaks.items():
        result = Result(model.name, threads, flops, peak_gflops)
        timed_runs = max(LEAST_TIMED_RUNS, round(TIMED_MS / result.floor_ms()))
        warmup_runs = math.ceil(timed_runs / TIMED_RUNS_PER_WARMUP)
        yield Heat(Job(model_file, input_file, threads, warmup_runs, timed_runs), result)


def _check(heat: Heat) -> None:
    outputs = {engine.name: engine.infer(heat.job) for engine in ENGINES}
    for name, output in outputs.items():
        error = heat.result.errors[name] = relative_error(output, outputs[ONNX_RUNTIME.name])
        if not error <= TOLERANCE:  # A NaN fails too.
            raise MismatchError(
                f"{heat.result.model}, threads {heat.job.threads}: {name} differs from "
                f"{ONNX_RUNTIME.name} by {error:.1e} of the norm; the limit is {TOLERANCE:.0e}"
            )

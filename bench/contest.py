"""Sets the engines the same jobs, checks their answers, and times them in turn."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.engines import INLAY
from bench.engines.engine import Engine, Job
from bench.floor import measure_peak_gflops
from bench.forms import Entry, write_forms
from bench.results import Result
from bench.suite import Model
from bench.tensors import INT8_TOLERANCE, TOLERANCE, relative_error

# Every engine makes the same number of runs: as many as would fill this time at the floor.
TIMED_MS = 300
LEAST_TIMED_RUNS = 3
TIMED_RUNS_PER_WARMUP = 4

# Without VNNI, some peers' fastest int8 kernels let 16-bit sums saturate. They are timed all the
# same and the damage is reported, unless the output is no longer recognisable.
DAMAGED_INT8_LIMIT = 0.25

log = logging.getLogger(__name__)


class MismatchError(Exception):
    """An engine's output is wrong, so its time would mean nothing."""


@dataclass(frozen=True)
class Heat:
    """A model at one thread count, and how the engines fared."""

    entry: Entry
    result: Result

    def job(self, engine: Engine) -> Job:
        form = self.entry.forms[engine]
        return Job(form.model, [form.input], self.result.threads, *runs_for(self.result.floor_ms()))


def runs_for(run_ms: float) -> tuple[int, int]:
    """How many runs warm up, and how many are timed, if one takes about this long."""
    timed_runs = max(LEAST_TIMED_RUNS, round(TIMED_MS / run_ms))
    return math.ceil(timed_runs / TIMED_RUNS_PER_WARMUP), timed_runs


def in_turn(engines: Sequence[Engine], round_index: int) -> list[Engine]:
    """Their order in a round. No engine always follows the same other."""
    first = round_index % len(engines)
    return [*engines[first:], *engines[:first]]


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
        for heat in heats:
            for engine in in_turn(list(heat.entry.forms), round_index):
                measurement = engine.measure(heat.job(engine))
                heat.result.rounds.setdefault(engine.name, []).append(measurement)
    return [heat.result for heat in heats]


def _set_up(model: Model, data: Path, peaks: dict[int, float], scratch: Path) -> Iterator[Heat]:
    entry = write_forms(model, data, scratch)
    for threads, peak_gflops in peaks.items():
        yield Heat(entry, Result(model.name, threads, entry.flops, peak_gflops))


def _check(heat: Heat) -> None:
    result, oracle = heat.result, heat.entry.oracle
    expected = oracle.infer(heat.job(INLAY))
    for engine, form in heat.entry.forms.items():
        output = form.in_model_layout(engine.infer(heat.job(engine)))
        error = result.errors[engine.name] = relative_error(output, expected)
        limit = TOLERANCE
        if result.is_int8():
            limit = INT8_TOLERANCE if engine is INLAY else DAMAGED_INT8_LIMIT
        if not error <= limit:  # A NaN fails too.
            raise MismatchError(
                f"{result.model}, threads {result.threads}: {engine.name} differs from "
                f"{oracle.name} by {error:.1e} of the norm; the limit is {limit:.1e}"
            )

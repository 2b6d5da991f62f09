"""Checks and times real models beside ONNX Runtime, and fails if one is wrong or too slow."""

import argparse
import logging
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from bench.arguments import parser_for
from bench.contest import in_turn, runs_for
from bench.engines import INLAY, ONNX_RUNTIME
from bench.engines.engine import Engine, Job
from bench.report import markdown_table
from bench.sweep.models import MODELS, Model, make_missing_files
from bench.tensors import TOLERANCE, relative_error

LEAST_SPEEDUP = 0.9
MOST_REFERENCE_SHARE = 0.02
PROFILED_RUNS = 3

log = logging.getLogger("bench")


@dataclass
class Result:
    model: Model
    threads: int
    error: float
    reference_share: float  # Of Inlay's time, for all its reference kernels together.
    job: Job
    rounds: dict[Engine, list[float]] = field(default_factory=dict)

    def ms(self, engine: Engine) -> float:
        """The median run of the best round, since interference only ever adds time."""
        return min(self.rounds[engine])

    def speedup(self) -> float:
        return self.ms(ONNX_RUNTIME) / self.ms(INLAY)

    def faults(self) -> list[str]:
        faults = {
            "differs from ONNX Runtime": not self.error <= TOLERANCE,  # A NaN does too.
            f"is below {LEAST_SPEEDUP}x": self.speedup() < LEAST_SPEEDUP,
            "is held up by reference kernels": self.reference_share > MOST_REFERENCE_SHARE,
        }
        return [f"- MISSED: {self.model.name} {fault}." for fault, holds in faults.items() if holds]


def check(model: Model, threads: int, data: Path, scratch: Path) -> Result:
    files = []
    for index, array in enumerate(model.make_inputs(data)):
        files.append(scratch / f"{model.name}.{index}.npy")
        np.save(files[-1], array)
    trial = Job(model.file(), files, threads, warmup_runs=0, timed_runs=PROFILED_RUNS)
    error = relative_error(INLAY.infer(trial), ONNX_RUNTIME.infer(trial))
    steps = INLAY.profile(trial)
    share = sum(step["share"] for step in steps if step["method"] == "reference")
    job = Job(model.file(), files, threads, *runs_for(sum(step["ms"] for step in steps)))
    return Result(model, threads, error, share, job)


def time_in_turn(results: Sequence[Result], rounds: int) -> None:
    for round_index in range(rounds):
        log.info("Round %d of %d", round_index + 1, rounds)
        for result in results:
            for engine in in_turn([INLAY, ONNX_RUNTIME], round_index):
                result.rounds.setdefault(engine, []).append(engine.measure(result.job).median_ms)


def report(results: Sequence[Result]) -> str:
    columns: dict[str, Callable[[Result], str]] = {
        "Model": lambda result: result.model.name,
        "Exporter": lambda result: result.model.exporter(),
        "Error": lambda result: f"{result.error:.0e}",
        "Inlay, ms": lambda result: f"{result.ms(INLAY):.2f}",
        "ONNX Runtime, ms": lambda result: f"{result.ms(ONNX_RUNTIME):.2f}",
        "Speed-up": lambda result: f"{result.speedup():.2f}x",
        "Reference": lambda result: f"{result.reference_share:.1%}",
    }
    table = markdown_table([[title, *map(cell, results)] for title, cell in columns.items()], 2)
    mean = geometric_mean(result.speedup() for result in results)
    verdicts = [f"- Geometric mean: {mean:.2f}x.", *(f for r in results for f in r.faults())]
    threads = results[0].threads
    return "\n\n".join([f"## {threads} thread{'s' * (threads > 1)}", table, "\n".join(verdicts)])


def main(arguments: argparse.Namespace) -> int:
    models = [MODELS[name] for name in arguments.models]
    make_missing_files(models, arguments.data)
    with tempfile.TemporaryDirectory() as scratch:
        log.info("Checking outputs")
        groups = [
            [check(model, threads, arguments.data, Path(scratch)) for model in models]
            for threads in arguments.threads
        ]
        results = [result for group in groups for result in group]
        time_in_turn(results, arguments.rounds)
    print(*map(report, groups), sep="\n\n")
    return 1 if any(result.faults() for result in results) else 0


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    sys.exit(main(parser_for("sweep", __doc__, MODELS).parse_args()))

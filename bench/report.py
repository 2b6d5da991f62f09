"""Lays the results of one thread count out as Markdown, which a terminal shows well too."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

from bench.engines import ENGINES, INLAY, ONNX_RUNTIME
from bench.engines.engine import Engine
from bench.results import Result, Target, targets

MIB = 1 << 20


class Column(NamedTuple):
    heading: str
    figure: Callable[[Result], float]
    template: str


def report(results: Sequence[Result]) -> str:
    threads, peak_gflops = results[0].threads, results[0].peak_gflops
    speed = [
        *_for_each_engine(Result.ms, "{:.2f}"),
        Column(f"Against {ONNX_RUNTIME.name}", Result.speedup_over_onnx_runtime, "{:.2f}x"),
        Column("Against fastest", Result.speedup_over_fastest_peer, "{:.2f}x"),
        Column("Floor", Result.floor_ms, "{:.2f}"),
        Column("Inlay / floor", lambda result: result.ms(INLAY) / result.floor_ms(), "{:.2f}"),
    ]
    startup = _for_each_engine(Result.startup_ms, "{:.0f}")
    memory = _for_each_engine(
        lambda result, engine: result.rss_growth_bytes(engine) / MIB, "{:.0f}"
    )
    return "\n\n".join(
        [
            f"## {threads} thread{'s' if threads > 1 else ''}, peak {peak_gflops:.0f} GFLOP/s",
            _table("One run, ms", speed, results),
            _table("Load and first run, ms", startup, results),
            _table("Peak RSS growth, MiB", memory, results),
            "\n".join(_verdict(target) for target in targets(results)),
        ]
    )


def _for_each_engine(figure: Callable[[Result, Engine], float], template: str) -> list[Column]:
    def of(engine: Engine, result: Result) -> float:
        return figure(result, engine)

    return [Column(engine.name, partial(of, engine), template) for engine in ENGINES]


def _table(title: str, columns: Sequence[Column], results: Sequence[Result]) -> str:
    labels = [title, *(result.model for result in results), "geometric mean"]
    cells = [_align(labels, str.ljust, ":-")]
    for column in columns:
        figures = [column.figure(result) for result in results]
        texts = map(column.template.format, [*figures, geometric_mean(figures)])
        cells.append(_align([column.heading, *texts], str.rjust, "-:"))
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def _align(texts: Sequence[str], justify: Callable[[str, int, str], str], rule: str) -> list[str]:
    """A column's cells at one width, with Markdown's rule under the first."""
    width = max(map(len, texts))
    heading, *body = (justify(text, width, " ") for text in texts)
    return [heading, justify(rule, width, "-"), *body]


def _verdict(target: Target) -> str:
    return (
        f"- {'Holds' if target.holds() else 'MISSED'}: {target.subject}: {target.speedup:.2f}x "
        f"{ONNX_RUNTIME.name}; the target is {target.required}x."
    )

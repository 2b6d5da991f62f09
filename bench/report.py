"""Lays the results of one thread count out as Markdown, which a terminal shows well too."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

from bench.engines import ENGINES, INLAY, ONNX_RUNTIME
from bench.engines.engine import Engine
from bench.results import Result, Target, targets
from bench.suite import F32_ONNX
from bench.tensors import INT8_TOLERANCE

MIB = 1 << 20


class Column(NamedTuple):
    heading: str
    figure: Callable[[Result], float]
    template: str
    engine: Engine = INLAY  # A model that it does not run has no figure.

    def cell(self, results: Sequence[Result]) -> str:
        """The geometric mean of their figures."""
        if not results or not all(result.has(self.engine) for result in results):
            return ""
        return self.template.format(geometric_mean(map(self.figure, results)))


def report(results: Sequence[Result]) -> str:
    threads, peak_gflops = results[0].threads, results[0].peak_gflops
    speed = [
        *_for_each_engine(Result.ms, "{:.2f}"),
        Column(
            f"Against {ONNX_RUNTIME.name}",
            lambda result: result.speedup_over(ONNX_RUNTIME),
            "{:.2f}x",
            ONNX_RUNTIME,
        ),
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
            "\n".join([*_int8_errors(results), *map(verdict, targets(results))]),
        ]
    )


def _for_each_engine(figure: Callable[[Result, Engine], float], template: str) -> list[Column]:
    def of(engine: Engine, result: Result) -> float:
        return figure(result, engine)

    return [Column(engine.name, partial(of, engine), template, engine) for engine in ENGINES]


def _table(title: str, columns: Sequence[Column], results: Sequence[Result]) -> str:
    rows = {result.model: [result] for result in results}
    rows["geometric mean, f32 ONNX"] = [result for result in results if result.model in F32_ONNX]
    figures = [[column.heading, *map(column.cell, rows.values())] for column in columns]
    return markdown_table([[title, *rows], *figures])


def markdown_table(columns: Sequence[Sequence[str]], labels: int = 1) -> str:
    """Each column starts with its heading. The first `labels` are set left, and the rest right."""
    cells = [align(column, str.ljust, ":-") for column in columns[:labels]]
    cells += [align(column, str.rjust, "-:") for column in columns[labels:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def align(texts: Sequence[str], justify: Callable[[str, int, str], str], rule: str) -> list[str]:
    """A column's cells at one width, with Markdown's rule under the first."""
    width = max(map(len, texts))
    heading, *body = (justify(text, width, " ") for text in texts)
    return [heading, justify(rule, width, "-"), *body]


def _int8_errors(results: Sequence[Result]) -> Iterator[str]:
    for result in filter(Result.is_int8, results):
        errors = (
            f"{name} {error:.1%}{' (DAMAGED)' if error > INT8_TOLERANCE else ''}"
            for name, error in result.errors.items()
        )
        yield f"- Error on {result.model}: {', '.join(errors)}."


def verdict(target: Target) -> str:
    return (
        f"- {'Holds' if target.holds() else 'MISSED'}: {target.subject}: {target.speedup:.2f}x "
        f"{target.rival}; the target is {target.required}x."
    )

"""What a run of the benchmark found, and the targets that it is held to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean, median

from bench.engines import INLAY, ONNX_RUNTIME, PEERS
from bench.engines.engine import Engine, Measurement

# Inlay's speed over ONNX Runtime's, at each thread count.
TARGET_MEAN_SPEEDUP = 1.1
TARGET_LEAST_SPEEDUP = 0.85


@dataclass
class Result:
    """One model at one thread count. The dictionaries are keyed by the engine's name."""

    model: str
    threads: int
    flops: int
    peak_gflops: float
    errors: dict[str, float] = field(default_factory=dict)
    rounds: dict[str, list[Measurement]] = field(default_factory=dict)

    def floor_ms(self) -> float:
        return self.flops / self.peak_gflops / 1e6

    def ms(self, engine: Engine) -> float:
        """The median run of the best round, since interference only ever adds time."""
        return min(measurement.median_ms for measurement in self.rounds[engine.name])

    def startup_ms(self, engine: Engine) -> float:
        return min(measurement.startup_ms for measurement in self.rounds[engine.name])

    def rss_growth_bytes(self, engine: Engine) -> float:
        return median(measurement.rss_growth_bytes for measurement in self.rounds[engine.name])

    def speedup_over_onnx_runtime(self) -> float:
        return self.ms(ONNX_RUNTIME) / self.ms(INLAY)

    def speedup_over_fastest_peer(self) -> float:
        return min(self.ms(peer) for peer in PEERS) / self.ms(INLAY)


@dataclass(frozen=True)
class Target:
    subject: str
    speedup: float
    required: float

    def holds(self) -> bool:
        return self.speedup >= self.required


def targets(results: Sequence[Result]) -> list[Target]:
    """How the results of one thread count stand against ONNX Runtime."""
    speedups = {result.model: result.speedup_over_onnx_runtime() for result in results}
    weakest = min(speedups, key=speedups.__getitem__)
    return [
        Target("geometric mean", geometric_mean(speedups.values()), TARGET_MEAN_SPEEDUP),
        Target(f"weakest model, {weakest}", speedups[weakest], TARGET_LEAST_SPEEDUP),
    ]

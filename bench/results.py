"""What a run of the benchmark found, and the targets that it is held to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean, median

from bench.engines import INLAY, LITE_RT, ONNX_RUNTIME, PEERS
from bench.engines.engine import Engine, Measurement
from bench.suite import F32_ONNX, SUITE

# Each holds at every thread count. The first two are against ONNX Runtime, on the f32 ONNX models.
TARGET_MEAN_SPEEDUP = 1.1
TARGET_LEAST_SPEEDUP = 0.85
TARGET_SELFIE_SPEEDUP = 1.3  # Against LiteRT.
TARGET_INT8_SPEEDUP = 1.0  # Against the fastest peer.
TARGET_INT8_GAINS = {"resnet50": 2.5, "mobilenet_v2": 2.0}  # Against Inlay's own f32.


@dataclass
class Result:
    """One model at one thread count. The dictionaries are keyed by the engine's name."""

    model: str
    threads: int
    flops: int
    peak_gflops: float
    errors: dict[str, float] = field(default_factory=dict)
    rounds: dict[str, list[Measurement]] = field(default_factory=dict)

    def is_int8(self) -> bool:
        return SUITE[self.model].is_int8()

    def has(self, engine: Engine) -> bool:
        return engine.name in self.rounds

    def floor_ms(self) -> float:
        return self.flops / self.peak_gflops / 1e6

    def ms(self, engine: Engine) -> float:
        """The median run of the best round, since interference only ever adds time."""
        return min(measurement.median_ms for measurement in self.rounds[engine.name])

    def startup_ms(self, engine: Engine) -> float:
        return min(measurement.startup_ms for measurement in self.rounds[engine.name])

    def rss_growth_bytes(self, engine: Engine) -> float:
        return median(measurement.rss_growth_bytes for measurement in self.rounds[engine.name])

    def speedup_over(self, peer: Engine) -> float:
        return self.ms(peer) / self.ms(INLAY)

    def speedup_over_fastest_peer(self) -> float:
        return min(self.speedup_over(peer) for peer in PEERS if self.has(peer))


@dataclass(frozen=True)
class Target:
    subject: str
    speedup: float
    rival: str
    required: float

    def holds(self) -> bool:
        return self.speedup >= self.required


def targets(results: Sequence[Result]) -> Iterator[Target]:
    """How the results of one thread count stand. A target needs its models to have been timed."""
    timed = {result.model: result for result in results}
    speedups = {name: timed[name].speedup_over(ONNX_RUNTIME) for name in F32_ONNX if name in timed}
    if speedups:
        mean, weakest = geometric_mean(speedups.values()), min(speedups, key=speedups.__getitem__)
        rival = ONNX_RUNTIME.name
        yield Target("geometric mean", mean, rival, TARGET_MEAN_SPEEDUP)
        yield Target(f"weakest model, {weakest}", speedups[weakest], rival, TARGET_LEAST_SPEEDUP)
    if selfie := timed.get("selfie"):
        yield Target("selfie", selfie.speedup_over(LITE_RT), LITE_RT.name, TARGET_SELFIE_SPEEDUP)
    for name, gain in TARGET_INT8_GAINS.items():
        if int8 := timed.get(SUITE[name].in_int8().name):
            speedup = int8.speedup_over_fastest_peer()
            yield Target(int8.model, speedup, "the fastest peer", TARGET_INT8_SPEEDUP)
            if f32 := timed.get(name):
                yield Target(int8.model, f32.ms(INLAY) / int8.ms(INLAY), "Inlay's f32", gain)

"""Times Inlay beside PyTorch on a GPU, and fails if an output is wrong or a target is missed."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from bench.engines import inlay, onnx_runtime
from bench.gpu import pytorch
from bench.gpu.timing import CUDA_GRAPH, EAGER, TIMED_RUNS, WARMUP_RUNS, Timing
from bench.report import align, verdict
from bench.results import Target
from bench.suite import SUITE, Model
from bench.tensors import F16_TOLERANCE, Tensor, relative_error

MODELS = ["resnet50", "mobilenet_v2", "unet", "fsrcnn", "dcgan"]
INLAY = "Inlay"

type Results = dict[str, dict[str, Timing]]  # By model, and then by contestant.


def measure_inlay(file: Path, x: Tensor, precision: str) -> Timing:
    times, outputs = [], []
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder) / "input.npy", Path(folder) / "output.npy"
        np.save(given, x)
        job = [file, "-i", given, "--backend=opencl", "--no-fallback", "--precision", precision]
        for placement in (["--resident"], []):
            runs = ("--warmup", WARMUP_RUNS, "--runs", TIMED_RUNS)
            times.append(inlay.call("bench", *job, *placement, *runs)["median_ms"])
            inlay.call("run", *job, *placement, "-o", result)
            outputs.append(np.load(result))
    return Timing(times[0], times[1], outputs)


def compete(model: Model, data: Path, precisions: list[str]) -> dict[str, Timing]:
    """Every output is checked against ONNX Runtime's, in f32 on the CPU."""
    file, x = model.file(data), model.make_input(data, model.shape)
    timings = {INLAY: measure_inlay(file, x, "f16")}
    timings |= pytorch.measure(model.with_fixed_shape(data), x)
    timings |= {f"{INLAY} {name}": measure_inlay(file, x, name) for name in precisions}

    oracle = onnx_runtime.Session(file, [x], threads=1)
    oracle.run()
    expected = oracle.output()
    for name, timing in timings.items():
        error = max(relative_error(output, expected) for output in timing.outputs)
        print(f"{model.name}, {name}: error {error:.1e}", file=sys.stderr)
        if not error <= F16_TOLERANCE:
            sys.exit(f"that is more than {F16_TOLERANCE}")
    return timings


def table(title: str, results: Results, figure: Callable[[Timing], float]) -> str:
    cells = [align([title, *results, "geometric mean"], str.ljust, ":-")]
    for name in next(iter(results.values())):
        times = [figure(timings[name]) for timings in results.values()]
        texts = [f"{ms:.3f}" for ms in (*times, geometric_mean(times))]
        cells.append(align([name, *texts], str.rjust, "-:"))
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def targets(results: Results) -> list[Target]:
    def speedup(model: str, rival: str) -> float:
        return results[model][rival].resident_ms / results[model][INLAY].resident_ms

    mean = geometric_mean(speedup(model, CUDA_GRAPH) for model in results)
    return [
        *(Target(model, speedup(model, EAGER), "eager PyTorch", 2) for model in results),
        Target("the geometric mean", mean, "PyTorch's CUDA graph", 1),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds models/ and photos/")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS, help="default: all")
    parser.add_argument(
        "--also", nargs="+", choices=["tf32", "f32"], default=[], help="Inlay's other precisions"
    )
    arguments = parser.parse_args()

    devices = inlay.call("devices")
    if not devices["opencl"]:
        sys.exit(devices["opencl_problem"])
    results = {
        name: compete(SUITE[name], arguments.data, arguments.also) for name in arguments.models
    }
    device = devices["opencl"][0]
    print(f"{device['name']}, driver {device['driver']}; {pytorch.versions()}\n")
    print(table("Resident, ms", results, attrgetter("resident_ms")), end="\n\n")
    print(table("With transfers, ms", results, attrgetter("transferred_ms")), end="\n\n")
    print(*map(verdict, targets(results)), sep="\n")
    return 0 if all(target.holds() for target in targets(results)) else 1


if __name__ == "__main__":
    sys.exit(main())

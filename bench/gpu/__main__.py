"""Times Inlay beside PyTorch on a GPU, and fails if an output is wrong or a target is missed."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from bench.engines import inlay, onnx_runtime
from bench.gpu import pytorch
from bench.gpu.cases import GROUPS, Case, Group
from bench.gpu.timing import COMPILED, CUDA_GRAPH, EAGER, TIMED_RUNS, WARMUP_RUNS, Timing
from bench.report import align, verdict
from bench.results import Target
from bench.tensors import F16_TOLERANCE, INT8_TOLERANCE, TOLERANCE, Tensor, relative_error

INLAY = "Inlay"
PLACEMENTS: list[list[str]] = [["--resident"], []]

# bf16 has three bits fewer than f16.
TOLERANCES = {"f32": TOLERANCE, "bf16": 8 * F16_TOLERANCE, "int8": INT8_TOLERANCE}

type Results = dict[str, dict[str, Timing]]  # By model, and then by contestant.


def measure_inlay(files: dict[str, Path], x: Tensor) -> dict[str, Timing]:
    """`files` and the result are by precision."""
    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder) / "input.npy"
        np.save(given, x)

        def job(precision: str) -> list[object]:
            floats = "f32" if precision == "int8" else precision
            device = ("--backend=opencl", "--no-fallback", "--tuning", "")
            return [files[precision], "-i", given, *device, "--precision", floats]

        def infer(precision: str) -> list[Tensor]:
            result = Path(folder) / f"{precision}.npy"
            outputs = []
            for placement in PLACEMENTS:
                inlay.call("run", *job(precision), *placement, "-o", result)
                outputs.append(np.load(result))
            return outputs

        def time(precision: str, placement: list[str]) -> float:
            runs = ("--warmup", WARMUP_RUNS, "--runs", TIMED_RUNS)
            return float(inlay.call("bench", *job(precision), *placement, *runs)["median_ms"])

        # Kernels are compiled side by side, and timed alone.
        with ThreadPoolExecutor() as pool:
            outputs = dict(zip(files, pool.map(infer, files), strict=True))
        return {
            name: Timing(time(name, PLACEMENTS[0]), time(name, PLACEMENTS[1]), outputs[name])
            for name in files
        }


def check(title: str, timing: Timing, expected: Tensor, tolerance: float) -> None:
    error = max(relative_error(output, expected) for output in timing.outputs)
    print(f"{title}: {timing.resident_ms:.3f} ms, error {error:.1e}", file=sys.stderr)
    if not error <= tolerance:
        sys.exit(f"that is more than {tolerance}")


def oracle(file: Path, x: Tensor) -> Tensor:
    session = onnx_runtime.Session(file, [x], threads=0)
    session.run()
    return session.output()


def compete(case: Case, precisions: list[str]) -> dict[str, Timing]:
    """Every output is checked against ONNX Runtime's on the CPU: f32, or else the int8 model's."""
    files = {name: case.int8_file if name == "int8" else case.file for name in ["f16", *precisions]}
    present = {name: file for name, file in files.items() if file}
    expected = {file: oracle(file, case.x) for file in set(present.values())}

    ours = measure_inlay(present, case.x)
    for name, timing in ours.items():
        tolerance = TOLERANCES.get(name, F16_TOLERANCE)
        check(f"{case.name}, {INLAY} {name}", timing, expected[present[name]], tolerance)
    theirs = pytorch.measure(case.module, case.x)
    for name, timing in theirs.items():
        check(f"{case.name}, {name}", timing, expected[case.file], F16_TOLERANCE)
    first = {INLAY: ours.pop("f16")}
    return first | theirs | {f"{INLAY} {name}": timing for name, timing in ours.items()}


def table(title: str, results: Results, figure: Callable[[Timing], float]) -> str:
    cells = [align([title, *results, "geometric mean"], str.ljust, ":-")]
    for name in dict.fromkeys(name for timings in results.values() for name in timings):
        times = [figure(timings[name]) if name in timings else 0 for timings in results.values()]
        mean = geometric_mean(times) if all(times) else 0
        texts = [f"{ms:.3f}" if ms else "" for ms in (*times, mean)]
        cells.append(align([name, *texts], str.rjust, "-:"))
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def targets(group: Group, results: Results) -> list[Target]:
    speedups = {
        model: min(timings[rival].resident_ms for rival in (EAGER, CUDA_GRAPH, COMPILED))
        / timings[INLAY].resident_ms
        for model, timings in results.items()
    }
    rival = "PyTorch at its best"
    each = [Target(model, x, rival, group.least_speedup) for model, x in speedups.items()]
    mean = Target(
        "the geometric mean", geometric_mean(speedups.values()), rival, group.mean_speedup
    )
    return [*each, mean] if group.least_speedup else [mean]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds models/ and photos/")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS, help="default: all")
    parser.add_argument(
        "--also",
        nargs="+",
        choices=["bf16", "tf32", "f32", "int8"],
        default=[],
        help="Inlay's other precisions",
    )
    arguments = parser.parse_args()

    devices = inlay.call("devices")
    if not devices["opencl"]:
        sys.exit(devices["opencl_problem"])
    device = devices["opencl"][0]
    print(f"{device['name']}, driver {device['driver']}; {pytorch.versions()}")
    all_hold = True
    for group in (GROUPS[name] for name in arguments.groups):
        results = {
            name: compete(group.case_of(name, arguments.data), arguments.also)
            for name in group.models
        }
        print("", table(f"{group.title}, resident", results, attrgetter("resident_ms")), sep="\n")
        print("", table("With transfers", results, attrgetter("transferred_ms")), "", sep="\n")
        print(*map(verdict, targets(group, results)), sep="\n")
        all_hold &= all(target.holds() for target in targets(group, results))
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())

"""Memory and time on large pictures, and fails if an output is wrong or a target is missed."""

import argparse
import logging
import math
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import onnx

from bench.arguments import data_folder, positive
from bench.contest import MismatchError
from bench.engines import INLAY, ONNX_RUNTIME, OPEN_VINO
from bench.engines.engine import Engine, Job, Measurement
from bench.engines.inlay import call
from bench.report import MIB, markdown_table
from bench.suite import SUITE
from bench.tensors import TOLERANCE, Shape, relative_error

THREADS = 2
TIMED_PIXELS = 2_000_000  # Each measurement runs until it has done about this many.

TARGET_FSRCNN_MIB = 24
TARGET_BUDGET_SLOWDOWN = 1.2
TARGET_EXCESS_MIB = 8  # Of measured memory over planned.

log = logging.getLogger("bench")


@dataclass
class Way:
    """One way to run a picture, and what it took."""

    name: str
    engine: Engine
    job: Job
    planned_mib: float = math.nan
    rounds: list[Measurement] = field(default_factory=list)

    def ms(self) -> float:
        return min(measurement.median_ms for measurement in self.rounds)


@dataclass
class Picture:
    model: str
    shape: Shape
    budget_mib: int = 0
    peers: Sequence[Engine] = (ONNX_RUNTIME, OPEN_VINO)
    ways: dict[str, Way] = field(default_factory=dict)
    tensor_bytes: int = 0  # Of the input and the output.

    def label(self) -> str:
        return f"{self.model} {self.shape[2]}x{self.shape[3]}"

    def pixels(self) -> int:
        return self.shape[2] * self.shape[3]

    def held_mib(self, way: Way) -> float:
        """Peak RSS growth, less the caller's tensors."""
        return (max(each.rss_growth_bytes for each in way.rounds) - self.tensor_bytes) / MIB


def set_up(picture: Picture, data: Path, folder: Path) -> None:
    model = replace(SUITE[picture.model], shape=picture.shape)
    stem = folder / picture.label()
    theirs, ours, x = (stem.with_suffix(suffix) for suffix in (".onnx", ".inlay", ".npy"))
    onnx.save(model.with_fixed_shape(data), theirs)
    np.save(x, model.make_input(data, model.shape))
    call("convert", theirs, "-o", ours)

    job = Job(ours, [x], THREADS, 0, math.ceil(TIMED_PIXELS / picture.pixels()))
    options = {"whole tensors": ["--bands=never"], "default": []}
    if picture.budget_mib:
        options["budget"] = [f"--max-memory={picture.budget_mib}MiB"]
    for name, words in options.items():
        planned = call("plan", ours, f"--threads={THREADS}", *words)["memory"]["total_bytes"]
        picture.ways[name] = Way(name, INLAY, replace(job, options=words), planned / MIB)
    for peer in picture.peers:
        picture.ways[peer.name] = Way(peer.name, peer, replace(job, model=theirs))


def check(picture: Picture) -> None:
    first, *others = picture.ways.values()
    expected = first.engine.infer(first.job)
    picture.tensor_bytes = expected.nbytes + 4 * math.prod(picture.shape)
    for way in others:
        if not (error := relative_error(way.engine.infer(way.job), expected)) <= TOLERANCE:
            raise MismatchError(f"{picture.label()}: {way.name} is {error:.1e} from {first.name}")


def table(pictures: Sequence[Picture]) -> str:
    rows = [["Picture", "Plan or peer", "ms", "ns a pixel", "Planned, MiB", "Held, MiB"]]
    for picture in pictures:
        for way in picture.ways.values():
            name = f"{picture.budget_mib} MiB budget" if way.name == "budget" else way.name
            figures = [way.ms(), way.ms() * 1e6 / picture.pixels(), way.planned_mib]
            cells = [f"{figure:.0f}".replace("nan", "") for figure in figures]
            rows.append([picture.label(), name, *cells, f"{picture.held_mib(way):.0f}"])
    return markdown_table(list(zip(*rows, strict=True)), labels=2)


def limits(pictures: Sequence[Picture]) -> Iterator[tuple[str, float, float]]:
    """What is limited, its figure, and the most that it may be."""
    small, large, *budgeted = pictures
    default = large.ways["default"]
    yield f"{large.label()}, planned MiB", default.planned_mib, TARGET_FSRCNN_MIB
    slowdown = default.ms() / large.pixels() / (small.ways["default"].ms() / small.pixels())
    yield f"{large.label()}, time a pixel over that of {small.label()}", slowdown, 1
    for picture in budgeted:
        way = picture.ways["budget"]
        fastest = min(other.ms() for other in picture.ways.values() if other.engine is INLAY)
        yield f"{picture.label()}, planned MiB", way.planned_mib, picture.budget_mib
        yield f"{picture.label()}, time over fastest", way.ms() / fastest, TARGET_BUDGET_SLOWDOWN
    excess = max(
        picture.held_mib(way) - way.planned_mib
        for picture in pictures
        for way in picture.ways.values()
        if way.engine is INLAY
    )
    yield "MiB held beyond the plan, at most", excess, TARGET_EXCESS_MIB


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev large", description=__doc__)
    parser.add_argument("data", type=data_folder, help="the folder that holds models/ and photos/")
    parser.add_argument("--rounds", type=positive, default=3, help="default: 3")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)

    pictures = [
        Picture("fsrcnn", (1, 3, 360, 640), peers=()),
        Picture("fsrcnn", (1, 3, 1080, 1920)),
        Picture("unet", (1, 3, 1024, 1024), budget_mib=128),
        Picture("unet", (1, 3, 2160, 3840), budget_mib=384, peers=[OPEN_VINO]),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for picture in pictures:
            log.info("Checking %s", picture.label())
            set_up(picture, arguments.data, Path(scratch))
            check(picture)
        for round_index in range(arguments.rounds):
            log.info("Round %d of %d", round_index + 1, arguments.rounds)
            for way in (way for picture in pictures for way in picture.ways.values()):
                way.rounds.append(way.engine.measure(way.job))

    print(table(pictures), end="\n\n")
    for subject, figure, most in limits(pictures):
        verdict = "Holds" if figure <= most else "MISSED"
        print(f"- {verdict}: {subject}: {figure:.2f}; the limit is {most}.")
    return 0 if all(figure <= most for _, figure, most in limits(pictures)) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except MismatchError as mismatch:
        sys.exit(str(mismatch))

"""Times Inlay beside its peers, and fails if an output is wrong or a target is missed."""

import argparse
import json
import logging
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from bench.contest import MismatchError, compete
from bench.report import report
from bench.results import targets
from bench.suite import SUITE


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds models/ and photos/")
    parser.add_argument("--models", nargs="+", choices=SUITE, default=SUITE, help="default: all")
    parser.add_argument("--threads", nargs="+", type=positive, default=[1, 2], help="default: 1 2")
    parser.add_argument("--rounds", type=positive, default=3, help="default: 3")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save every measurement")
    arguments = parser.parse_args()
    if not all((arguments.data / part).is_dir() for part in ("models", "photos")):
        parser.error(f"{arguments.data} must hold models/ and photos/")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("bench").setLevel(logging.INFO)

    models = [SUITE[name] for name in arguments.models]
    with tempfile.TemporaryDirectory() as scratch:
        results = compete(
            models, arguments.data, arguments.threads, arguments.rounds, Path(scratch)
        )

    groups = [[r for r in results if r.threads == threads] for threads in arguments.threads]
    print(*map(report, groups), sep="\n\n")
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(result) for result in results], indent=2))
    return 0 if all(target.holds() for group in groups for target in targets(group)) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except MismatchError as mismatch:
        sys.exit(str(mismatch))

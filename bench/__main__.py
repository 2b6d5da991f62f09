"""Times Inlay beside its peers, and fails if an output is wrong or a target is missed."""

import argparse
import json
import logging
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from bench.arguments import parser_for
from bench.contest import MismatchError, compete
from bench.report import report
from bench.results import targets
from bench.suite import SUITE


def parse_arguments() -> argparse.Namespace:
    parser = parser_for("bench", __doc__, SUITE)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save every measurement")
    return parser.parse_args()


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

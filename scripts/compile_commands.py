"""Turns `bazel aquery --output=jsonproto` into the compile_commands.json that clang-tidy reads.

usage: compile_commands.py OUTPUT_BASE <actions.json >compile_commands.json
"""

import json
import sys
from pathlib import Path


def main() -> None:
    output_base = sys.argv[1]
    commands: dict[str, list[str]] = {}
    for words in sorted(action["arguments"] for action in json.load(sys.stdin)["actions"]):
        # The checkout has a link to bazel-out/, but none to external/.
        arguments = [
            f"{output_base}/{word}" if word.startswith("external/") else word for word in words
        ]
        # A kernel is compiled once for each instruction set. The first stands for all.
        commands.setdefault(arguments[arguments.index("-c") + 1], arguments)
    entries = [
        {"directory": str(Path.cwd()), "file": source, "arguments": arguments}
        for source, arguments in commands.items()
    ]
    json.dump(entries, sys.stdout, indent=1)


if __name__ == "__main__":
    main()

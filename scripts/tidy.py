"""Runs clang-tidy on source files, with the flags that Bazel builds them with.

usage: tidy.py OUTPUT_BASE ENVS SOURCE... <actions.json

The actions come from `bazel aquery --output=jsonproto`. A file takes some ten seconds, so each
pass leaves a stamp, named by a hash of all that the verdict depends on. The stamps lie inside the
lint environment, and so go when clang-tidy changes.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

DATABASE = Path(".cache/compile_commands.json")


def commands_by_source(actions: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Each source's compiler and flags, without those that name files to read or write."""
    commands: dict[str, list[str]] = {}
    for words in sorted(action["arguments"] for action in actions):
        source = words[words.index("-c") + 1]
        for flag, length in (("-c", 2), ("-o", 2), ("-MF", 2), ("-MD", 1)):
            start = words.index(flag)
            del words[start : start + length]
        # A kernel is compiled once for each instruction set. The first stands for all.
        commands.setdefault(source, words)
    return commands


@cache
def digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


class Tidy:
    def __init__(self, output_base: str, envs: Path, commands: dict[str, list[str]]) -> None:
        self.output_base = output_base
        self.compiler = envs / "build"
        self.stamps = envs / "lint" / "passed"
        self.commands = commands

    def command(self, source: str) -> list[str]:
        # The checkout has a link to bazel-out/, but none to external/.
        return [
            f"{self.output_base}/{word}" if word.startswith("external/") else word
            for word in [*self.commands[source], "-c", source]
        ]

    def write_database(self) -> None:
        entries = [
            {"directory": str(Path.cwd()), "file": source, "arguments": self.command(source)}
            for source in self.commands
        ]
        DATABASE.parent.mkdir(exist_ok=True)
        DATABASE.write_text(json.dumps(entries, indent=1))

    def stamp(self, source: str) -> Path:
        """Where a pass is recorded: by the flags, the checks, and every file that is read."""
        rule = subprocess.check_output([*self.command(source), "-M"], text=True)
        _target, *included = shlex.split(rule.replace("\\\n", " "))
        key = hashlib.sha256(shlex.join([*self.commands[source], source]).encode())
        for path in [__file__, ".clang-tidy", *included]:
            key.update(digest(path))
        return self.stamps / key.hexdigest()

    def passes(self, source: str) -> bool:
        if source not in self.commands:
            print(f"{source}: no target builds it for this machine", file=sys.stderr)
            return False
        try:
            stamp = self.stamp(source)
            if not stamp.exists():
                self.check(source)
                self.stamps.mkdir(exist_ok=True)
                stamp.touch()
        except subprocess.CalledProcessError:
            return False
        return True

    def check(self, source: str) -> None:
        extras = [
            # Without carets, clang does not count the warnings hidden in system headers.
            "-fno-caret-diagnostics",
            f"--gcc-toolchain={self.compiler}",
            f"--sysroot={self.compiler}/x86_64-conda-linux-gnu/sysroot",
        ]
        options = ["--quiet", f"-p={DATABASE.parent}", *(f"--extra-arg={e}" for e in extras)]
        subprocess.check_call(["clang-tidy", *options, source])


def main() -> int:
    output_base, envs, *sources = sys.argv[1:]
    tidy = Tidy(output_base, Path(envs), commands_by_source(json.load(sys.stdin)["actions"]))
    tidy.write_database()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(tidy.passes, sources))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

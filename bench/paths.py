"""Where the checkout keeps what is built and what is downloaded."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
PROGRAM = Path(os.environ.get("INLAY", ROOT / "bazel-bin/tools/cli/inlay"))
PEAK_PROGRAM = ROOT / "bazel-bin/bench/peak"

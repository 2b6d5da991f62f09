"""Where the checkout keeps what is built and what is downloaded."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
PROGRAM = Path(os.environ.get("INLAY", ROOT / "bazel-bin/tools/cli/inlay"))
EXPORT_PYTHON = ROOT / ".env/export/bin/python"
PEAK_PROGRAM = ROOT / "bazel-bin/bench/peak"

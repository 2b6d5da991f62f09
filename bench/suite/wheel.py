"""A model that its publisher ships inside a Python package."""

import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class InWheel:
    requirement: str
    member: str

    def read(self) -> bytes:
        """Downloads the wheel, and neither installs nor runs it."""
        with tempfile.TemporaryDirectory() as folder:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            subprocess.run(
                [*pip, "--only-binary=:all:", "-d", folder, self.requirement], check=True
            )
            (wheel,) = Path(folder).iterdir()
            return zipfile.Path(wheel, self.member).read_bytes()

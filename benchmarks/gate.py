"""The gate as changes pile up in one window, and `may-i` on a busy fabric, through the services on SQLite."""

import subprocess
import sys
import tempfile
from pathlib import Path

from lab.site import Site


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.load.gate"]
        subprocess.run(
            command, env=Site(Path(folder)).environment, cwd=Path(__file__).parents[1], check=True
        )

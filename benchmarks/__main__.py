"""`python -m benchmarks [NAME...]` runs the `main()` of the named modules of this folder, or of all that have one."""

import os
import pkgutil
import platform
from importlib import import_module
from pathlib import Path

import click

NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name != "__main__"
]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def run(names: tuple[str, ...]) -> None:
    # Before NumPy loads: idle threads would count as CPU time, and the peers use one core.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names or NAMES:
        module = import_module(f"benchmarks.{name}")
        if hasattr(module, "main"):
            print(f"\n== {name} ==", flush=True)
            module.main()


if __name__ == "__main__":
    run(prog_name="python -m benchmarks")

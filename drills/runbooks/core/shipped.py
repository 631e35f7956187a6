"""The runbooks that come with FabricOps."""

from functools import cache
from importlib.resources import files

from drills.runbooks.core.definition import Definition, read_definition

DEFAULT_BY_PURPOSE = {"drill": "take-out", "maintenance": "maintenance"}


@cache
def shipped_texts() -> dict[str, str]:
    folder = files("drills.runbooks") / "shipped"
    return {
        file.name.removesuffix(".yaml"): file.read_text("utf-8")
        for file in sorted(folder.iterdir(), key=str)
    }


@cache
def shipped_definitions() -> tuple[Definition, ...]:
    return tuple(map(read_definition, shipped_texts().values()))


@cache
def default_definition(purpose: str) -> Definition:
    """For a plan that names no runbook."""
    return read_definition(shipped_texts()[DEFAULT_BY_PURPOSE[purpose]])

"""Counts and names, for sentences."""

from collections.abc import Iterable

PLURALS = {"leaf": "leaves", "switch": "switches"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else PLURALS.get(noun, f'{noun}s')}"


def some(names: Iterable[str], most: int = 4) -> str:
    """The first few in order, and how many more there are."""
    ordered = sorted(names)
    return ", ".join(ordered[:most]) + (f" and {len(ordered) - most:,} more" if len(ordered) > most else "")

"""Counts and names, for sentences."""

from collections.abc import Collection, Iterable

from fabricops.common.hostlists import fold_hosts
from topology.core.refs import label_of

MOST_NAMES_SHOWN = 4
MOST_CHARACTERS_SHOWN = 80
PLURALS = {"leaf": "leaves", "switch": "switches"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else PLURALS.get(noun, f'{noun}s')}"


def some(names: Iterable[str], most: int = 4) -> str:
    """The first few in order, and how many more there are."""
    ordered = sorted(names)
    return ", ".join(ordered[:most]) + (
        f" and {len(ordered) - most:,} more" if len(ordered) > most else ""
    )


def listed(names: Collection[str]) -> str:
    """A few names or a host list, short enough for a sentence. Devices lose their `device:`."""
    bare = sorted(map(label_of, names))
    if len(bare) <= 2:
        return " and ".join(bare)
    if (
        not any(":" in name for name in bare)
        and len(folded := fold_hosts(bare)) <= MOST_CHARACTERS_SHOWN
    ):
        return folded
    if len(bare) > MOST_NAMES_SHOWN:
        return some(bare, MOST_NAMES_SHOWN - 1)
    return f"{', '.join(bare[:-1])} and {bare[-1]}"

"""Ways to group things."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import zip_longest
from typing import TypeVar

Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Groups and their members keep the order in which they were met."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def interleaved(groups: Iterable[Iterable[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [item for row in zip_longest(*groups) for item in row if item is not None]


def connected_groups(together: Iterable[Iterable[str]]) -> list[set[str]]:
    """Merge the sets of names that overlap, without the cost of importing a graph library on every read."""
    group_of: dict[str, set[str]] = {}
    for names in together:
        merged: set[str] | None = None
        for name in names:
            group = group_of.get(name) or group_of.setdefault(name, {name})
            if merged is None or merged is group:
                merged = group
                continue
            smaller, merged = sorted((merged, group), key=len)
            merged |= smaller
            group_of.update(dict.fromkeys(smaller, merged))
    return list({id(group): group for group in group_of.values()}.values())

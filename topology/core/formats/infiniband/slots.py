"""The two patterns to which hosts with many adapters are cabled. A slot is the switch ports of one host."""

from collections import Counter
from collections.abc import Callable

from topology.core.formats.infiniband.subnet import End
from topology.core.groups import connected_groups
from topology.core.inference.host_roles import usual_port_count

# A pattern is trusted only if at least this many named hosts, and this share of them, keep to it.
LEAST_EXAMPLES = 3
LEAST_SHARE = 0.8

Slot = tuple[str, int]


def slot_finder(hosts: list[list[End]]) -> Callable[[End], Slot | None]:
    """Learn the pattern from the switch ports of each named host."""
    hosts = [ends for ends in hosts if len(ends) > 1]
    # A run of neighbouring ports on one leaf: 1-8, 9-16 and so on.
    width = usual_port_count([len(ends) for ends in hosts])
    in_runs = sum(len({(end.guid, (end.port - 1) // width) for end in ends}) == 1 for ends in hosts)
    if _is_trusted(in_runs, len(hosts)):
        return lambda end: (end.guid, (end.port - 1) // width)
    unit_of = _rail_units(hosts)
    return lambda end: (unit_of[end.guid], end.port) if end.guid in unit_of else None


def _rail_units(hosts: list[list[End]]) -> dict[str, str]:
    """On rails, a host takes the same port number on each leaf of a set. Returns a name for each leaf's set."""
    aligned = [ends for ends in hosts if len({end.port for end in ends}) == 1]
    total = Counter(end.guid for ends in hosts for end in ends)
    keeping = Counter(end.guid for ends in aligned for end in ends)
    trusted = {leaf for leaf, count in keeping.items() if _is_trusted(count, total[leaf])}
    widest = max(map(len, aligned), default=0)
    units = connected_groups([end.guid for end in ends if end.guid in trusted] for ends in aligned)
    return {leaf: min(unit) for unit in units if len(unit) <= widest for leaf in unit}


def _is_trusted(keeping: int, total: int) -> bool:
    return keeping >= max(LEAST_EXAMPLES, LEAST_SHARE * total)

"""The failures for which a reserve is kept, and how far a search among them may go."""

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import FailureIndex

# An evaluation costs about as much as the fabric has links, and some more.
MAX_LINK_EVALUATIONS = 50_000_000
OVERHEAD_LINKS = 10_000
# A subnet manager's tables are built for every part of a wave of seven devices; in the planner's search, of five.
MAX_STATES_BY_TABLES = 127
MAX_STATES_IN_A_SEARCH = 31


def reserve_names(failures: FailureIndex, reserve: str) -> list[str]:
    """Every failure of a role or a kind. A chip fails with its box.

    Those that touch a host come first: they settle an answer soonest.
    """
    names = [
        device.failure_name for device in failures.fabric.devices if not device.is_switch
    ] + failures.names()
    kinds = {name: failures.kind_of(name) for name in names}
    known = sorted(set(kinds.values()))
    wanted = (
        reserve
        if reserve in known
        else next((k for k in known if k.lower() == reserve.strip().lower()), None)
    )
    if wanted is None:
        raise InputError(
            f"{failures.fabric.name} has no role or kind '{reserve}'. Choose from {', '.join(known)}."
        )
    host_links = {index for host in failures.fabric.hosts for index in failures.links_of[host]}
    boxes = failures.boxes
    chosen = {
        (boxes[name].domain if name in boxes else name): None
        for name, kind in kinds.items()
        if kind == wanted
    }
    return sorted(chosen, key=lambda name: host_links.isdisjoint(failures.down([name]).links))


# How far a search may go. Counts, not seconds, so that the same question always gets the same
# answer.


def evaluation_budget(engine: Engine) -> int:
    return max(100, MAX_LINK_EVALUATIONS // (len(engine.fabric.links) + OVERHEAD_LINKS))


def states_in_a_search(engine: Engine, reserve: str | None) -> int:
    """How many states of each wave a search may build the tables of. 0 where they are too dear for a search."""
    if engine.affordable_tables < MAX_STATES_IN_A_SEARCH:
        return 0
    failures = len(reserve_names(engine.failures, reserve)) if reserve else 0
    with_reserve = engine.affordable_tables // (1 + failures)
    return min(MAX_STATES_IN_A_SEARCH, with_reserve or MAX_STATES_IN_A_SEARCH)

"""The circumstances of a measurement. Results compare only where these are alike."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from drills.telemetry.core.tools import Context

MOST_LISTED = 6


class BaselineContext(Struct, omit_defaults=True):
    """None or empty where it is not known."""

    node_count: int | None = None
    # Such as "8 ranks on each of 4 hosts". It names no host, so that a run on other hosts is alike.
    rank_placement: str = ""
    message_sizes: list[int] = []
    software_versions: dict[str, str] = {}
    settings: dict[str, str] = {}
    routing: str = ""
    # The faults that were open, and the runs that were under way.
    maintenance: list[str] | None = None
    topology_revision: int | None = None


def context_of(context: Context) -> BaselineContext:
    hosts_by_ranks = sorted(Counter(context.rank_placement.values()).items())
    placement = ", ".join(f"{ranks} on each of {hosts} hosts" for ranks, hosts in hosts_by_ranks)
    sizes = sorted(set(context.message_sizes))
    return BaselineContext(
        context.node_count, placement, sizes, context.software_versions, context.settings
    )


def facts_of(context: Context | BaselineContext) -> list[tuple[str, str]]:
    """What is known, in words."""
    known = context_of(context) if isinstance(context, Context) else context
    return [(name, _in_words(value)) for name, value in _facts(known).items()]


def differences(then: BaselineContext, now: BaselineContext) -> list[str]:
    """Of what both know."""
    before, after = _facts(then), _facts(now)
    return [
        f"{name} was {_in_words(value)}, and is {_in_words(after[name])}"
        for name, value in before.items()
        if after.get(name, value) != value
    ]


def unconfirmed(then: BaselineContext, now: BaselineContext) -> list[str]:
    """What the baseline states, and the other side does not."""
    after = _facts(now)
    return [name for name in _facts(then) if name not in after]


def _facts(context: BaselineContext) -> dict[str, object]:
    return {name: value for name, value in _named(context) if value not in (None, "")}


def _named(context: BaselineContext) -> Iterator[tuple[str, object]]:
    yield "node count", context.node_count
    yield "rank placement", context.rank_placement
    yield "message sizes", context.message_sizes or None
    yield from ((f"{name} version", version) for name, version in context.software_versions.items())
    yield from ((f"setting {name}", value) for name, value in context.settings.items())
    yield "routing", context.routing
    yield "maintenance", context.maintenance
    yield "topology version", context.topology_revision


def _in_words(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    if len(value) > MOST_LISTED:
        return f"{value[0]} … {value[-1]} ({len(value)} in all)"
    return ", ".join(map(str, value)) or "none"

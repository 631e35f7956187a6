"""The Prometheus, the queries and the timings that a real plan takes from its fabric."""

from typing import Any, NamedTuple

import msgspec

from drills.telemetry.core.throughput import Timings
from drills.telemetry.models import Source
from fabricops.common.hooks import Hook
from topology.models import Fabric


class FabricThroughput(NamedTuple):
    source: Source
    query: str
    signals: dict[str, str]
    timings: Timings
    # In the query's unit. No more than this is the chatter of an idle cluster.
    idle_below: float


# Gives None until a test of the fabric's monitoring has found data.
FABRIC_THROUGHPUT: Hook[[Fabric], FabricThroughput | None] = Hook()


def throughput_of(fabric: Fabric) -> FabricThroughput | None:
    return next(filter(None, FABRIC_THROUGHPUT.call(fabric)), None)


def throughput_defaults(fabric: Fabric) -> dict[str, Any]:
    """By the names of a plan's fields. Empty if the fabric has no tested Prometheus."""
    found = throughput_of(fabric)
    if found is None:
        return {}
    queries = {"source": found.source, "query": found.query, "signals": found.signals}
    return queries | msgspec.structs.asdict(found.timings)


def with_throughput(fabric: Fabric, values: dict[str, Any]) -> dict[str, Any]:
    """A plan that has a query of its own, another Prometheus or expressly none, stays as it is."""
    defaults = throughput_defaults(fabric)
    if not defaults or any(
        values.get(name, defaults[name]) != defaults[name] for name in ("source", "query")
    ):
        return values
    return defaults | values

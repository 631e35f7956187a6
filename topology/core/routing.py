"""Which routing a stored fabric is judged by."""

from msgspec.structs import replace

from topology.core.fabric import Routing
from topology.core.formats import Reading


def as_infiniband(reading: Reading) -> Reading:
    """No InfiniBand fabric runs ECMP, so that can only be the default of a file that says nothing."""
    return _routed(reading, "not-stated") if reading.fabric.routing == "ecmp" else reading


def as_stated(reading: Reading, routing: Routing) -> Reading:
    """A person's word overrules the files, but they are told where a file says otherwise."""
    found = reading.fabric.routing
    if found in ("static", "adaptive") and found != routing:
        warning = (
            f"The fabric's settings say that its routing is {routing}, "
            f"but its captures or added files say {found}."
        )
        reading = replace(reading, warnings=(*reading.warnings, warning))
    return _routed(reading, routing)


def _routed(reading: Reading, routing: Routing) -> Reading:
    return replace(reading, fabric=replace(reading.fabric, routing=routing))

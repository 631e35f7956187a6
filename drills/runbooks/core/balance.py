"""Whether forwarding tables are as well balanced as they were before an action."""

from drills.runbooks.core.driver import Readout, Uncompared
from fabricops.common.units import format_gbps
from topology.core.capacity.tables import Routes, problems_of

ROUTES = "routes"
# A host that comes or goes meanwhile moves the rate a little.
WORSE_BELOW = 0.98
# How long a subnet manager may take to route over what is back.
REROUTES_WITHIN_S = 120


def judge_balance(routes: Routes, before_gbps: float | None) -> Readout:
    if routes.are_broken:
        return Readout(False, " ".join(problems_of(routes)))
    if not routes.gbps:
        return Uncompared(False, " ".join(["The tables give no rate.", *problems_of(routes)]))
    now = f"The tables allow {format_gbps(routes.gbps)} Gb/s a host, all-to-all"
    if not before_gbps:
        return Uncompared(False, f"{now}.\nNot compared: they gave no rate before the action.")
    then = f"allowed {format_gbps(before_gbps)}"
    if routes.gbps < WORSE_BELOW * before_gbps:
        return Readout(
            False, f"Worse balanced. {now}, and {then}. {routes.busiest_links[0].link} fills first."
        )
    return Readout(True, f"{now}, and {then} before the action.")

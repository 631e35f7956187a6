"""What is left of a fabric after a failure. Stored results and JSON output have these shapes."""

from typing import Literal

import msgspec

from fabricops.common.units import format_gbps
from topology.core.fabric import MAY_BE_STATIC, Routing

# Rates are given to 1 kb/s, so that equal rates compare equal however they were reached.
DIGITS = 6

# The subnet manager's tables for this very state, or a bound over all the orders that it may take the ports in.
StaticMethod = Literal["tables", "bound"]


class Bracket(msgspec.Struct, frozen=True):
    """Holds the true value: `low` comes from a proof, `high` from a cut that can be shown."""

    low: float
    high: float

    def __str__(self) -> str:
        low, high = format_gbps(self.low), format_gbps(self.high)
        return low if low == high else f"{low} to {high}"


class Figures(msgspec.Struct, frozen=True):
    """A rate is None where a link that it depends on has none."""

    hosts_surviving: int
    hosts_lost: int
    hosts_degraded: int
    routable: bool
    bisection_gbps: Bracket | None
    alltoall_ecmp_gbps: float | None
    alltoall_ideal_gbps: Bracket | None
    # The failure name of the link that sets the static rate or, where there is none, the ECMP rate.
    limiting_link: str | None = None
    # The most by which bisection can be under the intact fabric's: known even where both brackets are wide.
    bisection_loss_gbps: float | None = None
    # The storage hosts that compute hosts reach as designed, and those of them that some surviving host has lost.
    storage_hosts: int = 0
    storage_lost: int = 0
    # What the surviving hosts together can exchange with storage, each an equal share. Also None with no storage.
    storage_gbps: float | None = None
    # A model of how a subnet manager balances, and no proof. Also None where the routing cannot be static.
    alltoall_static_gbps: Bracket | None = None
    # The same where a running subnet manager keeps every route that still works. None unless its tables were built.
    alltoall_kept_routes_gbps: float | None = None
    # Only where the routing is not stated: `storage_gbps` is then for adaptive routing, and this for static.
    storage_static_gbps: float | None = None
    # The bandwidth to storage through the subnet manager's tables, where they were built.
    storage_tables_gbps: float | None = None
    # How `alltoall_static_gbps` was found.
    static_method: StaticMethod | None = None

    @property
    def harms_hosts(self) -> bool:
        return bool(self.hosts_lost or self.hosts_degraded or self.storage_lost)

    def alltoall_gbps(self, routing: Routing) -> Bracket | None:
        """The all-to-all figure that a floor applies to. Where the routing is not stated, the lower of the two."""
        if routing in MAY_BE_STATIC:
            return self.alltoall_static_gbps
        if routing == "adaptive":
            return self.alltoall_ideal_gbps
        rate = self.alltoall_ecmp_gbps
        return None if rate is None else Bracket(rate, rate)


class AffectedHosts(msgspec.Struct, frozen=True):
    """The names behind the counts of `Figures`."""

    lost: frozenset[str] = frozenset()
    degraded: frozenset[str] = frozenset()
    storage_lost: frozenset[str] = frozenset()

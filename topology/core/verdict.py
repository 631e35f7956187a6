"""From figures to a verdict."""

from typing import Literal, NamedTuple, get_args

import msgspec

from topology.core.fabric import MAY_BE_STATIC, Routing, Topology, possible_routings
from topology.core.figures import AffectedHosts, Bracket, Figures
from topology.core.wording import counted

Verdict = Literal["outage", "drain-jobs", "unknown", "degraded", "healthy"]
WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)

DEFAULT_FLOOR = 0.75
# A share that equals the floor must pass, whatever the floats round to.
TOLERANCE = 1e-6


class ByRouting(NamedTuple):
    figure: str
    static: float | None
    adaptive: float | None


class Impact(msgspec.Struct, frozen=True):
    """Figures, judged against those of the healthy fabric."""

    figures: Figures
    bisection_share: float | None
    alltoall_share: float | None
    verdict: Verdict
    # Also None where the fabric has no storage.
    storage_share: float | None = None
    # Only where the routing is not stated: `alltoall_share` is then the lesser of these two.
    static_share: float | None = None
    adaptive_share: float | None = None
    # Likewise: `storage_share` is then for adaptive routing.
    storage_static_share: float | None = None

    @property
    def by_routing(self) -> ByRouting:
        """Where the routing is not stated, the figure that static routing leaves the least of."""
        if self.static_share is not None and is_under(self.storage_static_share, self.static_share):
            return ByRouting("storage bandwidth", self.storage_static_share, self.storage_share)
        return ByRouting("the all-to-all rate", self.static_share, self.adaptive_share)

    @property
    def turns_on_routing(self) -> bool:
        """Whether the verdict is unknown because static and adaptive routing disagree about the floor."""
        return (
            self.verdict == "unknown" and self.share is not None and self.static_share is not None
        )

    @property
    def least_storage_share(self) -> float | None:
        return _lesser_by_routing(self.storage_share, self.storage_static_share)

    @property
    def shares(self) -> list[float | None]:
        """Those that a floor applies to."""
        storage = [self.storage_share] if self.figures.storage_hosts else []
        return [self.bisection_share, self.alltoall_share, *storage]

    @property
    def share(self) -> float | None:
        """The least of the shares, if all are known."""
        return _least(self.shares)

    @property
    def severity(self) -> tuple[int, int, int, int, float]:
        """Sorts the worst first."""
        figures = self.figures
        rank = WORST_FIRST.index(self.verdict)
        return (
            rank,
            -figures.hosts_lost,
            -figures.storage_lost,
            -figures.hosts_degraded,
            self.share or 0,
        )

    def as_dict(self) -> dict[str, object]:
        """The flat shape of the command line's and the API's JSON."""
        flat = msgspec.to_builtins(self)
        return flat.pop("figures") | flat


class Shares(msgspec.Struct, frozen=True):
    bisection: float | None
    alltoall: float | None
    storage: float | None = None


def _least(shares: list[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return min(known) if len(known) == len(shares) else None


def _lesser_by_routing(share: float | None, static: float | None) -> float | None:
    """`static` is given only where the routing is not stated."""
    return share if static is None else _least([share, static])


def share_of(left: Bracket | None, healthy: Bracket | None) -> float | None:
    """The share that is proven to be left: the least it can be, of the most there was."""
    if left is None or healthy is None:
        return None
    return share_left(left.low, healthy.high)


def share_left(left_gbps: float, whole_gbps: float) -> float:
    """A rate can rise when hosts or a weak path are lost, but no more than all of it can be left."""
    return min(1.0, left_gbps / whole_gbps) if whole_gbps else 1.0


def _storage_share(figures: Figures, healthy: Figures) -> float | None:
    if figures.storage_gbps is None or healthy.storage_gbps is None:
        return None
    share = share_left(figures.storage_gbps, healthy.storage_gbps)
    is_adaptive = figures.storage_static_gbps is not None
    return share if is_adaptive else min(share, storage_tables_share(figures, healthy))


def _storage_static_share(figures: Figures, healthy: Figures) -> float | None:
    if figures.storage_static_gbps is None or healthy.storage_static_gbps is None:
        return None
    share = share_left(figures.storage_static_gbps, healthy.storage_static_gbps)
    return min(share, storage_tables_share(figures, healthy))


def storage_tables_share(figures: Figures, healthy: Figures) -> float:
    """On three tiers the tables can lose more than whole ports explain. 1 where they were not built."""
    if figures.storage_tables_gbps is None or healthy.storage_tables_gbps is None:
        return 1.0
    return share_left(figures.storage_tables_gbps, healthy.storage_tables_gbps)


def _with_loss_bound(share: float | None, figures: Figures, healthy: Figures) -> float | None:
    """Taking at most `loss` from a bisection of at least `low` leaves at least 1 - loss / low of it."""
    loss, whole = figures.bisection_loss_gbps, healthy.bisection_gbps
    if share is None or loss is None or whole is None or not whole.low:
        return share
    return (
        max(share, 1 - loss / whole.low)
        if figures.hosts_surviving == healthy.hosts_surviving
        else share
    )


def is_under(share: float | None, floor: float) -> bool:
    return share is not None and share < floor - TOLERANCE


def judge(
    figures: Figures, healthy: Figures, routing: Routing, floor: float = DEFAULT_FLOOR
) -> Impact:
    # Equal brackets may hold different values. They prove that nothing is lost only if no capacity was removed.
    intact = figures == healthy and figures.bisection_loss_gbps == 0

    def share(left: Bracket | None, whole: Bracket | None) -> float | None:
        return 1.0 if intact and left is not None else share_of(left, whole)

    bisection = _with_loss_bound(
        share(figures.bisection_gbps, healthy.bisection_gbps), figures, healthy
    )
    alltoall = [
        share(figures.alltoall_gbps(each), healthy.alltoall_gbps(each))
        for each in possible_routings(routing)
    ]
    if routing in MAY_BE_STATIC and None not in alltoall and _spares_compute(figures, healthy):
        spared = {"static": _static_share_if_spared(figures, healthy), "adaptive": 1.0}
        alltoall = [spared[each] for each in possible_routings(routing)]
    by_routing = (
        [*alltoall, _storage_static_share(figures, healthy)] if routing == "not-stated" else ()
    )
    unjudged = Impact(
        figures,
        bisection,
        _least(alltoall),
        "unknown",
        _storage_share(figures, healthy),
        *by_routing,
    )
    return msgspec.structs.replace(unjudged, verdict=_verdict(unjudged, floor))


def _spares_compute(figures: Figures, healthy: Figures) -> bool:
    """As the loss of a storage cable does. The static bracket can be wide even so, and must not count against it."""
    return figures.bisection_loss_gbps == 0 and figures.hosts_surviving == healthy.hosts_surviving


def _static_share_if_spared(figures: Figures, healthy: Figures) -> float:
    """A port that goes shifts the turns of the others, which shows only where the tables were built."""
    left, whole = figures.alltoall_static_gbps, healthy.alltoall_static_gbps
    if left is None or whole is None or figures.alltoall_kept_routes_gbps is None:
        return 1.0
    return share_left(left.low, whole.low)


def kept_routes_share(figures: Figures, healthy: Figures) -> float | None:
    """What a running subnet manager leaves until it routes afresh. None where that is not known."""
    kept_gbps, whole = figures.alltoall_kept_routes_gbps, healthy.alltoall_static_gbps
    if kept_gbps is None or whole is None:
        return None
    return 1.0 if _spares_compute(figures, healthy) else share_left(kept_gbps, whole.high)


def apart_from(impact: Impact, added: AffectedHosts, floor: float) -> Impact:
    """The impact with only the harm to hosts that a further failure adds. Its shares stay those of the design."""
    figures = msgspec.structs.replace(
        impact.figures,
        hosts_lost=len(added.lost),
        hosts_degraded=len(added.degraded),
        storage_lost=len(added.storage_lost),
    )
    further = msgspec.structs.replace(impact, figures=figures)
    verdict = _verdict(further, floor)
    if verdict == "healthy" and impact.verdict != "healthy":
        # What is down already stays down, so the fabric must not be shown as whole.
        verdict = "degraded"
    return msgspec.structs.replace(further, verdict=verdict)


def _verdict(impact: Impact, floor: float) -> Verdict:
    figures, shares = impact.figures, impact.shares
    if figures.hosts_lost or figures.storage_lost or not figures.routable:
        return "outage"
    disagree = is_under(impact.by_routing.static, floor) != is_under(impact.adaptive_share, floor)
    deciding = [impact.bisection_share, impact.storage_share] if disagree else shares
    if figures.hosts_degraded or any(is_under(share, floor) for share in deciding):
        return "drain-jobs"
    if disagree or None in shares:
        return "unknown"
    is_less = any(is_under(share, 1) for share in (*shares, impact.storage_static_share))
    return "degraded" if is_less else "healthy"


def shares_of_now(impact: Impact, now: Figures, healthy: Figures, routing: Routing) -> Shares:
    """What is proven to be left of a fabric that has faults already."""
    figures = impact.figures
    bisection = share_of(figures.bisection_gbps, now.bisection_gbps)
    routings = possible_routings(routing)
    alltoall = _least(
        [share_of(figures.alltoall_gbps(each), now.alltoall_gbps(each)) for each in routings]
    )
    if routing in MAY_BE_STATIC and figures == now:
        alltoall = alltoall and 1.0
    # Among the same hosts, faults raise neither bisection nor the ideal rate, so a share of the design's holds too.
    if now.hosts_surviving == healthy.hosts_surviving:
        bisection = bisection and max(bisection, impact.bisection_share or 0)
        if routing == "adaptive":
            alltoall = alltoall and max(alltoall, impact.alltoall_share or 0)
    storage = _lesser_by_routing(_storage_share(figures, now), _storage_static_share(figures, now))
    # A share of nothing says nothing.
    return Shares(bisection, alltoall if now.routable else None, storage)


def notes(fabric: Topology, healthy: Figures) -> list[str]:
    """What a reader must know about the intact fabric before trusting any verdict on it."""
    found = []
    if len(fabric.hosts) < 2:
        found.append(
            "The fabric has fewer than two compute hosts, so it has no traffic. Check the devices' roles."
        )
    if fabric.routing == "not-stated":
        found.append(
            "Nobody has stated how this InfiniBand fabric is routed, so it is judged both as static and as adaptive. "
            "State it in the fabric's settings or, for a file, with --routing."
        )
    if healthy.hosts_lost:
        found.append(
            f"Even when intact, the fabric is in parts, and hosts outside the largest are lost: {healthy.hosts_lost:,}."
        )
    if not healthy.routable and fabric.allows_detours:
        found.append(
            "Even when intact and with 'detours', the fabric is not routable: only hosts join its parts."
        )
    elif not healthy.routable:
        found.append(
            "Even when intact, the fabric is not routable: some hosts have no path that goes up and then down. "
            "Check the roles or, if routes may turn up again or join switches of one role, set 'detours: true'."
        )
    unreached = sum(device.role == "storage" for device in fabric.devices) - healthy.storage_hosts
    if unreached and fabric.hosts:
        found.append(
            f"Even when intact, no compute host has a legal path to {counted(unreached, 'storage host')}. "
            "Their loss is in no figure."
        )
    storage_is_unrated = healthy.storage_hosts and healthy.storage_gbps is None
    if (healthy.bisection_gbps is None or storage_is_unrated) and fabric.hosts:
        found.append(
            "Some links have no rate, so the rates that depend on them are unknown. Give each link its 'gbps'."
        )
    return found

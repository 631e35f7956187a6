"""From figures to a verdict."""

from typing import Literal, get_args

import msgspec

from topology.core.fabric import Fabric, Routing
from topology.core.figures import Bracket, Figures

Verdict = Literal["outage", "drain-jobs", "unknown", "degraded", "healthy"]
WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)

DEFAULT_FLOOR = 0.75
# A share that equals the floor must pass, whatever the floats round to.
TOLERANCE = 1e-6


class Impact(msgspec.Struct, frozen=True):
    """Figures, judged against those of the healthy fabric."""

    figures: Figures
    bisection_share: float | None
    alltoall_share: float | None
    verdict: Verdict

    @property
    def share(self) -> float | None:
        """The lesser share: the one that a floor applies to."""
        if self.bisection_share is None or self.alltoall_share is None:
            return None
        return min(self.bisection_share, self.alltoall_share)

    @property
    def severity(self) -> tuple[int, int, int, float]:
        """Sorts the worst first."""
        figures = self.figures
        return WORST_FIRST.index(self.verdict), -figures.hosts_lost, -figures.hosts_degraded, self.share or 0

    def as_dict(self) -> dict[str, object]:
        """The flat shape of the command line's and the API's JSON."""
        flat = msgspec.to_builtins(self)
        return flat.pop("figures") | flat


class Shares(msgspec.Struct, frozen=True):
    bisection: float | None
    alltoall: float | None


def share_of(left: Bracket | None, healthy: Bracket | None) -> float | None:
    """The share that is proven to be left: the least it can be, of the most there was."""
    if left is None or healthy is None:
        return None
    return left.low / healthy.high if healthy.high else 1.0


def _with_loss_bound(share: float | None, figures: Figures, healthy: Figures) -> float | None:
    """Taking at most `loss` from a bisection of at least `low` leaves at least 1 - loss / low of it."""
    loss, whole = figures.bisection_loss_gbps, healthy.bisection_gbps
    if share is None or loss is None or whole is None or not whole.low:
        return share
    return max(share, 1 - loss / whole.low) if figures.hosts_surviving == healthy.hosts_surviving else share


def is_under(share: float | None, floor: float) -> bool:
    return share is not None and share < floor - TOLERANCE


def judge(figures: Figures, healthy: Figures, routing: Routing, floor: float = DEFAULT_FLOOR) -> Impact:
    # Equal brackets may hold different values. They prove that nothing is lost only if no capacity was removed.
    intact = figures == healthy and figures.bisection_loss_gbps == 0
    shares = [
        1.0 if intact and left is not None else share_of(left, whole)
        for left, whole in (
            (figures.bisection_gbps, healthy.bisection_gbps),
            (figures.alltoall_gbps(routing), healthy.alltoall_gbps(routing)),
        )
    ]
    shares[0] = _with_loss_bound(shares[0], figures, healthy)
    verdict: Verdict
    if figures.hosts_lost or not figures.routable:
        verdict = "outage"
    elif figures.hosts_degraded or any(is_under(share, floor) for share in shares):
        verdict = "drain-jobs"
    elif None in shares:
        verdict = "unknown"
    elif any(is_under(share, 1) for share in shares):
        verdict = "degraded"
    else:
        verdict = "healthy"
    return Impact(figures, shares[0], shares[1], verdict)


def shares_of_now(impact: Impact, now: Figures, healthy: Figures, routing: Routing) -> Shares:
    """What is proven to be left of a fabric that has faults already. It can be over 100%."""
    figures = impact.figures
    bisection = share_of(figures.bisection_gbps, now.bisection_gbps)
    alltoall = share_of(figures.alltoall_gbps(routing), now.alltoall_gbps(routing))
    # Among the same hosts, faults raise neither bisection nor the ideal rate, so a share of the design's holds too.
    if now.hosts_surviving == healthy.hosts_surviving:
        bisection = bisection and max(bisection, impact.bisection_share or 0)
        if routing == "adaptive":
            alltoall = alltoall and max(alltoall, impact.alltoall_share or 0)
    # A share of nothing says nothing.
    return Shares(bisection, alltoall if now.routable else None)


def notes(fabric: Fabric, healthy: Figures) -> list[str]:
    """What a reader must know about the intact fabric before trusting any verdict on it."""
    found = []
    if len(fabric.hosts) < 2:
        found.append("The fabric has fewer than two compute hosts, so it has no traffic. Check the devices' roles.")
    if healthy.hosts_lost:
        found.append(
            f"Even when intact, the fabric is in parts, and hosts outside the largest are lost: {healthy.hosts_lost:,}."
        )
    if not healthy.routable and fabric.allows_detours:
        found.append("Even when intact and with 'detours', the fabric is not routable: only hosts join its parts.")
    elif not healthy.routable:
        found.append(
            "Even when intact, the fabric is not routable: some hosts have no path that goes up and then down. "
            "Check the roles or, if routes may turn up again or join switches of one role, set 'detours: true'."
        )
    if healthy.bisection_gbps is None and fabric.hosts:
        found.append(
            "Some links have no rate, so the rates that depend on them are unknown. Give each link its 'gbps'."
        )
    return found

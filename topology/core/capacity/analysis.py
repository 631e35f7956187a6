"""All the figures of one state of a fabric."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from topology.core.capacity import ideal
from topology.core.capacity.bisection import Bisection, Bound, Hint, bisect, capacity_removed_gbps
from topology.core.capacity.cuts import BisectionCut
from topology.core.capacity.ecmp import NO_TRAFFIC, Ecmp, ecmp_of
from topology.core.capacity.effort import Effort
from topology.core.capacity.ideal import NO_RATE, Ideal
from topology.core.capacity.network import Network, merge
from topology.core.capacity.paths import AllToAll
from topology.core.capacity.static import NO_STATIC_RATE, Static, static_rate
from topology.core.capacity.storage import NO_STORAGE, Reach, StorageFigures, storage_figures
from topology.core.capacity.tuning import Tuning
from topology.core.capacity.wiring import WiringState
from topology.core.fabric import MAY_BE_STATIC
from topology.core.figures import DIGITS, Bracket, Figures

# Gives an all-to-all rate that some routing is known to reach on a network.
Routed = Callable[[Network], float]


@dataclass(frozen=True, eq=False)
class CapacityAnalysis:
    network: Network
    ecmp: Ecmp
    ideal: Ideal | None
    bisection: Bisection | None
    bisection_loss_gbps: float | None
    storage: StorageFigures = NO_STORAGE

    def tuning_for(self, network: Network) -> Tuning | None:
        tuning = self.ideal and self.ideal.tuning
        return tuning.carried_over(self.network, network) if tuning else None

    @cached_property
    def static(self) -> Static | None:
        if self.network.state.wiring.fabric.routing not in MAY_BE_STATIC or self.ecmp.gbps is None:
            return None
        return (
            NO_STATIC_RATE if self.ecmp.load is None else static_rate(self.network, self.ecmp.load)
        )

    @cached_property
    def figures(self) -> Figures:
        network, state = self.network, self.network.state
        link = (self.static or self.ecmp).limiting_link
        return Figures(
            hosts_surviving=network.host_count,
            hosts_lost=int(state.counted.sum()) - network.host_count,
            hosts_degraded=int((network.surviving & state.lost_a_port()).sum()),
            routable=self.ecmp.routable,
            bisection_gbps=self.bisection
            and bracket(self.bisection.low.gbps, self.bisection.cut.gbps),
            alltoall_ecmp_gbps=self.ecmp.gbps and round(self.ecmp.gbps, DIGITS),
            alltoall_ideal_gbps=self.ideal
            and bracket(self.ideal.low_gbps, self.ideal.ceiling.gbps),
            limiting_link=None if link is None else state.wiring.link_name(link),
            bisection_loss_gbps=self.bisection_loss_gbps,
            storage_hosts=self.storage.hosts,
            storage_lost=self.storage.lost,
            storage_gbps=self.storage.gbps,
            storage_static_gbps=self.storage.static_gbps,
            alltoall_static_gbps=self.static
            and bracket(self.static.low_gbps, self.static.high_gbps),
            static_method="bound" if self.static else None,
        )


def bracket(low: float, high: float) -> Bracket:
    """Bounds that meet can cross by a rounding error, but by no more."""
    assert low <= high * (1 + 1e-6) + 1e-6, "A proof contradicts a cut"
    return Bracket(round(min(low, high), DIGITS), round(high, DIGITS))


def analyse(
    state: WiringState,
    intact: CapacityAnalysis | None,
    effort: Effort,
    designed: Reach | None,
    routed_gbps: Routed | None = None,
) -> CapacityAnalysis:
    """`intact` is the fabric with the same hosts emptied and nothing down, unless `state` is that."""
    network = merge(state)
    analysis = _among_hosts(network, intact, effort, routed_gbps)
    if designed is None:
        return analysis
    return replace(analysis, storage=storage_figures(designed, state, network.node_of >= 0))


def _among_hosts(
    network: Network, intact: CapacityAnalysis | None, effort: Effort, routed_gbps: Routed | None
) -> CapacityAnalysis:
    state = network.state
    if intact and _is_untouched(intact.network, network):
        return intact
    loss = capacity_removed_gbps(intact.network, network) if intact else 0.0
    if network.host_count < 2 and (not state.wiring.is_compute.any() or np.isnan(state.gbps).all()):
        # A fabric that has no hosts or no rates says nothing about capacity, and must not pass as healthy.
        return CapacityAnalysis(network, Ecmp(None), None, None, None)
    if network.host_count < 2:
        nothing = Bisection(Bound(0.0, "trivial"), BisectionCut(0.0, np.zeros(len(network.size))))
        return CapacityAnalysis(network, NO_TRAFFIC, NO_RATE, nothing, loss)
    ecmp, best = _alltoall(network, intact, effort, routed_gbps)
    if not network.is_rated:
        return CapacityAnalysis(network, ecmp, best, None, None)
    assert best
    count = network.host_count
    known = [
        Bound(
            best.low_gbps * (count // 2) * ((count + 1) // 2) / (count - 1) * (1 - 1e-6), "traffic"
        )
    ]
    if intact and intact.bisection and loss is not None:
        known.append(Bound(intact.bisection.low.gbps - loss, "removal"))
    return CapacityAnalysis(
        network, ecmp, best, bisect(network, known, _hint(network, intact), effort), loss
    )


def _is_untouched(before: Network, after: Network) -> bool:
    """Whether all that went down lay off the paths between compute hosts, as a storage host's cable does."""
    wiring, changed, kept = before.state.wiring, after.state.changed, before.node_of >= 0
    return (
        not (kept[wiring.a[changed]] & kept[wiring.b[changed]]).any()
        and np.array_equal(before.surviving, after.surviving)
        and before.is_tied == after.is_tied
        and not (after.surviving & after.state.lost_a_port()).any()
    )


def _alltoall(
    network: Network, intact: CapacityAnalysis | None, effort: Effort, routed_gbps: Routed | None
) -> tuple[Ecmp, Ideal | None]:
    traffic = AllToAll(network)
    ecmp = ecmp_of(traffic)
    if not ecmp.routable:
        return ecmp, NO_RATE
    if ecmp.gbps is None or not network.is_rated:
        return ecmp, None
    known = Ideal(
        max(ecmp.gbps, routed_gbps(network) if routed_gbps else 0), ideal.ceiling(network)
    )
    if known.low_gbps > ecmp.gbps and not ideal.is_wider(known, effort.spared_width):
        return ecmp, known
    return ecmp, ideal.best_rate(
        traffic, known, intact.tuning_for(network) if intact else None, effort
    )


def _hint(network: Network, intact: CapacityAnalysis | None) -> Hint | None:
    if intact is None or intact.bisection is None:
        return None
    low, cut = intact.bisection
    return Hint(
        np.append(cut.far, 0)[intact.network.node_of[network.device]],
        math.isclose(low.gbps, cut.gbps),
    )

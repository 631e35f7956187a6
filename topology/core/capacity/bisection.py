"""The bracket on bisection: cheap bounds first, and dearer ones only while it is still wide."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topology.core.capacity import cuts
from topology.core.capacity.cuts import BisectionCut
from topology.core.capacity.effort import SMALL_EDGES, Effort
from topology.core.capacity.halving import branched_halves, spectral_halves
from topology.core.capacity.hubs import HubFlow, hub_flow
from topology.core.capacity.network import Network
from topology.core.capacity.trees import tree_bound
from topology.core.capacity.wiring import Floats

EXACT = 1e-9
NARROW = 0.0095
MAX_CLASSES_TO_BRANCH = 24


class Bound(NamedTuple):
    gbps: float
    proof: str


class Bisection(NamedTuple):
    low: Bound
    cut: BisectionCut


class Hint(NamedTuple):
    """The cut of a similar network, and whether it was proven to be the least there."""

    far: Floats
    was_exact: bool


def bisect(network: Network, known: list[Bound], hint: Hint | None, effort: Effort) -> Bisection:
    """`known` are lower bounds proven elsewhere."""
    search = _Search(network, effort)
    width = EXACT if hint and hint.was_exact else search.width
    settled = cuts.settle(network, hint.far) if hint else None
    if settled and known and width == NARROW:
        # After a small failure, what was known before is often enough.
        search.run(iter([max(known), settled]), width)
    search.run(search.first_attempts(known, settled), width)
    search.run(search.further_attempts(), search.width)
    return Bisection(search.low, search.cut)


class _Search:
    def __init__(self, network: Network, effort: Effort) -> None:
        self.network, self.effort = network, effort
        self.width = EXACT if len(network.a) <= effort.edges_to_close else NARROW
        self.step_gbps = _step_gbps(network)
        self.low, self.cut = (
            Bound(0.0, "trivial"),
            cuts.place_hosts(network, np.zeros(len(network.size))),
        )

    @cached_property
    def flow(self) -> HubFlow | None:
        return hub_flow(self.network)

    def is_within(self, share: float) -> bool:
        return self.cut.gbps <= self.low.gbps * (1 + share)

    def keep(self, found: BisectionCut | Bound) -> None:
        if isinstance(found, BisectionCut):
            self.cut = found if found.gbps < self.cut.gbps else self.cut
            return
        step = self.step_gbps
        gbps = float(np.ceil(found.gbps / step * (1 - 1e-9) - 1e-6)) * step if step else found.gbps
        self.low = Bound(gbps, found.proof) if gbps > self.low.gbps else self.low

    def run(self, attempts: Iterator[BisectionCut | Bound], width: float) -> None:
        while not self.is_within(width) and (found := next(attempts, None)):
            self.keep(found)

    def first_attempts(
        self, known: list[Bound], settled: BisectionCut | None
    ) -> Iterator[BisectionCut | Bound]:
        network = self.network
        yield max(
            [Bound(self.flow.gbps if self.flow else 0.0, "hubs"), *known],
            key=lambda bound: bound.gbps,
        )
        if settled:
            yield settled
        if self.flow:
            yield Bound(spectral_halves(network.size[network.hosts], self.flow.held), "hubs")
        joins_hosts = (np.maximum(*network.end_tiers) == 0).any()
        if (network.tier > 0).sum() <= self.effort.switches_to_enumerate and not joins_hosts:
            yield (best := cuts.enumerate_switches(network))
            yield Bound(best.gbps, "enumeration")
        if settled:
            yield cuts.descend(network, settled.far)

    def further_attempts(self) -> Iterator[BisectionCut | Bound]:
        network, effort, flow = self.network, self.effort, self.flow
        yield from cuts.search(network, min(effort.halves, effort.search_edges // len(network.a)))
        if flow and (levelled := hub_flow(network, flow)):
            sizes = network.size[network.hosts]
            yield Bound(max(levelled.gbps, spectral_halves(sizes, levelled.held)), "hubs")
            if len(sizes) <= MAX_CLASSES_TO_BRANCH:
                held = levelled.held if levelled.gbps > flow.gbps else flow.held
                yield Bound(
                    branched_halves(sizes, held, self.cut.gbps / (1 + self.width), effort.branches),
                    "hubs",
                )
        yield from self._dear_attempts()

    def _dear_attempts(self) -> Iterator[BisectionCut | Bound]:
        network, effort, edges = self.network, self.effort, len(self.network.a)
        tree_edges = edges * (network.tier == network.tier.max()).sum()
        if tree_edges <= effort.tree_edges and (
            edges <= SMALL_EDGES or not self.is_within(5 * NARROW)
        ):
            yield Bound(tree_bound(network), "trees")
        if edges <= effort.edges_for_program and (
            edges <= effort.edges_to_solve or not self.is_within(NARROW)
        ):
            # Imported late: few runs need the solver, and it takes longer to load than most of them do.
            from topology.core.capacity.programs import solve_bisection

            gbps, cut = solve_bisection(network)
            yield Bound(gbps, "program")
            if cut:
                yield cut


def _step_gbps(network: Network) -> float:
    """What the least cut is a multiple of, or 0 if the rates are not whole Mb/s."""
    steps = np.where(network.tier == 0, network.size, 1)
    mbps = network.gbps / (steps[network.a] * steps[network.b]) * 1000
    whole = np.rint(mbps)
    if mbps.max() > 2**53 or np.abs(mbps - whole).max() > 1e-7:
        return 0.0
    return int(np.gcd.reduce(whole.astype(np.int64))) / 1000


def capacity_removed_gbps(before: Network, after: Network) -> float | None:
    """The most by which bisection can have fallen, or None if `after` is not part of `before`.

    Any cut of `after` extends to one of `before`, by balancing with the hosts that are gone and tossing a coin
    for each switch that is gone. That adds the capacity removed, but on average only half of those switches'.
    """
    wiring, was_kept, is_kept = before.state.wiring, before.node_of >= 0, after.node_of >= 0
    if (is_kept & ~was_kept).any() or not (before.is_rated and after.is_rated):
        return None
    gone = was_kept & ~is_kept
    links = after.state.changed
    # A device that is down has all its cables among those already. One that is cut off has not.
    if (gone & after.state.device_up).any():
        links = np.union1d(links, np.flatnonzero(gone[wiring.a] | gone[wiring.b]))
    links = links[
        before.state.link_up[links] & was_kept[wiring.a[links]] & was_kept[wiring.b[links]]
    ]
    a, b = wiring.a[links], wiring.b[links]
    left = np.where(
        after.state.link_up[links] & is_kept[a] & is_kept[b], after.state.gbps[links], 0
    )
    at_lost_switch = gone & (wiring.tier > 0)
    removed = np.maximum(before.state.gbps[links] - left, 0)
    return float((removed * np.where(at_lost_switch[a] | at_lost_switch[b], 0.5, 1)).sum())

"""The figures after the loss of a few cables between switches, updated from those before it."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from topology.core.capacity import ideal
from topology.core.capacity.analysis import CapacityAnalysis, bracket
from topology.core.capacity.ecmp import ecmp_lane_gbps, ecmp_weights
from topology.core.capacity.envelope import each_switch
from topology.core.capacity.network import Network, merge
from topology.core.capacity.paths import AllToAll
from topology.core.capacity.rerouting import CableLosses, Rerouting
from topology.core.capacity.static import Balance, Static
from topology.core.capacity.storage import Reach, storage_figures
from topology.core.capacity.tuning import Reliance, Tuning, reliance
from topology.core.capacity.wiring import Floats, Ints, Mask, WiringState
from topology.core.fabric import MAY_BE_ADAPTIVE
from topology.core.figures import Figures

# Failures are taken in batches of about this many (failure, lane) pairs, which fits the processor's cache.
BATCH_LOADS = 1_000_000
# In a smaller batch, setting up each sparse product costs more than the cache saves.
MIN_BATCH = 50
# Beyond this many (source, destination, move) triples, ECMP alone bounds the ideal rate from below.
MAX_RELIANCE_WORK = 3_000_000_000
MAX_WIDENING = 0.05
# Each cable widens the brackets, so a failure of more than this many is worked out afresh.
MAX_CABLES = 4
# A load under this share of the highest is what rounding left of nothing.
NOISE = 1e-9


class CableUpdates:
    def __init__(
        self, state: WiringState, before: CapacityAnalysis, designed: Reach | None
    ) -> None:
        self.before, self.designed = before, designed
        self.each_switch = each_switch(state)
        self.network = network = merge(state, self.each_switch)
        self.batch = max(MIN_BATCH, BATCH_LOADS // max(1, len(network.lane_tail)))
        self.ecmp: Rerouting | None = None
        self.reliance = Reliance(0.0, np.zeros(len(network.a)), np.zeros(len(network.size)))
        if network.host_count < 2 or not before.ecmp.routable:
            return
        paths = AllToAll(network).paths
        if paths is None:
            return
        self.ecmp = Rerouting(paths, ecmp_weights(network))
        if before.ideal and len(paths.moves.lane) * len(network.hosts) ** 2 <= MAX_RELIANCE_WORK:
            tuning = before.tuning_for(network) or Tuning(np.ones(len(network.lane_tail)))
            self.reliance = reliance(ideal.paths_for(tuning, paths), tuning)

    def routed_gbps(self, after: Network) -> float:
        """An all-to-all rate that is left after any failure: each pair keeps the paths that the failure spares."""
        network, wiring = self.network, after.state.wiring
        if not self.reliance.gbps or (after.surviving & ~network.surviving).any():
            return 0.0
        was_there = network.node_of >= 0
        is_there = after.surviving | (was_there & after.state.device_up & (wiring.tier > 0))
        links = after.state.changed[~after.state.link_up[after.state.changed]]
        links = links[
            network.state.link_up[links] & is_there[wiring.a[links]] & is_there[wiring.b[links]]
        ]
        edges = self._edge_of[links]
        cables, edges, of_hosts = links[edges >= 0], edges[edges >= 0], links[edges < 0]
        if (wiring.tier[wiring.a[of_hosts]] + wiring.tier[wiring.b[of_hosts]] == 0).any():
            return 0.0
        # A host's cable takes no more from a pair than the switch at its other end would.
        is_out = was_there & ~is_there
        is_out[wiring.a[of_hosts]] = is_out[wiring.b[of_hosts]] = True
        lost = self.reliance.on_node[network.node_of[is_out & (wiring.tier > 0)]].sum()
        lost += (
            self.reliance.on_edge[edges] * network.state.gbps[cables] / network.gbps[edges]
        ).sum()
        return float(
            self.reliance.gbps * (1 - lost) * (after.host_count - 1) / (network.host_count - 1)
        )

    def covers(self, links: Sequence[int]) -> bool:
        # The static model is updated for one cable only.
        if self.ecmp is None or len(links) > (1 if self.before.static else MAX_CABLES):
            return False
        return all(self._edge_of[link] >= 0 for link in links)

    def without(self, failures: Sequence[Sequence[int]]) -> list[Figures | None]:
        """For each set of cables on its own; None where an update cannot tell."""
        updated = zip(failures, self._among_hosts(failures), strict=True)
        return [figures and self._with_storage(figures, links) for links, figures in updated]

    @cached_property
    def _edge_of(self) -> Ints:
        """For each cable between two of the network's switches its edge, and for any other -1."""
        network, wiring = self.network, self.network.state.wiring
        node_of = np.where(wiring.tier > 0, network.node_of, -1)
        a, b = node_of[wiring.a], node_of[wiring.b]
        return np.where((a >= 0) & (b >= 0), network.lanes_between(a, b) % len(network.a), -1)

    def _with_storage(self, figures: Figures, links: Sequence[int]) -> Figures:
        if self.designed is None or not self._storage_relies_on[list(links)].any():
            return figures
        state = self.network.state.without([], links)
        storage = storage_figures(self.designed, state, self.network.node_of >= 0)
        return msgspec.structs.replace(
            figures,
            storage_lost=storage.lost,
            storage_gbps=storage.gbps,
            storage_static_gbps=storage.static_gbps,
        )

    @cached_property
    def _storage_relies_on(self) -> Mask:
        """For each cable, whether its loss could change a storage figure."""
        state = self.network.state
        reach = Reach(state, self.each_switch)
        edges = reach.edges_relied_on() | reach.exchange(self.network.node_of >= 0).edges
        node_of = reach.network.node_of
        lanes = reach.network.lanes_between(node_of[state.wiring.a], node_of[state.wiring.b])
        return edges[lanes % len(edges)]

    def _among_hosts(self, failures: Sequence[Sequence[int]]) -> list[Figures | None]:
        assert self.ecmp
        network, count = self.network, len(failures)
        links, rows = (
            np.concatenate(failures),
            np.repeat(np.arange(count), list(map(len, failures))),
        )
        edges, gbps = self._edge_of[links], network.state.gbps[links]
        _, first, cables = np.unique(
            rows * len(network.a) + edges, return_index=True, return_counts=True
        )
        cuts = CableLosses(count, rows[first], edges[first], cables.astype(np.float64))
        loads = self.ecmp.loads_without(cuts)
        if not network.is_rated:
            return self._still_unknown(cuts, loads)

        entries = zip(links[first].tolist(), cuts.row.tolist(), strict=True)
        slowest = np.array([self._slowest_beside(link, failures[row]) for link, row in entries])
        statics = self.before.static and list(
            map(self._balance.rate_without, edges.tolist(), loads, slowest.tolist())
        )
        rates, limits = self._rates(cuts, loads, slowest)
        # Every pair of hosts keeps all of its traffic but the share that crossed the cables.
        kept = 1 - np.bincount(rows, self.reliance.on_edge[edges] * gbps / network.gbps[edges])
        lows, highs = (
            np.maximum(rates, self.reliance.gbps * kept),
            self._ceilings(rows, edges, gbps),
        )
        removed, off_the_cut = (
            np.bincount(rows, gbps),
            np.bincount(rows, gbps * self._crosses_the_cut[links]),
        )
        columns = rates, limits, lows, highs, removed, off_the_cut
        found = [
            self._figures(*row)
            for row in zip(*(column.tolist() for column in columns), strict=True)
        ]
        return list(map(self._with_static, found, statics)) if statics else found

    def _rates(self, cuts: CableLosses, loads: Floats, slowest: Ints) -> tuple[Floats, Ints]:
        """For each row, the rate at which a link fills, and that link. `slowest` is what each cut leaves its edge.

        It overwrites `loads`, since a second array of that size costs more to get than to fill.
        """
        network, edges = self.network, len(self.network.a)
        left_gbps = (network.cables[cuts.edge] - cuts.cables) * network.state.gbps[slowest]
        cut_lanes = cuts.row, np.stack([cuts.edge, cuts.edge + edges])
        on_cut_lanes = loads[cut_lanes]
        fill = np.divide(loads, self._lane_gbps, out=loads)
        fill[cut_lanes] = on_cut_lanes / np.where(left_gbps > 0, left_gbps, np.inf)
        fullest = fill.argmax(axis=1)
        limits, is_cut = network.slowest[fullest % edges], fullest[cuts.row] % edges == cuts.edge
        limits[cuts.row[is_cut]] = slowest[is_cut]
        return 1 / fill[np.arange(cuts.rows), fullest], limits

    @cached_property
    def _lane_gbps(self) -> Floats:
        return ecmp_lane_gbps(self.network)

    @cached_property
    def _crosses_the_cut(self) -> Mask:
        """For each cable between switches, whether it is in the least cut that was found before."""
        assert self.before.bisection
        wiring, far = (
            self.network.state.wiring,
            self.before.bisection.cut.far[self.before.network.node_of],
        )
        return far[wiring.a] != far[wiring.b]

    @cached_property
    def _balance(self) -> Balance:
        return Balance(self.network)

    def _with_static(self, figures: Figures | None, static: Static | None) -> Figures | None:
        if figures is None or static is None or static.limiting_link is None:
            return None
        return msgspec.structs.replace(
            figures,
            alltoall_static_gbps=bracket(static.low_gbps, static.high_gbps),
            limiting_link=self.network.state.wiring.link_name(static.limiting_link),
        )

    def _figures(
        self, rate: float, limit: int, low: float, high: float, gbps: float, off_the_cut_gbps: float
    ) -> Figures | None:
        before, wiring = self.before, self.network.state.wiring
        assert before.bisection and before.ideal
        # Where the ideal rate decides verdicts, a bound that gives away this much is worth the time to better.
        is_loose = low < high * (before.ideal.low_gbps / before.ideal.ceiling.gbps - MAX_WIDENING)
        if np.isnan(rate) or (is_loose and wiring.fabric.routing in MAY_BE_ADAPTIVE):
            return None
        (proven, cut), loss = before.bisection, before.figures.bisection_loss_gbps
        return msgspec.structs.replace(
            before.figures,
            bisection_gbps=bracket(max(0.0, proven.gbps - gbps), cut.gbps - off_the_cut_gbps),
            bisection_loss_gbps=None if loss is None else loss + gbps,
            alltoall_ecmp_gbps=round(rate, 6),
            alltoall_ideal_gbps=bracket(low, high),
            limiting_link=wiring.link_name(limit),
        )

    def _still_unknown(self, cuts: CableLosses, loads: Floats) -> list[Figures | None]:
        """Every rate stays unknown while traffic crosses some other link that has none."""
        needs_rate = (loads > NOISE * loads.max(axis=1, keepdims=True)) & np.isnan(
            self.network.lane_gbps
        )
        needs_rate[cuts.row, cuts.edge] = needs_rate[cuts.row, cuts.edge + len(self.network.a)] = (
            False
        )
        unknown = msgspec.structs.replace(
            self.before.figures,
            alltoall_ecmp_gbps=None,
            alltoall_static_gbps=None,
            static_method=None,
            limiting_link=None,
        )
        return [unknown if needs else None for needs in needs_rate.any(axis=1)]

    def _slowest_beside(self, link: int, lost: Sequence[int]) -> int:
        """The slowest of the cables that are left beside this one, or itself if none is."""
        state = self.network.state
        a, b = sorted((int(state.wiring.a[link]), int(state.wiring.b[link])))
        others = [
            other
            for other in state.wiring.links_between[a, b]
            if other not in lost and state.link_up[other]
        ]
        return min(others, key=lambda other: state.gbps[other], default=link)

    def _ceilings(self, rows: Ints, edges: Ints, gbps: Floats) -> Floats:
        """An entry is one cable of a row."""
        assert self.before.ideal
        network = self.network
        ceilings = np.full(rows[-1] + 1, self.before.ideal.ceiling.gbps)
        for group_of, capacity, traffic, is_leaving in self._groups:
            ends = group_of[np.r_[network.a[edges], network.b[edges]]]
            pairs, pair = np.unique(np.tile(rows, 2) * len(capacity) + ends, return_inverse=True)
            row, group = np.divmod(pairs, len(capacity))
            left_gbps = capacity[group] - np.bincount(pair, np.tile(gbps * is_leaving[edges], 2))
            sends = traffic[group] > 0
            np.minimum.at(ceilings, row[sends], left_gbps[sends] / traffic[group][sends])
        return ceilings

    @cached_property
    def _groups(self) -> list[tuple[Ints, Floats, Floats, Mask]]:
        """For units and for pods: each node's group, `ideal.group_limits`, and the legal edges that leave a group."""
        network, is_legal = self.network, ideal.legal_gbps(self.network) > 0
        return [
            (
                group_of,
                *ideal.group_limits(network, group_of),
                is_legal & (group_of[network.a] != group_of[network.b]),
            )
            for group_of in network.groups
        ]

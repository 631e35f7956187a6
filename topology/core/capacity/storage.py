"""Which storage the compute hosts reach by legal paths, and how much they can exchange with it."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from topology.core.capacity.ecmp import ecmp_lane_gbps, ecmp_weights
from topology.core.capacity.envelope import Envelope, each_switch
from topology.core.capacity.network import Network, merge
from topology.core.capacity.paths import Moves, Paths
from topology.core.capacity.static import crowding
from topology.core.capacity.uplinks import ratio, totals
from topology.core.capacity.wiring import Floats, Ints, Mask, Wiring, WiringState
from topology.core.failures import INTACT
from topology.core.figures import DIGITS

# SciPy's flows are 32-bit integers, so all the traffic is split into this many units.
FLOW_UNITS = 2**29


class Severed(NamedTuple):
    """Masks of the devices at the two ends of the pairs that have lost their last path."""

    hosts: Mask
    storage: Mask


class Exchange(NamedTuple):
    # None where a link has no rate.
    gbps: float | None
    # The network's edges that it rests on. Losing any other changes nothing.
    edges: Mask
    # Only where the routing is not stated.
    static_gbps: float | None = None


class Reach:
    """The legal paths from every compute host that is up to every storage host that is up."""

    def __init__(
        self, state: WiringState, labels: dict[int, int] | None = None, hosts: Mask | None = None
    ) -> None:
        wiring = state.wiring
        wanted = (
            (wiring.tier > 0) | (wiring.is_compute if hosts is None else hosts) | wiring.is_storage
        )
        self.network = network = merge(state, labels, among=wanted & state.device_up)
        self.moves = Moves(network)
        is_storage = wiring.is_storage[network.device[network.hosts]]
        self.clients, self.stores = network.hosts[~is_storage], network.hosts[is_storage]
        self._demand = sparse.csr_array(np.outer(is_storage, ~is_storage).astype(np.float64))
        # A row for each of `clients`, and a column for each of `stores`. The last of each is for all other devices.
        self.table = np.zeros((len(self.clients) + 1, len(self.stores) + 1), dtype=bool)
        done = 0
        for paths in self.moves.batches(self._demand):
            reached = paths.is_reached.reshape(self.moves.places, -1)[self.clients]
            self.table[:-1, done : done + reached.shape[1]] = reached
            done += reached.shape[1]
        self.row_of, self.column_of = self._positions(self.clients), self._positions(self.stores)

    @cached_property
    def storage_hosts(self) -> int:
        """Those that some compute host reaches."""
        return int(self.table[:, self.column_of].any(axis=0).sum())

    @cached_property
    def kinds(self) -> Ints:
        """A number for each device. Two with the same one reach, or are reached by, the same devices."""
        rows = np.unique(self.table, axis=0, return_inverse=True)[1].ravel()
        columns = np.unique(self.table, axis=1, return_inverse=True)[1].ravel()
        return rows[self.row_of] * len(columns) + columns[self.column_of]

    def severed_since(self, before: "Reach", hosts: Mask) -> Severed:
        """The pairs of one of `hosts` and a storage host that had a path `before`, and have none now."""
        clients, stores = (
            np.flatnonzero(hosts),
            np.flatnonzero(self.network.state.wiring.is_storage),
        )
        old_rows, rows, row_of = _distinct_pairs(before.row_of[clients], self.row_of[clients])
        old_columns, columns, column_of = _distinct_pairs(
            before.column_of[stores], self.column_of[stores]
        )
        lost = before.table[np.ix_(old_rows, old_columns)] & ~self.table[np.ix_(rows, columns)]
        severed = Severed(np.zeros_like(hosts), np.zeros_like(hosts))
        severed.hosts[clients] = lost.sum(axis=1)[row_of] > 0
        severed.storage[stores] = lost.sum(axis=0)[column_of] > 0
        return severed

    def edges_relied_on(self) -> Mask:
        """The edges of one path for each pair. Losing any other severs no pair."""
        lanes = np.zeros(len(self.network.lane_tail), dtype=bool)
        for paths in self.moves.batches(self._demand):
            lanes[_first_paths(paths)] = True
        return _edges_of(lanes)

    def exchange(self, part: Mask) -> Exchange:
        """The most that the compute hosts in `part` can exchange with storage, each an equal share.

        A host that reaches no storage is left out.
        """
        network, nodes = self.network, len(self.network.size)
        takes_part = part[network.device]
        takes_part[self.stores] = True
        unrated = np.isnan(network.gbps) & takes_part[network.a] & takes_part[network.b]
        senders = self.clients[takes_part[self.clients] & self.table[:-1].any(axis=1)]
        routing = network.state.wiring.fabric.routing
        if not len(senders):
            return Exchange(0.0, np.zeros_like(unrated), 0.0 if routing == "not-stated" else None)
        if unrated.any():
            return Exchange(None, unrated)
        if routing == "ecmp":
            return self._routed(senders, is_static=False)
        if routing == "static":
            return self._routed(senders, is_static=True)
        gbps, lanes = _Flow(network, self.moves, senders, self.stores + nodes).fair_total()
        if routing == "adaptive":
            return Exchange(gbps, _edges_of(lanes))
        static = self._routed(senders, is_static=True)
        return Exchange(gbps, _edges_of(lanes) | static.edges, static.gbps)

    def writes(self, senders: Ints) -> Floats:
        """A demand of 1 in all. Each host spreads its share over the storage that it reaches, by port rates."""
        network = self.network
        rows = np.searchsorted(self.clients, senders)
        weights = self.table[rows, :-1] * np.nan_to_num(network.node_gbps[self.stores])
        shares = network.size[senders] / network.size[senders].sum()
        demand = np.zeros((len(network.hosts),) * 2)
        cells = np.ix_(*(np.searchsorted(network.hosts, each) for each in (self.stores, senders)))
        demand[cells] = (ratio(weights, weights.sum(axis=1, keepdims=True)) * shares[:, None]).T
        return demand

    def _routed(self, senders: Ints, *, is_static: bool) -> Exchange:
        """The lower of writing and reading, when no traffic steers around a full link."""
        network, writes = self.network, self.writes(senders)
        weights, load = ecmp_weights(network), np.zeros(len(network.lane_tail))
        for demand, ends in ((writes, self.stores), (writes.T, senders)):
            one_way = np.zeros_like(load)
            for paths in self.moves.batches(demand):
                one_way += paths.flow(weights).lane_load
            if is_static:
                one_way *= _static_crowding(network, ends, one_way)
            load = np.maximum(load, one_way)
        used = load > 0
        gbps = float((ecmp_lane_gbps(network)[used] / load[used]).min())
        # Static routes are dealt pod by pod, and any cable may be what holds a pod together.
        return Exchange(None if np.isnan(gbps) else gbps, _edges_of(used | is_static))

    def _positions(self, nodes: Ints) -> Ints:
        position = np.full(len(self.network.size) + 1, len(nodes))
        position[nodes] = np.arange(len(nodes))
        return position[self.network.node_of]


def _static_crowding(network: Network, ends: Ints, load: Floats) -> Floats:
    """For each lane. The cables into and out of a leaf, or a pod, each serve whole ports of `ends`."""
    tail, head, nodes = network.lane_tail, network.lane_head, len(network.size)
    cables = np.tile(network.cables, 2) * (load > 0)
    ports = np.bincount(tail, cables * np.isin(head, ends), nodes).astype(np.float64)
    factors = np.ones(len(load))
    for tier, group in ((1, np.arange(nodes)), (2, network.groups[1])):
        # A node stands for several leaves, but a pod is one.
        count = network.size if tier == 1 else np.ones(nodes)
        inside = totals(group, ports)[group] / count
        for lower, upper, served in ((head, tail, inside), (tail, head, ports.sum() - inside)):
            lanes = np.flatnonzero((network.tier[lower] == tier) & (network.tier[upper] > tier))
            ways = np.bincount(group[lower[lanes]], cables[lanes], nodes)[group] / count
            factors[lanes] = crowding(served, ways)[lower[lanes]]
    return factors


class StorageEnvelope:
    """A bandwidth to storage that holds under ECMP, whichever of some switches and cables are out."""

    def __init__(self, state: WiringState) -> None:
        reach = Reach(state, each_switch(state), merge(state).surviving)
        senders = reach.clients[reach.table[:-1].any(axis=1)]
        writes = reach.writes(senders) if len(senders) else None
        reads = None if writes is None else writes.T
        self.both_ways = [Envelope(reach.network, demand) for demand in (writes, reads)]

    def least_gbps(self, devices: Mask, links: Collection[int]) -> float | None:
        writing, reading = (each.least_gbps(devices, links) for each in self.both_ways)
        return None if writing is None or reading is None else min(writing, reading)


class StorageFigures(NamedTuple):
    hosts: int
    lost: int
    gbps: float | None
    static_gbps: float | None = None


NO_STORAGE = StorageFigures(0, 0, None)


def storage_figures(designed: Reach, state: WiringState, part: Mask) -> StorageFigures:
    """`part` has the surviving hosts and their switches."""
    reach = Reach(state)
    severed = reach.severed_since(designed, part & state.counted)
    gbps, _, static_gbps = reach.exchange(part)
    rates = (rate and round(rate, DIGITS) for rate in (gbps, static_gbps))
    return StorageFigures(designed.storage_hosts, int(severed.storage.sum()), *rates)


def designed_reach(wiring: Wiring) -> Reach | None:
    """None where no compute host reaches any storage, so that such a fabric pays nothing for these figures."""
    if not wiring.is_storage.any():
        return None
    reach = Reach(wiring.state(INTACT))
    return reach if reach.storage_hosts else None


class _Flow:
    """The legal moves as a flow network, with a source before the senders and a sink behind the storage."""

    def __init__(self, network: Network, moves: Moves, senders: Ints, ends: Ints) -> None:
        nodes = len(network.size)
        self.source, self.sink = moves.places, moves.places + 1
        self.senders, self.sizes = senders, network.size[senders]
        self.lane_count = len(network.lane_tail)
        # A lane may be two moves, which share its capacity. So a packet turns down inside a switch, and not on a lane.
        self.lanes, first = np.unique(moves.lane, return_index=True)
        tails, heads = moves.tail[first] % nodes, moves.head[first]
        tails = tails + nodes * ((heads >= nodes) & (network.tier[tails] > 0))
        switches = np.flatnonzero(network.tier > 0)
        self.tails = np.concatenate([tails, switches, ends, np.full(len(senders), self.source)])
        self.heads = np.concatenate(
            [heads, switches + nodes, np.full(len(ends), self.sink), senders]
        )
        lane_gbps = np.nan_to_num(network.lane_gbps[self.lanes])
        self.gbps = np.concatenate([lane_gbps, np.full(len(switches) + len(ends), np.inf)])

    def fair_total(self) -> tuple[float, Mask]:
        """The total, and the lanes that carry it. A rate that does not fit shows a cut, which gives the next to try."""
        inner = len(self.gbps)
        tails, heads = self.tails[:inner], self.heads[:inner]
        leaving = np.bincount(tails, self.gbps, self.source)[self.senders]
        arriving = self.gbps[np.isin(heads, tails[heads == self.sink])].sum()
        rate = min((leaving / self.sizes).min(), arriving / self.sizes.sum())
        while True:
            flow, inside = self._send(rate)
            hosts_inside = self.sizes[inside[self.senders]].sum()
            if not hosts_inside:
                break
            cut_rate = self.gbps[inside[tails] & ~inside[heads]].sum() / hosts_inside
            if cut_rate >= rate:
                break
            rate = cut_rate
        used = np.zeros(self.lane_count, dtype=bool)
        count = len(self.lanes)
        used[self.lanes] = flow[tails[:count], heads[:count]] > 0
        return float(rate * self.sizes.sum()), used

    def _send(self, rate: float) -> tuple[sparse.csr_array, Mask]:
        """A greatest flow with each sender offering `rate`, and the places that could still send more."""
        unit = rate * self.sizes.sum() / FLOW_UNITS
        # Rounded so that a rate which fits is never found not to.
        room: Floats = np.ceil(np.minimum(self.gbps / unit, FLOW_UNITS))
        offered = np.floor(rate * self.sizes / unit)
        units = np.concatenate([room, offered]).astype(np.int32)
        ends = self.tails.astype(np.int32), self.heads.astype(np.int32)
        graph = sparse.csr_array((units, ends), shape=(self.sink + 1,) * 2)
        flow = maximum_flow(graph, self.source, self.sink).flow
        inside = np.zeros(self.sink + 1, dtype=bool)
        inside[breadth_first_order((graph - flow) > 0, self.source, return_predecessors=False)] = (
            True
        )
        return flow, inside


def _distinct_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The two halves of each distinct pair, and which of those each given pair is."""
    width = second.max(initial=0) + 1
    keys, inverse = np.unique(first * width + second, return_inverse=True)
    return keys // width, keys % width, inverse


def _first_paths(paths: Paths) -> Ints:
    """The lanes that the traffic takes if each hop chooses its first step."""
    is_passed, lanes = paths.sent > 0, [np.zeros(0, dtype=np.intp)]
    for level in reversed(paths.levels):
        steps = np.flatnonzero(is_passed[level.tail])
        steps = steps[np.unique(level.tail[steps], return_index=True)[1]]
        is_passed[level.head[steps]] = True
        lanes.append(level.lane[steps])
    return np.concatenate(lanes)


def _edges_of(lanes: Mask) -> Mask:
    forth, back = lanes.reshape(2, -1)
    return forth | back

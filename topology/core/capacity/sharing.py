"""The max-min fair rates of collectives that share a fabric's links, and of hosts that share its storage.

All hosts of a collective send at one rate. The rates rise together, and each stops when a link that it uses is full.
No table of every collective's load on every link is made: it would have tens of millions of entries. Loads are sent
along the paths between classes of twin hosts, and only the hosts' own ports are counted one by one.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Literal, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from topology.core.capacity.ecmp import ecmp_lane_gbps, ecmp_weights
from topology.core.capacity.network import Network, merge
from topology.core.capacity.paths import Moves, PathLevel, Paths
from topology.core.capacity.storage import Reach
from topology.core.capacity.wiring import Floats, Ints, Mask, WiringState

Pattern = Literal["ring", "alltoall"]
# Rates that differ by less than this share are the same.
NOISE = 1e-9


class Collective(NamedTuple):
    # In rank order, and at least two.
    hosts: tuple[str, ...]
    pattern: Pattern


def fair_rates(
    state: WiringState, collectives: Sequence[Collective], *, adaptive: bool = False
) -> list[float | None]:
    """What each host of each can send: 0 if two that talk have no path, None if a link on its paths has no rate."""
    wiring = state.wiring
    network = merge(state, among=state.device_up & (state.counted | (wiring.tier > 0)))
    hosts = [[wiring.number(host) for host in each.hosts] for each in collectives]
    rates = np.zeros(len(collectives))
    is_up = network.surviving
    alive = [number for number, members in enumerate(hosts) if is_up[members].all()]
    if alive and len(network.a):
        is_ring = np.array([collectives[number].pattern == "ring" for number in alive])
        demand = _CollectiveDemand(network, [hosts[number] for number in alive], is_ring)
        rates[alive] = _shared(network, demand, adaptive=adaptive)
    return [None if np.isnan(rate) else rate for rate in rates.tolist()]


def fair_storage_rates(state: WiringState, *, adaptive: bool = False) -> Floats:
    """For each device, what it can read and write when all hosts do: 0 with no storage, NaN with no rate."""
    reach = Reach(state, hosts=state.counted)
    network, clients = reach.network, reach.clients[reach.table[:-1].any(axis=1)]
    # The last is for the devices that have no node.
    rates = np.zeros(len(network.size) + 1)
    if len(clients):
        rates[clients] = _shared(network, _StorageDemand(reach, clients), adaptive=adaptive)
    return rates[network.node_of]


def _shared(network: Network, demand: "_Demand", *, adaptive: bool) -> Floats:
    routes = _Routes(network, demand)
    found = fill(_Loads(routes, routes.even_splits(), ecmp_lane_gbps(network)), routes.is_whole)
    if not adaptive:
        return found
    # Adaptive routing can do either, so it does no worse than the fairer of the two.
    weighed = fill(_Loads(routes, routes.splits_by_capacity(), network.lane_gbps), routes.is_whole)
    return max(found, weighed, key=lambda each: np.sort(np.nan_to_num(each)).round(6).tolist())


class _Demand:
    """Who sends to whom, when each host sends 1 in all.

    A *member* is a host in a collective. A *group* is the members that send and hear alike: one in a ring, and in an
    all-to-all those of one class. A *pair* is a class that sends and a class that hears.
    """

    count: int
    # For each member.
    host: Ints
    collective: Ints
    group: Ints
    # For each pair.
    destination: Ints
    source: Ints
    # What one member of a group sends and hears, by pair.
    sends: sparse.csr_array
    hears: sparse.csr_array
    # What each collective sends in all.
    by_pair: sparse.coo_array


class _CollectiveDemand(_Demand):
    def __init__(self, network: Network, hosts: list[list[int]], is_ring: Mask) -> None:
        self.count, classes = len(hosts), len(network.hosts)
        sizes = np.array([len(members) for members in hosts])
        self.host = np.fromiter(chain.from_iterable(hosts), dtype=np.intp)
        self.collective = collective = np.repeat(np.arange(self.count), sizes)
        host_class = np.searchsorted(network.hosts, network.node_of[self.host])
        start = (np.cumsum(sizes) - sizes)[collective]
        rank = np.arange(len(collective)) - start

        kind = np.where(is_ring[collective], rank, host_class)
        keys = collective * (kind.max() + 1) + kind
        _, first, self.group, members = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        owner, own_class = collective[first], host_class[first]

        ringed = np.flatnonzero(is_ring[owner])
        after, before = (
            host_class[(start + (rank + step) % sizes[collective])[first[ringed]]]
            for step in (1, -1)
        )
        meshed, peer = _all_pairs(np.flatnonzero(~is_ring[owner]), owner)
        peers = members[peer] - (peer == meshed)
        meshed, peer, peers = meshed[peers > 0], peer[peers > 0], peers[peers > 0]

        group = np.r_[ringed, meshed]
        share = np.r_[np.ones(len(ringed)), peers / (sizes[owner[meshed]] - 1)]
        sent = np.r_[after, own_class[peer]] * classes + own_class[group]
        heard = own_class[group] * classes + np.r_[before, own_class[peer]]
        pairs, pair = np.unique(sent, return_inverse=True)
        self.destination, self.source = np.divmod(pairs, classes)
        shape = len(first), len(pairs)
        self.sends = sparse.csr_array((share, (group, pair)), shape=shape)
        self.hears = sparse.csr_array((share, (group, np.searchsorted(pairs, heard))), shape=shape)
        by_pair = sparse.csr_array(
            (share * members[group], (owner[group], pair)), shape=(self.count, len(pairs))
        )
        self.by_pair = by_pair.tocoo()


class _StorageDemand(_Demand):
    """Each class of clients is a collective with the storage that it reaches. One host stands for each class."""

    def __init__(self, reach: Reach, clients: Ints) -> None:
        network, self.count = reach.network, len(clients)
        # By port rates. A port with none still draws traffic, which makes its users' rates unknown.
        ports = np.nan_to_num(network.node_gbps[reach.stores], nan=1)
        weights = reach.table[np.searchsorted(reach.clients, clients), :-1] * ports
        owner, column = np.nonzero(weights)
        share = weights[owner, column] / weights.sum(axis=1)[owner]
        client, store, flow = clients[owner], reach.stores[column], np.arange(len(owner))
        writes, reads = flow, flow + len(flow)
        self.source = np.searchsorted(network.hosts, np.concatenate([client, store]))
        self.destination = np.roll(self.source, len(flow))

        self.host = network.device[np.r_[clients, store]]
        self.collective = np.r_[np.arange(self.count), owner]
        self.group = np.arange(len(self.host))
        total = share * network.size[client]
        each, group = np.r_[share, total / network.size[store]], np.r_[owner, self.count + flow]
        shape = len(self.group), 2 * len(flow)
        self.sends = sparse.csr_array((each, (group, np.r_[writes, reads])), shape=shape)
        self.hears = sparse.csr_array((each, (group, np.r_[reads, writes])), shape=shape)
        cells = np.tile(owner, 2), np.r_[writes, reads]
        self.by_pair = sparse.coo_array((np.tile(total, 2), cells), shape=(self.count, shape[1]))


def _all_pairs(groups: Ints, owner: Ints) -> tuple[Ints, Ints]:
    """Each of the groups with every group of its collective. `owner` is in order."""
    first, end = (np.searchsorted(owner, owner[groups], side) for side in ("left", "right"))
    counts = end - first
    return np.repeat(groups, counts), np.arange(counts.sum()) + np.repeat(
        end - np.cumsum(counts), counts
    )


class _Routes:
    """The steps that some pair takes, with their cells numbered afresh."""

    def __init__(self, network: Network, demand: _Demand) -> None:
        self.network, self.demand = network, demand
        moves = Moves(network)
        wanted, column = np.unique(demand.destination, return_inverse=True)
        # For each pair, the cell in which it sets out, and whether it arrives.
        self.start, self.arrives = (
            np.zeros(len(column), dtype=np.intp),
            np.zeros(len(column), dtype=bool),
        )
        by_distance: dict[int, list[PathLevel]] = {}
        ends, self.cells = [], 0
        for first in range(0, len(wanted), moves.batch):
            destinations = wanted[first : first + moves.batch]
            paths = moves.paths_to(destinations, np.zeros((len(destinations), len(network.hosts))))
            pairs = np.flatnonzero((column >= first) & (column < first + moves.batch))
            starts = network.hosts[demand.source[pairs]] * len(destinations) + column[pairs] - first
            is_used, levels = _taken_from(paths, starts)
            number = np.cumsum(is_used) - 1 + self.cells
            for distance, level in enumerate(levels):
                by_distance.setdefault(distance, []).append(
                    PathLevel(level.lane, number[level.tail], number[level.head])
                )
            self.start[pairs], self.arrives[pairs] = number[starts], paths.is_reached[starts]
            ends.append(paths.is_end[is_used])
            self.cells += len(ends[-1])
        self.levels = [
            PathLevel(*map(np.concatenate, zip(*parts, strict=True)))
            for parts in by_distance.values()
        ]
        is_reached, nothing = np.ones(self.cells, dtype=bool), np.zeros(self.cells)
        self._paths = Paths(moves, self.levels, is_reached, np.concatenate(ends), nothing)
        self.leaves_host = network.tier[network.lane_tail] == 0
        # For each collective, whether all its pairs arrive.
        self.is_whole = np.ones(demand.count, dtype=bool)
        self.is_whole[demand.by_pair.row[~self.arrives[demand.by_pair.col]]] = False

    def even_splits(self) -> list[Floats]:
        return self._paths.flow(ecmp_weights(self.network)).splits

    def splits_by_capacity(self) -> list[Floats]:
        """Switches weigh whole paths. A host knows only its own ports."""
        network = self.network
        # Of one device at the tail, or a path would count a class of twin switches twice.
        weights = np.nan_to_num(network.lane_gbps, nan=1) / network.size[network.lane_tail]
        near, far = (self._paths.flow(weights, whole_paths=whole).splits for whole in (False, True))
        return [
            np.where(self.leaves_host[level.lane], *both)
            for level, *both in zip(self.levels, near, far, strict=True)
        ]


def _taken_from(paths: Paths, starts: Ints) -> tuple[Mask, list[PathLevel]]:
    """The cells and the steps that lie on the way from these cells."""
    is_used, levels = np.zeros(len(paths.is_end), dtype=bool), []
    is_used[starts] = True
    for level in reversed(paths.levels):
        taken = np.flatnonzero(is_used[level.tail])
        levels.append(PathLevel(*(each[taken] for each in level)))
        is_used[levels[-1].head] = True
    return is_used, levels[::-1]


class _Loads:
    """What each collective puts on each *channel*: the lanes between switches, then both ways of hosts' ports."""

    def __init__(self, routes: _Routes, splits: list[Floats], lane_gbps: Floats) -> None:
        self.routes, self.demand, self.splits = routes, routes.demand, splits
        self.lanes = len(lane_gbps)
        self.ports, port_gbps = self._port_loads(lane_gbps)
        at_host = routes.leaves_host | np.roll(routes.leaves_host, self.lanes // 2)
        self.gbps = np.r_[np.where(at_host, np.inf, lane_gbps), port_gbps]

    def _port_loads(self, lane_gbps: Floats) -> tuple[sparse.coo_array, Floats]:
        """A row for each collective and a column for each channel of a port; and the rates of those channels."""
        routes, demand, network = self.routes, self.demand, self.routes.network
        outward = np.flatnonzero(routes.leaves_host)
        outward = outward[np.argsort(network.lane_tail[outward], kind="stable")]
        node = network.lane_tail[outward]
        place = np.zeros(self.lanes, dtype=np.intp)
        place[outward] = np.arange(len(node)) - np.searchsorted(node, node)
        place_of_arrival, width = np.roll(place, self.lanes // 2), place.max() + 1
        gbps = np.full((len(network.size), width), np.inf)
        gbps[node, place[outward]] = lane_gbps[outward] / network.size[node]

        # For each cell, the share of its traffic that leaves a host, and that reaches one, by each port.
        leaving, arriving = np.zeros((2, routes.cells, width))
        for distance, (level, split) in enumerate(zip(routes.levels, self.splits, strict=True)):
            first = routes.leaves_host[level.lane]
            leaving[level.tail[first], place[level.lane[first]]] = split[first]
            if distance:
                arriving += (
                    sparse.coo_array((split, (level.tail, level.head)), shape=(routes.cells,) * 2)
                    @ arriving
                )
            else:
                arriving[level.tail, place_of_arrival[level.lane]] = split

        load = np.hstack(
            [demand.sends @ leaving[routes.start], demand.hears @ arriving[routes.start]]
        )[demand.group]
        hosts, host = np.unique(demand.host, return_inverse=True)
        member, port = np.nonzero(load)
        cells = demand.collective[member], host[member] * 2 * width + port
        ports = sparse.coo_array(
            (load[member, port], cells), shape=(demand.count, len(hosts) * 2 * width)
        )
        return ports, np.tile(gbps[network.node_of[hosts]], 2).ravel()

    def at(self, rates: Floats) -> Floats:
        """The load on each channel."""
        routes = self.routes
        through, load = np.zeros(routes.cells), np.zeros(self.lanes)
        through[routes.start] = self.demand.by_pair.T @ rates
        for level, split in zip(reversed(routes.levels), reversed(self.splits), strict=True):
            carried = through.take(level.tail) * split
            through += np.bincount(level.head, carried, routes.cells)
            load += np.bincount(level.lane, carried, self.lanes)
        return np.r_[load, self.ports.T @ rates]

    def least_by_collective(self, by_channel: Floats) -> Floats:
        """For each collective, the least value among the channels that it uses."""
        routes, by_pair = self.routes, self.demand.by_pair
        ahead, least = np.full(routes.cells, np.inf), np.full(self.demand.count, np.inf)
        for level in routes.levels:
            np.minimum.at(
                ahead, level.tail, np.minimum(by_channel.take(level.lane), ahead.take(level.head))
            )
        np.minimum.at(least, by_pair.row, ahead[routes.start][by_pair.col])
        np.minimum.at(least, self.ports.row, by_channel[self.lanes + self.ports.col])
        return least

    def least_by_channel(self, by_collective: Floats) -> Floats:
        """For each channel, the least value among the collectives that use it."""
        routes, by_pair = self.routes, self.demand.by_pair
        behind, least = np.full(routes.cells, np.inf), np.full(len(self.gbps), np.inf)
        np.minimum.at(behind, routes.start[by_pair.col], by_collective[by_pair.row])
        for level in reversed(routes.levels):
            values = behind.take(level.tail)
            np.minimum.at(behind, level.head, values)
            np.minimum.at(least, level.lane, values)
        np.minimum.at(least, self.lanes + self.ports.col, by_collective[self.ports.row])
        return least


class ChannelLoads(Protocol):
    gbps: Floats

    def at(self, rates: Floats) -> Floats: ...

    def least_by_collective(self, by_channel: Floats) -> Floats: ...

    def least_by_channel(self, by_collective: Floats) -> Floats: ...


def fill(loads: ChannelLoads, has_paths: Mask) -> Floats:
    """Each round settles every channel whose collectives are all held back by nothing sooner than by it."""
    is_unrated = np.isnan(loads.gbps)
    rates, is_rising = np.zeros(len(has_paths)), has_paths.copy()
    is_unknown = np.zeros_like(is_rising)
    if is_unrated.any():
        is_unknown = is_rising & (loads.least_by_collective(np.where(is_unrated, 0.0, np.inf)) == 0)
    # A link with no rate holds nobody back, which is the worst for those who share other links with its users.
    gbps = np.where(is_unrated, np.inf, loads.gbps)
    while is_rising.any():
        room = np.maximum(gbps - loads.at(rates), 0) if rates.any() else gbps
        rising = loads.at(is_rising.astype(np.float64))
        full_at = np.divide(room, rising, out=np.full(len(room), np.inf), where=rising > 0)
        bounds = np.where(is_rising, loads.least_by_collective(full_at), np.inf)
        is_tight = loads.least_by_channel(bounds) >= full_at * (1 - NOISE)
        is_held = np.isfinite(bounds) & np.isfinite(
            loads.least_by_collective(np.where(is_tight, full_at, np.inf))
        )
        rates[is_held] = bounds[is_held]
        is_rising &= np.isfinite(bounds) & ~is_held
    return np.where(is_unknown, np.nan, rates)

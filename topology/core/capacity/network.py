"""The surviving part of a fabric, with twins merged. Every figure is the same on it as on the whole."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from topology.core.capacity.wiring import Floats, Ints, Mask, WiringState, comparable


@dataclass(frozen=True, eq=False)
class Network:
    """A node stands for `size` twins, and an edge for all the cables between two nodes.

    An edge has two lanes: lane `e` runs from `a[e]` to `b[e]`, and lane `e + len(a)` runs back.
    """

    state: WiringState
    # For each device, its node, or -1 if it is down, cut off, or a host that is not counted.
    node_of: Ints
    # For each node, its first device.
    device: Ints
    size: Ints
    tier: Ints
    a: Ints
    b: Ints
    cables: Floats
    gbps: Floats
    # For each edge, the fabric's index of a slowest cable.
    slowest: Ints
    # Whether another part has as many hosts, so that only their names made this the surviving one.
    is_tied: bool

    @cached_property
    def hosts(self) -> Ints:
        return np.flatnonzero(self.tier == 0)

    @cached_property
    def host_count(self) -> int:
        return int(self.size[self.hosts].sum())

    @cached_property
    def surviving(self) -> Mask:
        return (self.node_of >= 0) & self.state.counted

    @cached_property
    def is_rated(self) -> bool:
        return not np.isnan(self.gbps).any()

    @cached_property
    def lane_tail(self) -> Ints:
        return np.concatenate([self.a, self.b])

    @cached_property
    def lane_head(self) -> Ints:
        return np.concatenate([self.b, self.a])

    @cached_property
    def lane_gbps(self) -> Floats:
        return both_ways(self.gbps)

    @cached_property
    def adjacency(self) -> sparse.coo_array:
        lanes = self.lane_tail, self.lane_head
        return sparse.coo_array((self.lane_gbps, lanes), shape=(len(self.size),) * 2)

    @cached_property
    def node_gbps(self) -> Floats:
        return np.bincount(self.lane_tail, self.lane_gbps, len(self.size)).astype(np.float64)

    @cached_property
    def end_tiers(self) -> tuple[Ints, Ints]:
        return self.tier[self.a], self.tier[self.b]

    @cached_property
    def rising_lanes(self) -> Ints:
        tier_a, tier_b = self.end_tiers
        return np.flatnonzero(np.concatenate([tier_a < tier_b, tier_b < tier_a]))

    @cached_property
    def uplinks(self) -> tuple[Ints, Ints, Floats]:
        """The tails, heads and capacities of the lanes that rise a tier."""
        rising = self.rising_lanes
        return self.lane_tail[rising], self.lane_head[rising], self.lane_gbps[rising]

    @cached_property
    def groups(self) -> list[Ints]:
        """Each node's group, among the nodes up to the leaves (a scalable unit), then up to the spines (a pod)."""
        top = np.maximum(*self.end_tiers)
        return [
            components(len(self.size), self.a[top <= tier], self.b[top <= tier]) for tier in (1, 2)
        ]

    def lanes_between(self, tails: Ints, heads: Ints) -> Ints:
        """The lane from each tail to its head, or -1."""
        if not len(self.a):
            return np.full(len(tails), -1)
        keys = self.a * len(self.size) + self.b
        wanted = np.minimum(tails, heads) * len(self.size) + np.maximum(tails, heads)
        edges = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        return np.where(keys[edges] == wanted, edges + (tails > heads) * len(keys), -1)


def both_ways(of_edges: Floats) -> Floats:
    """For each lane, the value of its edge."""
    return np.concatenate([of_edges, of_edges])


def by_rows(values: Floats, rows: Ints, columns: Ints, count: int) -> sparse.csr_array:
    """A square matrix. On small graphs, SciPy's own way from triples takes longer than the work done with it."""
    # NumPy sorts numbers of up to 16 bits several times faster.
    order = rows.astype(np.min_scalar_type(count)).argsort(kind="stable")
    starts = np.searchsorted(rows[order], np.arange(count + 1))
    return sparse.csr_array((values[order], columns[order], starts), shape=(count, count))


def components(count: int, a: Ints, b: Ints) -> Ints:
    """Numbered in the order of their first nodes. SciPy takes longer to check its input than this does to answer."""
    root = np.arange(count)
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while ((further := root[root]) != root).any():
            root = further
        a, b = root[a], root[b]
        apart = np.flatnonzero(a != b)
        a, b = a[apart], b[apart]
    return (np.cumsum(root == np.arange(count)) - 1)[root]


def merge(
    state: WiringState, labels: Mapping[int, Hashable] | None = None, among: Mask | None = None
) -> Network:
    """Devices with different labels are kept apart.

    `among` are the devices to keep in place of the surviving part. It must take all of a class of twins, or none.
    """
    wiring = state.wiring
    twin_of = state.twins(labels)
    is_first = twin_of == np.arange(len(twin_of))
    low, high, links = wiring.by_ends
    among_firsts = np.flatnonzero(is_first.take(low) & is_first.take(high))
    up = among_firsts[state.link_up[links[among_firsts]]]
    low, high, links = low[up], high[up], links[up]
    if among is None:
        part, is_tied = _surviving_part(state, twin_of, low, high)
        kept = part & (state.counted | (wiring.tier > 0))
    else:
        kept, is_tied = among, False
    device = np.flatnonzero(kept & is_first)
    node_of = np.where(kept, np.cumsum(kept & is_first)[twin_of] - 1, -1)
    size = np.bincount(node_of[kept], minlength=len(device))

    # Nodes keep the order of their devices, so the links are still sorted by their ends.
    inside = kept[low] & kept[high]
    a, b, links = node_of[low[inside]], node_of[high[inside]], links[inside]
    opens_edge = np.ones(len(links), dtype=bool)
    opens_edge[1:] = (a[1:] != a[:-1]) | (b[1:] != b[:-1])
    edge = np.cumsum(opens_edge) - 1
    links = links[np.lexsort((comparable(state.gbps[links]), edge))]
    a, b = a[opens_edge], b[opens_edge]
    pairs = (size[a] * size[b]).astype(np.float64)
    cables, gbps = np.bincount(edge) * pairs, np.bincount(edge, state.gbps[links]) * pairs
    return Network(
        state,
        node_of,
        device,
        size,
        wiring.tier[device],
        a,
        b,
        cables,
        gbps,
        links[opens_edge],
        is_tied,
    )


def _surviving_part(state: WiringState, twin_of: Ints, a: Ints, b: Ints) -> tuple[Mask, bool]:
    """The connected part that has the most hosts; on a tie, the one with the first host by name."""
    count = len(twin_of)
    hosts = np.flatnonzero(state.counted & state.device_up)
    if not len(hosts):
        return np.zeros(count, dtype=bool), False
    cabled = np.zeros(count, dtype=bool)
    cabled[a] = cabled[b] = True
    # Twins are joined through their common neighbours, so twins that have none are each alone.
    part = np.where(cabled[twin_of], components(count, a, b)[twin_of], count + np.arange(count))
    hosts_in_part = np.bincount(part[hosts])[part[hosts]]
    most = hosts_in_part.max()
    return part == part[hosts[hosts_in_part.argmax()]], bool((hosts_in_part == most).sum() > most)

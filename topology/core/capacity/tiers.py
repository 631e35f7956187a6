"""ECMP's loads as products of small matrices, for a large fabric in which every cable rises one tier.

There a shortest path rises to the lowest tier from which it can go straight down, so all the paths that turn at one
tier are found together. `paths.py` gives the same loads for any fabric, one step and one destination at a time.

A matrix of traffic has a row for each node of a tier, and a column for several destinations:
- Paths inside one pod never meet those inside another, so a column holds one destination of every pod.
- On the way over the cores, a column holds all the destinations that the same nodes of one pod reach without a core.
"""

from typing import NamedTuple

import numpy as np

from topology.core.capacity.network import Network, both_ways
from topology.core.capacity.paths import uniform_demand
from topology.core.capacity.wiring import Floats, Ints, Mask

# With fewer (edge, destination) pairs than this, going step by step is as quick.
MIN_STEPS = 8_000
# The most nodes in one tier, which bounds memory.
MAX_NODES = 3_000
SPINES = 2


class Crossing(NamedTuple):
    """The edges between a tier and the next. `cables` has a row for each lower node, and a column for each upper."""

    cables: Floats
    entries: Ints
    up_lanes: Ints
    down_lanes: Ints


class Hop(NamedTuple):
    # 1 for the nodes that it may lead to.
    onward: Floats
    # For each node that it leads from, the cables to those.
    choices: Floats

    def per_cable(self, traffic: Floats) -> Floats:
        return traffic / np.maximum(self.choices, 1)


def is_tiered(network: Network) -> bool:
    if (
        len(network.a) * len(network.hosts) < MIN_STEPS
        or np.bincount(network.tier).max(initial=0) > MAX_NODES
    ):
        return False
    tier_a, tier_b = network.end_tiers
    # A cable between switches of one tier does no harm, since no legal path uses it.
    is_regular = (np.abs(tier_a - tier_b) <= 1) & (tier_a + tier_b > 0)
    return bool(is_regular.all()) and not network.state.wiring.fabric.allows_detours


def tiered_load(network: Network) -> Floats | None:
    """On each lane when every host sends 1, or None if some two hosts have no legal path."""
    return _Tiers(network).lane_load()


class _Tiers:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.nodes = [
            np.flatnonzero(network.tier == tier) for tier in range(network.tier.max() + 1)
        ]
        self.pods = [network.groups[1][nodes] for nodes in self.nodes]
        # For each node, its place among those of its tier.
        self.place = np.empty_like(network.tier)
        for nodes in self.nodes:
            self.place[nodes] = np.arange(len(nodes))
        self.crossings = [self._crossing(tier) for tier in range(len(self.nodes) - 1)]
        self.load_per_cable = np.zeros(len(network.lane_tail))
        self.sizes = network.size[network.hosts]
        self.demand = uniform_demand(self.sizes)
        self.in_one_pod = self.pods[0][:, None] == self.pods[0]
        # For each destination, its column inside its pod.
        self.column = self.in_one_pod.cumsum(axis=1).diagonal() - 1

    def lane_load(self) -> Floats | None:
        ends = np.eye(self.column.max() + 1)[self.column]
        sent = (self.demand * self.in_one_pod) @ ends
        # For each tier, whether a node has a path yet. A host needs one even to its own class.
        has_path, reaches_down, turns = [np.zeros(ends.shape, dtype=bool)], ends, []
        for crossing in self.crossings[:SPINES]:
            descent = Hop(reaches_down, crossing.cables.T @ reaches_down)
            has_path.append(descent.choices > 0)
            reaches_down = has_path[-1].astype(np.float64)
            turns.append((self._rise(sent, reaches_down, has_path[:-1]), descent))
        descending = self._over_the_cores(
            [self._by_destination(*each) for each in enumerate(has_path)], ends
        )
        if descending is None:
            return None
        for tier, (turning, descent) in reversed(list(enumerate(turns))):
            descending = self._descend(turning + descending, descent, tier)
        return self.load_per_cable * both_ways(self.network.cables)

    def _over_the_cores(self, has_path: list[Mask], ends: Floats) -> Floats | None:
        """What comes down to the spines, in the columns of the pods. `has_path` has a column for each destination."""
        if len(self.crossings) <= SPINES:
            return np.zeros(1) if has_path[0].all() else None
        numbers: dict[bytes, int] = {}
        group = np.array(
            [numbers.setdefault(each.tobytes(), len(numbers)) for each in np.vstack(has_path).T]
        )
        members, first = np.eye(len(numbers))[group], np.unique(group, return_index=True)[1]
        has_path = [each[:, first] for each in has_path]
        spines = has_path[SPINES].astype(np.float64)
        descent = Hop(spines, self.crossings[SPINES].cables.T @ spines)
        turning = self._rise(
            self.demand @ members, (descent.choices > 0).astype(np.float64), has_path
        )
        if not has_path[0].all():
            return None
        # Whoever sends to a group sends to each of its hosts alike.
        shares = (members * self.sizes[:, None] / (self.sizes @ members)).T @ ends
        return self._descend(turning, descent, SPINES) @ shares

    def _by_destination(self, tier: int, inside_pods: Mask) -> Mask:
        return inside_pods[:, self.column] & (self.pods[tier][:, None] == self.pods[0])

    def _rise(self, sent: Floats, onward: Floats, has_path: list[Mask]) -> Floats:
        """Takes to the nodes in `onward` the traffic that has no shorter path, and marks who has a path now."""
        hops = []
        for tier in reversed(range(len(has_path))):
            hops.append(Hop(onward, self.crossings[tier].cables @ onward))
            is_new = (hops[-1].choices > 0) & ~has_path[tier]
            has_path[tier] |= is_new
            onward = is_new.astype(np.float64)
        traffic = sent * onward
        for crossing, hop in zip(self.crossings, reversed(hops), strict=False):
            per_cable = hop.per_cable(traffic)
            self.load_per_cable[crossing.up_lanes] += (per_cable @ hop.onward.T).take(
                crossing.entries
            )
            traffic = crossing.cables.T @ per_cable * hop.onward
        return traffic

    def _descend(self, traffic: Floats, hop: Hop, to_tier: int) -> Floats:
        crossing, per_cable = self.crossings[to_tier], hop.per_cable(traffic)
        self.load_per_cable[crossing.down_lanes] = (hop.onward @ per_cable.T).take(crossing.entries)
        return crossing.cables @ per_cable * hop.onward

    def _crossing(self, tier: int) -> Crossing:
        network, edges = self.network, len(self.network.a)
        tails, heads, _ = network.uplinks
        here = network.tier[tails] == tier
        cables = np.zeros((len(self.nodes[tier]), len(self.nodes[tier + 1])))
        entries = self.place[tails[here]] * cables.shape[1] + self.place[heads[here]]
        up = network.rising_lanes[here]
        down = np.where(up < edges, up + edges, up - edges)
        cables.ravel()[entries] = network.cables[np.minimum(up, down)]
        return Crossing(cables, entries, up, down)

"""A good legal routing, found by weighing each path by its lanes and shifting weight away from the fullest."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from topology.core.capacity.network import Network
from topology.core.capacity.paths import AllToAll, Paths, RoutedFlow
from topology.core.capacity.wiring import Floats

# Larger steps, or more momentum, make the loads swing from round to round.
STEP = 0.8
MOMENTUM = 0.4
# Sources are followed in batches of about this many (source, step) pairs, which bounds memory.
BATCH_ODDS = 20_000_000


class Tuning(NamedTuple):
    # For each lane, a factor on the weight that its capacity gives it: above 0, and at most 1.
    favour: Floats
    uses_longer_paths: bool = False

    def carried_over(self, tuned_on: Network, network: Network) -> "Tuning":
        """To another state of the fabric: each lane takes the favour of the lane between the same devices."""
        node = tuned_on.node_of[network.device]
        lanes = tuned_on.lanes_between(node[network.lane_tail], node[network.lane_head])
        return self._replace(favour=np.append(self.favour, 1)[lanes])


class TunedRouting(NamedTuple):
    gbps: float
    tuning: Tuning
    # For each lane, its load over its capacity, if every host sends 1.
    fill: Floats


def route(paths: Paths, favour: Floats) -> RoutedFlow:
    network = paths.moves.network
    return paths.flow(
        favour * network.lane_gbps / network.node_gbps[network.lane_head], whole_paths=True
    )


def untuned_gbps(traffic: AllToAll) -> float:
    """The rate with paths weighed by capacity alone, which needs only one batch of destinations at a time."""
    network, favour = traffic.network, np.ones(len(traffic.network.lane_tail))
    load = sum(
        (route(paths, favour).lane_load for paths in traffic.batches()), np.zeros(len(favour))
    )
    return float(1 / (load / network.lane_gbps).max())


def tune(
    paths: Paths, start: Tuning, *, target_gbps: float, enough_gbps: float, rounds: int
) -> TunedRouting:
    favour = previous = start.favour
    best = TunedRouting(0.0, start, favour)
    for _ in range(rounds):
        fill = route(paths, favour).lane_load / paths.moves.network.lane_gbps
        if 1 / fill.max() > best.gbps:
            best = TunedRouting(float(1 / fill.max()), start._replace(favour=favour), fill)
        if best.gbps >= enough_gbps:
            break
        change = (favour / previous) ** MOMENTUM / np.clip(fill * target_gbps, 0.5, 4) ** STEP
        favour, previous = np.clip(favour * change, 1e-12, 1), favour
    return best


class Reliance(NamedTuple):
    """A routing's rate, and the greatest share of any one pair's traffic that crosses each edge and each node."""

    gbps: float
    on_edge: Floats
    on_node: Floats


def reliance(paths: Paths, tuning: Tuning) -> Reliance:
    network, places, cells = paths.moves.network, paths.moves.places, len(paths.sent)
    flow, (lane, tail, head), edges = route(paths, tuning.favour), paths.steps(), len(network.a)
    split, destinations = np.concatenate(flow.splits), len(network.hosts)
    onward = sparse.csr_array((split, (tail, head)), shape=(cells, cells))
    crossing = sparse.csr_array(
        (split, (tail, tail % destinations * edges + lane % edges)), (cells, destinations * edges)
    )
    starts = np.flatnonzero(paths.sent)
    sources = sparse.csr_array(
        (np.ones(len(starts)), (starts // destinations, starts)), shape=(places, cells)
    )[network.hosts]
    shares, at_cell, batch = np.zeros(edges), np.zeros(cells), max(1, BATCH_ODDS // len(split))
    for first in range(0, len(network.hosts), batch):
        odds = visits = sources[first : first + batch]
        while (odds := odds @ onward).nnz:
            visits = visits + odds
        crossings = visits @ crossing
        np.maximum.at(shares, crossings.indices % edges, crossings.data)
        np.maximum.at(at_cell, visits.indices, visits.data)
    # No shortest path passes a node both on the way up and on the way down. A longer one may.
    on_node = at_cell.reshape(2, -1, destinations).max(axis=2)
    on_node = on_node.sum(axis=0) if tuning.uses_longer_paths else on_node.max(axis=0)
    return Reliance(float(1 / (flow.lane_load / network.lane_gbps).max()), shares, on_node)

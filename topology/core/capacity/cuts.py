"""Small cuts that halve the hosts: the upper bound on bisection.

A cut gives, for each node, the share of its twins that are on the far side. Only hosts are ever split.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from topology.core.capacity.halving import first_hosts, least_sums
from topology.core.capacity.hubs import delivered_gbps
from topology.core.capacity.network import Network
from topology.core.capacity.wiring import Floats, Ints, Mask


class BisectionCut(NamedTuple):
    gbps: float
    far: Floats


def measure(network: Network, far: Floats) -> BisectionCut:
    return BisectionCut(float((network.gbps * np.abs(far[network.a] - far[network.b])).sum()), far)


def take_hosts(network: Network, far: Floats, order: Ints, count: int) -> Floats:
    """Put the first `count` hosts on the far side, and the others on the near side."""
    sizes = network.size[order]
    far = far.copy()
    far[order] = first_hosts(sizes, count) / sizes
    return far


def place_hosts(network: Network, far: Floats) -> BisectionCut:
    """The best halves for these sides of the switches."""
    hosts = network.hosts
    cost_of_far = (network.adjacency @ (1 - 2 * far))[hosts] / network.size[hosts]
    order = hosts[np.lexsort((-far[hosts], cost_of_far))]
    counts = _half_counts(network)
    return min(
        (measure(network, take_hosts(network, far, order, count)) for count in counts),
        key=lambda cut: cut.gbps,
    )


def place_switches(network: Network, far: Floats) -> BisectionCut:
    """The best sides of the switches for these halves: a minimum cut."""
    nodes = len(network.size)
    is_switch = network.tier > 0
    pull = network.adjacency @ np.where(is_switch, 0, 2 * far - 1) * is_switch
    inner = is_switch[network.lane_tail] & is_switch[network.lane_head]
    pulled = np.flatnonzero(pull)
    source, sink = nodes, nodes + 1
    tails = np.concatenate([network.lane_tail[inner], np.where(pull[pulled] > 0, source, pulled)])
    heads = np.concatenate([network.lane_head[inner], np.where(pull[pulled] > 0, pulled, sink)])
    gbps = np.concatenate([network.lane_gbps[inner], np.abs(pull[pulled])])
    # The solver takes 32-bit integers. Rounding can only cost it the best cut: the value is measured afresh.
    units = np.rint(gbps * (2**29 / network.gbps.sum())).astype(np.int32)
    graph = sparse.csr_array((units, (tails, heads)), shape=(nodes + 2, nodes + 2))
    spare = graph - maximum_flow(graph, source, sink).flow
    spare.eliminate_zeros()
    reached = np.zeros(nodes + 2)
    reached[breadth_first_order(spare, source, return_predecessors=False)] = 1
    return measure(network, np.where(is_switch, reached[:nodes], far))


def descend(network: Network, far: Floats) -> BisectionCut:
    """From these halves, place switches and hosts in turn while the cut shrinks."""
    cut = place_switches(network, far)
    while (moved := place_hosts(network, cut.far)).gbps < cut.gbps * (1 - 1e-9):
        cut = min(moved, place_switches(network, moved.far), key=lambda cut: cut.gbps)
    return cut


def settle(network: Network, far: Floats) -> BisectionCut:
    """Mend a cut of a similar network: halve the hosts, then move each switch to the side that pulls it more."""
    far = place_hosts(network, np.where(network.tier > 0, np.rint(far), far)).far
    for tier in (1, 2, 3, 2, 1):
        pull = network.adjacency @ (2 * far - 1)
        far = np.where((network.tier == tier) & (pull != 0), pull > 0, far)
    return place_hosts(network, far)


def enumerate_switches(network: Network) -> BisectionCut:
    """The least cut, by trying every side for every switch. No cable may join two hosts."""
    switches, hosts = np.flatnonzero(network.tier > 0), network.hosts
    # A cut and its mirror image are the same, so the last switch stays on the near side.
    sides = (np.arange(2 ** (len(switches) - 1))[:, None] >> np.arange(len(switches)) & 1).astype(
        np.float64
    )
    from_switches = network.adjacency.toarray()[switches]
    to_near_hosts = sides @ from_switches[:, hosts]
    all_near = ((sides @ from_switches[:, switches]) * (1 - sides)).sum(axis=1) + to_near_hosts.sum(
        axis=1
    )
    sizes = network.size[hosts]
    cost_of_far = (network.node_gbps[hosts] - 2 * to_near_hosts) / sizes
    moving = [least_sums(cost_of_far, sizes, count) for count in _half_counts(network)]
    far = np.zeros(len(network.size))
    far[switches] = sides[(all_near + np.min(moving, axis=0)).argmin()]
    return place_hosts(network, far)


def search(network: Network, shuffles: int) -> Iterator[BisectionCut]:
    """Halve the hosts by whole pods and units: the worst connected first, then with some changing places."""
    hosts, nothing = network.hosts, np.zeros(len(network.size))
    units, pods = (group_of[hosts] for group_of in network.groups)
    ports = network.node_gbps[hosts] / network.size[hosts]

    # With few pods, many orders give the same halves.
    descents: dict[bytes, BisectionCut] = {}

    def cut_in(order: Ints) -> BisectionCut:
        far = take_hosts(network, nothing, hosts[order], network.host_count // 2)
        if (halves := far.tobytes()) not in descents:
            descents[halves] = descend(network, far)
        return descents[halves]

    def cut_by(unit_rank: Floats, pod_rank: Floats) -> BisectionCut:
        return cut_in(np.lexsort((ports, units, unit_rank[units], pods, pod_rank[pods])))

    delivered = delivered_gbps(network)
    ranks = [
        _per_host(network, groups, np.bincount(groups, delivered, len(nothing)))
        for groups in (units, pods)
    ]
    yield (best := cut_by(*ranks))
    leaving = network.lane_gbps * (
        network.groups[0][network.lane_tail] != network.groups[0][network.lane_head]
    )
    unit_rank = _per_host(
        network, units, np.bincount(network.groups[0][network.lane_tail], leaving, len(nothing))
    )
    yield cut_in(np.lexsort((ports, units, unit_rank[units])))
    ranks = [rank.argsort(kind="stable").argsort().astype(np.float64) for rank in ranks]
    random = np.random.default_rng(0)
    for _ in range(shuffles):
        level = int(len(np.unique(pods)) > 2 and random.random() < 0.8)
        groups, is_far = (units, pods)[level], best.far[hosts] > 0.5
        if is_far.all() or not is_far.any():
            return
        pair = [random.choice(groups[is_far]), random.choice(groups[~is_far])]
        tried = [rank.copy() for rank in ranks]
        tried[level][pair] = tried[level][pair[::-1]]
        cut = cut_by(*tried)
        if cut.gbps <= best.gbps:
            best, ranks = cut, tried
            yield best


def _per_host(network: Network, groups: Ints, totals: np.ndarray) -> Floats:
    return totals / np.maximum(np.bincount(groups, network.size[network.hosts], len(totals)), 1)


def _half_counts(network: Network) -> list[int]:
    return sorted({network.host_count // 2, (network.host_count + 1) // 2})


def devices_beyond(network: Network, far: Floats) -> Mask:
    """The devices on the far side: of a class that is split, the first by name."""
    kept = np.flatnonzero(network.node_of >= 0)
    devices = kept[np.argsort(network.node_of[kept], kind="stable")]
    node = network.node_of[devices]
    rank = np.arange(len(devices)) - (np.cumsum(network.size) - network.size)[node]
    beyond = np.zeros(len(network.node_of), dtype=bool)
    beyond[devices] = rank < np.rint(far * network.size)[node]
    return beyond

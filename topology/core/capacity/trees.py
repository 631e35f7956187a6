"""A lower bound on bisection, from one tree under each top switch.

The trees share out each cable's capacity, so a cut of the fabric is at least the sum of its cuts of the trees.
Unlike the hub bound, this sees that halving an odd number of oversubscribed pods must cut through one of them.
"""

from functools import cache, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from topology.core.capacity.network import Network
from topology.core.capacity.wiring import Floats, Ints

# The capacity to the parent, and either a number of hosts or the subtrees.
Tree = tuple[float, int, tuple["Tree", ...]]


def tree_bound(network: Network) -> float:
    tail, head, gbps = network.uplinks
    uplink_gbps = np.bincount(tail, gbps, len(network.size))
    tops = np.flatnonzero((uplink_gbps == 0) & (network.tier > 0))
    # The share of each node that belongs to each top switch: the odds that a random walk upwards ends there.
    share = np.zeros((len(network.size), len(tops)))
    share[tops, np.arange(len(tops))] = 1
    for tier in (2, 1):
        lanes = network.tier[tail] == tier
        np.add.at(
            share,
            tail[lanes],
            share[head[lanes]] * (gbps[lanes] / uplink_gbps[tail[lanes]])[:, None],
        )
    trees = [
        _tree(network, top, tail, head, gbps * share[head, column])
        for column, top in enumerate(tops.tolist())
    ]

    @cache
    def inside(subtrees: tuple[Tree, ...]) -> Floats:
        """The least cost of having 0, 1, 2… of a switch's hosts on the other side from it."""
        return reduce(_best_sums, map(with_uplink, subtrees), np.zeros(1))

    def with_uplink(tree: Tree) -> Floats:
        capacity, hosts, subtrees = tree
        if hosts:
            return np.linspace(0.0, capacity, hosts + 1, dtype=np.float64)
        return np.minimum(inside(subtrees), capacity + inside(subtrees)[::-1])

    total, count = 0.0, network.host_count
    for subtrees in trees:
        costs = inside(subtrees)
        # Hosts outside the tree can make up either half for nothing.
        least = max(0, count // 2 - (count + 1 - len(costs)))
        total += float(costs[least : (count + 1) // 2 + 1].min())
    return total


def _tree(network: Network, top: int, tail: Ints, head: Ints, gbps: Floats) -> tuple[Tree, ...]:
    """Each node keeps only its widest uplink. Equal subtrees compare equal, and so are solved once."""
    order = np.lexsort((-gbps, tail))
    order = order[gbps[order] > 0]
    widest = order[np.diff(tail[order], prepend=-1) > 0]
    widest = widest[np.argsort(network.tier[tail[widest]], kind="stable")]
    hosts = np.where(network.tier == 0, network.size, 0).tolist()
    children: dict[int, list[Tree]] = {}
    for node, parent, capacity in zip(
        tail[widest].tolist(), head[widest].tolist(), gbps[widest].tolist(), strict=True
    ):
        if hosts[node] or node in children:
            children.setdefault(parent, []).append(
                (capacity, hosts[node], tuple(sorted(children.get(node, ()))))
            )
    return tuple(sorted(children.get(top, ())))


def _best_sums(first: Floats, second: Floats) -> Floats:
    """For each k, the least `first[i] + second[k - i]`."""
    longer, shorter = sorted((first, second), key=len, reverse=True)
    padding = np.full(len(shorter) - 1, np.inf)
    windows = sliding_window_view(np.concatenate([padding, longer, padding]), len(shorter))
    return (windows + shorter[::-1]).min(axis=1)

"""How unequal the traffic of a leaf's host ports is. A host with fewer ports gets more on each."""

import numpy as np

from topology.core.capacity.network import Network
from topology.core.capacity.uplinks import ratio
from topology.core.capacity.wiring import Floats, Ints


class PortWeights:
    """A port's weight is its share of its host's traffic. The arrays have an entry for each node."""

    def __init__(self, network: Network) -> None:
        tail, head, size = network.lane_tail, network.lane_head, network.size
        lanes = np.flatnonzero((network.tier[tail] > 0) & (network.tier[head] == 0))
        switch, host, cables = tail[lanes], head[lanes], np.tile(network.cables, 2)[lanes]

        def sums(node: Ints, values: Floats) -> Floats:
            return np.bincount(node, values, len(size)) / size

        weight, ports = 1 / sums(host, cables)[host], sums(switch, cables)
        self.differ = len(np.unique(weight)) > 1
        self.mean = ratio(sums(switch, cables * weight), ports)
        least, most = np.ones(len(size)), np.zeros(len(size))
        np.minimum.at(least, switch, weight)
        np.maximum.at(most, switch, weight)
        self.least, self.most = ratio(least, self.mean), ratio(most, self.mean)
        self.excess = ports * (1 - self.least)

    def of_heaviest(self, count: Floats, nodes: Ints | slice = slice(None)) -> Floats:
        """How many of a switch's average ports that many of its heaviest weigh, at most."""
        if not self.differ:
            return count
        return np.minimum(count * self.most[nodes], count * self.least[nodes] + self.excess[nodes])

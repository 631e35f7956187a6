"""The exact rate when every hop splits equally over its cables on shortest legal paths."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from topology.core.capacity.network import Network, both_ways
from topology.core.capacity.paths import AllToAll, Paths
from topology.core.capacity.tiers import is_tiered, tiered_load
from topology.core.capacity.wiring import Floats


class Ecmp(NamedTuple):
    gbps: float | None
    # The fabric's index of the link that fills first.
    limiting_link: int | None = None
    # Two nodes with no legal path between them.
    stranded: tuple[int, int] | None = None
    # On each lane, where there is a rate above 0.
    load: Floats | None = None

    @property
    def routable(self) -> bool:
        return self.stranded is None


NO_TRAFFIC = Ecmp(0.0)


def ecmp_weights(network: Network) -> Floats:
    return both_ways(network.cables)


def ecmp_lane_gbps(network: Network) -> Floats:
    """Parallel cables carry equal shares, so a lane is full when its slowest cable is."""
    return both_ways(network.cables * network.state.gbps[network.slowest])


def ecmp_of(traffic: AllToAll) -> Ecmp:
    network = traffic.network
    load = tiered_load(network) if is_tiered(network) else None
    return ecmp_rate(network, traffic.batches()) if load is None else rate_under(network, load)


def ecmp_rate(network: Network, batches: Iterable[Paths]) -> Ecmp:
    load = np.zeros(len(network.lane_tail))
    for paths in batches:
        stranded = paths.stranded()
        if stranded:
            return Ecmp(0.0, stranded=stranded)
        load += paths.flow(ecmp_weights(network)).lane_load
    return rate_under(network, load)


def rate_under(network: Network, load: Floats) -> Ecmp:
    used = np.flatnonzero(load)
    if not len(used):
        return NO_TRAFFIC
    rates = ecmp_lane_gbps(network)[used] / load[used]
    if np.isnan(rates).any():
        return Ecmp(None)
    return Ecmp(
        float(rates.min()), int(network.slowest[used[rates.argmin()] % len(network.a)]), load=load
    )

"""The all-to-all rate when each switch sends all that is for one destination port out of one port.

A subnet manager deals the destination ports, leaf by leaf, to whichever shortest way out has the fewest so far. On
average that gives ECMP's loads, and this module adds the ways in which dealing departs from the average:

- *Rounding.* A cable serves whole ports, and all senders agree on which. 8 ports over 7 cables put 2 on one.
- *Catching up.* A way out that was passed over, as it does not lead to some leaf, gets more of the next leaf's ports.
- *Falling in step.* A spine deals all ports, but hears only of every nth from its leaves. Where n shares a factor with
  its own count of uplinks, it uses only some of them. So it is with parallel cables that are not on adjacent ports,
  and where the leaves of different pods take turns.
- *Lost roots.* Up/down routing that finds its own roots gives up on a top switch that misses too many hosts. Two
  leaves that are left with no root in common then have no route.
- *Heavy ports.* A host that has lost a port gets all its traffic on the others.
- *Idle ports.* Ports that get no traffic take their turns too, so the others can meet on a few cables.

`high` has only the rounding that no engine avoids. `low` has them all, in the worst order of leaves. Neither looks at
a GUID or at which uplink has which port, so failures that a symmetry turns into each other have the same figure.
`opensm_tables` gives the exact rate of one state, where those are known.
"""

from typing import NamedTuple

import numpy as np

from topology.core.capacity.dealing import CableState, Dealing, ToLeaves, ToPods, whole
from topology.core.capacity.ecmp import ecmp_of
from topology.core.capacity.network import Network
from topology.core.capacity.paths import AllToAll
from topology.core.capacity.uplinks import ratio
from topology.core.capacity.wiring import Floats, Ints


class Static(NamedTuple):
    low_gbps: float
    high_gbps: float
    # The fabric's index of the link that sets `low_gbps`.
    limiting_link: int | None = None


NO_STATIC_RATE = Static(0.0, 0.0)


def static_rate(network: Network, ecmp_load: Floats) -> Static:
    """`ecmp_load` is on each lane, and every link that carries some has a rate."""
    balance = Balance(network)
    return balance.rate(balance.cabling(ecmp_load), network.slowest)


def usable_uplink_shares(network: Network) -> Floats:
    """For each device, how full its uplinks are on average when static routes fill the busiest."""
    state, wiring = network.state, network.state.wiring
    switch, host, link = wiring.host_ports
    devices = len(wiring.tier)
    to_storage = state.link_up[link] & wiring.is_storage[host]
    storage_ports = np.bincount(switch[to_storage], minlength=devices).astype(np.float64)
    a, b = wiring.a[state.link_up], wiring.b[state.link_up]
    rising = np.r_[a[wiring.tier[a] < wiring.tier[b]], b[wiring.tier[b] < wiring.tier[a]]]
    # All-to-all says nothing of a leaf that has only storage.
    shares = 1 / crowding(storage_ports, np.bincount(rising, minlength=devices).astype(np.float64))
    load = ecmp_of(AllToAll(network)).load if network.host_count >= 2 else None
    if load is None:
        return shares
    balance = Balance(network)
    average, _, worst = balance.cable_loads(balance.cabling(load))
    tiers, nodes = (network.tier[network.a], network.tier[network.b]), len(network.size)
    edges = np.flatnonzero((tiers[0] != tiers[1]) & (average > 0))
    lower = np.where(tiers[0] < tiers[1], network.a, network.b)[edges]
    busiest = np.zeros(nodes)
    np.maximum.at(busiest, lower, worst[edges])
    cables = network.cables[edges]
    carried = np.bincount(lower, average[edges] * cables, nodes).astype(np.float64)
    mean = ratio(carried, np.bincount(lower, cables, nodes).astype(np.float64))
    modelled = np.append(ratio(mean, busiest), 0)[network.node_of]
    return np.where(modelled > 0, modelled, shares)


def crowding(ports: Floats, cables: Floats) -> Floats:
    """How many times the average the busiest cable carries, when each serves whole ports."""
    evenly = ratio(ports, cables)
    return np.maximum(1, ratio(whole(evenly), evenly))


class Balance:
    """The rates of a network, and of the states that differ from it by one cable."""

    def __init__(self, network: Network) -> None:
        self.network, self.dealing = network, Dealing(network)
        tiers = ToLeaves(self.dealing), ToPods(self.dealing)
        self.tiers = [each for each in tiers if len(each.tier.edges)]
        a, b = network.tier[network.a], network.tier[network.b]
        self.level = np.flatnonzero((a > 0) & (a == b))

    def cabling(self, load: Floats) -> CableState:
        ways = self.dealing.ways
        return CableState(load, self.network.cables, ways.behind, ways.missed)

    def rate(self, state: CableState, slowest: Ints) -> Static:
        """`slowest` has each edge's slowest cable."""
        average, best, worst = self.cable_loads(state)
        is_used, gbps = average > 1e-9 * average.max(), self.network.state.gbps.take(slowest)
        best, worst = (np.where(is_used, each / gbps, 0) for each in (best, worst))
        edge = worst.argmax()
        low_gbps = 0.0 if self.dealing.ways.strands_leaves else float(1 / worst[edge])
        return Static(low_gbps, float(1 / best.max()), int(slowest[edge]))

    def rate_without(self, edge: int, load: Floats, slowest: int) -> Static | None:
        """With one cable less on the edge, which leaves `slowest` its slowest. None where an update cannot tell.

        The switches must not be merged. `low` may be under what working it out afresh gives, and is never above.
        """
        ways = None if np.isnan(load[0]) else self.dealing.ways.without(edge)
        if ways is None:
            return None
        cables, links = self.network.cables.copy(), self.network.slowest.copy()
        cables[edge] -= 1
        links[edge] = slowest
        return self.rate(CableState(load, cables, *ways), links)

    def cable_loads(self, state: CableState) -> tuple[Floats, Floats, Floats]:
        """For each edge: the load on its average cable, and on its busiest at best and at worst."""
        average = ratio(state.load.reshape(2, -1).max(axis=0), state.cables)
        best, worst = average.copy(), average.copy()
        for each in self.tiers:
            edges, (least, most) = each.tier.edges, each.busiest(state)
            best[edges] = least = np.maximum(average.take(edges), least)
            worst[edges] = np.maximum(least, most)
        if len(self.level):
            # With no tiers to go by, a port's whole traffic may take any one cable.
            grain = self.network.host_count / max(1.0, self.dealing.ports.sum())
            level = worst[self.level]
            worst[self.level] = np.maximum(level, whole(level / grain) * grain)
        return average, best, worst

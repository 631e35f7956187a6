"""Lower bounds on bisection, from flows that all fit at once and run from the hosts up to switches.

Whichever side such a switch, a hub, falls on, half of the hosts are on the other, and what they send to it
crosses the cut. So a cut is at least the sum, over the hubs, of what the half that sends less sends.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from topology.core.capacity.halving import medians, separate_halves
from topology.core.capacity.network import Network
from topology.core.capacity.wiring import Floats, Ints

LEVELLING_ROUNDS = 4


class HubFlow(NamedTuple):
    # The bound that lets each hub have its own worst half.
    gbps: float
    hubs: Ints
    # What each hub gets from each class of hosts.
    held: Floats


def hub_flow(network: Network, earlier: HubFlow | None = None) -> HubFlow | None:
    """What a hub gets above its median is wasted, so switches with a choice aim at the medians of an `earlier` flow."""
    sizes = network.size[network.hosts]
    tail, head, weights = network.uplinks
    if earlier:
        wanted = np.zeros(len(network.size))
        wanted[earlier.hubs] = medians(sizes, earlier.held)
        for tier in (2, 1):
            wanted += np.bincount(tail, wanted[head] * (network.tier[tail] == tier), len(wanted))
        weights = wanted[head]
    stages = (
        HubFlow(separate_halves(sizes, held), hubs, held)
        for hubs, held in _stages(network, weights)
    )
    return max(stages, key=lambda flow: flow.gbps, default=None)


def delivered_gbps(network: Network) -> Floats:
    """For each class of hosts, how much of what it sends up through all its ports reaches a top switch."""
    nodes = len(network.size)
    tail, head, gbps = network.uplinks
    uplink_gbps = np.bincount(tail, gbps, nodes)
    arrived = np.where(network.tier == 0, uplink_gbps, 0.0)
    shares = []
    for tier in range(3):
        shares.append(gbps * (network.tier[tail] == tier) / np.maximum(arrived, uplink_gbps)[tail])
        arrived += np.bincount(head, shares[-1] * arrived[tail], nodes)
    reaching = (uplink_gbps == 0).astype(np.float64)
    for share in reversed(shares):
        reaching += np.bincount(tail, share * reaching[head], nodes)
    return (reaching * uplink_gbps)[network.hosts]


def _stages(network: Network, weights: Floats) -> Iterator[tuple[Ints, Floats]]:
    """The hubs, and what each gets from each class of hosts, with the flows stopped at one tier after another.

    Hosts fill their ports. A switch passes on what its uplinks take, by their weights, and is a hub for the rest.
    """
    nodes, hosts = len(network.size), network.hosts
    tail, head, gbps = network.uplinks
    held = np.zeros((nodes, len(hosts)))
    held[hosts, np.arange(len(hosts))] = np.bincount(tail, gbps, nodes)[hosts]
    for tier in range(network.tier.max()):
        lanes = network.tier[tail] == tier
        arrived, senders = held.sum(axis=1), tail[lanes]
        share = (
            _fill(senders, weights[lanes], gbps[lanes], arrived)
            / np.maximum(arrived, 1e-300)[senders]
        )
        passed = sparse.coo_array((share, (head[lanes], senders)), shape=(nodes, nodes)) @ held
        held = held * np.maximum(1 - np.bincount(senders, share, nodes), 0)[:, None] + passed
        # A hub that half of the hosts do not reach proves nothing.
        hubs = np.flatnonzero((held > 1e-9) @ network.size[hosts] > (network.host_count + 1) // 2)
        if len(hubs):
            yield hubs, held[hubs]


def _fill(senders: Ints, weights: Floats, gbps: Floats, supply: Floats) -> Floats:
    """Share each sender's supply by weight among its lanes, and what a full lane leaves among the others."""
    sent = np.zeros(len(gbps))
    for remaining in range(LEVELLING_ROUNDS, 0, -1):
        spare = supply - np.bincount(senders, sent, len(supply))
        # In the last round, sharing by the room left places all that can be placed.
        wanted = weights * (sent < gbps) if remaining > 1 else gbps - sent
        total = np.maximum(np.bincount(senders, wanted, len(supply)), 1e-9)
        sent = np.minimum(gbps, sent + wanted * (np.maximum(spare, 0) / total)[senders])
    return sent

"""Flows whose source ports are chosen so that ECMP spreads them evenly, as a tuned training fabric does.

With ports left to chance, the busiest link sets the pace, and losing a spine costs anything from 5% to 40%.
"""

import json
from itertools import permutations
from typing import NamedTuple

from lab.clos.network import HOST_LINKS, End, Network
from lab.processes import LabError

# The kernel gives each next hop an equal range of the hash. Twelfths divide evenly among 4, 3 or 2 spines.
HASH_RANGES = 12
LISTENING_PORT = 5000
SOURCE_PORTS = range(20_000, 20_400)


class Flow(NamedTuple):
    sender: End
    receiver: End
    source_port: int


def balanced_flows(network: Network) -> list[Flow]:
    """Call it before the routers start."""
    return [
        Flow(sender, receiver, port)
        for (sender, leaf), (receiver, _) in permutations(HOST_LINKS, 2)
        for port in _one_port_a_range(network, sender, leaf, receiver)
    ]


def _one_port_a_range(network: Network, sender: End, leaf: End, receiver: End) -> list[int]:
    """Asks the leaf's kernel where it would hash each port, on a route with one made-up gateway for each range."""
    gateways = " ".join(
        f"nexthop via 192.0.2.{number + 1} dev swp1 onlink" for number in range(HASH_RANGES)
    )
    packet = f"{receiver.address} from {sender.address} iif {leaf.port} ipproto tcp dport {LISTENING_PORT}"
    answers = network.ip(
        leaf.device,
        f"route add {receiver.address} {gateways}",
        *(f"route get {packet} sport {port}" for port in SOURCE_PORTS),
        f"route delete {receiver.address}",
    )
    chosen = {
        json.loads(answer)[0]["gateway"]: port
        for port, answer in zip(SOURCE_PORTS, answers.splitlines(), strict=True)
    }
    if len(chosen) < HASH_RANGES:
        raise LabError("This kernel does not hash multipath routes by port.")
    return list(chosen.values())

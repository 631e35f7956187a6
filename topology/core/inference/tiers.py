"""Host or switch, and leaf, spine or core, from the cabling."""

import re
from collections import Counter, defaultdict
from statistics import median

import networkx as nx

from topology.core.fabric import Role
from topology.core.formats.reading import Notes
from topology.core.graphs import hops_from
from topology.core.inference import names
from topology.core.inference.wiring import DraftDevice, DraftFabric
from topology.core.wording import counted, some

MOST_HOST_PORTS = 18
HOST_PORT = re.compile(
    r"(mlx|hca|nic|ib[0-9ps]|ib port|en[ops][0-9]|rdma|bond|cx[0-9]|gpu)", re.IGNORECASE
)
SWITCH_PORT = re.compile(
    r"(swp|blade|sw[0-9]+p|ethernet ?[0-9]|(et|xe|ge)-[0-9]|eth?[0-9]+/|e[0-9]+-[0-9])",
    re.IGNORECASE,
)

# A core over two pods has half of its spines in common with any one leaf; an empty leaf has nearly all.
LEAF_LIKE_OVERLAP = 0.67


# Switch or host, for sources that give only names and ports.


def infer_kinds(wiring: DraftFabric, notes: Notes) -> None:
    unknown = [node for node in wiring.nodes.values() if node.is_switch is None]
    if not unknown:
        return
    ports: dict[str, list[str]] = defaultdict(list)
    for link in wiring.links:
        ports[link.a].append(link.a_port)
        ports[link.b].append(link.b_port)
    for node in unknown:
        node.is_switch = _by_own_signs(node.name, ports[node.name])
    guessed = [node for node in unknown if node.is_switch is None]
    hosts = {node.name for node in wiring.nodes.values() if node.is_switch is False}
    _by_neighbours(wiring, guessed)
    switches = sum(bool(node.is_switch) for node in unknown)
    notes.inferences.append(
        f"Where the file does not say what a device is, its name, port names and number of ports did: "
        f"{counted(switches, 'switch')} and {counted(len(unknown) - switches, 'host')}."
    )
    peers = wiring.graph.adj
    doubtful = [
        node.name
        for node in guessed
        if len(peers[node.name]) > 1 and hosts.isdisjoint(peers[node.name])
    ]
    if doubtful:
        notes.warnings.append(
            f"Only their place in the cabling tells switch from host for {some(doubtful)}; check them."
        )


def _by_own_signs(name: str, ports: list[str]) -> bool | None:
    if any(map(HOST_PORT.match, ports)) and len(ports) <= 4 * MOST_HOST_PORTS:
        return False
    if len(ports) > MOST_HOST_PORTS:
        return True
    by_name = names.is_switch(name)
    if by_name is not None:
        return by_name
    return True if len(ports) > 1 and any(map(SWITCH_PORT.match, ports)) else None


def _by_neighbours(wiring: DraftFabric, unknown: list[DraftDevice]) -> None:
    """Hosts have the fewest neighbours, and are never cabled to each other."""
    peers, nodes = wiring.graph.adj, wiring.nodes
    has_own_host = {
        next(iter(near))
        for name, near in peers.items()
        if len(near) == 1 and not nodes[name].is_switch
    }
    for node in sorted(unknown, key=lambda node: (len(peers[node.name]), node.name)):
        near = peers[node.name]
        beside_host = any(nodes[peer].is_switch is False for peer in near)
        node.is_switch = beside_host or (len(near) > 1 and has_own_host.issuperset(near))


# Leaf, spine or core, from the cabling. Names settle only what the cabling leaves open.


def infer_tiers(wiring: DraftFabric, notes: Notes) -> None:
    unknown = [node for node in wiring.switches() if node.role is None]
    if not unknown:
        return
    nodes = wiring.nodes
    switches = wiring.switch_graph
    host_ports = {
        name: sum(len(cables) for peer, cables in peers.items() if not nodes[peer].is_switch)
        for name, peers in wiring.graph.adjacency()
        if nodes[name].is_switch
    }
    leaves = {name for name in switches if nodes[name].role == "leaf"}
    leaves.update(node.name for node in unknown if _serves_hosts(node.name, switches, host_ports))
    distances = hops_from(switches, leaves)
    for name in sorted(switches):
        if name not in distances:
            distances |= hops_from(switches, _leaves_without_hosts(name, switches))
    for node in unknown:
        node.role = _role(node.name, distances, switches)
    counts = Counter(node.role for node in unknown)
    notes.inferences.append(
        f"Tiers were inferred from each switch's distance to the hosts: {counts['leaf']:,} leaf, "
        f"{counts['spine']:,} spine and {counts['core']:,} core."
    )
    empty = [node.name for node in unknown if node.role == "leaf" and not host_ports[node.name]]
    if empty and any(host_ports.values()):
        notes.inferences.append(
            f"Taken as leaves, though no host on them is up, being cabled as leaves are: {some(empty)}."
        )
    upper = [node.name for node in unknown if node.role != "leaf" and host_ports[node.name]]
    if upper:
        notes.inferences.append(
            f"Hosts are cabled above the leaves, to {counted(len(upper), 'switch')}: {some(upper)}."
        )


def _serves_hosts(name: str, switches: nx.Graph, host_ports: dict[str, int]) -> bool:
    """A spine may carry a few hosts too, but far fewer than the leaves under it do."""
    if not host_ports[name]:
        return False
    below = [host_ports[peer] for peer in switches[name] if host_ports[peer]]
    if below and names.tier(name) in ("spine", "core"):
        return False
    return len(below) < 2 or median(below) < 2 * host_ports[name]


def _leaves_without_hosts(start: str, switches: nx.Graph) -> set[str]:
    """In a part with no hosts: those named as leaves, or else the more numerous of its two sides."""
    part = hops_from(switches, [start])
    named = {name for name in part if names.tier(name) == "leaf"}
    if named:
        return named
    return max(
        ({name for name, distance in part.items() if distance % 2 == side} for side in (0, 1)),
        key=len,
    )


def _role(name: str, distances: dict[str, int], switches: nx.Graph) -> Role:
    distance = distances[name]
    if distance < 2:
        return "spine" if distance else "leaf"
    named = names.tier(name)
    if named:
        return "core" if named == "spine" and distance == 2 else named
    card = names.director_card(name)
    if card:
        if card == "S":
            return "core"
        return "leaf" if distance == 2 else "spine"
    if distance == 2:
        return "leaf" if _cabled_like_a_leaf(name, distances, switches) else "core"
    # Beyond the cores lies a pod whose hosts are all off, or a fourth tier.
    if distance == 3:
        return "spine" if any(distances[peer] > 3 for peer in switches[name]) else "core"
    return "spine" if distance % 2 else "leaf"


def _cabled_like_a_leaf(name: str, distances: dict[str, int], switches: nx.Graph) -> bool:
    spines = set(switches[name])
    # Any leaf that shares most of them is under one of the first few.
    leaves = {
        peer for spine in sorted(spines)[:3] for peer in switches[spine] if distances[peer] == 0
    }
    return any(
        len(spines.intersection(switches[leaf])) >= LEAF_LIKE_OVERLAP * len(spines)
        for leaf in leaves
    )

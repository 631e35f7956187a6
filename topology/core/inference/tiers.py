"""Leaf, spine or core, from the cabling. Names settle only what the cabling leaves open."""

from collections import Counter
from statistics import median

from topology.core.fabric import Role
from topology.core.formats.reading import Notes
from topology.core.inference import names
from topology.core.inference.wiring import Wiring
from topology.core.wording import counted, some

# A core over two pods has half of its spines in common with any one leaf; an empty leaf has nearly all.
LEAF_LIKE_OVERLAP = 0.67

Neighbours = dict[str, set[str]]


def infer_tiers(wiring: Wiring, notes: Notes) -> None:
    unknown = [node for node in wiring.switches() if node.role is None]
    if not unknown:
        return
    nodes = wiring.nodes
    near = {
        node.name: {peer for peer in wiring.peers[node.name] if nodes[peer].is_switch} for node in wiring.switches()
    }
    host_ports = {name: sum(n for peer, n in wiring.peers[name].items() if peer not in near) for name in near}
    leaves = {name for name in near if nodes[name].role == "leaf"}
    leaves.update(node.name for node in unknown if _serves_hosts(node.name, near, host_ports))
    distances = _distances(leaves, near)
    for name in sorted(near):
        if name not in distances:
            distances |= _distances(_leaves_without_hosts(name, near), near)
    for node in unknown:
        node.role = _role(node.name, distances, near)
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
    if upper := [node.name for node in unknown if node.role != "leaf" and host_ports[node.name]]:
        notes.inferences.append(
            f"Hosts are cabled above the leaves, to {counted(len(upper), 'switch')}: {some(upper)}."
        )


def _serves_hosts(name: str, near: Neighbours, host_ports: dict[str, int]) -> bool:
    """A spine may carry a few hosts too, but far fewer than the leaves under it do."""
    if not host_ports[name]:
        return False
    below = [host_ports[peer] for peer in near[name] if host_ports[peer]]
    if below and names.tier(name) in ("spine", "core"):
        return False
    return len(below) < 2 or median(below) < 2 * host_ports[name]


def _distances(starts: set[str], near: Neighbours) -> dict[str, int]:
    distances: dict[str, int] = {}
    level, distance = starts, 0
    while level:
        distances.update(dict.fromkeys(level, distance))
        level = {peer for name in level for peer in near[name] if peer not in distances}
        distance += 1
    return distances


def _leaves_without_hosts(start: str, near: Neighbours) -> set[str]:
    """In a part with no hosts: those named as leaves, or else the more numerous of its two sides."""
    part = _distances({start}, near)
    if named := {name for name in part if names.tier(name) == "leaf"}:
        return named
    return max(({name for name, distance in part.items() if distance % 2 == side} for side in (0, 1)), key=len)


def _role(name: str, distances: dict[str, int], near: Neighbours) -> Role:
    distance = distances[name]
    if distance < 2:
        return "spine" if distance else "leaf"
    if named := names.tier(name):
        return "core" if named == "spine" and distance == 2 else named
    if card := names.director_card(name):
        return "core" if card == "S" else "leaf" if distance == 2 else "spine"
    if distance == 2:
        return "leaf" if _cabled_like_a_leaf(name, distances, near) else "core"
    # Beyond the cores lies a pod whose hosts are all off, or a fourth tier.
    if distance == 3:
        return "spine" if any(distances[peer] > 3 for peer in near[name]) else "core"
    return "spine" if distance % 2 else "leaf"


def _cabled_like_a_leaf(name: str, distances: dict[str, int], near: Neighbours) -> bool:
    spines = near[name]
    # Any leaf that shares most of them is under one of the first few.
    leaves = {peer for spine in sorted(spines)[:3] for peer in near[spine] if distances[peer] == 0}
    return any(len(spines & near[leaf]) >= LEAF_LIKE_OVERLAP * len(spines) for leaf in leaves)

"""What the cabling alone shows to be unroutable or incomplete."""

from collections import defaultdict
from functools import reduce
from operator import or_

import networkx as nx

from topology.core.fabric import SWITCH_TIERS, Topology
from topology.core.formats.reading import Notes
from topology.core.inference.wiring import DraftFabric
from topology.core.wording import counted

# Classes past this many share bits, which bounds memory. A need for detours may then be missed, but not invented.
MOST_BITS = 8192


# Whether routes that go up and then down can join the hosts, given the tiers.


def infer_detours(wiring: DraftFabric, notes: Notes) -> None:
    has_spines = any(node.role == "spine" for node in wiring.switches())
    if wiring.detours is None and has_spines and _needs_detours(wiring):
        wiring.detours = True
        notes.warnings.append(
            "Routes that go only up and then down cannot join all the hosts on these tiers, so 'detours' was turned "
            "on: the figures assume routing, such as minhop, that may go down and up again. If yours does not, correct "
            "the roles or set 'detours: false' in an added file."
        )


def _needs_detours(wiring: DraftFabric) -> bool:
    tiers = {node.name: SWITCH_TIERS[node.role] for node in wiring.switches() if node.role}
    near = wiring.switch_graph.adj
    # Hosts on the same switches are one class, and a set of classes is the bits of an integer.
    classes = {
        frozenset(tiers.keys() & wiring.graph.neighbors(node.name))
        for node in wiring.end_nodes()
        if node.role == "compute"
    }
    attached: dict[str, int] = defaultdict(int)
    for bit, switches in enumerate(sorted(classes, key=sorted)):
        for name in switches:
            attached[name] |= 1 << bit % MOST_BITS
    upwards = sorted(tiers, key=tiers.__getitem__)
    reach = {name: attached[name] for name in tiers}
    for name in upwards:
        reach[name] = reduce(
            or_, (reach[peer] for peer in near[name] if tiers[peer] < tiers[name]), reach[name]
        )
    for name in reversed(upwards):
        reach[name] = reduce(
            or_, (reach[peer] for peer in near[name] if tiers[peer] > tiers[name]), reach[name]
        )
    by_any_route: dict[str, int] = {}
    for group in nx.connected_components(wiring.switch_graph):
        by_any_route |= dict.fromkeys(group, reduce(or_, (attached[name] for name in group)))
    return any(
        reduce(or_, (reach[name] for name in switches), 0)
        != reduce(or_, (by_any_route[name] for name in switches), 0)
        for switches in classes
    )


# Signs, in the cabling alone, that a source holds only part of a fabric or cannot give every
# figure.


def check_shape(fabric: Topology, notes: Notes) -> None:
    hosts = set(fabric.hosts)
    if not hosts:
        notes.warn_partial("it has no compute hosts, so it gives no figures")
    parts = nx.connected_components(fabric.graph)
    sizes = [len(part & hosts) for part in parts if not part.isdisjoint(hosts)]
    if len(sizes) > 1:
        apart = counted(len(hosts) - max(sizes), "host")
        notes.warn_partial(
            f"it falls into {len(sizes):,} unconnected parts, and {apart} outside the largest count as lost"
        )
    unrated = sum(link.gbps is None for link in fabric.links)
    if unrated:
        notes.warnings.append(
            f"No rate is given for {unrated:,} of {counted(len(fabric.links), 'link')}. The blast radius is known, but "
            "bisection and all-to-all are unknown until an added file states 'gbps'."
        )

"""Whether routes that go up and then down can join the hosts, given the tiers."""

from collections import defaultdict
from functools import reduce
from operator import or_

from topology.core.fabric import SWITCH_TIERS
from topology.core.formats.reading import Notes
from topology.core.groups import connected_groups
from topology.core.inference.wiring import Wiring

# Classes past this many share bits, which bounds memory. A need for detours may then be missed, but not invented.
MOST_BITS = 8192


def infer_detours(wiring: Wiring, notes: Notes) -> None:
    has_spines = any(node.role == "spine" for node in wiring.switches())
    if wiring.detours is None and has_spines and _needs_detours(wiring):
        wiring.detours = True
        notes.warnings.append(
            "Routes that go only up and then down cannot join all the hosts on these tiers, so 'detours' was turned "
            "on: the figures assume routing, such as minhop, that may go down and up again. If yours does not, correct "
            "the roles or set 'detours: false' in an overlay."
        )


def _needs_detours(wiring: Wiring) -> bool:
    tiers = {node.name: SWITCH_TIERS[node.role] for node in wiring.switches() if node.role}
    near = {name: [peer for peer in wiring.peers[name] if peer in tiers] for name in tiers}
    # Hosts on the same switches are one class, and a set of classes is the bits of an integer.
    classes = {
        frozenset(wiring.peers[node.name].keys() & tiers.keys())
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
        reach[name] = reduce(or_, (reach[peer] for peer in near[name] if tiers[peer] < tiers[name]), reach[name])
    for name in reversed(upwards):
        reach[name] = reduce(or_, (reach[peer] for peer in near[name] if tiers[peer] > tiers[name]), reach[name])
    by_any_route: dict[str, int] = {}
    for group in connected_groups([name, *near[name]] for name in tiers):
        by_any_route |= dict.fromkeys(group, reduce(or_, (attached[name] for name in group)))
    return any(
        reduce(or_, (reach[name] for name in switches), 0) != reduce(or_, (by_any_route[name] for name in switches), 0)
        for switches in classes
    )

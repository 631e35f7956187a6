"""Where each device goes. It depends on the topology alone, so nothing moves when something fails."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from topology.core.fabric import Topology
from topology.core.graphs import connected_groups
from topology.core.inference.layout import cabled_pods
from topology.core.inference.wiring import natural_key

# The card of the leaves that are in no pod.
NO_POD = "(no pod)"


class Pod(NamedTuple):
    switches: list[str]
    hosts: list[str]


class MapLayout(NamedTuple):
    # By role, the cores and spines that are in no pod, in planes: sets that share no switch below them.
    shared: dict[str, list[list[str]]]
    pods: dict[str, Pod]
    pod_of: dict[str, str]
    # What a reader must know about how it was grouped.
    notes: list[str]


class Block(NamedTuple):
    """Leaves, and all the switches that they are cabled to."""

    rows: list[str]
    columns: list[str]


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=natural_key)


def lay_out(fabric: Topology) -> MapLayout:
    roles = {device.name: device.role for device in fabric.devices}
    graph = fabric.graph
    notes = []
    pod_of = {
        device.name: device.pod for device in fabric.devices if device.is_switch and device.pod
    }
    if not pod_of:
        found, reason = cabled_pods(roles, graph)
        pod_of = {name: f"pod{number:02}" for number, pod in enumerate(found, 1) for name in pod}
        notes.append(
            f"The topology names no pods. These are the map's own: {reason}."
            if found
            else "The topology names no pods and the cabling shows none, so all leaves are on one card."
        )
    if not {"spine", "core"} & set(roles.values()):
        notes.append(
            "The fabric has no tiers, so a matrix shows which leaves are cabled to each other."
        )
    pod_of |= {
        name: NO_POD for name, role in roles.items() if role == "leaf" and name not in pod_of
    }
    pod_of |= _pods_of_hosts(fabric, pod_of)

    pods = {name: Pod([], []) for name in sorted(in_order(set(pod_of.values())), key=NO_POD.__eq__)}
    for name in in_order(pod_of):
        pod = pods[pod_of[name]]
        (pod.switches if fabric.devices_by_name[name].is_switch else pod.hosts).append(name)
    shared = {}
    for role, below in (("core", "spine"), ("spine", "leaf")):
        names = {name for name in roles if roles[name] == role and name not in pod_of}
        if names:
            served = {
                name: [peer for peer in graph.neighbors(name) if roles[peer] == below]
                for name in names
            }
            shared[role] = _planes(names, served)
    return MapLayout(shared, pods, pod_of, notes)


def blocks_of(fabric: Topology, layout: MapLayout, pod: str) -> list[Block]:
    """A pod's matrix without its empty parts: where each rail has spines of its own, a block for each."""
    devices = fabric.devices_by_name
    above = {
        leaf: [peer for peer in fabric.graph.neighbors(leaf) if devices[peer].is_switch]
        for leaf in layout.pods[pod].switches
        if devices[leaf].role == "leaf"
    }
    blocks = [
        Block(rows, in_order({peer for leaf in rows for peer in above[leaf]}))
        for rows in _planes(above, above)
    ]
    return [block for block in blocks if block.columns]


def _planes(names: Iterable[str], neighbours: dict[str, list[str]]) -> list[list[str]]:
    """Those of `names` that neighbours join. Where none are joined, a plane for each would say nothing."""
    wanted = set(names)
    groups = [
        in_order(group & wanted)
        for group in connected_groups([name, *neighbours[name]] for name in wanted)
    ]
    if len(groups) == len(wanted):
        return [in_order(wanted)]
    return sorted(groups, key=lambda group: natural_key(group[0]))


def _pods_of_hosts(fabric: Topology, pod_of: dict[str, str]) -> dict[str, str]:
    """A host is drawn with most of its switches."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for device in fabric.devices:
        if not device.is_switch:
            peers = sorted(fabric.graph.neighbors(device.name))
            votes[device.name].update(pod_of[peer] for peer in peers if peer in pod_of)
    return {host: tally.most_common(1)[0][0] if tally else NO_POD for host, tally in votes.items()}

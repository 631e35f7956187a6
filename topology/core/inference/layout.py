"""Rails and pods, where the cabling shows them plainly."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import TypeVar

import networkx as nx

from topology.core.formats.reading import Notes
from topology.core.graphs import connected_groups
from topology.core.inference.host_roles import usual_port_count
from topology.core.inference.wiring import DraftFabric, natural_key
from topology.core.wording import counted

CLEAR_MAJORITY = 0.7

K = TypeVar("K")
V = TypeVar("V")
Cables = dict[str, list[tuple[str, str]]]


def _host_cables(wiring: DraftFabric, hosts: Collection[str]) -> Cables:
    """Each host's (port, far device), in the order of its ports."""
    port_key = cache(natural_key)
    cables: Cables = {}
    for host, peers in wiring.graph.adjacency():
        if peers and host in hosts:
            ends = [
                (wiring.links[index].port_on(host), peer)
                for peer, indexes in peers.items()
                for index in indexes
            ]
            cables[host] = sorted(ends, key=lambda end: port_key(end[0]))
    return cables


def infer_rails(wiring: DraftFabric, notes: Notes) -> None:
    """A leaf is on rail n if it takes the nth adapter of its hosts. Places are compared, as adapters' names vary."""
    if any("rail" in node.needs for node in wiring.nodes.values()):
        return
    hosts = {node.name for node in wiring.end_nodes() if node.role == "compute" and node.named}
    cables = _host_cables(wiring, hosts)
    winners = _usual_places(cables)
    rails = sorted(set(winners.values()))
    if len(rails) < 2 or sum(map(len, rails)) > len({place for rail in rails for place in rail}):
        return
    rail_of = {leaf: str(rails.index(places) + 1) for leaf, places in winners.items()}
    rail_of = _by_adapter_name(cables, rail_of) | rail_of
    leaves = [leaf for leaf in rail_of if wiring.nodes[leaf].role == "leaf"]
    for leaf in leaves:
        wiring.nodes[leaf].need("rail", [rail_of[leaf]])
    notes.inferences.append(
        f"{len(rails)} rails were inferred, on {len(leaves):,} leaves: each takes the same adapter of its hosts."
    )


def clear_winners(votes: Iterable[tuple[K, V]]) -> dict[K, V]:
    """For each key, the value that more than one vote, and a clear majority, are for."""
    counts: dict[K, Counter[V]] = defaultdict(Counter)
    for key, value in votes:
        counts[key][value] += 1
    return {
        key: value
        for key, tally in counts.items()
        for value, count in tally.most_common(1)
        if count > 1 and count >= CLEAR_MAJORITY * tally.total()
    }


def _usual_places(cables: Cables) -> dict[str, tuple[int, ...]]:
    """Which of their ports hosts give each leaf. Only hosts that are cabled as most are have a say."""
    usual = usual_port_count([len(ends) for ends in cables.values()])
    whole = [ends for ends in cables.values() if len(ends) == usual]
    spread = usual_port_count([len({leaf for _, leaf in ends}) for ends in whole])
    votes = []
    for ends in whole:
        places = defaultdict(list)
        for place, (_, leaf) in enumerate(ends):
            places[leaf].append(place)
        if len(places) == spread:
            votes += [(leaf, tuple(taken)) for leaf, taken in places.items()]
    winners = clear_winners(votes)
    return winners if len(winners) >= CLEAR_MAJORITY * len({leaf for leaf, _ in votes}) else {}


def _by_adapter_name(cables: Cables, rail_of: dict[str, str]) -> dict[str, str]:
    """Where one leaf of a set is down, no host there is whole; the names of their adapters still tell the rails."""
    ends = [end for host_ends in cables.values() for end in host_ends]
    rail_of_name = clear_winners((port, rail_of[leaf]) for port, leaf in ends if leaf in rail_of)
    return clear_winners((leaf, rail_of_name[port]) for port, leaf in ends if port in rail_of_name)


def cabled_pods(
    roles: Mapping[str, str | None], graph: nx.MultiGraph
) -> tuple[list[set[str]], str]:
    """The switches of each pod that the cabling shows, in the order of their leaves' names, and what shows it."""
    leaves = {name for name, role in roles.items() if role == "leaf"}
    hosts = [name for name, role in roles.items() if role == "compute"]
    homes = Counter(frozenset(leaves.intersection(graph.neighbors(host))) for host in hosts)
    # One miscabled host does not join two pods.
    shared = [home for home, count in homes.items() if count > 1 and len(home) > 1]
    pods, reason = connected_groups(shared), "leaves that serve the same hosts"
    if "core" in roles.values():
        uplinks = [
            [leaf, *(peer for peer in graph.neighbors(leaf) if roles[peer] == "spine")]
            for leaf in leaves
        ]
        if len(under_cores := connected_groups([*shared, *uplinks])) > 1:
            pods, reason = (
                under_cores,
                "leaves and spines that reach the others only through the cores",
            )
    return sorted(pods, key=lambda pod: min(map(natural_key, pod & leaves))) if len(
        pods
    ) > 1 else [], reason


def infer_pods(wiring: DraftFabric, notes: Notes) -> None:
    nodes, graph = wiring.nodes, wiring.graph
    if any(node.pod for node in nodes.values()):
        return
    pods, reason = cabled_pods({name: node.role for name, node in nodes.items()}, graph)
    if not pods:
        return
    for number, pod in enumerate(pods, 1):
        for name in pod:
            nodes[name].pod = f"pod{number:02}"
    for node in wiring.end_nodes():
        around = Counter(
            nodes[peer].pod for peer in sorted(graph.neighbors(node.name)) if nodes[peer].is_switch
        )
        node.pod = next((pod for pod, _ in around.most_common(1)), None)
    notes.inferences.append(f"{counted(len(pods), 'pod')} were inferred: {reason}.")

"""The two networkx graphs that hold a topology: what is cabled to what, and what needs what."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import networkx as nx

from topology.core.refs import domain_ref

if TYPE_CHECKING:
    from topology.core.fabric import Device, Domain, Link


def cable_graph(
    devices: Mapping[str, dict[str, Any]], links: Iterable[tuple[int, "Link"]]
) -> nx.MultiGraph:
    """`devices` gives each node's attributes. A cable is an edge with its number as key, and `gbps`."""
    graph = nx.MultiGraph()
    graph.add_nodes_from(devices.items())
    # `add_edges_from` takes six times as long, and twice the memory: here, cables of one rate share their attributes.
    adjacency = dict(graph.adjacency())
    by_rate: dict[float | None, dict[str, float | None]] = {}
    for number, link in links:
        attributes = by_rate.get(link.gbps) or by_rate.setdefault(link.gbps, {"gbps": link.gbps})
        parallel = adjacency[link.a].get(link.b)
        if parallel is None:
            adjacency[link.a][link.b] = adjacency[link.b][link.a] = {number: attributes}
        else:
            parallel[number] = attributes
    return nx.freeze(graph)


def needs_graph(parts: Iterable["Device | Link | Domain"]) -> nx.DiGraph:
    """An edge runs from a part to each domain that it lists. Its `alternatives` are all that it lists of that kind."""
    graph = nx.DiGraph()
    for part in parts:
        ref = part.failure_name
        graph.add_node(ref)
        for kind, names in part.needs.items():
            domains = [domain_ref(kind, name) for name in names]
            alternatives = frozenset(domains)
            for domain in domains:
                graph.add_edge(ref, domain, alternatives=alternatives)
    return nx.freeze(graph)


def graph_among(cables: nx.MultiGraph, devices: Iterable[str]) -> nx.Graph:
    """These devices, with one edge for each pair that is cabled together. Loopbacks are left out.

    A copy, since algorithms run many times slower on the view that `subgraph` gives.
    """
    graph = nx.Graph()
    graph.add_nodes_from(devices)
    adjacency = dict(graph.adjacency())
    no_attributes: dict[str, Any] = {}
    for name, peers in adjacency.items():
        peers.update(
            {
                peer: no_attributes
                for peer in cables.neighbors(name)
                if peer in adjacency and peer != name
            }
        )
    return nx.freeze(graph)


def hops_from(graph: nx.Graph, starts: Iterable[str]) -> dict[str, int]:
    """For each device that they reach, its distance from the nearest of `starts`."""
    layers = nx.bfs_layers(graph, list(starts))
    return {name: hops for hops, layer in enumerate(layers) for name in layer}


def connected_groups(together: Iterable[Iterable[str]]) -> list[set[str]]:
    """Merge the sets of names that overlap. The groups keep the order in which they were met."""
    groups = nx.utils.UnionFind()
    for names in together:
        groups.union(*names)
    return list(groups.to_sets())

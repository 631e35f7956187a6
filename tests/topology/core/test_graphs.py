import networkx as nx
import pytest

from topology.core.fabric import Device, Domain, Link, Topology
from topology.core.failures import FailureIndex
from topology.core.graphs import connected_groups, hops_from

FABRIC = Topology(
    "hall",
    (
        Device("gpu1", "compute"),
        Device("leaf1", "leaf", {"power": ("a", "b")}),
        Device("spine1", "spine"),
        Device("spare", "spine"),
    ),
    (
        Link("gpu1", "1", "leaf1", "1", 400, {"panel": ("pp1",)}),
        Link("leaf1", "2", "spine1", "1", 400),
        Link("spine1", "2", "leaf1", "3", 200),
        Link("leaf1", "4", "leaf1", "5"),
    ),
    (Domain("power", "a", {"ups": ("u",)}), Domain("rack", "empty")),
)


def test_the_graph_of_cables_is_what_networkx_would_build_edge_by_edge():
    plain = nx.MultiGraph()
    plain.add_nodes_from((device.name, {"role": device.role}) for device in FABRIC.devices)
    for index, link in enumerate(FABRIC.links):
        plain.add_edge(link.a, link.b, index, gbps=link.gbps)
    assert nx.utils.graphs_equal(FABRIC.graph, plain)
    assert dict(FABRIC.graph.degree) == dict(plain.degree)


def test_a_copy_can_be_changed_one_cable_at_a_time():
    copy = FABRIC.graph.copy()
    copy.edges["leaf1", "spine1", 1]["gbps"] = 1
    assert (
        copy.edges["gpu1", "leaf1", 0]["gbps"]
        == FABRIC.graph.edges["leaf1", "spine1", 1]["gbps"]
        == 400
    )


@pytest.mark.parametrize("graph", [FABRIC.graph, FABRIC.switch_graph, FABRIC.needs_graph])
def test_the_graphs_are_frozen(graph):
    with pytest.raises(nx.NetworkXError, match="Frozen"):
        graph.add_edge("gpu1", "spare")


def test_the_graph_of_switches_has_no_hosts_loopbacks_or_parallel_cables():
    assert list(FABRIC.switch_graph) == ["leaf1", "spine1", "spare"]
    assert list(FABRIC.switch_graph.edges) == [("leaf1", "spine1")]


def test_the_graph_of_needs_leads_from_a_part_to_all_that_it_rests_on():
    needs = FABRIC.needs_graph
    assert nx.descendants(needs, "device:leaf1") == {"power:a", "power:b", "ups:u"}
    assert needs.edges["device:leaf1", "power:a"]["alternatives"] == {"power:a", "power:b"}
    assert nx.ancestors(needs, "panel:pp1") == {"link:gpu1:1"}


def test_the_failure_index_is_a_view_of_the_graphs():
    index = FailureIndex(FABRIC)
    assert index.links_of == {"gpu1": [0], "leaf1": [0, 1, 2, 3], "spine1": [1, 2], "spare": []}
    assert index.domains == {"power:a", "power:b", "ups:u", "panel:pp1", "rack:empty"}
    assert index.dependants["ups:u"] == [("power:a", {"ups:u"})]


def test_a_loopback_is_in_two_ports():
    assert sorted(FABRIC.ports_of("leaf1")) == ["1", "2", "3", "4", "5"]


def test_hops_are_counted_from_the_nearest_start():
    assert hops_from(FABRIC.graph, ["gpu1", "spare"]) == {
        "gpu1": 0,
        "spare": 0,
        "leaf1": 1,
        "spine1": 2,
    }
    assert hops_from(FABRIC.graph, []) == {}


def test_overlapping_sets_merge_in_the_order_in_which_they_were_met():
    assert connected_groups([["x"], ["a", "b"], [], ["c", "d"], ["d", "a"]]) == [
        {"x"},
        {"a", "b", "c", "d"},
    ]

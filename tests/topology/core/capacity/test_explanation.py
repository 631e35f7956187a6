from tests.topology.core.capacity.samples import failing, leaf_spine_cables, wired
from topology.core.capacity.engine import Engine
from topology.core.capacity.explanation import ShareLeft
from topology.core.failures import INTACT

RAILS = {f"l{leaf}": {"rail": (str(leaf % 2),)} for leaf in range(4)}


def test_a_lost_uplink_is_traced_to_its_leaf():
    explanation = Engine(wired(leaf_spine_cables(), RAILS)).explain(failing("link:l1:3"))
    assert explanation.ecmp_limiting_link == "link:l1:4"
    assert (explanation.ideal_limit.devices, explanation.ideal_limit.links) == (
        ("h10", "h11", "l1"),
        ("link:l1:4",),
    )
    assert (explanation.worst_leaf, explanation.worst_rail) == (
        ShareLeft("l1", 0.5),
        ShareLeft("1", 0.75),
    )
    assert (explanation.oversubscription, explanation.disjoint_paths, explanation.cut.gbps) == (
        2,
        1,
        300,
    )


def test_oversubscription_between_pods_counts():
    cables = [(f"h{pod}{host}", f"l{pod}", 100) for pod in "ab" for host in range(7)]
    cables += [(f"l{pod}", f"s{pod}", 700) for pod in "ab"] + [
        (f"s{pod}", "c0", 100) for pod in "ab"
    ]
    assert Engine(wired(cables)).explain(INTACT).oversubscription == 7


def test_an_unroutable_fabric_names_two_hosts_with_no_path():
    explanation = Engine(wired(leaf_spine_cables())).explain(failing("link:l0:3", "link:l1:4"))
    assert set(explanation.unroutable_pair) == {"h00", "h10"}


def test_without_rates_only_the_count_of_paths_is_known():
    explanation = Engine(wired(leaf_spine_cables(gbps=None))).explain(INTACT)
    assert (explanation.cut, explanation.worst_leaf, explanation.oversubscription) == (
        None,
        None,
        None,
    )
    assert explanation.disjoint_paths == 2

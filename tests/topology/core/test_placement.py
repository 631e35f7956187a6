import pytest

from fabricops.common.errors import InputError
from tests.topology.core.planner.fabrics import clos, designed
from topology.core.placement import placement_rules


def test_a_job_under_one_leaf_is_proven_safe_from_spines():
    rule = placement_rules(clos(), 4)[0]
    assert rule.text == (
        "If any one spine fails, a job of 4 nodes inside one leaf group keeps its bandwidth "
        "in 4 of 4 leaf groups (proven)."
    )
    assert rule.groups[0].hosts == ("gpu11", "gpu12", "gpu13", "gpu14")


def test_a_job_that_needs_every_uplink_is_slowed():
    (rule,) = placement_rules(clos(), 16, pattern="ring")
    assert (rule.level, rule.groups[0].keeps, rule.groups[0].bandwidth_share) == (
        "fabric",
        False,
        0.75,
    )
    assert placement_rules(clos(), 16, pattern="ring", keep=0.75)[0].groups[0].keeps


def test_a_job_inside_a_pod_does_not_need_the_cores():
    pod, fabric = placement_rules(
        designed("fat-tree", 16, radix=4, gpus_per_node=1), 4, against="core"
    )
    assert [group.keeps for group in pod.groups] == [True] * 4
    assert (pod.level, fabric.level) == ("pod", "fabric")


def test_the_victims_of_a_named_failure_are_left_out():
    rule = placement_rules(clos(), 4, against="device:leaf1")[0]
    assert [group.hosts[0] for group in rule.groups] == ["gpu21", "gpu31", "gpu41"]


def test_nowhere_is_safe_from_any_leaf():
    assert all(
        rule.text.endswith("can be killed.") for rule in placement_rules(clos(), 4, against="leaf")
    )


def test_a_missing_rate_is_not_a_keep():
    (rule,) = placement_rules(clos(rates={(1, 1): None}), 16)
    assert (rule.groups[0].keeps, rule.groups[0].bandwidth_share) == (False, None)


def test_a_job_with_no_room_has_no_rule_and_a_bad_size_is_refused():
    assert placement_rules(clos(), 17) == []
    with pytest.raises(InputError, match="at least 2"):
        placement_rules(clos(), 1)

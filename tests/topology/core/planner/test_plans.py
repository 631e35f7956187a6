import pytest

from fabricops.common.errors import InputError
from fabricops.common.progress import Progress, listening
from tests.topology.core.planner.fabrics import (
    clos,
    designed,
    failing,
    of_role,
    rails_joined_at_the_cores,
    spines,
)
from topology.core.planner import ImpossiblePlanError, plan_waves
from topology.core.planner.search import PLACING
from topology.core.safety import assess


def sizes(plan):
    return [len(wave.targets) for wave in plan.waves]


@pytest.mark.parametrize(("reserve", "expected"), [(None, [3, 3, 3, 3, 3, 1]), ("spine", [2] * 8)])
def test_sixteen_spines_at_a_floor_of_80_percent(reserve, expected):
    engine = designed("rail-optimised", 128)
    plan = plan_waves(
        engine, of_role(engine, "spine"), floor=0.8, reserve=reserve, minutes_per_device=20
    )
    assert sizes(plan) == expected
    assert (plan.lower_bound, plan.duration_minutes) == (len(expected), 20 * len(expected))


@pytest.mark.parametrize(("role", "size"), [("spine", 16), ("core", 8)])
def test_three_tiers_take_four_waves_at_75_percent_and_the_gate_agrees(role, size):
    engine = designed("fat-tree", 512, radix=16, gpus_per_node=1)
    plan = plan_waves(engine, of_role(engine, role), floor=0.75)
    assert (sizes(plan), plan.lower_bound) == ([size] * 4, 4)
    assert {assess(engine, wave.targets, floor=0.75).answer for wave in plan.waves} == {"go"}


def test_a_reserve_among_many_unlike_switches_is_kept():
    engine = designed("fat-tree", 144, radix=12, gpus_per_node=1)
    plan = plan_waves(engine, of_role(engine, "spine"), floor=0.5, reserve="spine")
    assert sizes(plan) == [8, 8, 8]
    assert min(wave.worst_share for wave in plan.waves) >= 0.5


def test_spines_that_cannot_go_by_planes_are_staggered():
    engine = rails_joined_at_the_cores(pods=2, rails=4)
    plan = plan_waves(engine, of_role(engine, "spine"), floor=0.5)
    assert len(plan.waves) <= 4


def test_the_canary_is_the_first_target_alone():
    plan = plan_waves(clos(), spines(3, 1, 2, 4), floor=0.5, canary=True)
    assert plan.waves[0].targets == ("device:spine3",)
    assert (sizes(plan), plan.lower_bound) == ([1, 2, 1], 3)


def test_progress_counts_each_target_once():
    steps = []
    with listening(steps.append):
        plan_waves(clos(), spines(1, 2, 3, 4), floor=0.5)
    assert {(step.done, step.total) for step in steps if step.stage == PLACING} == {(0, 4), (2, 4)}
    assert steps[-1] == Progress("Working out what each wave leaves", 1, 2)


def test_a_present_fault_makes_the_waves_smaller():
    plan = plan_waves(clos(), spines(1, 2, 3), floor=0.5, present=failing("device:spine4"))
    assert sizes(plan) == [1, 1, 1]
    assert plan.waves[0].impact.share == pytest.approx(0.5)


def test_a_refusal_names_the_target_and_the_constraint():
    with pytest.raises(
        ImpossiblePlanError, match=r"spine1 can never go.*Bisection would be 75%.*floor of 80%"
    ):
        plan_waves(clos(), spines(1, 2), floor=0.8)
    with pytest.raises(ImpossiblePlanError, match="If spine2 also fails"):
        plan_waves(clos(), spines(1, 2), floor=0.75, reserve="spine")


def test_a_missing_rate_gives_no_plan():
    with pytest.raises(ImpossiblePlanError, match=r"cannot be shown to be safe.*no rate"):
        plan_waves(clos(rates={(1, 1): None}), spines(2), floor=0.1)


def test_a_leaf_is_refused_with_an_offer_to_empty_its_hosts():
    with pytest.raises(ImpossiblePlanError, match="cordon and empty its 4 hosts") as refusal:
        plan_waves(clos(), ["device:leaf2"], floor=0.5)
    assert refusal.value.hosts_to_empty == ("gpu21", "gpu22", "gpu23", "gpu24")


@pytest.mark.parametrize(("floor", "expected"), [(0.9, [8] * 4), (0.5, [16] * 2)])
def test_leaves_that_share_hosts_go_together_and_the_floor_bounds_the_hosts_emptied(
    floor, expected
):
    engine = designed("rail-optimised", 128)
    plan = plan_waves(engine, of_role(engine, "leaf"), floor=floor, empty_hosts=True)
    assert sizes(plan) == expected
    for wave in plan.waves:
        assert len(wave.hosts_to_empty) == 4 * len(wave.targets)
        assert assess(engine, wave.targets, emptied=wave.hosts_to_empty, floor=floor).answer == "go"


@pytest.mark.parametrize(
    ("targets", "options", "cause"),
    [
        ([], {}, "from 1 to"),
        (spines(9), {}, "has no"),
        (spines(1), {"reserve": "ups"}, "Choose from compute, leaf, link, spine"),
        (spines(1), {"floor": 80}, "between 0 and 1"),
        (spines(1), {"minutes_per_device": float("nan")}, "Minutes"),
    ],
)
def test_bad_input_is_refused(targets, options, cause):
    with pytest.raises(InputError, match=cause):
        plan_waves(clos(), targets, **{"floor": 0.5} | options)

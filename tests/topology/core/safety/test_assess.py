from itertools import product

import msgspec
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.topology.core.planner.fabrics import (
    clos,
    designed,
    failing,
    of_role,
    parts_of,
    plain_rule,
    rails_joined_at_the_cores,
    spines,
    uneven_fabrics,
)
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.figures import Bracket
from topology.core.safety import assess

SLOW_UPLINK = Scenario(slow_gbps={"link:leaf1:up1": 100})


def test_a_share_that_equals_the_floor_is_a_go():
    assert assess(clos(), spines(1), floor=0.75).answer == "go"
    assert assess(clos(), spines(1), floor=0.76).cause == "floor"


def test_two_changes_that_are_each_safe_are_not_safe_together():
    others = {"harmless": [spines(1)], "CHG-2": [spines(1), spines(2)], "empty": []}
    found = assess(clos(), spines(1), others=others, floor=0.75)
    assert (found.answer, found.answer_alone, found.together_with) == ("no-go", "go", ("CHG-2",))
    assert (
        found.reason
        == "Together with CHG-2, bisection would be 50% of healthy, under the floor of 75%."
    )


def test_the_waves_of_another_change_are_never_out_together():
    found = assess(
        clos(), spines(1), others={"CHG-2": [spines(2), spines(3), spines(4)]}, floor=0.5
    )
    assert (found.answer, found.combinations_judged) == ("go", 4)


def test_another_change_that_would_hide_a_slow_link_is_not_counted_on():
    engine = clos()
    assert (
        assess(engine, spines(1), present=SLOW_UPLINK.failing(spines(2)), floor=0.5).answer == "go"
    )
    found = assess(engine, spines(2), present=SLOW_UPLINK, others={"CHG-2": [spines(1)]}, floor=0.5)
    assert (found.answer, found.together_with) == ("no-go", ())


def test_a_wave_that_is_safe_only_when_it_is_all_out_is_refused():
    found = assess(clos(), spines(1, 2), present=SLOW_UPLINK, floor=0.5)
    assert (found.answer, found.out) == ("no-go", ("device:spine2",))
    assert found.reason.startswith("Part-way, with only spine2 out")


def test_adaptive_routing_steers_round_the_slow_link_part_way():
    assert (
        assess(clos(routing="adaptive"), spines(1, 2), present=SLOW_UPLINK, floor=0.5).answer
        == "go"
    )


def test_samples_of_a_large_wave_find_the_last_core_of_a_group():
    engine = designed("fat-tree", 512, radix=16, gpus_per_node=1)
    wave = of_role(engine, "core")[:12]
    assert engine.impact(failing(*wave)).share > 0.6
    found = assess(engine, wave, floor=0.6)
    assert (found.answer, len(found.out)) == ("no-go", 11)


def test_samples_of_a_large_wave_find_the_last_way_from_a_core_into_a_pod():
    engine = rails_joined_at_the_cores()
    plane = [name for name in of_role(engine, "spine") if name.endswith("-0")]
    assert engine.impact(failing(*plane)).share >= 0.75
    found = assess(engine, plane, floor=0.5)
    assert (found.answer, len(found.out)) == ("no-go", 5)


def test_samples_of_a_large_wave_find_a_narrowed_plane_that_draws_its_full_part():
    engine = rails_joined_at_the_cores()
    wave = spines("0-0-1", "1-0-1", "1-1-1", "1-5-0", "1-5-1", "2-0-3", "2-4-1", "2-5-3")
    # With the rest of its plane up, the pod that has lost three spines of that plane is worst off.
    least = engine.impact(
        failing(*(name for name in wave if name not in spines("0-0-1", "2-4-1")))
    ).share
    found = assess(engine, wave, floor=0.67)
    assert engine.impact(failing(*wave)).share > 0.67
    assert (found.answer, found.impact.share) == ("no-go", least)


def test_a_reserve_tells_twins_in_different_racks_apart():
    racks = {name: {"rack": rack} for name, rack in zip(spines(1, 2, 3, 4), "aabc", strict=True)}
    engine = clos(needs=racks)
    assert assess(engine, spines(1), floor=0.5, reserve="rack").answer == "go"
    found = assess(engine, spines(3), floor=0.5, reserve="Rack")
    assert (found.answer, found.reserve_failure) == ("no-go", "rack:a")


def test_hosts_that_are_already_lost_do_not_count_but_their_capacity_does():
    engine, present = clos(), failing("link:gpu11:1")
    found = assess(engine, spines(1), present=present, floor=0.5)
    assert (found.answer, found.hosts_lost) == ("go", ())
    assert found.impact == engine.impact(present.failing(spines(1)), 0.5, present=present)
    assert assess(engine, ["device:leaf1"], present=present, floor=0).hosts_lost == (
        "gpu12",
        "gpu13",
        "gpu14",
    )


def test_a_degraded_host_counts_again_only_if_it_loses_more():
    engine = designed("rail-optimised", 8, radix=8, gpus_per_node=2)
    present = failing("link:gpu001:1")
    assert assess(engine, ["device:spine01"], present=present, floor=0.2).answer == "go"
    assert assess(engine, ["link:gpu001:2"], present=present, floor=0).hosts_lost == ("gpu001",)
    assert assess(engine, ["link:gpu002:2"], present=present, floor=0).hosts_degraded == ("gpu002",)


def test_another_change_may_empty_its_own_hosts():
    wave = failing("device:leaf1").emptying(["gpu11", "gpu12", "gpu13", "gpu14"])
    assert assess(clos(), spines(1), others={"leaves": [wave]}, floor=0.7).answer == "go"
    assert (
        assess(clos(), spines(1), others={"leaves": [wave.failed]}, floor=0.7).cause == "hosts-lost"
    )


def test_a_missing_rate_is_unknown_unless_hosts_are_lost():
    engine = clos(rates={(1, 1): None})
    assert assess(engine, spines(2), floor=0).answer == "unknown"
    assert assess(engine, ["device:leaf2"], floor=0).answer == "no-go"


@pytest.mark.parametrize(("floor", "answer"), [(0.25, "unknown"), (0.75, "no-go")])
def test_a_search_that_is_cut_short_is_never_a_go(floor, answer):
    found = assess(
        clos(),
        spines(1),
        others={"a": [spines(2)], "b": [spines(3)]},
        floor=floor,
        max_combinations=2,
    )
    assert (found.answer, found.combinations_judged, found.combinations_possible) == (answer, 2, 4)


class Vague(Engine):
    """Knows the bisection of a damaged fabric only within 10%, unless `closes` and asked to be thorough."""

    closes = False

    def evaluate(self, scenario=INTACT, *, thorough=False, any_order=False):
        figures = super().evaluate(scenario, any_order=any_order)
        if not scenario.failed or (thorough and self.closes):
            return figures
        exact = figures.bisection_gbps.low
        return msgspec.structs.replace(
            figures, bisection_gbps=Bracket(0.9 * exact, 1.1 * exact), bisection_loss_gbps=None
        )


@pytest.mark.parametrize(
    ("closes", "floor", "cause"),
    [(False, 0.7, "bracket"), (True, 0.7, None), (True, 0.8, "floor"), (False, 0.9, "floor")],
)
def test_a_floor_inside_a_bracket_is_unknown_until_the_bracket_closes(closes, floor, cause):
    engine = Vague(clos().fabric)
    engine.closes = closes
    assert assess(engine, spines(1), floor=floor).cause == cause


@settings(derandomize=True, deadline=None, max_examples=20)
@given(uneven_fabrics(), st.sampled_from([0.15, 0.3, 0.5]), st.data())
def test_the_answer_is_that_of_trying_every_state(engine, floor, data):
    assume(engine.healthy.routable)
    names = [
        name for name in engine.failures.names() if "gpu" not in name and "device:leaf" not in name
    ]
    wave = st.frozensets(st.sampled_from(names), min_size=1, max_size=2)
    step, others = (
        data.draw(wave),
        data.draw(st.dictionaries(st.sampled_from("ab"), st.lists(wave, max_size=2))),
    )
    choices = [
        [frozenset(), *(part for wave in waves for part in parts_of(wave))]
        for waves in others.values()
    ]
    is_safe = plain_rule(engine, floor)
    safe = all(is_safe(part.union(*rest)) for part in parts_of(step) for rest in product(*choices))
    assert (assess(engine, step, others=others, floor=floor).answer == "go") == safe

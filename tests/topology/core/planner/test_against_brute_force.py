import random
from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.topology.core.capacity.samples import leaf_spine_cables, wired, with_storage_and_managers
from tests.topology.core.planner.fabrics import (
    designed,
    of_role,
    parts_of,
    plain_rule,
    uneven_fabrics,
)
from topology.core.capacity.engine import Engine
from topology.core.planner import ImpossiblePlanError, plan_waves
from topology.core.planner.bounds import lower_bound
from topology.core.planner.checker import Checker
from topology.core.safety import assess
from topology.core.safety.reserve import reserve_names
from topology.core.safety.rule import SafetyRule


def check_against_brute_force(engine, targets, floor, reserve):
    state_is_safe = plain_rule(
        engine, floor, reserve_names(engine.failures, reserve) if reserve else ()
    )

    @cache
    def is_safe(wave):
        return all(is_safe(wave - {name}) for name in wave if len(wave) > 1) and state_is_safe(wave)

    @cache
    def fewest(left):
        return left and 1 + min(
            fewest(left - wave) or 0 for wave in parts_of(left) if is_safe(wave)
        )

    stuck = [target for target in targets if not is_safe(frozenset([target]))]
    if stuck:
        with pytest.raises(ImpossiblePlanError) as refusal:
            plan_waves(engine, targets, floor=floor, reserve=reserve)
        assert refusal.value.target in stuck
        return
    plan = plan_waves(engine, targets, floor=floor, reserve=reserve)
    assert sorted(target for wave in plan.waves for target in wave.targets) == sorted(targets)
    assert all(is_safe(frozenset(wave.targets)) for wave in plan.waves)
    assert all(
        assess(engine, wave.targets, floor=floor, reserve=reserve).answer == "go"
        for wave in plan.waves
    )
    assert plan.lower_bound <= len(plan.waves) == fewest(frozenset(targets))
    checker = Checker(
        SafetyRule(engine, targets, floor=floor, reserve=reserve), targets, empty_hosts=False
    )
    assert lower_bound(checker, targets) <= len(plan.waves)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    uneven_fabrics(),
    st.sampled_from([0.2, 0.35, 0.5, 0.65]),
    st.sampled_from([None, None, "spine", "rack"]),
)
def test_plans_for_spines_are_safe_and_shortest(engine, floor, reserve):
    assume(engine.healthy.routable)
    check_against_brute_force(engine, of_role(engine, "spine"), floor, reserve)


@settings(derandomize=True, deadline=None, max_examples=10)
@given(uneven_fabrics(), st.sampled_from([0.3, 0.5]), st.data())
def test_plans_for_a_mix_of_links_racks_and_spines_are_safe_and_shortest(engine, floor, data):
    assume(engine.healthy.routable)
    names = [
        name for name in engine.failures.names() if "gpu" not in name and "device:leaf" not in name
    ]
    targets = data.draw(st.lists(st.sampled_from(names), min_size=3, max_size=5, unique=True))
    check_against_brute_force(engine, targets, floor, None)


@pytest.mark.parametrize(
    ("role", "floor", "reserve"),
    [("spine", 0.5, None), ("core", 0.5, None), ("core", 0.25, "core")],
)
def test_plans_on_three_tiers_are_safe_and_shortest(role, floor, reserve):
    engine = designed("fat-tree", 16, radix=4, gpus_per_node=1)
    check_against_brute_force(engine, of_role(engine, role), floor, reserve)


@pytest.mark.parametrize("seed", range(12))
def test_plans_around_storage_and_managers_are_safe_and_shortest(seed):
    rng = random.Random(seed)
    side = [(f"l{leaf}", f"s{spine}", 100) for leaf in (2, 3, 4) for spine in range(3)]
    engine = Engine(with_storage_and_managers(wired(leaf_spine_cables(2, 3) + side), rng))
    floor, reserve = rng.choice([0.1, 0.3, 0.6]), rng.choice([None, None, "spine"])
    switches = [*of_role(engine, "spine"), "device:l2", "device:l3", "device:l4"]
    check_against_brute_force(engine, switches, floor, reserve)
    is_safe = plain_rule(engine, floor, reserve_names(engine.failures, reserve) if reserve else ())
    if able := [name for name in switches if is_safe(frozenset([name]))]:
        check_against_brute_force(engine, able, floor, reserve)

"""Bounds that stand for many states, against trying each of those states."""

import random
from functools import cache

import msgspec
import pytest

from tests.topology.core.planner.fabrics import (
    clos,
    designed,
    failing,
    of_role,
    parts_of,
    rails_joined_at_the_cores,
)
from topology.core.capacity.ecmp import ecmp_rate
from topology.core.capacity.engine import Engine
from topology.core.capacity.network import merge
from topology.core.capacity.paths import Moves, uniform_demand
from topology.core.capacity.wiring import Wiring
from topology.core.fabric import Instance, Service
from topology.core.failures import INTACT, Scenario
from topology.core.planner import plan_waves
from topology.core.safety import assess, overlaps, partial, proof
from topology.core.safety.proof import SafetyProof
from topology.core.safety.rule import SafetyRule


@cache
def shapes():
    tree = designed("fat-tree", 54, radix=6, gpus_per_node=1)
    return [
        tree,
        Engine(msgspec.structs.replace(tree.fabric, detours=True)),
        designed("fat-tree", 48, radix=8, gpus_per_node=1),
        designed("rail-optimised", 24, radix=8, gpus_per_node=2),
        rails_joined_at_the_cores(pods=3, rails=2, planes=3),
        clos(spines=6),
    ]


def ecmp_gbps(engine, scenario):
    """Without the other figures, which take far longer."""
    network = merge(Wiring(engine.failures).state(scenario))
    return ecmp_rate(
        network, Moves(network).batches(uniform_demand(network.size[network.hosts]))
    ).gbps


def upper_links(engine):
    devices = engine.fabric.devices_by_name
    return [link.failure_name for link in engine.fabric.links if devices[link.a].is_switch]


def pod_spines(pod, *numbers):
    return [f"device:p{pod:02}-spine{number:02}" for number in numbers]


def routed(engine, routing):
    return Engine(msgspec.structs.replace(engine.fabric, routing=routing))


def three_tiers():
    return designed("fat-tree", 512, radix=16, gpus_per_node=1)


@pytest.mark.parametrize("shape", range(6))
def test_no_part_of_an_outage_has_an_ecmp_rate_under_its_bound(shape):
    engine, rng, bounded = shapes()[shape], random.Random(shape), 0
    links, switches = upper_links(engine), of_role(engine, "spine") + of_role(engine, "core")
    for _ in range(8):
        present = Scenario(
            frozenset(rng.sample(links, 2)),
            dict.fromkeys(rng.sample(links, rng.randint(0, 2)), 200),
        )
        names = rng.sample(switches, count := rng.randint(1, 4)) + rng.sample(links, 4 - count)
        if (least := engine.least_ecmp_gbps(present, names)) is not None:
            bounded += 1
            states = [present, *map(present.failing, parts_of(names))]
            assert least <= min(ecmp_gbps(engine, state) for state in states) + 1e-6
    assert bounded


def test_with_nothing_in_doubt_the_bound_is_the_rate_and_with_a_host_in_doubt_there_is_none():
    engine = shapes()[3]
    assert engine.least_ecmp_gbps(INTACT, []) == pytest.approx(engine.healthy.alltoall_ecmp_gbps)
    assert engine.least_ecmp_gbps(INTACT, of_role(engine, "leaf")[:1]) is None


@pytest.mark.parametrize("role", ["spine", "core"])
def test_a_wave_of_many_switches_is_proven_without_a_loss_of_margin(role):
    engine = three_tiers()
    wave = [
        name
        for name in of_role(engine, role)
        if name.endswith(("01", "02") if role == "spine" else "01")
    ]
    found = assess(engine, wave, floor=0.75)
    assert (found.answer, found.impact.share) == ("go", pytest.approx(0.75))


def test_a_large_wave_that_nothing_proves_is_unknown_and_is_never_planned(monkeypatch):
    monkeypatch.setattr(partial, "MAX_PARTIAL_STATES", 3)
    monkeypatch.setattr(partial, "BUDGET_SHARES", 10**6)
    engine = routed(shapes()[0], "static")
    wave = [name for name in of_role(engine, "spine") if name.endswith("01")][:4]
    found = assess(engine, wave, floor=0.01)
    assert (found.answer, found.cause) == ("unknown", "partly-out")
    assert len(plan_waves(engine, wave, floor=0.01).waves) == 2


def test_leaves_whose_hosts_are_emptied_need_no_proof_of_their_parts():
    engine = routed(designed("rail-optimised", 128), "static")
    assert (
        assess(
            engine, of_role(engine, "leaf")[:16], emptied=engine.fabric.hosts[:64], floor=0.5
        ).answer
        == "go"
    )


@pytest.mark.parametrize("routing", ["ecmp", "adaptive"])
@pytest.mark.parametrize("reserve", ["spine", "core"])
def test_reserved_failures_in_groups_give_the_answer_of_trying_each(monkeypatch, routing, reserve):
    monkeypatch.setattr(proof, "FEW_RESERVED", 0)
    engine = routed(shapes()[0], routing)
    state, present = failing(*pod_spines(1, 1)), failing(upper_links(engine)[-1])
    least = (
        SafetyRule(engine, state.failed, floor=0, reserve=reserve, present=present)
        .judge(state)
        .impact.share
    )
    for floor in (least / 2, least - 0.01, least + 0.05):
        rule = SafetyRule(engine, state.failed, floor=floor, reserve=reserve, present=present)
        found = SafetyProof(rule).of_state(state)
        assert (found.answer == "go") == (floor < least)
        assert found.answer != "go" or found.impact.share <= least + 0.01


def test_eight_overlapping_changes_get_a_definite_answer():
    others = {f"CHG-{pod}": [pod_spines(pod, 1), pod_spines(pod, 2, 3)] for pod in range(2, 9)}
    found = assess(three_tiers(), pod_spines(1, 2, 3), others=others, floor=0.6)
    assert (found.answer, found.combinations_judged) == ("go", 3**7)
    found = assess(three_tiers(), pod_spines(1, 2, 3), others=others, floor=0.7)
    assert (found.answer, found.answer_alone) == ("no-go", "go")
    assert three_tiers().impact(failing(*found.out)).share < 0.7


@pytest.mark.parametrize("seed", range(2))
def test_proving_combinations_together_gives_the_answers_of_judging_each(monkeypatch, seed):
    rng, engine = random.Random(seed), shapes()[2]
    switches = of_role(engine, "spine") + of_role(engine, "core")
    manager = Service(
        "manager", tuple(Instance(name.removeprefix("device:")) for name in switches[:2])
    )
    engine = Engine(msgspec.structs.replace(engine.fabric, services=(manager,)))
    others = {label: [rng.sample(switches, 1) for _ in range(2)] for label in "ab"}
    others["c"] = [
        failing(of_role(engine, "leaf")[0]).emptying(engine.fabric.hosts[:4]),
        rng.sample(switches, 1),
    ]
    floor, step = rng.choice([0.2, 0.4, 0.55]), rng.sample(switches[:4], 1)
    together = assess(engine, step, others=others, floor=floor)
    monkeypatch.setattr(overlaps, "FEW_COMBINATIONS", 27)
    each = assess(engine, step, others=others, floor=floor)
    assert [found.answer for found in together.findings] == [
        found.answer for found in each.findings
    ]
    assert together.combinations_judged == 27

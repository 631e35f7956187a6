"""Results that are shared or updated are those that a fresh evaluation gives."""

import random
from itertools import product

import pytest

from tests.topology.core.capacity.brute_force import BruteForce
from tests.topology.core.capacity.samples import (
    failing,
    leaf_spine_cables,
    wired,
    with_storage_and_managers,
)
from topology.core.capacity import engine as engine_module
from topology.core.capacity.ecmp import ecmp_rate
from topology.core.capacity.engine import Engine
from topology.core.capacity.network import merge
from topology.core.capacity.paths import AllToAll
from topology.core.capacity.tiers import tiered_load
from topology.core.capacity.wiring import Wiring
from topology.core.failures import INTACT
from topology.core.generate import Design, generate, wear
from topology.core.generate.build import with_twin_port_optics

DESIGNS = [
    Design("rail-optimised", nodes=14, radix=8, gpus_per_node=2, nodes_per_pod=4),
    Design("fat-tree", nodes=27, radix=6, gpus_per_node=1),
]


def exact_part(figures):
    counts = figures.hosts_lost, figures.hosts_degraded, figures.storage_lost
    return *counts, figures.routable, figures.alltoall_ecmp_gbps, figures.storage_gbps


@pytest.mark.parametrize(("design", "is_worn"), list(product(DESIGNS, [False, True])))
def test_a_sweep_agrees_with_evaluate(design, is_worn, as_if_large):
    engine = Engine(wear(generate(design), seed=2) if is_worn else generate(design))
    base = failing(engine.failures.names()[0]) if is_worn else INTACT
    swept = list(engine.sweep(base=base))
    assert sorted(name for name, _ in swept) == sorted(engine.failures.names())
    for name, figures in random.Random(0).sample(swept, 40):
        fresh = engine.evaluate(base.failing([name]))
        assert exact_part(figures) == pytest.approx(exact_part(fresh))
        for field in ("bisection_gbps", "alltoall_ideal_gbps"):
            one, other = getattr(figures, field), getattr(fresh, field)
            assert max(one.low, other.low) <= min(one.high, other.high) + 1e-5


@pytest.mark.parametrize(
    "design", [*DESIGNS, Design("fat-tree", nodes=48, radix=8, gpus_per_node=1)]
)
def test_optics_of_two_cables_are_updated_to_what_evaluate_gives(design, as_if_large):
    engine = Engine(with_twin_port_optics(wear(generate(design), seed=2)))
    names = random.Random(0).sample(
        sorted(name for name in engine.failures.domains if "optic" in name), 25
    )
    for name, figures in engine.sweep(names):
        fresh = engine.evaluate(failing(name))
        assert exact_part(figures) == pytest.approx(exact_part(fresh))
        for field in ("bisection_gbps", "alltoall_ideal_gbps"):
            one, other = getattr(figures, field), getattr(fresh, field)
            assert max(one.low, other.low) <= min(one.high, other.high) + 1e-5


@pytest.mark.parametrize("seed", range(2))
def test_a_sweep_shares_and_updates_no_result_that_storage_changes(seed, as_if_large):
    engine = Engine(with_storage_and_managers(generate(DESIGNS[seed]), random.Random(seed)))
    base = failing(random.Random(seed).choice(engine.fabric.links).failure_name)
    for name, figures in engine.sweep(base=base):
        assert exact_part(figures) == pytest.approx(
            exact_part(engine.evaluate(base.failing([name])))
        )


def test_switches_that_only_look_alike_do_not_share_a_result():
    # Every leaf has two spines and every spine two leaves, but in rings of different lengths.
    rings = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4), (4, 2)]
    cables = [(f"l{leaf}", f"s{spine}", 100) for leaf, spine in rings]
    cables += [(f"s{spine}", "c0", 100) for spine in range(5)] + [
        (f"h{leaf}", f"l{leaf}", 400) for leaf in range(5)
    ]
    fabric = wired(cables)
    swept = dict(Engine(fabric).sweep([f"device:s{spine}" for spine in range(5)]))
    assert swept["device:s0"].alltoall_ecmp_gbps != swept["device:s2"].alltoall_ecmp_gbps
    for name, figures in swept.items():
        BruteForce(fabric, failing(name)).check(figures)


def test_the_second_feed_takes_down_what_the_first_spared():
    engine = Engine(wired(leaf_spine_cables(), {"l0": {"power": ("a", "b")}}))
    assert dict(engine.sweep(["power:b"]))["power:b"].hosts_lost == 0
    assert dict(engine.sweep(["power:b"], failing("power:a")))["power:b"].hosts_lost == 2


def test_of_equal_parts_the_one_with_the_first_host_survives():
    fabric = wired(
        [(f"h{side}{host}", f"l{side}", 100) for side, host in product("01", "01")]
        + [("l0", "l1", 100)]
    )
    for name, figures in Engine(fabric).sweep(base=failing("link:l0:3")):
        BruteForce(fabric, failing("link:l0:3", name)).check(figures)


@pytest.fixture
def evaluations(monkeypatch):
    calls, analyse = [], engine_module.analyse
    monkeypatch.setattr(
        engine_module,
        "analyse",
        lambda *args, **options: calls.append(1) or analyse(*args, **options),
    )
    return calls


def test_a_new_fabric_takes_one_evaluation_for_each_kind_of_failure(evaluations):
    swept = dict(Engine(generate(Design("rail-optimised", nodes=512))).sweep())
    assert len(swept) > 12_000
    assert len(evaluations) < 20
    assert all(
        figures.bisection_gbps.high <= figures.bisection_gbps.low * 1.01
        for figures in swept.values()
    )


def test_a_worn_fabric_has_its_cables_updated_to_within_one_percent(evaluations):
    fabric = wear(generate(Design("rail-optimised", nodes=512)), seed=1)
    names = [link.failure_name for link in fabric.links if link.a not in fabric.hosts]
    engine = Engine(fabric)
    swept = dict(engine.sweep(names))
    assert len(evaluations) == 2
    assert all(
        figures.bisection_gbps.high <= figures.bisection_gbps.low * 1.01
        for figures in swept.values()
    )
    for name in random.Random(0).sample(names, 15):
        assert exact_part(swept[name]) == pytest.approx(exact_part(engine.evaluate(failing(name))))
    assert dict(Engine(fabric).sweep(names[-50:])) == {name: swept[name] for name in names[-50:]}


@pytest.mark.parametrize("seed", range(6))
def test_loads_found_by_tiers_are_those_found_step_by_step(seed):
    rng = random.Random(seed)
    engine = Engine(generate(DESIGNS[seed % 2]))
    for count in range(0, 40, 3):
        scenario = failing(*rng.sample(engine.failures.names(), count))
        network = merge(Wiring(engine.failures).state(scenario))
        if network.host_count > 1:
            expected, load = (
                ecmp_rate(network, AllToAll(network).batches()).load,
                tiered_load(network),
            )
            assert load is None if expected is None else load == pytest.approx(expected)

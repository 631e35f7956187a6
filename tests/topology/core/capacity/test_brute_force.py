"""On random small fabrics, every figure agrees with its definition."""

import math
import os
import random

import networkx as nx
import pytest

from tests.topology.core.capacity.brute_force import BruteForce
from tests.topology.core.capacity.samples import random_case
from topology.core.capacity import effort, paths
from topology.core.capacity.engine import Engine
from topology.core.capacity.halving import branched_halves
from topology.core.capacity.hubs import hub_flow
from topology.core.capacity.network import merge
from topology.core.capacity.sharing import Collective
from topology.core.capacity.trees import tree_bound
from topology.core.capacity.wiring import Wiring
from topology.core.failures import FailureIndex, Scenario
from topology.core.management import surviving_instances

# Raise this after a change to a proof.
CASES = int(os.environ.get("CAPACITY_CASES", "60"))


@pytest.mark.parametrize("seed", range(CASES))
def test_thorough_figures_are_exact(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(effort, "THOROUGH", effort.THOROUGH._replace(switches_to_enumerate=-1))
    fabric, scenario = random_case(seed)
    figures = Engine(fabric).evaluate(scenario, thorough=True)
    BruteForce(fabric, scenario).check(figures)
    for bracket in filter(None, [figures.bisection_gbps, figures.alltoall_ideal_gbps]):
        assert bracket.low == pytest.approx(bracket.high, rel=1e-5)


@pytest.mark.parametrize("seed", range(CASES, 3 * CASES))
def test_cheap_bounds_hold_the_truth(seed, as_if_large, monkeypatch):
    if seed % 5 == 0:
        monkeypatch.setattr(paths, "BATCH_STEPS", 1)
    fabric, scenario = random_case(seed)
    engine, truth = Engine(fabric), BruteForce(fabric, scenario)
    truth.check(engine.evaluate(scenario))
    affected = engine.affected_hosts(scenario)
    assert (affected.lost, affected.degraded) == (truth.lost, truth.degraded)
    if truth.is_rated and len(truth.hosts) > 1:
        network = merge(Wiring(FailureIndex(fabric)).state(scenario))
        bounds = [tree_bound(network)]
        for flow in filter(None, [hub_flow(network), hub_flow(network, hub_flow(network))]):
            bounds += [
                flow.gbps,
                branched_halves(network.size[network.hosts], flow.held, math.inf, 1000),
            ]
        assert max(bounds) <= truth.bisection_gbps + 1e-6


@pytest.mark.parametrize("seed", range(CASES))
def test_a_share_is_never_above_the_true_one(seed, as_if_large):
    fabric, scenario = random_case(seed)
    impact = Engine(fabric).impact(scenario)
    after, before = (
        BruteForce(fabric, scenario),
        BruteForce(fabric, Scenario(emptied=scenario.emptied)),
    )
    if after.is_rated and before.is_rated:
        assert impact.bisection_share * before.bisection_gbps <= after.bisection_gbps + 1e-5
        rate = "ideal_gbps" if fabric.routing == "adaptive" else "ecmp_gbps"
        assert impact.alltoall_share * getattr(before, rate) <= getattr(after, rate) + 1e-4
    elif not after.is_rated and len(after.hosts) > 1:
        assert impact.verdict not in ("healthy", "degraded")


@pytest.mark.parametrize("seed", range(CASES))
def test_rates_of_jobs_are_exact(seed):
    fabric, scenario = random_case(seed)
    engine, truth, rng = Engine(fabric), BruteForce(fabric, scenario), random.Random(seed)
    most = len(fabric.hosts)
    jobs = tuple(
        Collective(
            tuple(rng.sample(fabric.hosts, rng.randint(2, most))), rng.choice(["ring", "alltoall"])
        )
        for _ in range(rng.randint(1, 5) if most > 1 else 0)
    )
    rates = engine.fair_rates_gbps(scenario, jobs)
    assert rates == pytest.approx(truth.fair_gbps(jobs))
    adaptive = engine.fair_rates_gbps(scenario, jobs, adaptive=True)
    assert [rate and True for rate in adaptive] == [rate and True for rate in rates]
    if jobs and all(rates):
        assert min(rates) - 1e-5 <= min(adaptive) <= truth.best_common_gbps(jobs) + 1e-5


@pytest.mark.parametrize("seed", range(CASES))
def test_the_cut_shown_halves_the_hosts_and_gives_high(seed):
    fabric, scenario = random_case(seed)
    engine, truth = Engine(fabric), BruteForce(fabric, scenario)
    cut, bracket = (
        engine.explain(scenario).cut,
        engine.evaluate(scenario, thorough=True).bisection_gbps,
    )
    assert (cut is None) == (bracket is None)
    if cut and len(truth.hosts) > 1:
        links = {truth.index.link_indexes[name] for name in cut.links}
        assert sum(truth.gbps[link] for link in links) == pytest.approx(bracket.high)
        assert len(cut.hosts) == len(truth.hosts) // 2
        truth.graph.remove_edges_from([edge for edge in truth.graph.edges if edge[2] in links])
        reached = {
            name for host in cut.hosts for name in nx.node_connected_component(truth.graph, host)
        }
        assert reached & set(truth.hosts) == set(cut.hosts)


@pytest.mark.parametrize("seed", range(CASES // 6))
def test_a_sweep_holds_the_truth_for_every_name(seed, as_if_large):
    fabric, base = random_case(seed)
    for name, figures in Engine(fabric).sweep(base=base):
        BruteForce(fabric, base.failing([name])).check(figures)


@pytest.mark.parametrize("seed", range(0, 3 * CASES, 3))
def test_what_a_further_failure_adds_and_the_managers_that_it_leaves(seed):
    fabric, present = random_case(seed)
    engine = Engine(fabric)
    scenario = present.failing([random.Random(seed).choice(engine.failures.names())])
    before, after = BruteForce(fabric, present), BruteForce(fabric, scenario)
    added = engine.affected_hosts(scenario, present)
    assert (added.lost, added.storage_lost) == (
        after.lost - before.lost,
        after.storage_lost_since(before),
    )
    if after.hosts:
        left = surviving_instances(engine, scenario)["subnet-manager"]
        assert [each.device for each in left] == after.instances(fabric.services[0])

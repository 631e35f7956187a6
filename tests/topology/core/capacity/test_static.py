"""Static routing. The expected rates are those of OpenSM's tables; tests/lab compares with it directly."""

import random
from itertools import product

import pytest
from msgspec.structs import replace

from tests.topology.core.capacity.samples import failing, leaf_spine_cables, random_case, wired
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.figures import Bracket
from topology.core.generate import Design, generate, wear
from topology.core.jobs import PlacedJob, job_impacts
from topology.core.planner import ImpossiblePlanError, plan_waves
from topology.core.safety import assess


def two_tiers(leaves=8, spines=8, hosts=8, routing="static"):
    return Engine(wired(leaf_spine_cables(leaves, spines, hosts), routing=routing))


def three_tiers(cores=4):
    four = range(4)
    cables = [
        (f"h{pod}{leaf}{host}", f"l{pod}{leaf}", 100)
        for pod, leaf, host in product(four, four, four)
    ]
    cables += [
        (f"l{pod}{leaf}", f"s{pod}{plane}", 100) for pod, leaf, plane in product(four, four, four)
    ]
    cables += [
        (f"s{pod}{plane}", f"c{plane}{core}", 100)
        for pod, plane, core in product(four, four, range(cores))
    ]
    return Engine(wired(cables, routing="static"))


def static(engine, *failed):
    found = engine.evaluate(failing(*failed)).alltoall_static_gbps
    return pytest.approx((found.low, found.high), abs=0.01)


def test_one_spine_out_puts_two_hosts_on_one_downlink():
    engine = two_tiers()
    assert (static(engine), static(engine, "device:s0")) == ((100, 100), (56.25, 56.25))
    assert engine.impact(failing("device:s0")).verdict == "drain-jobs"
    assert engine.explain(failing("device:s0")).static_limiting_link.startswith("link:l")


def test_a_spine_that_was_passed_over_gets_more_of_the_next_leaf():
    assert static(two_tiers(6, 4, 12), "link:l0:13") == (24.65, 29.58)


def test_spines_that_each_miss_a_leaf_are_no_roots():
    assert static(two_tiers(6, 4, 12), "link:l1:13", "link:l3:14", "link:l4:15") == (9.86, 24.65)


def test_in_some_order_of_leaves_a_spine_sends_a_whole_pod_over_one_core():
    assert (static(three_tiers(4)), static(three_tiers(3))) == ((32.81, 100), (32.81, 65.62))


@pytest.mark.parametrize(("spines", "low"), [("00112233", 100), ("01230123", 58.75)])
def test_parallel_cables_fall_in_step_unless_their_ports_are_adjacent(spines, low):
    uplinks = [(f"l{leaf}", f"s{spine}", 100) for leaf, spine in product(range(6), spines)]
    assert static(Engine(wired(leaf_spine_cables(6, 0, 8) + uplinks, routing="static"))) == (
        low,
        100,
    )


def test_a_hosts_other_rails_do_not_relieve_the_leaf_that_lost_an_uplink():
    cables = [
        (f"h{unit}{host}", f"l{unit}{rail}", 100)
        for unit, host, rail in product(range(3), range(6), range(4))
    ]
    cables += [
        (f"l{unit}{rail}", f"s{spine}", 100)
        for unit, rail, spine in product(range(3), range(4), range(6))
    ]
    assert static(Engine(wired(cables, routing="static")), "link:l01:8") == (283.33, 283.33)


def test_other_routings_do_not_work_it_out():
    assert two_tiers(routing="adaptive").healthy.alltoall_static_gbps is None


@pytest.mark.parametrize("seed", range(60))
def test_on_any_fabric_it_is_known_where_ecmp_is_and_never_above_it(seed):
    fabric, scenario = random_case(seed)
    figures = Engine(replace(fabric, routing="static")).evaluate(scenario)
    found, ecmp = figures.alltoall_static_gbps, figures.alltoall_ecmp_gbps
    assert (found is None) == (ecmp is None)
    if found:
        assert 0 <= found.low <= found.high <= ecmp + 1e-5
        assert (found == Bracket(0, 0)) == (ecmp == 0)


@pytest.mark.parametrize(
    "design",
    [
        Design("leaf-spine", nodes=288, radix=24, gpus_per_node=1),
        Design("leaf-spine", nodes=24, radix=12, gpus_per_node=1),
        Design("rail-optimised", nodes=14, radix=8, gpus_per_node=2, nodes_per_pod=4),
        Design("fat-tree", nodes=27, radix=6, gpus_per_node=1),
    ],
)
def test_a_sweep_is_never_more_hopeful_than_a_what_if(design, as_if_large):
    engine = Engine(wear(generate(replace(design, routing="static")), seed=2))
    base = failing(engine.fabric.links[-1].failure_name)
    for name in random.Random(0).sample(engine.failures.names(), 30):
        [(_, figures)] = engine.sweep([name], base)
        swept, fresh = (
            figures.alltoall_static_gbps,
            engine.evaluate(base.failing([name])).alltoall_static_gbps,
        )
        assert swept.low <= fresh.low + 1e-5
        assert swept.high == pytest.approx(fresh.high)


@pytest.mark.parametrize(
    ("routing", "floor", "verdict", "cause"),
    [
        ("static", 0.75, "drain-jobs", "floor"),
        ("adaptive", 0.75, "degraded", None),
        ("not-stated", 0.75, "unknown", "routing-not-stated"),
        ("not-stated", 0.5, "degraded", None),
        ("not-stated", 0.99, "drain-jobs", "floor"),
    ],
)
def test_routing_that_is_not_stated_is_unknown_only_where_the_two_disagree(
    routing, floor, verdict, cause
):
    engine = two_tiers(routing=routing)
    assert engine.impact(failing("device:s0"), floor).verdict == verdict
    assert assess(engine, ["device:s0"], floor=floor).cause == cause


def test_the_adaptive_share_counts_where_it_is_the_lesser():
    impact = two_tiers(10, 5, 8, "not-stated").impact(failing("device:s0"))
    assert (impact.static_share, impact.adaptive_share, impact.alltoall_share) == pytest.approx(
        (1, 0.8, 0.8)
    )


def test_a_plan_holds_under_both():
    spines = [f"device:s{spine}" for spine in range(8)]
    with pytest.raises(ImpossiblePlanError, match="nobody has stated"):
        plan_waves(two_tiers(routing="not-stated"), spines, floor=0.75)
    plan = plan_waves(two_tiers(routing="not-stated"), spines, floor=0.55)
    assert (len(plan.waves), plan.lower_bound) == (3, 3)


def test_a_wave_is_judged_part_way_where_that_is_worse_than_the_whole():
    engine, wave = two_tiers(), ["device:s0", "device:s1", "device:s2"]
    present = Scenario(slow_gbps={"link:s0:1": 50})
    assert engine.impact(present.failing(wave), 0.5).verdict == "degraded"
    assert assess(engine, wave, present=present, floor=0.5).answer != "go"


def test_a_job_that_crosses_the_spines_keeps_no_more_than_the_fabric():
    jobs = [
        PlacedJob(name="wide", hosts=("h00", "h10", "h20"), communication_share=1),
        PlacedJob(name="narrow", hosts=("h00", "h01"), communication_share=1),
    ]
    impacts = job_impacts(two_tiers(), jobs, failing("device:s0"), present=INTACT)
    assert [impact.bandwidth_share for impact in impacts] == [0.5625, 1]


def test_a_wide_bracket_does_not_count_against_a_failure_that_spares_the_compute_paths():
    uplinks = [(f"l{leaf}", f"s{spine}", 100) for leaf, spine in product(range(3), "0101")]
    storage = [("d0", "l0", 100)] * 8
    engine = Engine(wired(leaf_spine_cables(3, 0, 4) + uplinks + storage, routing="static"))
    assert engine.healthy.alltoall_static_gbps.low < engine.healthy.alltoall_static_gbps.high
    assert engine.impact(failing("link:d0:1")).alltoall_share == 1

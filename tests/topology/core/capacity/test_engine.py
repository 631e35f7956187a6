from concurrent.futures import ThreadPoolExecutor

import pytest

from fabricops.common.errors import InputError
from tests.topology.core.capacity.samples import failing, leaf_spine_cables, wired
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.figures import Bracket
from topology.core.generate import Design, generate, wear

EIGHT_BY_FOUR = leaf_spine_cables(leaves=8, spines=4, hosts_per_leaf=4, gbps=400)
HALF_SPEED = Scenario(slow_gbps={"link:l0:5": 200})


@pytest.mark.parametrize(
    ("scenario", "bisection", "ecmp", "ideal", "verdict"),
    [
        (INTACT, 6400, 400, 400, "healthy"),
        (failing("device:s0"), 4800, 332.143, 332.143, "degraded"),
        (failing("link:l0:5"), 6000, 332.143, 332.143, "degraded"),
        (HALF_SPEED, 6200, 221.429, 387.5, "drain-jobs"),
        (HALF_SPEED.failing(["device:s0"]), 4800, 332.143, 332.143, "degraded"),
        (failing("link:l0:5", "link:l0:6", "link:l1:7", "link:l1:8"), 4800, 0, 0, "outage"),
    ],
)
def test_the_documented_example(scenario, bisection, ecmp, ideal, verdict):
    impact = Engine(wired(EIGHT_BY_FOUR)).impact(scenario, thorough=True)
    figures = impact.figures
    assert figures.bisection_gbps == Bracket(bisection, bisection)
    assert figures.alltoall_ecmp_gbps == pytest.approx(ecmp, abs=1e-3)
    assert [figures.alltoall_ideal_gbps.low, figures.alltoall_ideal_gbps.high] == pytest.approx(
        [ideal] * 2, abs=1e-3
    )
    assert impact.verdict == verdict


def test_adaptive_routing_is_judged_by_the_ideal_rate():
    impact = Engine(wired(EIGHT_BY_FOUR, routing="adaptive")).impact(HALF_SPEED)
    assert (impact.verdict, impact.alltoall_share) == ("degraded", pytest.approx(387.5 / 400))


def test_a_failure_that_takes_nothing_down_is_healthy_though_the_brackets_are_open():
    fabric = wear(generate(Design("rail-optimised", nodes=512, routing="adaptive")), seed=1)
    engine = Engine(fabric)
    assert engine.healthy.bisection_gbps.low < engine.healthy.bisection_gbps.high
    at_its_own_rate = Scenario(slow_gbps={fabric.links[0].failure_name: fabric.links[0].gbps})
    assert engine.impact(at_its_own_rate).verdict == "healthy"


@pytest.mark.parametrize("name", ["power:a", "device:m0", "link:m0:1", "link:s0:5"])
def test_one_of_two_feeds_a_management_host_and_a_loopback_do_not_count(name):
    cables = [*leaf_spine_cables(), ("m0", "l0", None), ("s0", "s0", 100)]
    assert (
        Engine(wired(cables, {"s0": {"power": ("a", "b")}})).impact(failing(name)).verdict
        == "healthy"
    )


@pytest.mark.parametrize(
    "cables",
    [
        leaf_spine_cables(gbps=None),
        [("h0", "l0", None)],
        [("l0", "s0", 100)],
        [*EIGHT_BY_FOUR, ("l0", "s0", None)],
    ],
)
def test_without_rates_or_hosts_the_verdict_is_unknown(cables):
    assert Engine(wired(cables)).impact(INTACT).verdict == "unknown"


@pytest.mark.parametrize(("left", "failed"), [(0, ["device:h0", "device:h1"]), (1, ["device:l0"])])
def test_fewer_than_two_surviving_hosts_have_no_traffic(left, failed):
    impact = Engine(wired([("h0", "l0", 100), ("h1", "l0", 100)])).impact(failing(*failed))
    assert (impact.figures.hosts_surviving, impact.figures.alltoall_ecmp_gbps, impact.verdict) == (
        left,
        0,
        "outage",
    )


def test_emptied_hosts_are_neither_lost_nor_part_of_the_healthy_figures():
    impact = Engine(wired(leaf_spine_cables())).impact(
        failing("device:l0").emptying(["h00", "h01"])
    )
    assert (impact.figures.hosts_surviving, impact.figures.hosts_lost, impact.verdict) == (
        6,
        0,
        "healthy",
    )


def test_a_host_joins_two_parts_but_does_not_forward():
    figures = Engine(
        wired([("h0", "l0", 100), ("h1", "l0", 100), ("h1", "l1", 100), ("h2", "l1", 100)])
    ).healthy
    assert (figures.hosts_lost, figures.routable) == (0, False)


def test_halving_three_oversubscribed_pods_cuts_through_one(as_if_large):
    cables = [
        (f"h{pod}{leaf}{host}", f"l{pod}{leaf}", 100)
        for pod in "abc"
        for leaf in "01"
        for host in "0123"
    ]
    cables += [(f"l{pod}{leaf}", f"s{pod}", 400) for pod in "abc" for leaf in "01"]
    cables += [(f"s{pod}", "c0", 100) for pod in "abc"]
    assert Engine(wired(cables)).healthy.bisection_gbps == Bracket(500, 500)


@pytest.mark.parametrize(
    ("scenario", "named"),
    [
        (failing("device:s9"), "device:s9"),
        (Scenario(emptied=frozenset({"h99"})), "h99"),
        (Scenario(slow_gbps={"link:l0:99": 1}), "link:l0:99"),
        (Scenario(slow_gbps={"device:l0": 1}), "Only a link"),
        *(
            (Scenario(slow_gbps={"link:l0:1": rate}), "Gb/s")
            for rate in (0, -1, float("nan"), float("inf"))
        ),
    ],
)
def test_a_wrong_scenario_is_refused_by_name(scenario, named):
    with pytest.raises(InputError, match=named):
        Engine(wired(leaf_spine_cables())).evaluate(scenario)


def test_threads_that_share_an_engine_get_what_one_thread_gets():
    fabric = wear(generate(Design("fat-tree", nodes=16, radix=4, gpus_per_node=1)), seed=3)
    shared = Engine(fabric)
    names = shared.failures.names()

    def work(engine, start):
        return dict(engine.sweep(names[start::4])), engine.evaluate(failing(names[start]))

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, [shared] * 4, range(4)))
    assert together == [work(Engine(fabric), start) for start in range(4)]

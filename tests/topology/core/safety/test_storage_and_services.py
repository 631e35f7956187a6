"""The rule protects storage and management services, in the planner, the gate and the limits alike."""

import random
from itertools import combinations, product

import pytest
from msgspec.structs import replace

from tests.topology.core.capacity.samples import failing, leaf_spine_cables, wired
from topology.core.capacity.engine import Engine
from topology.core.fabric import Instance, Service
from topology.core.failures import Scenario
from topology.core.limits import maintenance_limits
from topology.core.planner import ImpossiblePlanError, plan_waves
from topology.core.safety import assess

COMPUTE = leaf_spine_cables(leaves=4, spines=4)
SIDE_LEAVES = [f"device:l{leaf}" for leaf in range(4, 8)]
SIDE_UPLINKS = [(f"l{leaf}", f"s{spine}", 100) for leaf in range(4, 8) for spine in range(4)]


def with_storage():
    """Four storage hosts, each on two of four leaves that have no compute host."""
    ports = [
        (f"d{host}", f"l{4 + (host + port) % 4}", 100) for host in range(4) for port in range(2)
    ]
    return Engine(wired(COMPUTE + SIDE_UPLINKS + ports))


def with_managers(*devices):
    fabric = wired([*COMPUTE, *SIDE_UPLINKS, ("m0", "l4", 100), ("m1", "l5", 100)])
    service = Service("subnet-manager", tuple(map(Instance, devices or ("m0", "m1"))))
    return Engine(replace(fabric, services=(service,)))


def test_cutting_storage_off_is_an_outage():
    impact = with_storage().impact(failing("device:l4", "device:l5"))
    assert (impact.verdict, impact.figures.storage_lost, impact.figures.hosts_lost) == (
        "outage",
        1,
        0,
    )


def test_storage_that_only_its_own_leaf_still_reaches_is_lost():
    rails = [(f"h{unit}", f"l{unit}{rail}", 100) for unit in range(3) for rail in range(2)]
    uplinks = [(leaf, "s0", 100) for _, leaf, _ in rails]
    impact = Engine(wired([*rails, *uplinks, ("d0", "l00", 100)])).impact(failing("link:l00:2"))
    assert (impact.verdict, impact.figures.storage_lost, impact.figures.hosts_lost) == (
        "outage",
        1,
        0,
    )


def test_storage_leaves_go_one_at_a_time():
    plan = plan_waves(with_storage(), SIDE_LEAVES, floor=0.75)
    assert [wave.impact.storage_share for wave in plan.waves] == [0.75] * 4
    assert assess(with_storage(), SIDE_LEAVES, floor=0).cause == "storage-lost"


def test_storage_bandwidth_has_the_floor():
    found = assess(with_storage(), ["device:l4", "device:l6"], floor=0.75)
    assert (found.answer, found.cause) == ("no-go", "floor")
    assert found.reason == "Storage bandwidth would be 50% of healthy, under the floor of 75%."


def test_hosts_beside_the_storage_do_not_hide_what_the_others_lose():
    engine = Engine(wired([*COMPUTE, ("d0", "l0", 400), ("l1", "s0", 100)]))
    # Six of the eight hosts share the uplinks of l0.
    assert engine.healthy.storage_gbps == 400
    assert engine.evaluate(failing("link:l0:3", "link:l0:4")).storage_gbps == pytest.approx(
        200 * 8 / 6
    )


def behind_one_leaf(routing, spines=4, parallel=1):
    """As many storage hosts as their leaf has uplinks. The compute hosts have capacity to spare."""
    stores = [(f"d{number}", "l9", 100) for number in range(spines * parallel)]
    uplinks = [("l9", f"s{spine}", 100) for spine in range(spines) for _ in range(parallel)]
    compute = leaf_spine_cables(leaves=4, spines=spines, gbps=400)
    return Engine(wired([*uplinks, *stores, *compute], routing=routing))


@pytest.mark.parametrize(("routing", "share"), [("adaptive", 0.8125), ("ecmp", 0.25)])
def test_a_slow_storage_uplink_holds_the_others_back_and_may_be_taken_out(routing, share):
    engine, slow = behind_one_leaf(routing), Scenario(slow_gbps={"link:l9:1": 25})
    assert engine.impact(slow).storage_share == pytest.approx(share)
    assert assess(engine, ["link:l9:1"], present=slow, floor=0.75).answer == "go"


@pytest.mark.parametrize(
    ("routing", "parallel", "cause"),
    [
        ("adaptive", 2, None),
        ("ecmp", 1, None),
        ("ecmp", 2, "floor"),
        ("static", 1, "floor"),
        ("not-stated", 1, "routing-not-stated"),
    ],
)
def test_a_lost_storage_uplink_costs_what_the_routing_makes_it_cost(routing, parallel, cause):
    engine = behind_one_leaf(routing, spines=8, parallel=parallel)
    assert assess(engine, ["link:l9:1"], floor=0.75).cause == cause


@pytest.mark.parametrize("spines", [1, 5], ids=["state by state", "by a bound"])
def test_half_a_wave_of_storage_uplinks_can_be_worse_than_all_of_it(spines):
    engine = behind_one_leaf("ecmp", spines=16, parallel=2)
    wave = [f"link:l9:{port}" for port in range(1, 2 * spines + 1)]
    assert engine.impact(failing(*wave)).storage_share > 0.6
    assert assess(engine, wave, floor=0.6).answer == "no-go"


def test_a_large_wave_of_spines_is_still_proven_beside_storage():
    wave = [f"device:s{spine}" for spine in range(20)]
    assert assess(behind_one_leaf("ecmp", spines=80), wave, floor=0.75).answer == "go"


def test_a_storage_host_is_refused_as_a_target():
    with pytest.raises(
        ImpossiblePlanError, match=r"d0 can never go.*1 storage host would be cut off \(d0\)"
    ):
        plan_waves(with_storage(), ["device:d0"], floor=0.5, empty_hosts=True)


def test_storage_that_is_down_already_does_not_count_against_a_wave():
    present = failing("device:d0")
    assert assess(with_storage(), ["device:d0"], present=present, floor=0.5).answer == "go"
    assert assess(with_storage(), ["device:d1"], present=present, floor=0.5).storage_lost == ("d1",)


def test_storage_that_one_host_has_lost_can_still_be_lost_to_the_others():
    planes = [(f"h{host}", f"l{plane}", 100) for host in range(3) for plane in range(2)]
    engine = Engine(wired([*planes, ("d0", "l0", 100), ("d1", "l1", 100)]))
    found = assess(engine, ["link:d0:1"], present=failing("link:h0:1"), floor=0)
    assert (found.answer, found.storage_lost) == ("no-go", ("d0",))


def test_the_reserve_covers_storage():
    engine = Engine(wired([*COMPUTE, ("d0", "l4", 100), ("l4", "s0", 100), ("l4", "s1", 100)]))
    assert assess(engine, ["device:s0"], floor=0.25).answer == "go"
    found = assess(engine, ["device:s0"], floor=0.25, reserve="spine")
    assert (found.cause, found.reserve_failure) == ("storage-lost", "device:s1")
    assert maintenance_limits(engine, floor=0.25)[1].most_out == 1


def test_a_storage_cable_with_no_rate_is_unknown():
    engine = Engine(wired([*COMPUTE, ("d0", "l0", None)]))
    assert engine.impact(failing("device:s0")).verdict == "unknown"
    assert assess(engine, ["device:s0"], floor=0.5).cause == "rate-missing"


def test_a_sweep_tells_storage_from_management_that_is_cabled_alike():
    swept = dict(
        Engine(wired([*COMPUTE, ("d0", "l0", 100), ("m0", "l1", 100), ("m1", "l0", 100)])).sweep()
    )
    assert [swept[f"link:{host}:1"].storage_lost for host in ("d0", "m0", "m1")] == [1, 0, 0]


def test_the_managers_leaves_go_in_different_waves():
    plan = plan_waves(with_managers(), SIDE_LEAVES, floor=0.75)
    assert len(plan.waves) == 2
    assert all(
        assess(with_managers(), wave.targets, floor=0.75).answer == "go" for wave in plan.waves
    )


def test_a_switch_that_runs_a_manager_has_no_twin():
    engine = with_managers("s2", "s3")
    plan = plan_waves(engine, [f"device:s{spine}" for spine in range(4)], floor=0.25)
    assert not any({"device:s2", "device:s3"} <= set(wave.targets) for wave in plan.waves)
    assert maintenance_limits(engine, floor=0.25)[1].breaking == ("device:s2", "device:s3")
    found = assess(engine, ["device:s2"], floor=0.25, reserve="spine")
    assert found.reason == "If s3 also fails, no subnet-manager would be left."


def test_the_only_managers_leaf_is_refused():
    with pytest.raises(ImpossiblePlanError, match="No subnet-manager would be left") as refusal:
        plan_waves(with_managers("m0"), ["device:l4"], floor=0.75)
    assert refusal.value.cause == "service-lost"


def test_emptying_every_host_does_not_excuse_the_loss_of_the_managers():
    engine = with_managers()
    assert assess(engine, SIDE_LEAVES, emptied=engine.fabric.hosts, floor=0).cause == "service-lost"


def test_a_service_and_the_capacity_are_found_apart_so_that_one_override_cannot_cover_both():
    others = {"change 7": [["device:l5"], ["device:s0", "device:s1", "device:s2"]]}
    found = assess(with_managers(), ["device:l4"], others=others, floor=0.75)
    assert [(each.service, each.cause) for each in found.findings] == [
        (None, "floor"),
        ("subnet-manager", "service-lost"),
    ]
    assert found.findings[1].answer_alone == "go"


@pytest.mark.parametrize("seed", range(12))
def test_the_bound_on_storage_holds_for_every_part(seed):
    dice = random.Random(seed)
    hosts = [
        (f"{kind}{leaf}{host}", f"l{leaf}", 400)
        for leaf, kind in enumerate("hdhd")
        for host in range(2)
    ]
    uplinks = [(f"l{leaf}", f"s{leaf // 2}{plane}") for leaf in range(4) for plane in range(3)]
    uplinks += [
        (f"s{pod}{plane}", f"c{plane}{core}")
        for pod, plane, core in product(range(2), range(3), range(2))
    ]
    cables = [(a, b, dice.choice([50, 100])) for a, b in uplinks for _ in range(dice.randint(1, 2))]
    engine = Engine(wired(hosts + cables))
    links = [link.failure_name for link in engine.fabric.links[len(hosts) :]]
    wave = [*dice.sample(links, 2), dice.choice(["device:s10", "device:c00"])]
    parts = (part for size in range(4) for part in combinations(wave, size))
    least = min(engine.evaluate(failing(*part)).storage_gbps for part in parts)
    assert least / 4 < engine.least_storage_gbps(failing(), wave) <= least + 1e-5

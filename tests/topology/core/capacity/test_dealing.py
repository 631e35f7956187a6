"""OpenSM's tables, built for one state. The expected rates are those of a real OpenSM; tests/lab compares directly."""

import random
from itertools import combinations, product

import pytest
from msgspec.structs import replace

from tests.topology.core.capacity.samples import failing, leaf_spine_cables, wired
from topology.core.capacity import opensm_tables
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.formats.fabric_file import from_document, to_document
from topology.core.generate import Design, generate
from topology.core.limits import maintenance_limits
from topology.core.planner import ImpossiblePlanError, plan_waves
from topology.core.safety import assess, partial


def captured(fabric, rng=None, **settings):
    """With the switches' GUIDs, which a capture has. They rise in the order of the devices, unless `rng`."""
    switches = [device.name for device in fabric.devices if device.is_switch]
    numbers = rng.sample(range(256), len(switches)) if rng else range(len(switches))
    guids = {name: (f"0x{number:016x}",) for name, number in zip(switches, numbers, strict=True)}
    devices = tuple(replace(device, guids=guids.get(device.name, ())) for device in fabric.devices)
    return Engine(replace(fabric, devices=devices, routing="static", **settings))


def without_guids(fabric):
    devices = tuple(replace(device, guids=()) for device in fabric.devices)
    return Engine(replace(fabric, devices=devices, routing="static"))


def three_tiers(**settings):
    return captured(
        generate(Design("fat-tree", 32, radix=8, gpus_per_node=1, nodes_per_pod=16, gbps=100)),
        **settings,
    )


def of_role(engine, role):
    return [device.failure_name for device in engine.fabric.devices if device.role == role]


def low(engine, scenario=INTACT, **options):
    return engine.evaluate(scenario, **options).alltoall_static_gbps.low


def ports_in_turn(roles, leaves=4, spines=4):
    hosts = [
        (f"{role}{leaf}{port}", f"l{leaf}", 100)
        for leaf in range(leaves)
        for port, role in enumerate(roles)
    ]
    return wired(hosts + leaf_spine_cables(leaves, spines, 0), routing="static")


@pytest.mark.parametrize("idle", ["d", "m", "h"])
def test_idle_ports_between_compute_ports_leave_them_half_of_the_uplinks(idle):
    fabric = ports_in_turn(f"h{idle}" * 4)
    state = Scenario(emptied=frozenset(fabric.hosts[1::2] if idle == "h" else ()))
    assert low(Engine(fabric), state) == low(captured(fabric), state) == 62.5


def test_idle_ports_after_the_compute_ports_cost_nothing():
    fabric = ports_in_turn("hhhhdddd")
    assert low(Engine(fabric)) == low(captured(fabric)) == 100


def test_idle_ports_can_cost_ftree_more_than_the_other_engines():
    fabric = generate(Design("leaf-spine", 128, radix=16, gpus_per_node=1, gbps=100))
    ftree, minhop = captured(fabric), captured(fabric, routing_engine="minhop")
    state = failing(of_role(ftree, "spine")[0]).emptying(fabric.hosts[1::3])
    assert (round(low(ftree, state)), round(low(minhop, state))) == (53, 55)


def test_ftree_puts_the_first_port_of_every_leaf_on_one_uplink():
    small = [(f"h{leaf}", f"l{leaf}", 100) for leaf in range(1, 5)]
    fabric = wired(
        leaf_spine_cables(1, 0, 4) + small + leaf_spine_cables(5, 4, 0), routing="static"
    )
    assert low(Engine(fabric)) == low(captured(fabric)) == 43.75
    assert low(captured(fabric, routing_engine="minhop")) > 43.75


def test_a_sweep_tells_leaves_apart_by_where_their_idle_ports_are():
    cables = [
        (f"{role}{leaf}{port}", f"l{leaf}", 100)
        for leaf in (0, 1)
        for port, role in enumerate("hhhhmmmm")
    ]
    cables += [(f"{role}2{port}", "l2", 100) for port, role in enumerate("hmhmhmhm")]
    engine = Engine(wired(cables + leaf_spine_cables(3, 4, 0), routing="static"))
    for name, figures in engine.sweep():
        assert (
            figures.alltoall_static_gbps == engine.evaluate(failing(name)).alltoall_static_gbps
        ), name


def test_tables_are_exact_where_the_bound_takes_the_worst_order():
    engine = three_tiers()
    state = failing(of_role(engine, "spine")[0])
    assert low(engine, state) == pytest.approx(55, abs=1)
    assert low(engine, state, any_order=True) < 40


def test_a_core_may_go_once_it_is_stated_that_the_engine_is_not_ftree():
    unstated, stated = three_tiers(), three_tiers(routing_engine="minhop")
    cores = of_role(stated, "core")[:3]
    assert assess(unstated, cores[:1], floor=0.75).cause == "bracket"
    assert assess(stated, cores[:1], floor=0.75).answer == "go"
    assert from_document(to_document(stated.fabric), "again", []).routing_engine == "minhop"
    with pytest.raises(ImpossiblePlanError):
        plan_waves(unstated, cores, floor=0.75)
    for wave in plan_waves(stated, cores, floor=0.75).waves:
        assert assess(stated, wave.targets, floor=0.75).answer == "go"


@pytest.mark.parametrize("make", [captured, without_guids])
def test_the_gate_counts_the_routes_that_a_running_manager_keeps(make):
    engine = make(wired(leaf_spine_cables(10, 5, 8)))
    figures = engine.evaluate(failing("device:s4"))
    assert figures.alltoall_static_gbps == engine.healthy.alltoall_static_gbps
    assert figures.alltoall_kept_routes_gbps == pytest.approx(
        figures.alltoall_static_gbps.low * 2 / 3
    )
    found = assess(engine, ["device:s4"], floor=0.75)
    assert (found.answer, found.cause, "leave 66" in found.reason) == (
        "unknown",
        "kept-routes",
        True,
    )
    assert assess(engine, ["device:s4"], floor=0.6).answer == "go"


@pytest.mark.parametrize(
    ("routing", "share"), [("static", "storage_share"), ("not-stated", "storage_static_share")]
)
def test_storage_keeps_no_more_than_its_share_by_the_tables(routing, share):
    fabric = three_tiers().fabric
    devices = (
        replace(each, role="storage") if each.name in fabric.hosts[-8:] else each
        for each in fabric.devices
    )
    engine = Engine(replace(fabric, devices=tuple(devices), routing=routing))
    impact = engine.impact(failing(of_role(engine, "spine")[0]))
    assert (engine.healthy.storage_tables_gbps, impact.figures.storage_tables_gbps) == (600, 400)
    assert getattr(impact, share) == pytest.approx(2 / 3)
    unordered = without_guids(engine.fabric).impact(failing(of_role(engine, "spine")[0]))
    assert unordered.storage_share == pytest.approx(2 / 3)
    assert unordered.figures.static_method == "bound"


def test_the_ranking_agrees_with_the_what_ifs_for_as_many_sorts_as_it_can_afford(monkeypatch):
    monkeypatch.setattr(opensm_tables, "RANKING_ENTRIES", 20 * opensm_tables.OVERHEAD_ENTRIES)
    engine = three_tiers()
    switch, cable = of_role(engine, "spine")[0], engine.fabric.links[-1].failure_name
    swept = dict(engine.sweep([switch, cable]))
    assert swept[switch].static_method == "tables"
    assert swept[switch].alltoall_static_gbps.low == low(engine, failing(switch))
    assert swept[cable].static_method == "bound"
    assert swept[cable].alltoall_static_gbps.low == low(engine, failing(cable), any_order=True)


def test_a_reserve_and_a_limit_are_judged_by_tables():
    engine = three_tiers(routing_engine="minhop")
    core = of_role(engine, "core")[0]
    pairs = [engine.impact(failing(core, other)).share for other in of_role(engine, "core")]
    found = assess(engine, [core], floor=0.5, reserve="core")
    assert (found.answer, found.impact.share) == ("go", pytest.approx(min(pairs)))
    assert len(plan_waves(engine, [core], floor=0.5, reserve="core").waves) == 1
    assert maintenance_limits(engine, floor=0.75)[-1].most_out > 0


def test_a_wave_of_six_is_judged_by_tables():
    engine = captured(wired(leaf_spine_cables(3, 10, 4)))
    found = assess(engine, of_role(engine, "spine")[:6], floor=0.5)
    assert (found.answer, found.impact.figures.static_method) == ("go", "tables")


@pytest.mark.parametrize("affordable", [2, 7, 100])
@pytest.mark.parametrize("further", [{"reserve": "spine"}, {"others": {"C2": [["device:s1"]]}}])
def test_the_bound_gives_no_go_that_the_tables_of_a_further_failure_deny(
    affordable, further, monkeypatch
):
    fabric = wired(leaf_spine_cables(3, 5, 9))

    def cause(make):
        return assess(make(fabric), ["device:s0"], floor=0.6, **further).cause

    assert cause(without_guids) == "kept-routes"
    monkeypatch.setattr(opensm_tables.RoutedSubnet, "affordable_states", affordable)
    assert cause(captured) == "kept-routes"
    monkeypatch.setattr(opensm_tables, "MAX_ENTRIES", 0)
    assert cause(captured) is None


@pytest.mark.parametrize("make", [captured, without_guids])
def test_the_planner_refuses_a_single_target_that_the_gate_would_hold(make):
    with pytest.raises(ImpossiblePlanError, match="keeps the routes"):
        plan_waves(make(wired(leaf_spine_cables(10, 5, 8))), ["device:s4"], floor=0.75)


def unlike_spines(rng, spines):
    """Each has a cable of its own rate, and one lacks a cable."""
    cables = leaf_spine_cables(4, 0, rng.choice([6, 8]))
    cables += [
        (f"l{leaf}", f"s{n}", 100 - n * (leaf == n % 4))
        for leaf, n in product(range(4), range(spines))
    ]
    del cables[1 - spines * rng.randint(1, 4)]
    return wired(cables, routing="static")


@pytest.mark.parametrize("seed", range(2))
def test_the_bound_of_a_wave_of_spines_holds_for_the_tables_of_each_part(seed):
    rng = random.Random(seed)
    fabric, wave = unlike_spines(rng, 7), [f"device:s{n}" for n in range(4)]
    bound, engine = assess(Engine(fabric), wave, floor=0), captured(fabric, rng)
    parts = [failing(*part) for count in range(1, 5) for part in combinations(wave, count)]
    assert bound.impact.share <= min(engine.impact(part).share for part in parts) + 1e-6


def test_a_wave_of_many_unlike_spines_is_proven():
    engine, wave = (
        Engine(unlike_spines(random.Random(0), 18)),
        [f"device:s{n}" for n in range(2, 12)],
    )
    assert assess(engine, wave, floor=0.4).answer == "go"
    assert len(plan_waves(engine, wave, floor=0.4).waves) == 1


def many_cables():
    engine = Engine(wired(leaf_spine_cables(12, 12, 2), routing="static"))
    return engine, [f"link:s0:{port}" for port in range(1, 13)]


def many_cores():
    cables = [(f"h{pod}{n}", f"l{pod}", 100) for pod, n in product(range(2), range(2))]
    for pod, plane in product(range(2), range(14)):
        cables += [(f"l{pod}", f"s{pod}-{plane}", 100), (f"s{pod}-{plane}", f"c{plane}", 100)]
    return Engine(wired(cables, routing="static")), [f"device:c{n}" for n in range(11)]


@pytest.mark.parametrize("case", [many_cables, many_cores])
def test_a_wave_whose_parts_are_only_sampled_is_no_go_ahead_and_is_not_planned(case, monkeypatch):
    monkeypatch.setattr(partial, "BUDGET_SHARES", 10**6)
    monkeypatch.setattr(partial, "MAX_PARTIAL_STATES", 8)
    engine, wave = case()
    assert engine.impact(failing(*wave), 0.1).verdict in ("healthy", "degraded")
    found = assess(engine, wave, floor=0.1)
    assert (found.answer, found.cause) == ("unknown", "partly-out")
    assert max(len(each.targets) for each in plan_waves(engine, wave[:4], floor=0.1).waves) == 3

"""Where load concentrates when something goes out."""

from datetime import UTC, datetime

import numpy as np
import pytest

from drills.changes.core.wave_checks import check_headroom
from drills.overview.core.link_load import LinkLoads, load_now
from tests.topology.core.capacity.samples import leaf_spine_cables, wired
from topology.core.capacity.engine import Engine
from topology.core.cuts import DOWN, UP, cuts_of
from topology.core.fabric import Device, Link, Topology
from topology.core.failures import INTACT, Scenario
from topology.core.headroom import Load, headroom

ROLES = {"h": "compute", "l": "leaf", "s": "spine", "c": "core"}
BY_ROUTING = {"ecmp": "no-go", "static": "no-go", "not-stated": "no-go", "adaptive": "go"}
# Two pods, each of two leaves and two spines. The hosts of the second are cabled to both of its leaves.
CABLES = (
    "h1-l1 h2-l2 h3-l3 h3-l4 h4-l3 h4-l4 l1-s1 l1-s2 l2-s1 l2-s2 l3-s3 l3-s4 l4-s3 l4-s4 "
    "s1-c1 s1-c2 s2-c1 s2-c2 s3-c1 s3-c2 s4-c1 s4-c2"
)


def engine_for(routing="ecmp"):
    pairs = [cable.split("-") for cable in CABLES.split()]
    devices = tuple(
        Device(name, ROLES[name[0]]) for name in sorted({name for pair in pairs for name in pair})
    )
    return Engine(
        Topology("pods", devices, tuple(Link(a, b, b, a, 100) for a, b in pairs), routing=routing)
    )


def measured(engine, up={}, down={}, present=INTACT):  # noqa: B006
    """By lower end, or by cable, what each link carries. The rest are idle, and None is not read."""
    cuts = cuts_of(engine)
    loads = LinkLoads(cuts, (0, 0))
    for index, link in enumerate(engine.fabric.links):
        for way, rates in ((UP, up), (DOWN, down)):
            gbps = rates.get(f"{link.a}-{link.b}", rates.get(link.a, 0))
            loads.gbps[index, way] = np.nan if gbps is None else gbps
    now, at = load_now(loads, cuts.link_gbps(present)), datetime(2026, 3, 10, tzinfo=UTC)
    return Load(sorted(now.measured), now.flows, at, at)


def out(*names, **more):
    return Scenario(frozenset(name if ":" in name else f"device:{name}" for name in names), **more)


def judged(step, routing="ecmp", base=INTACT, others=(), **rates):
    engine = engine_for(routing)
    found = headroom(engine, measured(engine, present=base, **rates), base, [step], others)
    against = [
        (room.where, room.direction)
        for room in found.tightest
        if room.answer in ("no-go", "unknown")
    ]
    return found.answer, against


@pytest.mark.parametrize("direction", ["up", "down"])
def test_one_busy_leaf_counts_though_the_tier_has_room(direction):
    assert judged(out("s1"), **{direction: {"l2": 50}}) == ("go", [])
    assert judged(out("s1"), **{direction: {"l2": 51}}) == (
        "no-go",
        [("the uplinks of l2", direction)],
    )


def test_load_where_nothing_is_lost_blocks_nothing():
    assert judged(out("s3"), up={"l2": 150, "l1": None}) == ("go", [])
    assert judged(out("link:h1:l1"), up={"h1": 90, "l1": 90}) == (None, [])


def test_a_spines_load_moves_to_the_others_of_its_pod():
    assert judged(out("s1"), up={"s1": 50, "s2": 50, "s3": 100})[0] == "go"
    assert judged(out("s1"), up={"s1": 60, "s2": 60}) == (
        "no-go",
        [("the uplinks of s1 and s2", "up")],
    )


@pytest.mark.parametrize(("routing", "answer"), BY_ROUTING.items())
def test_only_adaptive_routing_steers_around_a_spine_that_is_short_of_uplinks(routing, answer):
    assert judged(out("link:s1:c1"), routing, up={"s1": 60, "s2": 60})[0] == answer


@pytest.mark.parametrize(("routing", "answer"), BY_ROUTING.items())
def test_unless_routing_is_adaptive_a_slow_uplink_holds_the_others_back(routing, answer):
    assert judged(Scenario(slow_gbps={"link:l1:s1": 25}), routing, up={"l1": 30})[0] == answer


def test_the_slow_uplink_may_be_taken_out():
    slow = Scenario(slow_gbps={"link:l1:s1": 25})
    assert judged(slow.failing(["link:l1:s1"]), base=slow, up={"l1": 25})[0] is None


def test_a_leafs_load_moves_to_its_twin_unless_its_hosts_are_emptied():
    busy = {"l3": 60, "l4": 60}
    assert judged(out("l3"), up=busy) == ("no-go", [("the uplinks of l3 and l4", "up")])
    assert judged(out("l3", emptied=frozenset({"h3", "h4"})), up=busy)[0] is None


def test_a_leaf_that_stays_up_with_no_uplink_has_no_room():
    assert judged(out("s1", "s2"), up={"l1": 1})[0] == "no-go"


def test_what_other_changes_may_take_counts():
    assert (
        judged(
            out("link:s1:c1"), "adaptive", up={"s1": 60, "s2": 60}, others=[[out("s3"), out("c2")]]
        )[0]
        == "no-go"
    )


def test_a_link_that_is_not_read_may_be_full():
    assert judged(out("s1"), up={"l1": None}) == ("unknown", [("the uplinks of l1", "up")])
    assert judged(out("s1"), up={"l1-s1": None, "l1-s2": 1})[0] == "unknown"
    assert judged(out("s1"), up={"l1-s1": None, "l1-s2": 101})[0] == "no-go"
    assert judged(out("link:s1:c1"), "adaptive", up={"s1-c2": None, "s2": 50})[0] == "go"


def test_a_link_that_is_down_needs_no_counter():
    down = out("link:s1:c1")
    assert (
        judged(down.failing(["device:s2"]), base=down, up={"s1-c1": None, "s1-c2": 90})[0] == "go"
    )


def test_a_tier_that_never_had_counters_is_named_and_not_judged():
    engine = engine_for()
    blind = dict.fromkeys(["s1", "s2", "s3", "s4"])
    found = headroom(engine, measured(engine, blind, blind), INTACT, [out("c1")])
    assert (found.answer, found.unmeasured) == (None, [("spine", "up"), ("spine", "down")])


@pytest.mark.parametrize("hosts", ["h", "d"], ids=["compute", "storage"])
@pytest.mark.parametrize(
    ("routing", "answer"), [("ecmp", "go"), ("static", "no-go"), ("not-stated", "unknown")]
)
def test_static_routes_put_two_hosts_on_one_of_the_uplinks_that_are_left(hosts, routing, answer):
    cables = leaf_spine_cables(leaves=4, spines=8, hosts_per_leaf=8)
    cables += [(f"{hosts}9{number}", "l9", 100) for number in range(8)]
    cables += [("l9", f"s{spine}", 100) for spine in range(8)]
    engine = Engine(wired(cables, routing=routing))

    def found(gbps_each):
        return headroom(engine, measured(engine, down={"l9": gbps_each}), INTACT, [out("s0")])

    assert [found(gbps).answer for gbps in (50, 60, 90)] == ["go", answer, "no-go"]
    reason = next(check_headroom(found(60), holds=True)).reason
    assert ("routing is not stated" in reason) == (routing == "not-stated")

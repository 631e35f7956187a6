"""An answer about a further failure tells what it adds to what is down already."""

from tests.topology.core.capacity.samples import failing, leaf_spine_cables, wired
from tests.topology.core.planner.fabrics import clos
from topology.core.blast_radius import blast_radius
from topology.core.capacity.engine import Engine
from topology.core.verdict import shares_of_now

HOST_DOWN = failing("device:gpu11")


def test_a_host_that_is_down_does_not_make_a_spine_an_outage():
    engine, scenario = clos(spines=8), HOST_DOWN.failing(["device:spine1"])
    impact = engine.impact(scenario, present=HOST_DOWN)
    assert (impact.verdict, impact.figures.hosts_lost, impact.figures.hosts_surviving) == (
        "degraded",
        0,
        15,
    )
    assert impact.share == engine.impact(scenario).share
    radius = blast_radius(engine, scenario, HOST_DOWN)
    assert (radius.hosts_lost, radius.links_down, radius.hosts_lost_already) == ("", 4, "gpu11")


def test_a_leaf_adds_its_other_hosts():
    scenario = HOST_DOWN.failing(["device:leaf1"])
    impact = clos().impact(scenario, present=HOST_DOWN)
    assert (impact.verdict, impact.figures.hosts_lost) == ("outage", 3)
    assert blast_radius(clos(), scenario, HOST_DOWN).hosts_lost == "gpu[12-14]"


def test_with_no_further_failure_the_answer_is_what_is_down():
    impact = clos().impact(HOST_DOWN, present=HOST_DOWN)
    assert (impact.verdict, impact.figures.hosts_lost) == ("outage", 1)
    assert blast_radius(clos(), HOST_DOWN, HOST_DOWN).hosts_lost == "gpu11"


def test_a_fabric_with_a_host_down_is_never_healthy():
    engine = Engine(
        wired([(f"h{host}", "l0", 100) for host in range(5)], {"l0": {"power": ("a", "b")}})
    )
    present = failing("device:h0")
    impact = engine.impact(present.failing(["power:a"]), present=present)
    assert (impact.share, impact.verdict) == (1, "degraded")


def test_a_degraded_host_counts_only_if_it_loses_another_port():
    engine = Engine(wired([*leaf_spine_cables(), ("h00", "l1", 100), ("h00", "l2", 100)]))
    present = failing("link:h00:1")
    assert (
        engine.impact(present.failing(["device:s0"]), present=present).figures.hosts_degraded == 0
    )
    assert (
        engine.impact(present.failing(["link:h00:2"]), present=present).figures.hosts_degraded == 1
    )


def test_a_share_is_never_above_the_whole():
    engine = clos(leaves=2, spines=2)
    impact = engine.impact(failing("device:spine1", "device:spine2"))
    assert impact.figures.alltoall_ecmp_gbps > engine.healthy.alltoall_ecmp_gbps
    assert impact.alltoall_share == 1
    assert shares_of_now(impact, engine.healthy, engine.healthy, "ecmp").alltoall == 1

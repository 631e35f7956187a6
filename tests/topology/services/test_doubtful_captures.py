"""A capture that does not show the whole truth never gives a green gate."""

from drills.changes.services import gate
from tests import world
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import capture, hall_with, open_faults, taken_on
from topology.services import fabrics, revisions


def topology_checks(people, fabric):
    """What the gate says of the topology and the capacity, for real work on one spine."""
    change = world.draft(people, fabric, driver="manual")
    checks = gate.evaluate(change, "submit").checks
    return {check.status for check in checks if check.subject in ("Topology", "Wave 1 capacity")}


def test_a_much_smaller_capture_is_in_doubt_until_a_whole_one_comes(fabric, people):
    for _ in range(2):
        fabric = capture(people.author, world.hall(leaves=3), fabric)
        assert "only part of the fabric" in fabric.doubt
    fabric = capture(people.author, world.hall(), fabric)
    assert (fabric.doubt, topology_checks(people, fabric)) == ("", {"go"})


def test_a_partial_capture_holds_the_gate_until_a_person_confirms_it(fabric, people, page):
    fabric = capture(people.author, world.hall(leaves=3), fabric)
    world.add_overlay(people.author, fabric, "devices: [{name: spine1, needs: {rack: r1}}]")
    assert "unknown" in topology_checks(people, fabric)
    assert "topology not confirmed" in page(people.viewer).get(fabric.get_absolute_url()).text
    fabric = fabrics.confirm_topology(people.author, fabric)
    world.add_overlay(people.author, fabric, "devices: [{name: spine2, needs: {rack: r1}}]")
    assert "unknown" not in topology_checks(people, fabric)


def test_a_link_that_lost_its_rate_makes_capacity_unknown(fabric, people):
    change = world.draft(people, fabric)
    fabric = capture(people.author, hall_with({"leaf1:up1": {"gbps": None}}), change.fabric)
    assert open_faults(fabric) == ["link:leaf1:up1 at an unknown rate"]
    change.refresh_from_db()
    assert gate.evaluate(change, "submit").answer == "unknown"


def test_a_cable_on_a_port_where_the_design_has_another_is_a_doubt_until_that_is_retired(
    fabric, people
):
    fabric = capture(
        people.author, hall_with({"leaf1:up1": {"b": "spine2", "b_port": "9"}}), fabric
    )
    assert "1 cable where others are expected (leaf1:up1 ↔ spine2:9)" in fabric.doubt
    assert "unknown" in topology_checks(people, fabric)
    fabric = revisions.retire(people.author, fabric, ["leaf1:up1"], "It was moved on purpose.")
    assert (fabric.doubt, open_faults(fabric), fabric.revision.counts["links"]) == ("", [], 64)


def test_an_old_capture_is_in_doubt_and_mends_nothing_unless_it_is_the_design(people):
    lab = rail_lab()
    old = taken_on(lab, "Mon Feb  2")
    lab.unplug(lab["leaf1-1"], 5)
    fabric = capture(people.author, old, capture(people.author, taken_on(lab, "Mon Mar  9")))
    assert ("taken before" in fabric.doubt, len(open_faults(fabric))) == (True, 1)
    fabric = revisions.restart_design(people.author, fabric, fabric.newest)
    assert (fabric.doubt, fabric.verified_at.month, len(open_faults(fabric))) == ("", 3, 1)


def test_a_smaller_fabric_that_was_confirmed_is_not_doubted_at_each_capture(fabric, people):
    fabric = fabrics.confirm_topology(
        people.author, capture(people.author, world.hall(leaves=3), fabric)
    )
    fabric = capture(people.author, world.hall(leaves=3), fabric)
    assert (fabric.doubt, len(open_faults(fabric))) == ("", 9)

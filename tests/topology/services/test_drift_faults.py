import pytest

from fabricops.common.errors import InputError
from tests import world
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import capture, hall_with, open_faults, taken_on
from topology.core.formats.fabric_file import to_document
from topology.services import faults, revisions
from topology.services.engines import engine_of
from topology.services.fabrics import FABRIC_CHANGED
from topology.services.reading import File, Submission
from topology.services.whatif import what_if

WORN = hall_with({"leaf1:up1": None, "leaf2:up2": {"gbps": 200}})


def test_what_a_capture_lacks_or_has_slow_becomes_faults_of_the_design(fabric, people):
    fabric = capture(people.author, WORN, fabric)
    assert (fabric.revision.number, fabric.newest.number, fabric.doubt) == (1, 2, "")
    assert open_faults(fabric) == ["link:leaf1:up1 down", "link:leaf2:up2 at 200 Gb/s"]
    assert what_if(fabric, []).impact.verdict == "drain-jobs"


def test_each_capture_replaces_the_drift_and_leaves_reported_faults(fabric, people):
    faults.report_fault(people.author, fabric, "device:spine8")
    fabric = capture(people.author, WORN, fabric)
    lasting = fabric.faults.get(name="link:leaf1:up1")
    fabric = capture(people.author, hall_with({"leaf1:up1": None}), fabric)
    assert open_faults(fabric) == ["device:spine8 down", "link:leaf1:up1 down"]
    assert fabric.faults.get(name="link:leaf1:up1") == lasting


def test_starting_the_design_again_from_an_earlier_revision_and_then_from_the_newest(
    fabric, people
):
    first = fabric.revision
    fabric = revisions.restart_design(people.author, capture(people.author, WORN, fabric), first)
    assert (fabric.revision, len(open_faults(fabric))) == (first, 2)
    fabric = revisions.restart_design(people.author, fabric, None)
    assert (fabric.revision.snapshot_id, open_faults(fabric)) == (
        fabric.revisions.get(number=2).snapshot_id,
        [],
    )


def test_a_cleared_fault_stays_cleared_until_another_capture_shows_it(fabric, people):
    fabric = capture(people.author, WORN, fabric)
    faults.clear_fault(people.author, fabric.faults.get(name="link:leaf1:up1"))
    world.add_overlay(people.author, fabric, "devices: [{name: spine8, needs: {rack: r1}}]")
    assert open_faults(fabric) == ["link:leaf2:up2 at 200 Gb/s"]
    assert len(open_faults(capture(people.author, WORN, fabric))) == 2


def test_an_older_file_of_one_plane_hides_no_newer_failure(people):
    one, two = (
        rail_lab(rails=1, hosts=8, first_guid=guid) for guid in (0xAA0000000000, 0xBB0000000000)
    )

    def send(fabric, *texts):
        files = [File(text.encode(), f"file{number}.txt") for number, text in enumerate(texts)]
        return revisions.import_capture(
            people.author, Submission(files), fabric, name="planes"
        ).fabric

    fabric = send(None, taken_on(one, "Mon Feb  2"), taken_on(two, "Mon Feb  2"))
    whole = taken_on(two, "Wed Mar  4")
    two.unplug(two["leaf1-1"], 9)
    worn = taken_on(two, "Mon Mar  9")
    fabric = send(fabric, taken_on(one, "Mon Mar  2"), whole, worn)
    assert len(open_faults(fabric)) == 1
    fabric = send(fabric, taken_on(one, "Tue Mar 10"), whole)
    assert len(open_faults(fabric)) == 1
    with pytest.raises(InputError, match="do not say which is newer"):
        send(fabric, worn, whole.replace("Wed Mar  4", "Mon Mar  9"))


def test_overlays_apply_to_the_design_and_hide_no_slow_link(fabric, people):
    fabric = capture(people.author, WORN, fabric)
    world.add_overlay(
        people.author, fabric, "links: [{a: 'leaf*', b: 'spine*', gbps: 400, needs: {panel: pp}}]"
    )
    assert "panel:pp" in engine_of(fabric.revision).failures
    assert len(open_faults(fabric)) == 2


def test_a_plan_that_comes_after_a_discovery_is_held_against_it(people):
    lab = rail_lab()
    plan = to_document(lab.read().fabric)
    lab.unplug(lab["leaf1-1"], 5)
    fabric = capture(people.author, plan, capture(people.author, lab.ibnetdiscover()))
    assert (fabric.revision.number, len(open_faults(fabric))) == (2, 1)


def test_callbacks_see_the_new_faults_and_can_undo_the_revision(fabric, people, monkeypatch):
    seen = []
    monkeypatch.setattr(
        FABRIC_CHANGED, "callbacks", [lambda fabric_id: seen.append(len(open_faults(fabric)))]
    )
    fabric = capture(people.author, WORN, fabric)
    assert seen == [2]
    FABRIC_CHANGED.register(lambda fabric_id: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        capture(people.author, world.hall(), fabric)
    assert (seen[-1], len(open_faults(fabric)), fabric.revisions.count()) == (0, 2, 2)

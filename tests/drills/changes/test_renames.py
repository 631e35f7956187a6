"""Whatever names a device follows it through a rename."""

import pytest

from drills.changes.models import Change, Ownership
from drills.changes.services import gate, planning, running
from drills.changes.services.requirements import owning_teams
from fabricops.accounts.models import Team
from tests import world
from tests.topology.core.formats.captures import rail_lab
from tests.topology.steps import capture, open_faults, renamed
from topology.models import Job
from topology.services import faults, jobs
from topology.services.engines import engine_of
from topology.services.state import state_of


@pytest.fixture
def lab():
    return rail_lab(rails=1, spines=12, hosts=12)


@pytest.fixture
def site(people, lab):
    fabric = capture(people.author, lab.ibnetdiscover(), routing="adaptive")
    world.add_overlay(
        people.author, fabric, "services: [{name: subnet-manager, instances: [{device: leaf1-1}]}]"
    )
    return fabric


def swap(lab, one, other):
    first, second = lab[one], lab[other]
    first.description, second.description = other, one


def again(change):
    return Change.objects.get(pk=change.pk)


def test_faults_and_power_stay_with_spines_that_a_capture_renames(people, lab, site, bench):
    world.add_overlay(people.author, site, "devices: [{name: 'spine[1-3]', needs: {power: a}}]")
    for number in (1, 2, 3):
        faults.report_fault(people.author, site, f"spine{number}")
        lab[f"spine{number}"].description = f"top{number}"
    fabric = capture(people.author, lab.ibnetdiscover(), site)
    assert open_faults(fabric) == ["device:top1 down", "device:top2 down", "device:top3 down"]
    assert engine_of(fabric.revision).failures.down(["power:a"]).devices == {"top1", "top2", "top3"}
    assert gate.evaluate(world.draft(people, fabric, **bench.plan), "submit").answer == "no-go"


def test_with_no_guids_a_device_is_known_by_its_place(people, fabric):
    faults.report_fault(people.author, fabric, "spine1")
    jobs.save_job(
        people.author, Job(fabric=fabric), {"name": "train", "owner": "x", "hosts": "GPU[01-02]"}
    )
    names = {f"spine{number}": f"top{number}" for number in range(1, 9)}
    fabric = capture(people.author, renamed(world.hall(), **names, gpu01="dgx1"), fabric)
    assert (open_faults(fabric), state_of(fabric).jobs[0].hosts) == (
        ["device:top1 down"],
        ("dgx1", "gpu02"),
    )


def test_a_replacement_in_the_same_place_carries_the_device_on(people, lab, site):
    world.add_overlay(people.author, site, "devices: [{name: spine1, needs: {power: a}}]")
    spare = lab["spine1"]
    spare.guid = spare.system = 0xCC0000000000
    spare.description = "Quantum Mellanox Technologies"
    fabric = capture(people.author, lab.ibnetdiscover(), site)
    device = engine_of(fabric.revision).fabric.devices_by_name["spine1"]
    assert (device.guids, device.needs["power"], open_faults(fabric)) == (
        ("0x0000cc0000000000",),
        ("a",),
        [],
    )


def test_two_that_swap_their_names_keep_what_is_theirs(people, lab, site):
    world.add_overlay(people.author, site, "devices: [{name: spine1, needs: {power: a}}]")
    faults.report_fault(people.author, site, "spine1", note="first")
    faults.report_fault(people.author, site, "spine2", note="second")
    swap(lab, "spine1", "spine2")
    fabric = capture(people.author, lab.ibnetdiscover(), site)
    assert {fault.note: fault.name for fault in fabric.faults.all()} == {
        "first": "device:spine2",
        "second": "device:spine1",
    }
    assert engine_of(fabric.revision).failures.down(["power:a"]).devices == {"spine2"}


def test_an_approved_change_acts_on_the_device_that_was_approved(people, lab, site, bench, time):
    change = world.approve(people, world.draft(people, site, targets=["spine1"], **bench.plan))
    swap(lab, "spine1", "spine2")
    fabric = capture(people.author, lab.ibnetdiscover(), site)
    assert planning.copy_values(again(change))["targets"] == ["spine2"]
    run = world.play_confirming(
        running.start(people.author, again(change)), time, people.author, until=world.is_out
    )
    assert [target.name for target in run.actions.get().order.targets] == ["device:spine2"]
    assert state_of(fabric).present.failed == {"device:spine2"}


def test_a_claim_and_an_outage_follow_and_the_next_wave_waits(people, lab, site, bench, time, api):
    plan = {"targets": ["spine1", "spine2"], "canary": True, "decisions": "never", **bench.plan}
    run = world.play_confirming(
        world.start(people, world.draft(people, site, **plan)),
        time,
        people.author,
        until=world.is_out,
    )
    for number in (1, 2):
        lab[f"spine{number}"].description = f"top{number}"
    fabric = capture(people.author, lab.ibnetdiscover(), site)
    assert state_of(fabric).present.failed == {"device:top1"}
    answer = api(people.viewer).get(f"/api/v1/fabrics/{fabric.pk}/may-i/?targets=top2").json()
    assert (answer["answer"], answer["checks"][0]["subject"]) == ("no-go", "Targets")
    world.play_confirming(run, time, people.author, until=lambda run: run.state == "holding")
    assert "renamed spine2" in run.hold_reason


@pytest.mark.parametrize("pattern", ["spine[1-3]", "SPINE*", "top1"])
def test_a_team_owns_a_device_under_any_of_its_names(people, lab, site, pattern):
    team = Team.objects.create(name="optics")
    Ownership.objects.create(team=team, patterns=[pattern])
    earlier = world.draft(people, site, targets=["spine1"])
    lab["spine1"].description = "top1"
    fabric = capture(people.author, lab.ibnetdiscover(), site)
    assert (
        owning_teams(again(earlier))
        == owning_teams(world.draft(people, fabric, targets=["top1"]))
        == [team]
    )
    assert (
        owning_teams(world.draft(people, fabric, targets=["leaf1-1"], affected_hosts="empty")) == []
    )

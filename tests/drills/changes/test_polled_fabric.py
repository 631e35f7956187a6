"""Captures go on coming while changes wait and run."""

import pytest

from drills.changes.models import Change
from drills.changes.services import gate, rechecking
from fabricops.common import clock
from tests import world
from tests.topology.core.formats.captures import FACTORY_NAME, rail_lab
from tests.topology.steps import capture, hall_with, hall_without, open_faults, take, undated
from topology.models import Outage
from topology.services.revisions import PartialCaptureError


def test_a_wave_that_is_out_explains_what_a_capture_lacks(people, bench, time):
    fabric, three = (
        capture(people.author, world.hall(spines=12, leaves=2)),
        ["spine1", "spine2", "spine3"],
    )
    run = world.start(people, world.draft(people, fabric, targets=three, **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    lacking = hall_without(*three, spines=12, leaves=2)
    assert [take(fabric, lacking).outcome for _ in range(2)] == ["unchanged"] * 2
    world.play_confirming(run, time, people.author)
    with pytest.raises(PartialCaptureError):
        take(fabric, lacking)
    assert take(fabric, hall_without("spine1", spines=12, leaves=2)).faults_opened == 1


def test_a_capture_neither_opens_nor_clears_a_fault_of_what_a_run_has_out(fabric):
    take(fabric, hall_with({"leaf1:up1": None, "leaf1:up2": {"gbps": 100}}))
    before = open_faults(fabric)
    outage = Outage.objects.create(
        fabric=fabric, run_number=1, revision_number=1, targets=["device:leaf1"]
    )
    lacking = hall_without("leaf1", "spine8", *(f"gpu{number:02}" for number in range(1, 9)))
    take(fabric, lacking)
    assert open_faults(fabric) == ["device:spine8 down", *before]
    Outage.objects.filter(pk=outage.pk).update(ended_at=clock.now())
    take(fabric, lacking)
    assert "device:leaf1 down" in open_faults(fabric)


def test_a_host_back_from_repair_costs_no_approval_and_holds_no_run(people, bench, time):
    lab = rail_lab(spines=8)
    fabric = capture(people.author, undated(lab))
    world.add_overlay(
        people.author, fabric, "services: [{name: subnet-manager, instances: [{device: leaf1-1}]}]"
    )
    fabric.refresh_from_db()
    later = world.draft(
        people, fabric, targets=["spine3"], **bench.plan, **world.window(start_h=48)
    )
    world.approve(people, later)
    plan = {"targets": ["spine1", "spine2"], "canary": True, "decisions": "never", **bench.plan}
    run = world.start(people, world.draft(people, fabric, **plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    adapter = lab["gpu01 mlx5_0"]
    adapter.guid, adapter.system, adapter.description = 0xCC0000000000, 0xCC0000000000, FACTORY_NAME
    assert take(fabric, undated(lab)).outcome == "design-changed"
    world.play_confirming(run, time, people.author, until=lambda run: run.state == "holding")
    rechecking.recheck_due()
    later = Change.objects.get(pk=later.pk)
    assert (run.state, later.state, gate.evaluate(later, "approve").answer) == (
        "completed",
        "approved",
        "go",
    )

import json

import pytest
from django.core.management import CommandError, call_command

from drills.changes.models import Period
from drills.changes.services import approval, gate, planning, running
from drills.changes.services.rechecking import recheck_due
from drills.runbooks.services import control
from drills.simulator.playback import play
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from tests import world
from tests.topology.steps import capture, hall_without
from topology.services import revisions
from topology.services.faults import clear_fault, report_fault


def answer(change):
    return gate.evaluate(change, "submit").answer


def test_changes_in_other_windows_do_not_count(people, fabric):
    world.approve(people, world.draft(people, fabric, targets=["spine[5-6]"]))
    assert answer(world.draft(people, fabric, **world.window(start_h=3))) == "no-go"
    assert answer(world.draft(people, fabric, **world.window(start_h=4))) == "go"


def test_a_rehearsal_sees_real_changes_and_a_real_change_sees_no_rehearsal(people, fabric, bench):
    world.approve(people, world.draft(people, fabric, targets=["spine[5-6]"]))
    world.approve(
        people,
        world.draft(
            people, fabric, targets=["spine[5-6]"], **bench.plan, **world.window(start_h=9)
        ),
    )
    assert answer(world.draft(people, fabric, **bench.plan)) == "go"
    assert answer(world.draft(people, fabric, **world.window(start_h=9))) == "no-go"


def test_the_union_of_outages_is_not_the_worst_case(people, fabric):
    """With the slow link's spine out as well, ECMP recovers. But that change may not be under way."""
    world.approve(people, world.draft(people, fabric, targets=["spine1"]))
    change = world.draft(people, fabric, targets=["spine4"])
    report_fault(people.author, fabric, "link:spine1:1", gbps=200)
    readiness = gate.evaluate(change, "submit")
    assert readiness.answer == "no-go"
    assert "Together with" not in readiness.explain()


def test_another_changes_floor_and_reserve_apply_too(people, fabric):
    first = world.approve(people, world.draft(people, fabric, targets=["spine5"], floor=0.8))
    assert answer(world.draft(people, fabric)) == "no-go"
    world.approve(
        people, planning.edit_change(people.author, first, {"floor": 0.75, "reserve": "spine"})
    )
    assert answer(world.draft(people, fabric)) == "no-go"


def test_a_run_that_outlives_its_window_still_counts(people, fabric, bench, time):
    bench.undo_works = False
    run = world.start(people, world.draft(people, fabric, targets=["spine[5-6]"], **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    control.abort(people.author, run)
    play(run, time, most_s=100)
    time.advance(86_400)
    assert answer(world.draft(people, fabric, **bench.plan)) == "no-go"


def test_an_exception_or_a_relation_lets_neighbours_share_a_window(people, fabric):
    feed = world.approve(
        people, world.draft(people, fabric, targets=["power:b1"], change_class="cabling")
    )
    assert answer(world.draft(people, fabric, related_to=feed)) == "no-go"
    assert (
        answer(
            world.draft(people, fabric, related_to=feed, class_exception="One visit to the hall.")
        )
        == "go"
    )


def test_an_emergency_passes_a_freeze_and_not_the_floor(people, fabric):
    Period.objects.create(name="Launch", starts_at=clock.now(), ends_at=clock.after(86_400))
    assert answer(world.draft(people, fabric, kind="emergency")) == "go"
    assert answer(world.draft(people, fabric, kind="emergency", targets=["ups:a"])) == "no-go"


def test_a_fault_between_waves_holds_the_next_until_it_is_cleared(people, fabric, time):
    run = play(
        world.start(people, world.draft(people, fabric, targets=["spine[4-7]"])),
        time,
        until=world.is_out,
    )
    fault = report_fault(people.author, fabric, "link:leaf1:up1")
    play(run, time, until=lambda run: run.state == "holding")
    assert "Wave 2 capacity" in run.hold_reason
    assert (play(run, time, most_s=30).actions.count(), run.actions.out().count()) == (1, 0)
    clear_fault(people.author, fault)
    assert (play(run, time).state, run.actions.count()) == ("completed", 2)


def test_an_override_is_recorded_and_lapses_when_things_get_worse(people, fabric, page):
    change = world.draft(people, fabric, targets=["ups:a"])
    finding = gate.readiness_of(change).overridable[0].signature
    url, admin = f"/changes/{change.pk}/override/", page(people.admin)
    assert admin.post(url, {"findings": [finding], "reason": " "}).status_code == 400
    admin.post(url, {"findings": [finding], "reason": "The UPS is smoking."})
    change = world.approve(people, change)
    assert Event.objects.get(action="change.overridden").data == {
        "reason": "The UPS is smoking.",
        "findings": [finding],
    }
    report_fault(people.author, fabric, "device:spine8")
    with pytest.raises(gate.GateError):
        running.start(people.author, change)


def test_an_override_lapses_with_an_edit_and_cannot_stand_in_for_an_approval(people, fabric):
    change = world.draft(people, fabric, targets=["ups:a"])
    approval.override(people.admin, change, "Needed.")
    assert gate.may_go_now(approval.submit(people.author, change)).answer == "no-go"
    with pytest.raises(ConflictError, match="Nothing that can be overridden"):
        approval.override(people.admin, change, "Skip the approval.")
    change.refresh_from_db()
    assert answer(planning.edit_change(people.author, change, {"title": "Other"})) == "no-go"


def test_a_new_revision_rechecks_the_changes_already_approved(people, fabric, page):
    safe = world.approve(people, world.draft(people, fabric, **world.window(start_h=10)))
    stranded = world.approve(people, world.draft(people, fabric, targets=["spine8"]))
    revisions.retire(
        people.author, capture(people.author, hall_without("spine8"), fabric), ["spine8"], "Sold."
    )
    recheck_due()
    recheck_due()
    found = {
        event.subject_id: event.data["answer"]
        for event in Event.objects.filter(action="change.rechecked")
    }
    assert found == {stranded.pk: "unknown"}
    safe.refresh_from_db()
    assert safe.rechecked_answer == "go"
    assert "unknown" in page(people.viewer).get("/changes/").text


def exit_code(*arguments):
    with pytest.raises((SystemExit, CommandError)) as ending:
        call_command("gate", *map(str, arguments))
    return getattr(ending.value, "returncode", None) or ending.value.code


def test_the_command_exits_0_1_or_2_as_the_api_answers(people, fabric, api, capsys):
    change = world.draft(people, fabric, external_id="CHG7")
    assert exit_code(change.pk) == 1
    world.approve(people, change)
    capsys.readouterr()
    assert exit_code("CHG7", "--wave", 1, "--json") == 0
    assert (
        json.loads(capsys.readouterr().out)
        == api(people.viewer).get(f"/api/v1/changes/{change.pk}/gate/?wave=1").json()
    )
    world.import_revision(people.author, fabric, world.as_file(world.hall(gbps=None)), "hall.json")
    assert (exit_code(change.pk), exit_code("CHG8"), exit_code(change.pk, "--wave", 9)) == (2, 2, 2)


def test_a_wave_whose_partly_out_states_are_not_proven_is_unknown(people, fabric, monkeypatch):
    change = world.draft(people, fabric, targets=["link:leaf1:up3", "link:leaf2:up4"])
    monkeypatch.setattr("topology.core.safety.partial.MAX_PARTIAL_STATES", 1)
    monkeypatch.setattr("topology.core.safety.partial.BUDGET_SHARES", 10**6)
    [check] = [
        check
        for check in gate.evaluate(change, "submit").checks
        if check.subject == "Wave 1 capacity"
    ]
    assert (check.status, check.remedy.startswith("Take out less")) == ("unknown", True)

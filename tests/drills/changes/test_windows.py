"""One approval over several windows, waiting for jobs, and plans that recur."""

from datetime import timedelta

import pytest

from drills.changes.core.schedule import as_stored
from drills.changes.core.scope import ScopeFacts, plan_scope
from drills.changes.models import Change, Period
from drills.changes.services import calendar, gate, planning, readings, running
from drills.changes.services.recurring import raise_occurrences, set_recurrence
from drills.runbooks.services import control
from drills.simulator.playback import play
from drills.tickets.services.bundles.contents import gather
from drills.tickets.services.bundles.report import render_report
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from tests import world
from topology.core.failures import INTACT
from topology.models import Job
from topology.services.reading import File, Submission
from topology.services.source_reads import take_push
from topology.services.state import state_of


def hours(count):
    return world.START + timedelta(hours=count)


def two_nights(people, fabric, **values):
    when = {
        "window_start": hours(0),
        "window_end": hours(26),
        "pauses": as_stored([(hours(2), hours(24))]),
    }
    waves = {"targets": ["spine4", "spine5"], "canary": True}
    return world.draft(people, fabric, **(when | waves | values))


def blockers(change, stage):
    return [check.subject for check in gate.evaluate(change, stage).checks if check.blocks]


def at_the_decision(people, change, time):
    run = world.start(people, change)
    return world.play_confirming(
        run, time, people.author, until=lambda run: run.prompts.filter(purpose="decision")
    )


def test_the_first_wave_of_a_later_window_waits_for_a_push(people, fabric, bench, time):
    def push():
        take_push(people.author, fabric, Submission([File(world.as_file(world.hall()), "push")]))

    push()
    change = two_nights(people, fabric, **bench.plan)
    first = at_the_decision(people, change, time)
    time.advance(85 * 60)
    play(first, time)
    time.advance((hours(24) - clock.now()).total_seconds())
    second = running.start(people.author, Change.objects.get(pk=change.pk))
    world.play_confirming(second, time, people.author, until=lambda run: run.state == "holding")
    assert ("No capture has been pushed" in second.hold_reason, second.actions.count()) == (True, 0)
    push()
    assert world.play_confirming(second, time, people.author).state == "completed"


def test_it_resumes_where_it_stopped_with_one_approval(people, fabric, bench, time, page):
    change = two_nights(people, fabric, **bench.plan)
    first = at_the_decision(people, change, time)
    time.advance(85 * 60)
    play(first, time)
    change = Change.objects.get(pk=change.pk)
    assert (change.state, change.waves_done, bench.out, state_of(fabric).outages) == (
        "approved",
        1,
        set(),
        [],
    )
    assert not change.claims.filter(released_at=None).exists()
    assert "1 of 2 waves were done" in page(people.viewer).get(change.get_absolute_url()).text
    assert b"1 of 2 targets were done in earlier windows" in render_report(
        change, gather(change), 1
    )
    with pytest.raises(gate.GateError, match="The window opens at"):
        running.start(people.author, change)
    with pytest.raises(ConflictError, match="Some of its waves are done"):
        planning.edit_change(people.author, change, {"title": "Another"})
    time.advance((hours(24) - clock.now()).total_seconds())
    second = world.play_confirming(running.start(people.author, change), time, people.author)
    change = Change.objects.get(pk=change.pk)
    assert (second.state, change.state, change.targets_done) == ("completed", "review", 2)
    assert [action.step.targets for action in second.actions.all()] == [("device:spine5",)]
    assert second.prompts.filter(purpose="decision").exists()
    assert b"spine4" in gather(change).files["windows.json"]


def test_a_link_that_was_lost_in_an_earlier_window_is_held_against_the_change(
    people, fabric, bench, time
):
    change = two_nights(people, fabric, **bench.plan)
    first = at_the_decision(people, change, time)
    time.advance(85 * 60)
    play(first, time)
    time.advance((hours(24) - clock.now()).total_seconds())
    world.play_confirming(running.start(people.author, Change.objects.get()), time, people.author)
    hall = world.hall()
    hall["links"].remove(next(link for link in hall["links"] if link["b"] == "spine4"))
    readings.paste_capture(
        people.author, Change.objects.get(), Submission([File(world.as_file(hall), "hall.json")])
    )
    assert readings.is_refuted(Change.objects.get())


def test_a_persons_abort_ends_it_for_every_window(people, fabric, bench, time):
    change = two_nights(people, fabric, **bench.plan)
    run = at_the_decision(people, change, time)
    control.abort(people.author, run)
    time.advance(85 * 60)
    play(run, time)
    assert Change.objects.get(pk=change.pk).state == "review"


def test_every_window_counts_and_no_pause_does(people, fabric, time):
    change = world.approve(people, two_nights(people, fabric, driver="manual"))
    shown = calendar.entries(fabric, (hours(0), hours(48)))
    assert [(entry.starts_at, entry.ends_at) for entry in shown] == [
        (hours(0), hours(2)),
        (hours(24), hours(26)),
    ]
    for start, expected in ((10, []), (25, ["Classes"])):
        other = world.draft(
            people, fabric, driver="manual", change_class="cabling", **world.window(start, 1)
        )
        assert blockers(other, "submit") == expected
    for start, expected in ((10, []), (25, ["Freeze"])):
        Period.objects.create(name="Launch", starts_at=hours(start), ends_at=hours(start + 1))
        assert (blockers(change, "approve"), blockers(change, "start")) == (expected, [])


def test_windows_in_the_forms_and_the_api(people, fabric, time, page, api):
    typed = {
        "targets": "spine4",
        "window_start": hours(1),
        "window_end": hours(3),
        "window_count": 3,
    }
    client = page(people.author)
    client.post(f"/changes/plan/firmware/?fabric={fabric.pk}", {**typed, "window_repeats": "daily"})
    change = Change.objects.get()
    assert change.windows == [(hours(1 + day), hours(3 + day)) for day in (0, 24, 48)]
    assert "2026-03-10 12:00 to 2026-03-11 10:00" in client.get(f"/changes/{change.pk}/edit/").text
    for pauses in (
        [["soon", "later"]],
        as_stored([(hours(0), hours(2))]),
        as_stored([(hours(9), hours(8))]),
    ):
        assert (
            api(people.author)
            .patch(f"/api/v1/changes/{change.pk}/", {"pauses": pauses})
            .status_code
            == 400
        )


def test_leaves_under_one_job_share_a_wave(fabric):
    engine, leaves = state_of(fabric).engine, [f"device:leaf{number}" for number in range(1, 5)]

    def waves(*jobs):
        facts = ScopeFacts(leaves, INTACT, 0.5, "", canary=False, may_harm_hosts=True, jobs=jobs)
        return [set(wave.targets) for wave in plan_scope(engine, facts).waves]

    first, second = (min(wave) for wave in waves()[:2])
    job = tuple(f"gpu{int(leaf[-1]) * 8:02}" for leaf in (first, second))
    assert any({first, second} <= wave for wave in waves(job))


def test_the_wait_for_jobs_is_counted(people, fabric, time, page):
    Job.objects.create(
        fabric=fabric, name="train", owner="viewer", hosts="gpu[01-02]", ends_at=hours(9)
    )
    page(people.author).post(f"/changes/plan/firmware/?fabric={fabric.pk}", {"targets": "leaf1"})
    change = Change.objects.get()
    [note] = [
        check for check in gate.evaluate(change, "submit").checks if check.subject == "Draining"
    ]
    assert (
        note.reason.startswith("Wave 1 waits for train, until"),
        change.reverse_by > hours(9.5),
    ) == (True, True)


def test_each_occurrence_is_raised_once_and_needs_its_own_approval(people, fabric, time, api, page):
    drill = world.approve(people, world.draft_drill(people, fabric, **world.window()))
    sent = {"repeats": "weekly", "until": hours(8 * 24)}
    assert api(people.viewer).post(f"/api/v1/changes/{drill.pk}/recur/", sent).status_code == 403
    assert (
        api(people.author)
        .post(f"/api/v1/changes/{drill.pk}/recur/", sent)
        .json()["recurrence"]["due_at"]
    )
    for wait_h, count in ((1, 0), (4, 1), (1, 1), (7 * 24, 1)):
        time.advance(wait_h * 3600)
        raise_occurrences()
        assert drill.occurrences.count() == count
    again = drill.occurrences.get()
    assert (again.state, again.is_drill, again.window_start) == ("submitted", True, hours(7 * 24))
    assert "No more will be submitted" in page(people.author).get(drill.get_absolute_url()).text


def test_an_occurrence_that_the_gate_refuses_stays_a_draft(people, fabric, time, page):
    change = world.draft(people, fabric, driver="manual")
    assert (
        page(people.author).post(f"/changes/{change.pk}/recur/", {"repeats": "daily"}).status_code
        == 302
    )
    Period.objects.create(name="Launch", starts_at=hours(20), ends_at=hours(30))
    time.advance(5 * 3600)
    raise_occurrences()
    change = Change.objects.get(pk=change.pk)
    assert (change.occurrences.get().state, "Launch" in change.recurrence.last_error) == (
        "draft",
        True,
    )
    set_recurrence(people.author, change, "")
    time.advance(48 * 3600)
    raise_occurrences()
    assert change.occurrences.count() == 1

"""Manual actions, checks, decisions, handoffs and consents."""

import pytest

from drills.changes.services import running
from drills.changes.services.consents import give_consent
from drills.changes.services.gate import GateError, evaluate
from drills.runbooks.core.driver import AlreadyInPlaceError, NotYetError
from drills.runbooks.services import control
from drills.runbooks.services.drift import departures_of_run
from drills.runbooks.services.runbooks import find_runbook, save_runbook
from drills.simulator.playback import play
from fabricops.accounts.models import Team
from fabricops.common.errors import ForbiddenError, InputError
from tests import world
from topology.models import Job
from topology.services.jobs import confirm_jobs, end_job, save_job

EVICT = """
name: evict-first
title: Evict, then work
purpose: maintenance
steps:
  - {kind: action, id: evict, operation: evict, on: hosts, title: Evict}
  - {kind: action, id: out, operation: isolate, title: Out}
  - {kind: undo, of: out, title: Back}
  - {kind: wait-stable, title: Wait}
"""


def until_asked(purpose):
    return lambda run: run.prompts.filter(closed_at=None, purpose=purpose).exists()


def test_an_abort_before_the_fault_is_confirmed_still_asks_for_the_undo(people, fabric, time):
    run = world.start(people, world.draft_drill(people, fabric, driver="manual"))
    world.play_confirming(run, time, people.author, until=until_asked("apply"))
    control.abort(people.author, run)
    prompt = world.open_prompt(play(run, time, until=until_asked("undo")))
    assert (run.state, prompt.purpose) == ("rolling-back", "undo")
    with pytest.raises(InputError, match="Read the state back"):
        control.answer_prompt(people.author, prompt, "done")
    control.answer_prompt(people.author, prompt, "done", "Both spines are up.")
    assert play(run, time).state == "aborted"
    assert run.actions.get().detail == "Typed in by author: Both spines are up."


def test_a_technician_who_cannot_restore_fails_the_rollback_and_is_asked_again(
    people, fabric, time, page
):
    run = world.start(people, world.draft_drill(people, fabric, driver="manual"))
    world.play_confirming(run, time, people.author, until=until_asked("undo"))
    control.answer_prompt(people.author, world.open_prompt(run), "failed", "The optic broke.")
    assert play(run, time, most_s=30).state == "rollback-failed"
    assert "rollback-failed" in page(people.viewer).get("/drills/").text
    assert [
        page(people.viewer).get(f"/runs/?simulated={choice}").context["page"].paginator.count
        for choice in ("", "false", "true")
    ] == [1, 1, 0]
    assert world.play_confirming(run, time, people.author).state == "aborted"


def test_a_decision_is_the_decision_owners_and_anyone_may_stop(people, fabric, time, api):
    change = world.draft(people, fabric, targets=["spine[4-6]"], canary=True)
    run = play(world.start(people, change), time, until=until_asked("decision"))
    answer = {"prompt": world.open_prompt(run).pk, "answer": "done"}
    assert api(people.admin).post(f"/api/v1/runs/{run.pk}/answer/", answer).status_code == 403
    assert (
        api(people.admin)
        .post(f"/api/v1/runs/{run.pk}/answer/", answer | {"answer": "failed"})
        .status_code
        == 200
    )
    assert play(run, time).state == "aborted"
    change.refresh_from_db()
    assert (change.targets_done, running.possible_outcomes(change)[0]) == (1, "partial")


def test_only_the_team_can_acknowledge_a_handoff_and_its_delay_is_kept(
    people, fabric, time, page, api
):
    Team.objects.create(name="batch", function="scheduler", contact="#batch").members.add(
        people.viewer
    )
    plan = {"runbook": find_runbook("lose-leaf"), "targets": ["leaf1"], "affected_hosts": "expose"}
    run = play(
        world.start(people, world.draft_drill(people, fabric, **plan)),
        time,
        until=until_asked("handoff"),
    )
    prompt = world.open_prompt(run)
    assert page(people.admin).post(f"/prompts/{prompt.pk}/", {"answer": "done"}).status_code == 403
    for user, may_answer in ((people.admin, False), (people.viewer, True)):
        assert (">Acknowledge<" in page(user).get(run.get_absolute_url()).text) == may_answer
    assert "waits for batch" in page(people.viewer).get("/").text
    time.advance(700)
    page(people.viewer).post(f"/prompts/{prompt.pk}/", {"answer": "done"})
    play(run, time)
    drill = api(people.viewer).get(f"/api/v1/drills/{run.change.pk}/").json()
    assert drill["handoffs"] == [{"team": "batch", "acknowledged_by": "viewer", "delay_s": 700}]
    assert [departure["kind"] for departure in drill["drift"]] == ["overrun"]


def test_a_real_plan_cannot_hand_off_to_nobody(people, fabric):
    with pytest.raises(InputError, match="hands off to 'scheduler'"):
        world.draft_drill(
            people, fabric, runbook=find_runbook("lose-leaf"), targets=["leaf1"], driver="manual"
        )


def test_skipped_and_added_steps_are_drift_and_an_action_cannot_be_skipped(people, fabric, time):
    run = play(
        world.start(people, world.draft_drill(people, fabric, driver="manual")),
        time,
        until=world.open_prompt,
    )
    control.answer_prompt(people.author, world.open_prompt(run), "skipped", "Done this morning.")
    control.note_added_step(people.author, run, "Paused the autoscaler.")
    play(run, time, until=until_asked("apply"))
    with pytest.raises(InputError, match="Only a task or a check"):
        control.answer_prompt(people.author, world.open_prompt(run), "skipped", "No time.")
    assert [departure.kind for departure in departures_of_run(run)] == ["skipped", "added"]


def test_a_check_waits_for_its_reading_and_fails_the_drill_if_it_never_comes(
    people, fabric, bench, time
):
    change = world.draft_drill(
        people, fabric, runbook=find_runbook("subnet-manager-failover"), **bench.plan
    )
    bench.after_apply = lambda: bench.readings.update({"sm-masters": "0"})
    run = play(world.start(people, change), time, until=world.is_out)
    assert play(run, time, most_s=100).state == "running"
    assert "Expected 1; got: 0" in play(run, time).abort_reason
    change.drill.refresh_from_db()
    assert (change.drill.verdict, bench.out) == ("failed", set())


def test_a_reboot_needs_a_written_approval_and_is_never_undone(people, fabric, bench, time, page):
    change = world.approve(
        people, world.draft(people, fabric, runbook=find_runbook("spine-firmware"), **bench.plan)
    )
    with pytest.raises(GateError, match="Nobody has agreed to the reboot"):
        running.start(people.author, change)
    consent = {
        "subject": "operation:reboot",
        "statement": "Reboot it.",
        "plan_hash": change.plan_hash,
    }
    assert page(people.author).post(f"/changes/{change.pk}/consent/", consent).status_code == 403
    assert page(people.approver).post(f"/changes/{change.pk}/consent/", consent).status_code == 302
    bench.levels["throughput"] = (100, 100)
    run = world.play_confirming(running.start(people.author, change), time, people.author)
    assert (run.state, bench.calls) == ("completed", ["isolate", "reboot", "undo isolate"])


def test_firmware_is_written_while_an_in_band_switch_can_still_be_reached(
    people, fabric, bench, time
):
    shipped = find_runbook("spine-firmware")
    change = world.draft(people, fabric, runbook=shipped, **bench.plan)
    titles = [step["title"] for step in change.steps]
    assert titles.index("Flash spine4, and do not reboot") < titles.index("Isolate spine4")
    assert "Order of steps" not in [check.subject for check in evaluate(change, "submit").checks]
    late = shipped.text.replace(
        "  - {kind: wait-stable",
        "  - {kind: task, title: F, instruction: F}\n  - {kind: wait-stable",
        1,
    )
    change = world.draft(people, fabric, runbook=save_runbook(people.author, late), **bench.plan)
    assert "Order of steps" in [check.subject for check in evaluate(change, "submit").checks]


def test_evicting_needs_the_job_owners_consent(people, fabric, bench, time, api):
    job = save_job(
        people.author,
        Job(fabric=fabric),
        {"name": "train", "owner": "viewer", "hosts": "gpu[01-02]"},
    )
    save_job(
        people.author,
        Job(fabric=fabric),
        {"name": "elsewhere", "owner": "viewer", "hosts": "gpu[09-10]"},
    )
    plan = {"targets": ["leaf1"], "affected_hosts": "empty", "cordon_driver": "bench", **bench.plan}
    change = world.approve(
        people, world.draft(people, fabric, runbook=save_runbook(people.author, EVICT), **plan)
    )
    with pytest.raises(GateError, match="ending the job train"):
        running.start(people.author, change)
    with pytest.raises(ForbiddenError):
        give_consent(people.approver, change, "job:train", "I do not own it.")
    reply = api(people.viewer).post(
        f"/api/v1/changes/{change.pk}/consent/",
        {"subject": "job:train", "statement": "Yes.", "plan_hash": change.plan_hash},
    )
    assert reply.json()["consents"][0]["given_by"] == "viewer"
    bench.levels["throughput"] = (100, 100)
    run = play(running.start(people.author, change), time, most_s=60)
    assert (run.state, bench.calls) == ("holding", ["cordon", "evict"])
    assert run.actions.last().order.consented_jobs == ("train",)
    end_job(people.author, job)
    assert play(run, time).state == "completed"
    assert bench.calls[2:] == ["isolate", "undo isolate", "undo cordon"]


def test_hosts_that_someone_else_cordoned_are_left_cordoned(
    people, fabric, bench, time, monkeypatch
):
    def snapshot(driver, order):
        if order.operation == "cordon":
            raise AlreadyInPlaceError("A health check drained them.")
        return {}

    monkeypatch.setattr("tests.drills.bench.BenchDriver.snapshot", snapshot)
    confirm_jobs(people.author, fabric)
    change = world.draft(
        people,
        fabric,
        targets=["leaf1"],
        affected_hosts="empty",
        cordon_driver="bench",
        **bench.plan,
    )
    run = world.play_confirming(world.start(people, change), time, people.author)
    assert (run.state, bench.calls) == ("completed", ["isolate", "undo isolate"])


def test_a_run_holds_while_its_driver_says_not_yet(people, fabric, bench, time, monkeypatch):
    def snapshot(driver, order):
        raise NotYetError("Jobs still run on gpu01.")

    confirm_jobs(people.author, fabric)
    change = world.draft(
        people,
        fabric,
        targets=["leaf1"],
        affected_hosts="empty",
        cordon_driver="bench",
        **bench.plan,
    )
    run = world.start(people, change)
    with monkeypatch.context() as patch:
        patch.setattr("tests.drills.bench.BenchDriver.snapshot", snapshot)
        world.play_confirming(run, time, people.author, until=lambda run: run.state == "holding")
    assert ("Jobs still run on gpu01" in run.hold_reason, bench.calls) == (True, [])
    assert world.play_confirming(run, time, people.author).state == "completed"


def test_a_refused_handoff_is_not_reported_as_acknowledged(people, fabric, time, api):
    Team.objects.create(name="batch", function="scheduler", contact="#batch").members.add(
        people.viewer
    )
    plan = {"runbook": find_runbook("lose-leaf"), "targets": ["leaf1"], "affected_hosts": "expose"}
    run = play(
        world.start(people, world.draft_drill(people, fabric, **plan)),
        time,
        until=until_asked("handoff"),
    )
    control.answer_prompt(people.viewer, world.open_prompt(run), "failed", "A big job starts now.")
    drill = api(people.viewer).get(f"/api/v1/drills/{play(run, time).change.pk}/").json()
    assert drill["handoffs"] == [{"team": "batch", "acknowledged_by": None, "delay_s": None}]


def test_a_task_whose_text_came_out_empty_can_be_answered_and_a_note_keeps_no_secret(
    people, fabric, time, page
):
    text = (
        find_runbook("lose-spine").text
        + 'before: [{kind: task, title: Prepare, instruction: "{work}"}]\n'
    )
    change = world.draft_drill(
        people, fabric, driver="manual", runbook=save_runbook(people.author, text)
    )
    run = play(world.start(people, change), time, until=world.open_prompt)
    prompt, client = world.open_prompt(run), page(people.author)
    assert prompt.text == "Prepare"
    client.post(
        f"/prompts/{prompt.pk}/", {"answer": "done", "note": "sminfo -y 0xfeed\nHF_TOKEN=hunter2"}
    )
    assert run.prompts.get().note == "sminfo -y removed\nHF_TOKEN=removed"
    assert "hunter2" not in client.get(run.get_absolute_url()).text


def test_the_console_shows_no_skipped_step_as_done(people, fabric, time, page):
    run = play(
        world.start(people, world.draft_drill(people, fabric, driver="manual")),
        time,
        until=world.open_prompt,
    )
    control.answer_prompt(people.author, world.open_prompt(run), "skipped", "Done this morning.")
    control.abort(people.author, play(run, time, until=until_asked("apply")))
    steps = page(people.viewer).get(run.get_absolute_url()).context["steps"]
    assert [status for _, status in steps[:4]] == ["skipped", "done", "stopped", "not reached"]

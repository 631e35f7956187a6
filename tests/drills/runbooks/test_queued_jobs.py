"""What a controller has queued counts as out until its job has ended, and the undo after it is read back."""

import pytest

from drills.runbooks.services import control
from drills.runbooks.services.late_arrivals import undo_late_arrivals
from drills.simulator.playback import play
from tests import world
from tests.drills.runbooks.controller import JOBS, may_take, send


@pytest.fixture
def aborted(people, fabric, bench, time, controller):
    """Gives a run that was aborted while its shutdown was still queued."""

    def abort(**settings):
        controller.queues.add("off")
        controller.connect(people, **settings)
        run = send(people, fabric, bench, time)
        control.abort(people.author, run)
        play(run, time, most_s=8)
        assert (run.state, may_take(fabric, "spine1")) == ("rolling-back", "no-go")
        return run

    return abort


@pytest.mark.parametrize("status", ["Completed", "Aborted"])
@pytest.mark.parametrize("naming", [{}, {"id_pattern": r'"task": (\d+)', "path": "/jobs/{job}"}])
def test_a_rollback_waits_for_the_job(aborted, controller, fabric, time, status, naming):
    controller.location = "" if naming else controller.location
    run = aborted(jobs=JOBS | naming)
    controller.end_jobs(status)
    assert (play(run, time).state, controller.down, may_take(fabric, "spine1")) == (
        "aborted",
        set(),
        "go",
    )


@pytest.mark.parametrize("cause", ["no settings", "no address", "forgotten", "another host"])
def test_a_job_that_cannot_be_followed_is_over_once_it_has_landed(
    aborted, controller, other_controller, time, cause
):
    controller.refuses = {"jobs"} if cause == "forgotten" else set()
    controller.location = {"no address": "", "another host": other_controller.url + "/jobs/{}"}.get(
        cause, "/jobs/{}"
    )
    run = aborted(**{} if cause == "no settings" else {"jobs": JOBS})
    controller.end_jobs()
    assert (play(run, time).state, controller.down, other_controller.calls) == (
        "aborted",
        set(),
        [],
    )


def test_a_job_that_never_ends_fails_the_rollback(aborted, time):
    run = aborted(jobs=JOBS)
    time.advance(60)
    assert play(run, time, most_s=2).state == "rollback-failed"
    assert "queued" in run.pages.get().text


def test_a_job_is_followed_though_another_request_of_its_action_failed(
    people, fabric, bench, time, controller
):
    controller.queues.add("off")
    controller.connect(people, jobs=JOBS)
    controller.refuses = {"/off/spine5"}
    run = play(send(people, fabric, bench, time), time, most_s=8)
    assert run.state == "rolling-back"
    controller.end_jobs()
    assert (play(run, time).state, controller.down) == ("aborted", set())


def test_a_queued_undo_is_not_repeated_and_the_run_waits_for_it(
    people, fabric, bench, time, controller
):
    controller.queues.add("on")
    controller.connect(people, jobs=JOBS)
    run = play(send(people, fabric, bench, time), time, until=world.is_out)
    control.abort(people.author, run)
    play(run, time, most_s=8)
    controller.down.clear()
    assert (play(run, time, most_s=2).state, controller.calls.count("on")) == ("rolling-back", 2)
    controller.end_jobs()
    assert play(run, time).state == "aborted"


def test_the_work_does_not_begin_while_the_job_runs(people, fabric, bench, time, controller):
    controller.queues.add("off")
    controller.connect(people, jobs=JOBS)
    run = send(people, fabric, bench, time)
    controller.down = {"spine4", "spine5"}
    assert not world.is_out(play(run, time, most_s=3))
    controller.end_jobs()
    assert world.is_out(play(run, time, most_s=2))


def test_a_device_that_says_done_and_acts_later_is_watched_too(
    people, fabric, bench, time, controller, monkeypatch
):
    controller.connect(people)
    with monkeypatch.context() as patch:
        patch.setattr(controller, "_do", lambda verb, name: None)
        run = send(people, fabric, bench, time)
        control.abort(people.author, run)
        assert (play(run, time).state, may_take(fabric, "spine1")) == ("aborted", "no-go")
    controller.down = {"spine4", "spine5"}
    undo_late_arrivals()
    assert (controller.down, may_take(fabric, "spine1")) == (set(), "go")


def test_a_late_action_is_undone_though_another_run_took_it_for_its_own(
    people, fabric, bench, time, controller, monkeypatch
):
    controller.connect(people)
    with monkeypatch.context() as patch:
        patch.setattr(controller, "_do", lambda verb, name: None)
        runs = []
        for _ in range(2):
            runs.append(send(people, fabric, bench, time, targets=["spine4"]))
            control.abort(people.author, runs[-1])
            assert play(runs[-1], time).state == "aborted"
    controller.down, controller.refuses = {"spine4"}, {"on"}
    undo_late_arrivals()
    assert (
        play(runs[0], time, until=lambda run: run.state == "rollback-failed").state
        == "rollback-failed"
    )
    controller.refuses = set()
    time.advance(2)
    undo_late_arrivals()
    assert controller.down == set()

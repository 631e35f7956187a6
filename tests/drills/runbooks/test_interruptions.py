"""An action is recorded before it is sent, and is sent at most once. An interrupted one is unknown, and is undone."""

from unittest import mock

import pytest

from drills.changes.models import Period
from drills.runbooks.models import Run
from drills.runbooks.services import control
from drills.runbooks.services.executor import advance_run
from drills.runbooks.services.late_arrivals import undo_late_arrivals
from drills.runbooks.services.lease import Lease
from drills.runbooks.services.paging import send_pages
from drills.runbooks.services.reconciler import reconcile_runs
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from fabricops.audit.models import Event
from fabricops.common import clock
from tests import world
from tests.drills.bench import Killed


@pytest.fixture
def run(people, fabric, bench):
    plan = {
        "runbook": find_runbook("lose-spine"),
        "unchecked": ["counters", "routing", "affinity"],
        **bench.plan,
    }
    return world.start(people, world.draft_drill(people, fabric, **plan))


def die():
    raise Killed


def reconcile_alone(run, time, seconds):
    """No worker takes any message."""
    for _ in range(seconds * 2):
        time.advance(0.5)
        reconcile_runs()
    run.refresh_from_db()
    return run


def actions_of(run):
    return list(Event.objects.about(run).values_list("action", flat=True))


@pytest.mark.parametrize(("moment", "calls"), [("before_apply", []), ("after_apply", ["isolate"])])
def test_a_worker_killed_while_sending_never_sends_again(run, bench, time, moment, calls):
    setattr(bench, moment, die)
    with pytest.raises(Killed), mock.patch.object(Lease, "release"):
        play(run, time)
    assert run.actions.get().state == "intended"
    assert play(run, time).state == "aborted"
    assert (bench.calls, bench.out) == ([*calls, "undo isolate"], set())
    assert "action.unknown" in actions_of(run)


def test_a_driver_that_raises_is_undone(run, bench, time):
    bench.after_apply = mock.Mock(side_effect=TimeoutError("no reply"))
    assert "no reply" in play(run, time).abort_reason
    assert bench.out == set()


@pytest.mark.parametrize("more_pause_s", [0, 86_400])
def test_a_paused_worker_that_injects_after_the_rollback_is_undone_again(
    run, bench, time, more_pause_s
):
    def pause():
        assert reconcile_alone(Run.objects.get(pk=run.pk), time, 60).state == "aborted"
        time.advance(more_pause_s)

    bench.before_apply = pause
    play(run, time)
    assert (bench.calls, len(bench.out)) == (["undo isolate", "isolate"], 1)
    assert run.actions.get().state == "undone"
    undo_late_arrivals()
    assert bench.out == set()
    assert "action.arrived_late" in actions_of(run)


def test_two_messages_for_one_tick_do_its_work_once(run, bench, time):
    bench.before_apply = lambda: advance_run(run.pk)
    assert play(run, time).state == "completed"
    assert bench.calls.count("isolate") == 1


def test_an_abort_that_comes_just_before_the_intent_wins(run, people, bench, time, monkeypatch):
    def abort_meanwhile(driver, order):
        control.abort(people.author, Run.objects.get(pk=run.pk))
        return {}

    monkeypatch.setattr("tests.drills.bench.BenchDriver.snapshot", abort_meanwhile)
    assert (play(run, time).state, bench.calls) == ("aborted", [])


def test_the_reconciler_alone_injects_nothing(run, bench, time):
    reason = reconcile_alone(run, time, 90).abort_reason
    assert "No safety worker" in reason and "restart `fabricops serve`" in reason
    assert bench.calls == []


def test_the_reconciler_alone_ends_a_fault_on_time(run, bench, time):
    play(run, time, until=world.is_out)
    assert (reconcile_alone(run, time, 60).state, bench.out) == ("completed", set())


def test_an_abort_takes_the_lease_from_a_worker_that_hangs(run, people, bench, time):
    play(run, time, until=world.is_out)
    time.advance(1)
    Lease.take(run.pk, in_worker=True).extend(300)
    control.abort(people.author, run)
    reconcile_alone(run, time, 1)
    assert bench.out == set()


def test_no_freeze_and_no_dead_source_blocks_a_rollback(run, people, bench, time):
    play(run, time, until=world.is_out)
    Period.objects.create(name="Freeze", starts_at=clock.now(), ends_at=clock.after(86_400))
    del bench.levels["throughput"]
    control.abort(people.author, run)
    play(run, time, most_s=1)
    assert (run.state, bench.out) == ("recovering", set())


def test_a_failed_rollback_is_its_own_state_pages_its_owner_and_keeps_trying(
    run, people, bench, time, settings, mailoutbox
):
    settings.SENDS_EMAIL, people.author.email = True, "oncall@example.org"
    people.author.save()
    bench.undo_works = False
    assert play(run, time, until=lambda run: run.pages.exists()).state == "rollback-failed"
    assert run.change.claims.filter(released_at=None).count() == 2
    send_pages()
    send_pages()
    assert [(mail.to, "does not answer" in mail.body) for mail in mailoutbox] == [
        (["oncall@example.org"], True)
    ]
    bench.undo_works = True
    assert (play(run, time).state, bench.out, actions_of(run).count("run.paged")) == (
        "aborted",
        set(),
        1,
    )
    assert Run.objects.get(pk=run.pk).change.drill.verdict == "failed"


def test_a_page_that_cannot_be_mailed_says_so(run, bench, time):
    bench.undo_works = False
    play(run, time, until=lambda run: run.pages.exists())
    send_pages()
    assert "no mail server is set" in Event.objects.get(action="run.page_failed").summary


def test_a_driver_that_has_been_turned_off_fails_the_rollback_aloud(run, bench, time, monkeypatch):
    play(run, time, until=world.is_out)
    monkeypatch.setattr("drills.runbooks.services.connectors.BUILT_IN_CONNECTORS.callbacks", [])
    assert play(run, time, until=lambda run: run.pages.exists()).state == "rollback-failed"
    assert "no device access named 'bench'" in run.pages.get().text


def test_nothing_is_sent_if_no_gate_is_registered(run, bench, time, monkeypatch):
    monkeypatch.setattr("drills.runbooks.services.actions.GATE.callbacks", [])
    assert play(run, time).state == "aborted"
    assert not run.actions.exists()

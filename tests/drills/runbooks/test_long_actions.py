"""An action may take an hour. Meanwhile the run ticks, and a sender that dies is noticed."""

import threading

import msgspec
import pytest

from drills.changes.services.consents import give_consent, missing_consents
from drills.runbooks.core.driver import Operation
from drills.runbooks.services import control, long_calls
from drills.runbooks.services.runbooks import save_runbook
from drills.simulator.playback import play
from fabricops.common.errors import FabricOpsError
from tests import world
from tests.drills.bench import BenchDriver
from tests.drills.runbooks.drivers.rigs import FileSwitch, applied, cable, order
from topology.services.state import state_of

RUNBOOK = """
name: flash
title: Flash
purpose: maintenance
steps:
  - {kind: action, id: out, operation: isolate, title: Isolate}
  - {kind: action, id: flash, operation: flash, title: Flash, irreversible: true}
  - {kind: undo, of: out, title: Restore}
  - {kind: wait-stable, title: Settle}
"""


class Flash:
    """It lasts until it is ended."""

    def __init__(self):
        self.may_end, self.error = threading.Event(), None

    def __call__(self):
        if threading.current_thread() is not threading.main_thread():
            self.may_end.wait(60)
            if self.error:
                raise self.error

    def end(self, error=None):
        self.error = error
        self.may_end.set()
        for thread in threading.enumerate():
            if thread.name.startswith("long call"):
                thread.join(60)


@pytest.fixture
def flash(transactional_db, people, fabric, bench, time, monkeypatch):
    monkeypatch.setattr(
        BenchDriver, "operation", lambda self, name: Operation(takes_s=3600 * (name == "flash"))
    )
    # On the stopped clock, the tests give the signs of life.
    monkeypatch.setattr(long_calls, "SIGN_OF_LIFE_S", 60)
    bench.before_apply = flash = Flash()
    change = world.draft(people, fabric, runbook=save_runbook(people.author, RUNBOOK), **bench.plan)
    for needed in missing_consents(change, state_of(fabric)):
        give_consent(people.approver, change, needed.subject, "Agreed.", plan_hash=change.plan_hash)
    flash.run = play(world.start(people, change), time, until=lambda run: run.actions.count() == 2)
    yield flash
    flash.end()


def live_on(run, time, seconds):
    time.advance(seconds)
    run.actions.filter(long_call__isnull=False).update(long_call=long_calls.intent()["long_call"])
    return play(run, time, most_s=8)


def test_the_run_goes_on_once_it_has_ended(flash, bench, time):
    # The bench counts a flash, which is never undone, as out for good.
    bench.levels["throughput"] = (100, 100)
    assert (live_on(flash.run, time, 1200).state, bench.calls) == ("running", ["isolate"])
    flash.end()
    assert play(flash.run, time).state == "completed", flash.run.abort_reason
    assert bench.calls == ["isolate", "flash", "undo isolate"]


@pytest.mark.parametrize("cause", ["guard", "person"])
def test_an_abort_is_heeded_at_once_and_the_switch_stays_out_until_the_end(
    flash, bench, people, time, cause
):
    if cause == "guard":
        bench.levels["throughput"] = (100, 10)
    else:
        control.abort(people.author, flash.run)
    assert (live_on(flash.run, time, 0).state, bench.calls) == ("rolling-back", ["isolate"])
    flash.end()
    play(flash.run, time, most_s=2)
    assert bench.calls == ["isolate", "flash", "undo isolate"]


@pytest.mark.parametrize("error", [None, OSError("No space left")])
def test_after_a_death_or_a_failure_a_person_must_look(flash, bench, time, error):
    if error:
        flash.end(error)
    assert play(flash.run, time, most_s=18).state == "rolling-back"
    time.advance(60)
    assert (play(flash.run, time, most_s=2).state, bench.calls) == ("rollback-failed", ["isolate"])


def test_only_the_action_itself_gets_the_longer_limit(tmp_path):
    device, slow = FileSwitch(tmp_path), {"apply": ["sleep", "2.2"]}
    with pytest.raises(FabricOpsError, match="did not finish"):
        applied(device.driver(slow, timeout_s=2), order("isolate", cable()))
    driver = device.driver(slow | {"takes_s": 3600}, timeout_s=2)
    applied(driver, order("isolate", cable()))
    assert (driver.operation("isolate").takes_s, driver.deadline_s) == (3600, 20)
    with pytest.raises(msgspec.ValidationError):
        device.driver({"takes_s": 3601})

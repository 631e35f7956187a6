"""Each wave's hosts are reserved ahead, and released, with nobody asking. The lab does it on a real Slurm."""

import pytest

from drills.changes.models import Change
from drills.changes.services import approval, planning, running
from drills.changes.services.reserving import OPERATION, place_reservations, release_reservations
from drills.runbooks.core.driver import Observation, Operation
from drills.runbooks.services import control
from drills.simulator.playback import play
from fabricops.audit.models import Event
from fabricops.common import clock
from tests import world
from tests.drills.bench import BenchDriver, build_in
from tests.drills.changes.test_windows import hours, two_nights
from topology.services.jobs import confirm_jobs


class Scheduler(BenchDriver):
    def operation(self, name):
        return (
            Operation(arguments={"wave": "integer"})
            if name == OPERATION
            else super().operation(name)
        )

    def apply(self, order):
        if order.operation != OPERATION:
            super().apply(order)
        elif order.arguments["wave"] in self.refused:
            raise OSError("Requested nodes are busy")
        else:
            self.reserved.add(order.arguments["wave"])

    def undo(self, order):
        if order.operation == OPERATION:
            self.reserved.discard(order.arguments["wave"])
        else:
            super().undo(order)

    def probe(self, order):
        if order.operation != OPERATION:
            return super().probe(order)
        return Observation("applied" if order.arguments["wave"] in self.reserved else "absent")


@pytest.fixture
def change(people, fabric, bench, monkeypatch, time):
    Scheduler.reserved, Scheduler.refused = set(), set()
    build_in(monkeypatch, "scheduler", Scheduler)
    bench.levels["throughput"] = (100, 100)
    confirm_jobs(people.author, fabric)
    plan = {"targets": ["leaf1", "leaf2"], "affected_hosts": "empty", "cordon_driver": "scheduler"}
    return two_nights(people, fabric, **plan, **bench.plan)


@pytest.fixture
def reserved(time):
    def after_a_minute():
        time.advance(61)
        release_reservations()
        place_reservations()
        return sorted(Scheduler.reserved)

    return after_a_minute


def test_they_follow_the_approval_the_cordon_and_the_windows(
    people, fabric, change, reserved, time
):
    assert reserved() == []
    world.approve(people, change)
    assert reserved() == [1, 2]
    run = running.start(people.author, Change.objects.get())
    world.play_confirming(
        run, time, people.author, until=lambda run: run.prompts.filter(purpose="decision")
    )
    assert reserved() == [2]
    time.advance(85 * 60)
    play(run, time)
    assert (reserved(), change.reservations.get().starts_at) == ([2], hours(24))
    time.advance((hours(24) - clock.now()).total_seconds())
    confirm_jobs(people.author, fabric)
    control.abort(people.author, running.start(people.author, Change.objects.get()))
    assert (reserved(), change.reservations.count()) == ([], 0)


@pytest.mark.parametrize("ending", ["edit", "cancel"])
def test_they_are_released_when_the_approval_ends(people, change, reserved, ending):
    change = world.approve(people, change)
    assert reserved() == [1, 2]
    if ending == "edit":
        planning.edit_change(people.author, change, {"title": "Another"})
    else:
        approval.cancel(people.author, change, "Not needed.")
    assert reserved() == []


def test_a_refusal_is_shown_once_and_tried_again(people, change, reserved, page):
    world.approve(people, change)
    Scheduler.refused = {1}
    assert [reserved(), reserved()] == [[2], [2]]
    assert "Requested nodes are busy" in page(people.viewer).get(change.get_absolute_url()).text
    Scheduler.refused = set()
    assert (reserved(), Change.objects.get().reserving_error) == ([1, 2], "")
    assert Event.objects.filter(action="change.not_reserved").count() == 1

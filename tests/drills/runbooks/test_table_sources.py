"""A fabric's source of forwarding tables judges every real wave, whatever the runbook."""

import msgspec
import pytest

from drills.changes.services import readings
from drills.simulator.playback import play
from fabricops.common import clock
from tests import world
from topology.core.capacity.tables import BusyLink, DeadEnd, Routes
from topology.models import LiveSource

BUSIEST = (BusyLink("leaf1:up1", "spine1", 2, 200),)
BALANCED, UNBALANCED = Routes(400, BUSIEST, {}, ()), Routes(200, BUSIEST, {}, ())
HOLED = Routes(0, (), {"hole": 1}, (DeadEnd("hole", "spine4", "gpu01:1"),))


def answer(routes):
    when = "failed_at" if routes.are_broken else "read_at"
    LiveSource.objects.update(
        routes=msgspec.to_builtins(routes), due_at=clock.after(300), **{when: clock.now()}
    )


@pytest.fixture
def play_with(people, fabric, bench, time):
    """The source gives balanced tables until the repair, and then each of `after` in turn. The last one stays."""
    settings = {"preset": "dump_fts", "deadline_s": 1}
    LiveSource.objects.create(
        name="tables", fabric=fabric, kind="command", settings=settings, outcome="good"
    )
    answer(BALANCED)

    def is_asked(run):
        return LiveSource.objects.get().is_due

    def run_with(change, after):
        run = world.start(people, change)
        while not world.play_confirming(run, time, people.author, until=is_asked).finished_at:
            if "undo isolate" not in bench.calls:
                answer(BALANCED)
            elif after:
                answer(after.pop(0) if len(after) > 1 else after[0])
                time.advance(70)
            else:
                time.advance(130)
            play(run, time, most_s=1)
        return run

    return run_with


@pytest.mark.parametrize(
    ("after", "state", "ok"),
    [
        ([UNBALANCED, BALANCED], "completed", True),
        ([UNBALANCED], "aborted", False),
        ([HOLED], "aborted", False),
        ([], "completed", None),
    ],
)
def test_maintenance_passes_only_on_tables_as_good_as_before(
    people, fabric, bench, play_with, after, state, ok
):
    run = play_with(world.draft(people, fabric, **bench.plan), after)
    assert (run.state, run.evidence.get(title__contains="well balanced").ok) == (state, ok)
    assert ("routes" in readings.unproved(run.change)) is (ok is not True)


def test_a_drill_fails_on_worse_tables(people, fabric, bench, play_with):
    drill = play_with(world.draft_drill(people, fabric, **bench.plan), [UNBALANCED]).change.drill
    assert (drill.verdict, "Worse balanced" in drill.reasons[0]) == ("failed", True)

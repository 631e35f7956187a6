"""Plays a run out on a stopped clock: the real executor, with no waiting."""

from collections.abc import Callable

from drills.runbooks.models import Run
from drills.runbooks.services.executor import advance_run
from fabricops.common.clock import ManualClock

TICK_S = 1


def play(
    run: Run,
    time: ManualClock,
    until: Callable[[Run], object] = lambda run: False,
    most_s: float = 900,
) -> Run:
    """Tick until the run has finished, `until` holds, or `most_s` have passed."""
    for _ in range(int(most_s / TICK_S)):
        advance_run(run.pk)
        run.refresh_from_db()
        if run.finished_at or until(run):
            break
        time.advance(TICK_S)
    return run

"""Wakes due runs, and does their safety work itself when no worker does."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from django.db import DatabaseError
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse

from drills.runbooks.core.states import FORWARD_STATES
from drills.runbooks.core.steps import Act
from drills.runbooks.models import Action, Connector, Run
from drills.runbooks.services import control
from drills.runbooks.services.executor import advance_run
from drills.runbooks.services.full_disk import minding_the_disk
from fabricops.common import clock
from fabricops.server import due_work
from fabricops.server.restore_hold import Held

logger = logging.getLogger(__name__)

OVERDUE_S = 3
ABORT_OVERDUE_S = 1
WAKE_AGAIN_S = 0.4


def reconcile_runs() -> None:
    unfinished = Run.objects.filter(finished_at=None)
    if not unfinished.exists():
        return
    # An abort takes the lease from a slow holder, but not from one that is sending an action.
    sending = Exists(Action.objects.filter(run=OuterRef("pk"), state=Action.State.INTENDED))
    unheeded = unfinished.filter(
        state__in=FORWARD_STATES, abort_requested_at__lte=clock.after(-ABORT_OVERDUE_S)
    )
    for pk, epoch in list(
        unheeded.filter(~sending | Q(leased_until__lte=clock.now())).values_list("pk", "epoch")
    ):
        isolated(partial(advance_run, pk, in_worker=False, from_epoch=epoch))
    overdue = unfinished.filter(
        due_at__lte=clock.after(-OVERDUE_S), leased_until__lte=clock.after(-OVERDUE_S)
    )
    for pk in list(overdue.values_list("pk", flat=True)):
        isolated(partial(advance_run, pk, in_worker=False))


def wake_due_runs() -> None:
    """A duty of its own: behind overdue work it would wake nothing, and every run would stay overdue."""
    due = Run.objects.filter(finished_at=None, due_at__lte=clock.now())
    with minding_the_disk(due):
        due_work.wake(due, "runbooks.advance_run", WAKE_AGAIN_S, queue="safety")


def isolated(work: Callable[[], None]) -> None:
    """One run's trouble must not keep the others from their undo."""
    try:
        work()
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The reconciler could not advance a run")


# A backup cannot know what a run sent after it was taken. Going on could send that twice, so the
# run is aborted.


def abort_restored_runs() -> Iterator[str]:
    for run in list(Run.objects.filter(finished_at=None).order_by("pk")):
        sent = set(run.actions.values_list("step_index", flat=True))
        acts = [
            step
            for index, step in enumerate(run.step_list)
            if isinstance(step, Act) and index not in sent
        ]
        doubt = ""
        if run.is_going_forward:
            if acts:
                doubt = f" These may have been sent since, so check them by hand: {'; '.join(a.title for a in acts)}."
            control.abort(None, run, f"It was restored from a backup.{doubt}")
        when = "when FabricOps starts" if run.simulated else "once the restore is confirmed"
        yield f"Run {run.pk} ({run.title}) was live. What it had out is undone {when}.{doubt}"


def held_runs_and_connectors() -> Iterator[Held]:
    for run in Run.objects.filter(finished_at=None, simulated=False).order_by("pk"):
        out = "; ".join(str(action) for action in run.actions.out()) or "nothing"
        advice = f"Confirming undoes what it had out: {out}. {run.abort_reason}"
        yield Held(f"Run {run.pk} ({run.title})", advice, run.get_absolute_url())
    advice = "Check that it still points at the right devices."
    for connector in Connector.objects.all():
        yield Held(f"Device access {connector.name}", advice, reverse("connectors"))

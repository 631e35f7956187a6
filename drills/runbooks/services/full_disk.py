"""While the database's disk is full, no abort is recorded, and nobody can log in to ask for one.

So a run that was going meanwhile does not go on: it is aborted as soon as there is room.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error as DatabaseFailure
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import ResolverMatch

from drills.runbooks.core.states import FORWARD_STATES
from drills.runbooks.models import Action, Run
from drills.runbooks.services import control
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.server import failures

ABORT_ROUTES = ("run-abort", "wave-abort")
REASON = "The database's disk was full, so an abort or a guard's alarm may have been lost."


@contextmanager
def minding_the_disk(runs: QuerySet[Run]) -> Iterator[None]:
    """Around all that could move these runs on."""
    try:
        missed_at = failures.missed_write_at()
        for run in _going(runs).filter(started_at__lte=missed_at) if missed_at else ():
            # It may have ended just now.
            with suppress(ConflictError):
                control.abort(None, run, REASON)
        yield
    except DatabaseFailure as error:
        if failures.is_to_blame(error):
            failures.note_missed_write()
        raise


def save_lost_abort(
    request: HttpRequest, route: ResolverMatch, is_disk_full: bool
) -> Iterator[str]:
    if route.url_name not in ABORT_ROUTES:
        return
    if is_disk_full:
        failures.note_missed_write()
        yield "The abort was not recorded, and the rollback may not have begun."
        yield "The run aborts by itself as soon as there is room. Check on its page that it has."
    else:
        yield "The abort was not recorded, and nothing is being rolled back."
        yield "Abort again as soon as that is fixed, or the run will go on."
    yield "If the fault cannot wait, undo it by hand with the plan's rollback steps."
    # The request may have failed before anyone was known to have sent it.
    with suppress(DatabaseFailure, KeyError, ValueError):
        if request.user.is_authenticated:
            for action in Action.objects.filter(run=int(route.kwargs["pk"])).out().order_by("-id"):
                yield f"Still out: {action}."
    if is_disk_full:
        # PostgreSQL may still change a row when it can add none. A worker on another machine then
        # meets no refusal, and must be told through the row.
        with suppress(DatabaseFailure), transaction.atomic():
            _going(Run.objects.all()).update(abort_requested_at=clock.now(), abort_reason=REASON)


def _going(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(finished_at=None, state__in=FORWARD_STATES, abort_requested_at=None)

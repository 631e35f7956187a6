"""Only the holder of a run's lease may write to it. Taking the lease raises the epoch, and every
write checks it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import F

from drills.runbooks.core.states import END_STATES, RUN_TRANSITIONS
from drills.runbooks.models import Run
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.hooks import Hook

LEASE_S = 15
TICK_S = 0.5
FROZEN_AFTER_S = 10

# Both are called inside the transaction that moves the run.
RUN_FINISHED: Hook[[Run], None] = Hook()
ROLLBACK_FAILED: Hook[[Run], None] = Hook()


# How a step tells the executor that the run cannot go on.


class StopError(Exception):
    """Abort and roll back, for this reason."""


class OutOfTimeError(StopError):
    """The next wave would not fit in the window."""


class HoldError(Exception):
    """Wait and try again, for this reason."""


def limit_row_hold() -> None:
    """Call it in a transaction, before locking a run's row. A process that froze there would block every undo."""
    # The demo plays a run on a stopped clock, early in one long transaction that the limit would outlast.
    if connection.vendor == "postgresql" and not clock.is_manual():
        with connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_AFTER_S}s'")


class InterruptedTickError(Exception):
    """Another process has the run now, or a person has just asked it to stop. This tick ends."""


class Lease:
    def __init__(self, run: Run, *, in_worker: bool) -> None:
        self.run = run
        # A tick that came through the broker proves that an abort would too. No other may inject a fault.
        self.in_worker = in_worker

    @classmethod
    def take(cls, pk: int, *, in_worker: bool, from_epoch: int | None = None) -> "Lease | None":
        """`from_epoch` takes the lease away from that holder."""
        now = clock.now()
        free = (
            {"leased_until__lte": now, "due_at__lte": now}
            if from_epoch is None
            else {"epoch": from_epoch}
        )
        seen = {"worker_seen_at": now} if in_worker else {}
        with transaction.atomic():
            limit_row_hold()
            taken = Run.objects.filter(pk=pk, finished_at=None, **free).update(
                epoch=F("epoch") + 1,
                leased_until=clock.after(LEASE_S),
                due_at=clock.after(TICK_S),
                **seen,
            )
            return cls(Run.objects.get(pk=pk), in_worker=in_worker) if taken else None

    @classmethod
    def seize(cls, pk: int) -> "Lease":
        """Inside a transaction: from whoever holds it, and also of a run that has ended."""
        limit_row_hold()
        Run.objects.filter(pk=pk).update(epoch=F("epoch") + 1)
        return cls(Run.objects.get(pk=pk), in_worker=False)

    def release(self) -> None:
        Run.objects.filter(pk=self.run.pk, epoch=self.run.epoch).update(leased_until=clock.now())

    def extend(self, seconds: float) -> None:
        """Before a call that may take this long."""
        with self.writing(seconds=seconds):
            pass

    @contextmanager
    def writing(self, *, forward: bool = False, seconds: float = 0) -> Iterator[None]:
        """A transaction that holds the run's row. A `forward` one is refused after an abort or a hold was asked for."""
        held = Run.objects.filter(pk=self.run.pk, epoch=self.run.epoch)
        if forward:
            held = held.filter(abort_requested_at=None, hold_requested=False)
        with transaction.atomic():
            limit_row_hold()
            if not held.update(leased_until=clock.after(LEASE_S + seconds)):
                raise InterruptedTickError
            yield

    def save(self, **fields: Any) -> None:
        """Inside `writing`."""
        Run.objects.filter(pk=self.run.pk).update(**fields)
        for name, value in fields.items():
            setattr(self.run, name, value)

    def enter(self, state: str, summary: str, **fields: Any) -> None:
        """Inside `writing`."""
        if state not in RUN_TRANSITIONS[self.run.state]:
            raise ValueError(f"A run cannot go from {self.run.state} to {state}")
        is_end = state in END_STATES
        self.save(state=state, finished_at=clock.now() if is_end else None, **fields)
        # What follows a run's end, such as its verdict, happens once.
        ending = "finished_again" if self.run.was_reopened else "finished"
        record(
            None,
            f"run.{ending if is_end else state.replace('-', '_')}",
            self.run,
            summary,
            state=state,
        )
        if is_end and not self.run.was_reopened:
            RUN_FINISHED.call(self.run)
        elif state == "rollback-failed":
            ROLLBACK_FAILED.call(self.run)

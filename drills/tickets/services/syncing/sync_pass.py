"""One pass over a ticket, under a lease."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from drills.changes.models import Change
from drills.changes.services.transitions import recheck_soon
from drills.tickets.core.sending import SendError
from drills.tickets.core.systems.base import Remote, TicketSystem
from drills.tickets.core.workflow import MAIN_LINE
from drills.tickets.models import Ticket
from drills.tickets.services.connections import system_of
from drills.tickets.services.history import events_of
from drills.tickets.services.start_checks import fields_read
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.server.due_work import WorkClaim

LEASE_S = 180
# The service works, and its rules or limits do not allow this one thing.
REFUSALS = (400, 403, 409, 413, 415, 422)


class LeaseLostError(Exception):
    pass


class Visit:
    """One pass over one ticket, under a lease. No transaction is open while the service is called."""

    remote: Remote

    def __init__(self, held: WorkClaim[Ticket]) -> None:
        self.held, self.ticket, self.connection = held, held.row, held.row.connection
        self.warnings: list[str] = []
        self.reload_change()

    @cached_property
    def system(self) -> TicketSystem:
        return system_of(self.connection)

    def reload_change(self) -> None:
        """With the event that submitted this very plan, if one has."""
        self.change = Change.objects.get(pk=self.ticket.change_id)
        submissions = events_of(self.change).filter(action="change.submitted")
        self.submission: Event | None = (
            submissions.last() if self.change.state in MAIN_LINE[1:] else None
        )
        if (
            self.submission
            and not Change.objects.filter(pk=self.change.pk, version=self.change.version).exists()
        ):
            self.submission = None

    def read(self) -> None:
        self.remote = self.system.read(self.ticket.key)
        objection = self.ticket.objection
        self.save(**fields_read(self.ticket, self.change, self.remote))
        if self.ticket.objection != objection:
            recheck_soon(pk=self.change.pk)

    def save(self, **fields: Any) -> None:
        """It renews the lease, and fails once that is lost."""
        if not self.held.renew(LEASE_S, **fields):
            raise LeaseLostError

    def release(self, again_in_s: float | None) -> None:
        # Whoever woke the ticket meanwhile has changed `due_at`, and that stands.
        untouched = Ticket.objects.filter(pk=self.ticket.pk, due_at=self.ticket.due_at)
        untouched.update(due_at=None if again_in_s is None else clock.after(again_in_s))
        if not self.held.release():
            raise LeaseLostError

    @contextmanager
    def unless_refused(self, what: str, warnings: list[str] | None = None) -> Iterator[None]:
        """A refusal becomes a warning, so that it does not keep the rest from the ticket."""
        self.save()
        try:
            yield
        except SendError as error:
            if error.status not in REFUSALS:
                raise
            (self.warnings if warnings is None else warnings).append(
                f"{self.connection} refused {what}: {error}"
            )

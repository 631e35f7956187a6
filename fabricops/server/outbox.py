"""The one outbox. What must leave is noted in the transaction of its cause, and a duty sends it afterwards.

So nothing waits for another system while it holds a lock, and a crash loses nothing. A row may be sent twice.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db import DatabaseError
from django.db.models import Exists, Model, OuterRef, QuerySet

from fabricops.server import due_work
from fabricops.server.models import Outgoing

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Sending(Generic[Row]):
    """One try. `finish` and `retry` give False if the row was queued again, or taken over, meanwhile."""

    row: Row
    held: due_work.WorkClaim[Outgoing]
    waits_s: Sequence[float]

    @property
    def number(self) -> int:
        return self.held.row.attempts

    @property
    def is_last(self) -> bool:
        """For a sender that gives up once its waits are used up."""
        return self.number > len(self.waits_s)

    def finish(self) -> bool:
        return self.held.delete()

    def retry(self, at_least_s: float = 0) -> bool:
        return self.held.release(max(due_work.backoff_s(self.waits_s, self.number), at_least_s))


@dataclass(frozen=True)
class Queue(Generic[Row]):
    """The outbox's rows of one kind. Each kind has its own duty, so that one which hangs holds up no other."""

    # It is stored, so it must stay as it is.
    kind: str
    # A sender that has said nothing for so long is taken to be dead.
    lease_s: float
    waits_s: Sequence[float]

    def add(self, rows: Iterable[Row]) -> None:
        """One that is there already starts afresh."""
        Outgoing.objects.bulk_create(
            [Outgoing(kind=self.kind, key=row.pk) for row in rows],
            update_conflicts=True,
            unique_fields=["kind", "key"],
            update_fields=["due_at", "attempts"],
        )

    def send_due(
        self,
        rows: QuerySet[Row],
        send: Callable[[Sending[Row]], None],
        paused: QuerySet[Row] | None = None,
    ) -> None:
        """`send` ends with `finish` or `retry`. What is not among `rows` is dropped, and what is `paused` waits."""
        queued = Outgoing.objects.filter(kind=self.kind)
        if paused is not None:
            queued = queued.exclude(Exists(paused.filter(pk=OuterRef("key"))))
        for held in due_work.claim_due(queued, self.lease_s, count="attempts"):
            row = rows.filter(pk=held.row.key).first()
            if row is None:
                held.delete()
                continue
            sending = Sending(row, held, self.waits_s)
            try:
                send(sending)
            except DatabaseError:
                raise  # The lease runs out, and it is tried again.
            except Exception:
                # One bad row must not hold up those behind it.
                logger.exception("The %s could not be handled; trying again later", held.row)
                sending.retry()

"""How due work is claimed and retried, by any number of processes.

A row is free once the time in one of its columns has passed. To claim it, a conditional UPDATE moves that time ahead.
If the holder dies, the time passes again. Whoever writes that column meanwhile takes the row from its holder.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet

from fabricops.celery import publish
from fabricops.common import clock

Row = TypeVar("Row", bound=Model)

WAKE_AGAIN_S = 30
MAX_ATTEMPTS = 5
GAVE_UP = "Workers stopped on it again and again; they may be out of memory."
# After either, a duty leaves the rest for its next turn, so that others of its lane get theirs.
MOST_A_TURN = 200
LONGEST_TURN_S = 10


class WorkClaim(Generic[Row]):
    """Each write is made only while the row is still held, and says whether it was."""

    def __init__(self, row: Row, field: str) -> None:
        self.row, self.field = row, field

    def save(self, **values: Any) -> bool:
        if not self._held().update(**values):
            return False
        for name, value in values.items():
            setattr(self.row, name, value)
        return True

    def renew(self, lease_s: float, **values: Any) -> bool:
        return self.save(**{self.field: clock.after(lease_s)}, **values)

    def release(self, again_in_s: float | None = 0, **values: Any) -> bool:
        """With None it does not come due again."""
        return self.save(
            **{self.field: None if again_in_s is None else clock.after(again_in_s)}, **values
        )

    def delete(self) -> bool:
        return bool(self._held().delete()[0])

    def _held(self) -> QuerySet[Row]:
        # Only the row's own columns: PostgreSQL does not read a join or a subquery again after it has waited.
        return type(self.row)._base_manager.filter(
            pk=self.row.pk, **{self.field: getattr(self.row, self.field)}
        )


def claim(
    rows: QuerySet[Row], lease_s: float, field: str = "leased_until", count: str = ""
) -> WorkClaim[Row] | None:
    """The first of the rows, if it is free. `count` names a column that counts the claims."""
    return next(claim_due(rows, lease_s, field, count), None)


def claim_due(
    rows: QuerySet[Row],
    lease_s: float | Callable[[Row], float],
    field: str = "due_at",
    count: str = "",
) -> Iterator[WorkClaim[Row]]:
    """Each free row, the longest overdue first. It is claimed only when the loop comes to it.

    For work on a schedule, `lease_s` is simply its interval, and nothing needs releasing.
    """
    for row in _passed(rows, field, clock.now()):
        held = WorkClaim(row, field)
        counted = {count: getattr(row, count) + 1} if count else {}
        if held.renew(lease_s(row) if callable(lease_s) else lease_s, **counted):
            yield held


def claim_every(rows: QuerySet[Row], every_s: float, field: str) -> Iterator[Row]:
    """As `claim_due`, where the column holds the time of the last try."""
    for row in _passed(rows, field, clock.after(-every_s)):
        if WorkClaim(row, field).save(**{field: clock.now()}):
            yield row


def wake(
    unfinished: QuerySet[Any], task_name: str, again_s: float = WAKE_AGAIN_S, queue: str = "bulk"
) -> None:
    """For `Work`, which a Celery worker claims: send again the rows whose message or worker was lost."""
    free = unfinished.filter(leased_until__lte=clock.now()).only("woken_at")
    for row in claim_every(free, again_s, "woken_at"):
        publish(task_name, row.pk, queue=queue)


def doubling(first_s: float, longest_s: float) -> tuple[float, ...]:
    """Waits for `backoff_s`."""
    return (first_s, *doubling(2 * first_s, longest_s)) if first_s < longest_s else (longest_s,)


def backoff_s(waits_s: Sequence[float], failures: int) -> float:
    """The wait after so many failures in a row. The last one repeats."""
    return waits_s[min(failures, len(waits_s)) - 1]


def _passed(rows: QuerySet[Row], field: str, moment: datetime) -> Iterator[Row]:
    due, until = rows.filter(**{f"{field}__lte": moment}), clock.after(LONGEST_TURN_S)
    for pk in list(due.order_by(field, "pk").values_list("pk", flat=True)[:MOST_A_TURN]):
        # Read only now, since the work on those before it took time.
        row = due.filter(pk=pk).first()
        if row:
            yield row
        if clock.now() > until:
            return

"""When the fabric changes, the changes that are already approved are put to the gate again."""

from django.db import transaction

from drills.changes.models import Change
from drills.changes.services import gate
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock


def on_fabric_changed(event: Event) -> None:
    Change.objects.filter(fabric=event.subject_id, state="approved").update(recheck_asked_at=clock.now())


def recheck_due() -> None:
    """This only warns. The gate itself is asked again at the start, and before every wave."""
    due = Change.objects.filter(state="approved", recheck_asked_at__isnull=False)
    for change in list(due):
        readiness = gate.evaluate(change, "approve", wait=False)
        # This process also guards runs, so it leaves the computing to a worker, and asks again on its next turn.
        if readiness.pending:
            continue
        with transaction.atomic():
            unchanged = due.filter(pk=change.pk, recheck_asked_at=change.recheck_asked_at)
            is_news = readiness.answer != change.rechecked_answer
            if unchanged.update(recheck_asked_at=None, rechecked_answer=readiness.answer) and is_news:
                summary = f"The fabric has changed. {readiness.explain()}"
                record(None, "change.rechecked", change, summary, answer=readiness.answer)

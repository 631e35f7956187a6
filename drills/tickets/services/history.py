"""Which events belong to which change."""

from django.db.models import Q

from drills.changes.models import Change
from fabricops.audit.models import Event, EventQuerySet

ENDED = ("closed", "cancelled", "rejected")
# The work is over, though a person may have yet to close it.
RECORDED = ("review", *ENDED)
# These tell of the record and the ticket. If they called for a new edition, each edition would call for the next.
BOOKKEEPING = ("bundle.", "ticket.")


def events_of(change: Change) -> EventQuerySet:
    return Event.objects.about(change, *change.earlier_runs, *filter(None, [change.run]))


def count_material_events(change: Change) -> int:
    return (
        events_of(change)
        .exclude(Q(*(("action__startswith", each) for each in BOOKKEEPING), _connector=Q.OR))
        .count()
    )


def change_of(event: Event) -> Change | None:
    field = {"change": "pk", "run": "run"}.get(event.subject_type)
    return (
        Change.objects.select_related("run").filter(**{field: event.subject_id}).first()
        if field
        else None
    )

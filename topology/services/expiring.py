"""What nothing refers to any more: sweeps of old revisions, passing captures, and their snapshots."""

from typing import TypeVar

from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet

from fabricops.common import clock
from fabricops.server.duties import delete_in_batches
from topology.models import (
    Analysis,
    Capture,
    DesignStep,
    DomainResult,
    Fault,
    Insights,
    Revision,
    Snapshot,
    SweepPart,
)
from topology.services.fabrics import lock_fabric

Row = TypeVar("Row", bound=models.Model)

KEEP_SWEEPS_S = 7 * 24 * 3600
KEEP_PASSING_CAPTURES_S = 30 * 24 * 3600


def expire_results() -> None:
    _expire_sweeps()
    _expire_passing_captures()
    delete_in_batches(_unreferenced(Snapshot.objects.only("pk")))


def _expire_sweeps() -> None:
    """Whoever asks for one again has it worked out again."""
    old = Analysis.objects.filter(finished_at__lt=clock.after(-KEEP_SWEEPS_S))
    unused = old.filter(revision__in=_unreferenced(Revision.objects.all()))
    unused.update(
        state=Analysis.State.DEFERRED,
        finished_at=None,
        error="",
        count_by_kind={},
        count_by_verdict={},
    )
    for model in (Insights, SweepPart, DomainResult):
        delete_in_batches(model.objects.filter(analysis__state=Analysis.State.DEFERRED))


def _expire_passing_captures() -> None:
    """The faults that they opened and closed stay, and so do the audit events."""
    old = DesignStep.objects.filter(
        is_superseded=True, created_at__lt=clock.after(-KEEP_PASSING_CAPTURES_S)
    )
    for step in old.filter(withdrawn_at=None):
        _forget(step)


@transaction.atomic
def _forget(step: DesignStep) -> None:
    assert step.capture_id is not None
    lock_fabric(step.fabric_id)
    faults = Fault.objects.filter(capture=step.capture_id)
    revisions = Revision.objects.filter(capture=step.capture_id)
    steps = DesignStep.objects.filter(capture=step.capture_id)
    # A second revision of it is a design, made by an overlay or a retirement while it was the newest.
    is_needed = revisions.count() != 1 or not _unreferenced(revisions).exists()
    if (
        is_needed
        or steps.filter(is_superseded=False).exists()
        or faults.filter(cleared_at=None).exists()
    ):
        return
    faults.update(capture=None)
    steps.delete()
    revisions.delete()
    Capture.objects.filter(pk=step.capture_id).delete()


def _unreferenced(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Whatever rests on a row protects it, in this app or in one above."""
    for relation in rows.model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.PROTECT:
            referring = relation.field.model._base_manager.filter(
                **{relation.field.name: OuterRef("pk")}
            )
            rows = rows.filter(~Exists(referring))
    return rows

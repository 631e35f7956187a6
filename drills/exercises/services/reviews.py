"""Learning from a drill: its review, the actions that come of it, and runbooks that should have changed."""

from datetime import date

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from drills.exercises.models import Drill, FollowUp
from drills.runbooks.models import Evidence, Runbook
from drills.runbooks.services.drift import Departure, departures_of_run, departures_of_runbook, departures_of_runs
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError

MOST_LOOKED_AT = 50


@transaction.atomic
def review_drill(actor: User, drill: Drill, findings: str = "") -> Drill:
    """Empty findings record that the review found nothing. Earlier wordings stay in the audit log."""
    _require_verdict(actor, drill)
    drill.findings, drill.reviewed_by, drill.reviewed_at = findings, actor, clock.now()
    drill.save(update_fields=["findings", "reviewed_by", "reviewed_at"])
    record(actor, "drill.reviewed", drill.change, f"Reviewed the drill: {findings or 'no findings'}")
    return drill


@transaction.atomic
def add_follow_up(actor: User, drill: Drill, text: str, owner: User, due_on: date | None = None) -> FollowUp:
    _require_verdict(actor, drill)
    follow_up = FollowUp.objects.create(drill=drill, text=text, owner=owner, due_on=due_on)
    record(actor, "drill.action_added", drill.change, f"Gave {owner} an action: {text}", follow_up=follow_up.pk)
    return follow_up


@transaction.atomic
def finish_follow_up(actor: User, follow_up: FollowUp) -> FollowUp:
    if actor != follow_up.owner:
        actor.require(Role.OPERATOR)
    if FollowUp.objects.filter(pk=follow_up.pk, done_at=None).update(done_at=clock.now()):
        record(actor, "drill.action_done", follow_up.drill.change, f"Done: {follow_up.text}", follow_up=follow_up.pk)
    follow_up.refresh_from_db()
    return follow_up


def drift_of(drill: Drill) -> list[Departure]:
    change = drill.change
    of_runbook = departures_of_runbook(change.runbook, change.fabric) if change.runbook else []
    return (departures_of_run(change.run) if change.run else []) + of_runbook


def is_runbook_neglected(drill: Drill) -> bool:
    return bool(with_neglected_runbooks(Drill.objects.filter(pk=drill.pk)))


def with_neglected_runbooks(drills: QuerySet[Drill]) -> list[Drill]:
    """Of the newest drills, those that had findings, and whose runbook nobody has edited since they ran."""
    edits = Runbook.objects.filter(
        name=OuterRef("change__runbook__name"), created_at__gt=OuterRef("change__run__started_at"), author__isnull=False
    )
    has_findings = (
        ~Q(findings="")
        | Q(verdict="failed")
        | Exists(FollowUp.objects.filter(drill=OuterRef("pk")))
        | Exists(Evidence.objects.filter(run=OuterRef("change__run"), kind="alarm", ok=False))
    )
    unedited = drills.filter(~Exists(edits), change__runbook__isnull=False).exclude(verdict="")
    rows = unedited.annotate(has_findings=has_findings).select_related("change__run", "change__runbook")
    newest = list(rows[:MOST_LOOKED_AT])
    departures = departures_of_runs(drill.run for drill in newest)
    return [drill for drill in newest if drill.has_findings or departures[drill.run.pk]]


def _require_verdict(actor: User, drill: Drill) -> None:
    actor.require(Role.OPERATOR)
    if not drill.verdict:
        raise ConflictError("A drill is reviewed after it has run.")

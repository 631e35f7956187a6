"""Learning from a drill: its review, its follow-ups, and runbooks that should have changed."""

from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from drills.exercises.models import Drill, FollowUp
from drills.runbooks.models import Evidence, Runbook
from drills.runbooks.services.drift import (
    Departure,
    departures_of_run,
    departures_of_runbook,
    departures_of_runs,
)
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError

MOST_LOOKED_AT = 50

EDITABLE_FIELDS = ("text", "owner", "due_on")
REMIND_EVERY_S = 7 * 86_400


# Learning from a drill: its review, and runbooks that should have changed.


@transaction.atomic
def review_drill(actor: User, drill: Drill, findings: str = "") -> Drill:
    """Empty findings record that the review found nothing. Earlier wordings stay in the audit log."""
    require_verdict(actor, drill)
    drill.findings, drill.reviewed_by, drill.reviewed_at = findings, actor, clock.now()
    drill.save(update_fields=["findings", "reviewed_by", "reviewed_at"])
    record(
        actor, "drill.reviewed", drill.change, f"Reviewed the drill: {findings or 'no findings'}"
    )
    return drill


def drift_of(drill: Drill) -> list[Departure]:
    change = drill.change
    of_runbook = departures_of_runbook(change.runbook, change.fabric) if change.runbook else []
    return (departures_of_run(change.run) if change.run else []) + of_runbook


def is_runbook_neglected(drill: Drill) -> bool:
    return bool(with_neglected_runbooks(Drill.objects.filter(pk=drill.pk)))


def with_neglected_runbooks(drills: QuerySet[Drill]) -> list[Drill]:
    """Of the newest drills, those that had findings, and whose runbook nobody has edited since they ran."""
    edits = Runbook.objects.filter(
        name=OuterRef("change__runbook__name"),
        created_at__gt=OuterRef("change__run__started_at"),
        author__isnull=False,
    )
    has_findings = (
        ~Q(findings="")
        | Q(verdict="failed")
        | Exists(FollowUp.objects.filter(drill=OuterRef("pk")))
        | Exists(Evidence.objects.filter(run=OuterRef("change__run"), kind="alarm", ok=False))
    )
    unedited = drills.filter(~Exists(edits), change__runbook__isnull=False).exclude(verdict="")
    rows = unedited.annotate(has_findings=has_findings).select_related(
        "change__run", "change__runbook"
    )
    newest = list(rows[:MOST_LOOKED_AT])
    departures = departures_of_runs(drill.run for drill in newest)
    return [drill for drill in newest if drill.has_findings or departures[drill.run.pk]]


def require_verdict(actor: User, drill: Drill) -> None:
    actor.require(Role.OPERATOR)
    if not drill.verdict:
        raise ConflictError("A drill is reviewed after it has run.")


# The actions that come of a drill. Each has a person who owns it, and who is told.


def possible_owners() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_service=False)


@transaction.atomic
def add_follow_up(
    actor: User, drill: Drill, text: str, owner: User, due_on: date | None = None
) -> FollowUp:
    require_verdict(actor, drill)
    _require_person(owner)
    return give_follow_up(actor, drill, text, owner, due_on)


def give_follow_up(
    actor: User | None, drill: Drill, text: str, owner: User, due_on: date | None = None
) -> FollowUp:
    follow_up = FollowUp.objects.create(drill=drill, text=text, owner=owner, due_on=due_on)
    _record(actor, "drill.action_added", follow_up, f"Gave {owner} an action")
    return follow_up


@transaction.atomic
def save_follow_up(actor: User, follow_up: FollowUp, values: dict[str, Any]) -> FollowUp:
    if follow_up.pk is None:
        return add_follow_up(actor, **values)
    actor.require(Role.OPERATOR)
    follow_up = FollowUp.objects.select_for_update().get(pk=follow_up.pk)
    if follow_up.done_at:
        raise ConflictError("This action is done. Add another.")
    if values.get("drill", follow_up.drill) != follow_up.drill:
        raise InputError("An action cannot move to another drill.")
    edits = {
        name: values[name]
        for name in EDITABLE_FIELDS
        if values.get(name, getattr(follow_up, name)) != getattr(follow_up, name)
    }
    if not edits:
        return follow_up
    if "owner" in edits:
        _require_person(edits["owner"])
    if edits.keys() & {"owner", "due_on"}:
        follow_up.reminded_at = None
    for name, value in edits.items():
        setattr(follow_up, name, value)
    follow_up.save()
    if "owner" in edits:
        _record(
            actor, "drill.action_reassigned", follow_up, f"Passed an action to {follow_up.owner}"
        )
    else:
        _record(actor, "drill.action_edited", follow_up, "Edited an action")
    return follow_up


@transaction.atomic
def finish_follow_up(actor: User, follow_up: FollowUp) -> FollowUp:
    if actor != follow_up.owner:
        actor.require(Role.OPERATOR)
    if FollowUp.objects.filter(pk=follow_up.pk, done_at=None).update(done_at=clock.now()):
        record(
            actor,
            "drill.action_done",
            follow_up.drill.change,
            f"Done: {follow_up.text}",
            follow_up=follow_up.pk,
        )
    follow_up.refresh_from_db()
    return follow_up


def remind_of_overdue_follow_ups() -> None:
    is_untold = Q(reminded_at=None) | Q(reminded_at__lte=clock.after(-REMIND_EVERY_S))
    overdue = FollowUp.objects.filter(is_untold, done_at=None, due_on__lt=clock.now().date())
    for follow_up in list(overdue.select_related("owner")):
        with transaction.atomic():
            # Of several reconcilers, only one finds it still untold.
            if overdue.filter(pk=follow_up.pk).update(reminded_at=clock.now()):
                # Not on its change, whose bundle and ticket would be renewed every week.
                summary = f"An action of {follow_up.owner} is overdue since {follow_up.due_on}: {follow_up.text}"
                record(None, "drill.action_overdue", follow_up, summary, follow_up=follow_up.pk)


def _require_person(owner: User) -> None:
    if not possible_owners().filter(pk=owner.pk).exists():
        raise InputError(f"{owner} is a service account, or is disabled. An action needs a person.")


def _record(actor: User | None, action: str, follow_up: FollowUp, what: str) -> None:
    due = f", due {follow_up.due_on}" if follow_up.due_on else ""
    record(
        actor,
        action,
        follow_up.drill.change,
        f"{what}{due}: {follow_up.text}",
        follow_up=follow_up.pk,
    )

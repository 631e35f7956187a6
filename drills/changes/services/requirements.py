"""Whose approval a plan needs, and whose it has."""

from dataclasses import dataclass

from django.db.models import Q

from drills.changes.core.patterns import is_named
from drills.changes.models import ApprovalPolicy, Change, Ownership, Review, Template
from drills.changes.models.plans import METHOD_FIELDS
from drills.changes.models.policies import Risk
from drills.changes.services.documents import document_of
from fabricops.accounts.models import Team, User
from topology.core.wording import counted
from topology.services.engines import engine_of


@dataclass(frozen=True)
class Requirements:
    approvers: list[User]
    # In words; empty once the plan is approved.
    missing: list[str]
    missing_teams: list[Team]


def owning_teams(change: Change) -> list[Team]:
    prediction = change.predicted
    if prediction is None:
        return []
    touched = {
        spelling for name in prediction.dependencies.touched for spelling in (name, name.removeprefix("device:"))
    }
    ownerships = Ownership.objects.filter(Q(fabric=None) | Q(fabric=change.fabric_id))
    owning = {each.team_id for each in ownerships if any(is_named(name, each.patterns) for name in touched)}
    named = {owner.lower() for owner in prediction.dependencies.owners}
    return [team for team in Team.objects.all() if team.pk in owning or team.name.lower() in named]


def author_ids(change: Change) -> set[int]:
    """Whoever saved any version is an author, so that taking a plan over is no way to approve it."""
    return {change.author_id, *change.versions.values_list("author", flat=True)}


def requirements_of(change: Change) -> Requirements:
    if change.kind == Change.Kind.STANDARD:
        flaw = template_mismatch(change)
        return Requirements([], [f"a template that covers it ({flaw})"] if flaw else [], [])
    approvers = _approvers(change)
    if change.kind == Change.Kind.EMERGENCY:
        return Requirements(approvers, [] if approvers else ["1 approval"], [])
    policy = ApprovalPolicy.for_risk(change.risk or Risk.HIGH)
    return shortfall(policy, approvers, owning_teams(change))


def shortfall(policy: ApprovalPolicy, approvers: list[User], owners: list[Team]) -> Requirements:
    present = list(Team.objects.filter(members__in=approvers))
    teams = [team for team in owners if policy.needs_owners and team not in present]
    missing = [counted(short, "approval")] if (short := policy.approvals - len(approvers)) > 0 else []
    missing += [f"an approver from {team}" for team in teams]
    functions = set(policy.functions) - {team.function for team in present}
    missing += [f"an approver from a {function} team" for function in sorted(functions)]
    return Requirements(approvers, missing, teams)


def template_mismatch(change: Change) -> str | None:
    """Why a standard change is not what was approved in advance, if it is not."""
    template: Template | None = change.template
    if template is None or template.state != "approved":
        return "the template is not approved"
    if document_of(change, METHOD_FIELDS) != template.method or change.extra_classes or change.sacrificial_jobs:
        return "the plan differs from the template"
    if change.class_exception or change.allowed_jobs or change.related_to:
        return "a template grants no exceptions"
    if len(change.scope) > template.max_targets:
        return f"the template allows {counted(template.max_targets, 'target')}"
    failures = engine_of(change.revision).failures
    for name in change.scope:
        spellings = (name, name.removeprefix("device:"), failures.kind_of(name))
        if not any(is_named(spelling, template.allowed_targets) for spelling in spellings):
            return f"the template is not for {name}"
    if change.risk and Risk.values.index(change.risk) > Risk.values.index(template.max_risk):
        return f"the risk is {change.risk}, and the template allows {template.max_risk}"
    return None


def _approvers(change: Change) -> list[User]:
    """Approvals of this very version count while their givers have the role."""
    reviews = Review.objects.standing_approvals().select_related("reviewer")
    given = reviews.filter(change=change, version__number=change.version, version__plan_hash=change.plan_hash)
    approvers, authors = dict.fromkeys(review.reviewer for review in given), author_ids(change)
    return [approver for approver in approvers if approver.can_approve and approver.pk not in authors]

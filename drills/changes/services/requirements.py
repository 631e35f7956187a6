"""Whose approval a plan needs, and whose it has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from django.db.models import Q

from drills.changes.models import ApprovalPolicy, Change, Ownership, Template
from drills.changes.models.plans import METHOD_FIELDS
from drills.changes.models.policies import RiskLevel
from drills.changes.services.authority import approvers_of, voters_of
from drills.changes.services.documents import document_of
from drills.changes.services.planned import renames_since_planning
from fabricops.accounts.models import Team, User
from topology.core.drift.renames import follow
from topology.core.wording import counted
from topology.models import Fabric
from topology.services.engines import engine_of
from topology.services.state import state_of

# A lapsed one was approved, and its votes that stand no longer meet the policy.
TemplateState = Literal["submitted", "approved", "lapsed", "retired"]
Policies = Mapping[str, ApprovalPolicy]


@dataclass(frozen=True)
class Requirements:
    approvers: list[User]
    # In words; empty once the plan is approved.
    missing: list[str]
    missing_teams: list[Team]
    # Why a standard change is not what was approved in advance. No approval of the change mends that.
    mismatch: str | None = None


def owning_teams(change: Change) -> list[Team]:
    prediction = change.predicted
    if prediction is None:
        return []
    ownerships = list(Ownership.objects.filter(Q(fabric=None) | Q(fabric=change.fabric_id)))
    touched = prediction.dependencies.touched
    owning = {each.team_id for each in ownerships if _covered(change, each.patterns, touched)}
    named = {owner.lower() for owner in prediction.dependencies.owners}
    return [team for team in Team.objects.all() if team.pk in owning or team.name.lower() in named]


def teams_owning(fabric: Fabric) -> list[Team]:
    """Those that own any part of it: by a pattern, or because the topology names them as a device's owner."""
    engine = engine_of(fabric.revision)
    failures, devices = engine.failures, engine.fabric.devices
    parts = {*failures.names(), *(device.failure_name for device in devices)}
    parts |= set(map(failures.kind_of, parts))
    ownerships = Ownership.objects.filter(Q(fabric=None) | Q(fabric=fabric))
    owning = {
        each.team_id
        for each in ownerships
        if each.fabric_id or engine.names.covered(each.patterns, parts)
    }
    named = {device.owner.lower() for device in devices if device.owner}
    return [team for team in Team.objects.all() if team.pk in owning or team.name.lower() in named]


def _covered(change: Change, patterns: list[str], names: list[str]) -> set[str]:
    """Those of the plan's parts, roles and kinds that the patterns name, by today's names or by earlier ones."""
    state = state_of(change.fabric)
    renames = renames_since_planning(change, state)
    today = {name: follow(name, renames) for name in names}
    covered = state.engine.names.covered(patterns, today.values())
    return {name for name in names if today[name] in covered}


def author_ids(change: Change) -> set[int]:
    """Whoever saved any version is an author, so that taking a plan over is no way to approve it."""
    authors = {change.author_id, *change.versions.values_list("author", flat=True)}
    # An occurrence is a copy of what they wrote.
    return authors | author_ids(change.occurrence_of) if change.occurrence_of else authors


def requirements_of(change: Change) -> Requirements:
    approvers = approvers_of(change)
    if change.needs_no_approval:
        return Requirements(approvers, [], [])
    if change.kind == Change.Kind.STANDARD:
        return _standard_requirements(change, approvers)
    if change.kind == Change.Kind.EMERGENCY:
        return Requirements(approvers, [] if approvers else ["1 approval"], [])
    policy = ApprovalPolicy.for_risk(change.risk or RiskLevel.HIGH)
    return shortfall(policy, approvers, owning_teams(change))


def template_requirements(template: Template, policies: Policies | None = None) -> Requirements:
    """It needs what a change of its greatest risk would. A list reads the `policies` once."""
    policy = (policies or ApprovalPolicy.by_risk())[template.max_risk]
    return shortfall(policy, voters_of(template), list(template.teams.all()))


def template_state(template: Template, policies: Policies | None = None) -> TemplateState:
    if template.retired_at:
        return "retired"
    if template.approved_at is None:
        return "submitted"
    return "lapsed" if template_requirements(template, policies).missing else "approved"


def shortfall(policy: ApprovalPolicy, approvers: list[User], owners: list[Team]) -> Requirements:
    present = {team for approver in approvers for team in approver.teams.all()}
    teams = [team for team in owners if policy.needs_owners and team not in present]
    missing = (
        [counted(short, "approval")] if (short := policy.approvals - len(approvers)) > 0 else []
    )
    missing += [f"an approver from {team}" for team in teams]
    functions = set(policy.functions) - {team.function for team in present}
    missing += [f"an approver from a {function} team" for function in sorted(functions)]
    return Requirements(approvers, missing, teams)


def template_mismatch(change: Change) -> str | None:
    """Why a standard change is not what was approved in advance, if it is not."""
    template: Template | None = change.template
    if template is None or template_state(template) != "approved":
        return "the template is not approved"
    if (
        document_of(change, METHOD_FIELDS) != template.method
        or change.extra_classes
        or change.sacrificial_jobs
    ):
        return "the plan differs from the template"
    if change.class_exception or change.allowed_jobs or change.related_to:
        return "a template grants no exceptions"
    if len(change.scope) > template.max_targets:
        return f"the template allows {counted(template.max_targets, 'target')}"
    failures = engine_of(change.revision).failures
    allowed = _covered(
        change, template.allowed_targets, [*change.scope, *set(map(failures.kind_of, change.scope))]
    )
    for name in change.scope:
        if name not in allowed and failures.kind_of(name) not in allowed:
            return f"the template is not for {name}"
    if change.risk and RiskLevel.values.index(change.risk) > RiskLevel.values.index(
        template.max_risk
    ):
        return f"the risk is {change.risk}, and the template allows {template.max_risk}"
    return None


def _standard_requirements(change: Change, approvers: list[User]) -> Requirements:
    """A team that owns these targets, and had no vote on the template, must approve this use of it."""
    mismatch = template_mismatch(change)
    if mismatch or change.template is None:
        return Requirements(approvers, [f"a template that covers it ({mismatch})"], [], mismatch)
    policies = ApprovalPolicy.by_risk()
    risks = (change.template.max_risk, change.risk or RiskLevel.HIGH)
    owners_only = ApprovalPolicy(
        approvals=0, needs_owners=any(policies[risk].needs_owners for risk in risks)
    )
    lacking = shortfall(
        owners_only, [*voters_of(change.template), *approvers], owning_teams(change)
    )
    return Requirements(approvers, lacking.missing, lacking.missing_teams)

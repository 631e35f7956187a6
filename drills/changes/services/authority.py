"""Whether an approval, a vote, a consent or an override stands. Every reader asks `lapse_of`.

It reads relations through `.all()`, so that a list can prefetch them.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, TypeVar

from django.conf import settings
from django.db.models import Q

from drills.changes.models import Change, Consent, Override, Review, Template
from fabricops.accounts.models import Role, User

# Empty while it stands.
Lapse = Literal["", "edited", "withdrawn", "disabled", "role"]
LAPSE_IN_WORDS: dict[Lapse, str] = {
    "edited": "the plan was edited since",
    "withdrawn": "the plan was sent back or rejected since",
    "disabled": "the account was disabled since",
    "role": "whoever gave it has lost the role or the team since",
}
WITHDRAWING = (Review.Decision.REQUEST_CHANGES, Review.Decision.REJECT)


class Vote(NamedTuple):
    """One person's approval of a template. With a `change`, as it counts for that standard change."""

    voter: User
    created_at: datetime
    change: Change | None = None


Grant = Review | Consent | Override | Vote
SomeGrant = TypeVar("SomeGrant", Review, Consent, Override, Vote)


def lapse_of(grant: Grant) -> Lapse:
    """Why it does not count. Once a run is over, people are taken as they were when it started."""
    if isinstance(grant, Review) and grant.decision != Review.Decision.APPROVE:
        return ""
    change = grant.change
    if not isinstance(grant, Vote):
        version = grant.version
        if (version.number, version.plan_hash) != (grant.change.version, grant.change.plan_hash):
            return "edited"
    if isinstance(grant, Review) and _is_withdrawn(grant):
        return "withdrawn"
    if change and change.state in ("review", "closed"):
        return change.lapsed_at_start.get(_key_of(grant), "")
    giver, is_entitled = _giver_of(grant)
    if not giver.has_been_active(grant.created_at):
        return "disabled"
    return "" if is_entitled else "role"


def standing(grants: Iterable[SomeGrant]) -> list[SomeGrant]:
    return [grant for grant in grants if not lapse_of(grant)]


def approvers_of(change: Change) -> list[User]:
    approvals = change.reviews.filter(
        decision=Review.Decision.APPROVE, version__number=change.version
    )
    approvals = approvals.select_related("reviewer", "version").defer("version__document")
    return list(dict.fromkeys(review.reviewer for review in standing(approvals)))


def votes_on(template: Template, change: Change | None = None) -> list[Vote]:
    return [Vote(voter, template.voted_at(voter), change) for voter in template.approvers.all()]


def voters_of(template: Template, change: Change | None = None) -> list[User]:
    return [vote.voter for vote in standing(votes_on(template, change))]


def lapses_now(change: Change) -> dict[str, Lapse]:
    """For `Change.lapsed_at_start`: whoever leaves or returns afterwards must not rewrite the record."""
    lapses = {_key_of(grant): lapse_of(grant) for grant in _grants_of(change)}
    return {key: lapse for key, lapse in lapses.items() if lapse}


def who_must_log_in(change: Change, moment: datetime) -> list[User]:
    """Those whose word it rests on, and whom the provider will not have confirmed lately enough by then."""
    is_overdue = Q(confirmed_at=None) | Q(
        confirmed_at__lte=moment - timedelta(days=settings.OIDC_TRUST_DAYS)
    )
    if not User.objects.filter(is_overdue, is_active=True).exclude(oidc_subject="").exists():
        return []
    given = (
        grant
        for grant in _grants_of(change)
        if not lapse_of(grant)
        and (not isinstance(grant, Review) or grant.decision == Review.Decision.APPROVE)
    )
    givers = dict.fromkeys(_giver_of(grant)[0] for grant in given)
    return sorted((giver for giver in givers if not giver.is_trusted_at(moment)), key=str)


def _grants_of(change: Change) -> list[Grant]:
    grants: list[Grant] = [*change.reviews.all(), *change.consents.all(), *change.overrides.all()]
    return [*grants, *votes_on(change.template, change)] if change.template else grants


def is_owner(user: User, owner: str, since: datetime | None = None) -> bool:
    """A job's owner is the user of that name, or any member of the team of that name."""
    if not owner:
        return False
    teams = user.teams_since(since) if since else user.teams.all()
    return user.username == owner or owner.lower() in {team.name.lower() for team in teams}


def role_in_place_of(owner: str) -> str:
    """The role that may consent where the owner does not."""
    return Role.ADMIN if owner else Role.APPROVER


def _giver_of(grant: Grant) -> tuple[User, bool]:
    """And whether they could have given it at any time since."""
    since = grant.created_at
    if isinstance(grant, Consent):
        giver = grant.given_by
        return giver, is_owner(giver, grant.owner, since) or giver.has_had_role(
            role_in_place_of(grant.owner), since
        )
    if isinstance(grant, Override):
        return grant.admin, grant.admin.has_had_role(Role.ADMIN, since)
    giver = grant.voter if isinstance(grant, Vote) else grant.reviewer
    return giver, giver.has_had_role(Role.APPROVER, since)


def _is_withdrawn(approval: Review) -> bool:
    return any(
        later.pk > approval.pk
        and later.version_id == approval.version_id
        and later.decision in WITHDRAWING
        for later in approval.change.reviews.all()
    )


def _key_of(grant: Grant) -> str:
    return (
        f"vote:{grant.voter.pk}"
        if isinstance(grant, Vote)
        else f"{grant._meta.model_name}:{grant.pk}"
    )

"""What cannot be undone needs more than the plan's approval: a job owner's consent, or a written approval."""

from collections.abc import Callable, Collection, Iterable, Iterator

import msgspec
from django.db import transaction
from django.db.models import F, Q

from drills.changes.core.patterns import is_named
from drills.changes.models import Change, Consent, PlanVersion
from drills.changes.services.documents import current_version
from drills.changes.services.requirements import author_ids
from drills.changes.services.transitions import lock
from drills.runbooks.core.steps import Act, Step
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from fabricops.common.hostlists import expand_hosts
from topology.models import Job
from topology.services.jobs import running_jobs


class NeededConsent(msgspec.Struct, frozen=True):
    # `job:NAME`, or `operation:NAME`.
    subject: str
    description: str
    # The job's owner; empty where any approver may write.
    owner: str = ""


def missing_consents(change: Change) -> list[NeededConsent]:
    if change.simulated:
        return []
    given = set(change.consents.filter(version__number=change.version).values_list("subject", flat=True))
    needs = _needed(change, lambda: ((job.name, job.owner, job.hosts) for job in running_jobs(change.fabric)))
    return [needed for needed in dict.fromkeys(needs) if needed.subject not in given]


def may_consent(user: User, needed: NeededConsent, *, is_author: bool, teams: Collection[str]) -> bool:
    """`teams` has the names of the user's teams, in lower case."""
    return _is_owner(user, needed, teams) or (not is_author and user.has_role(_standing_in(needed)))


def team_names(user: User) -> set[str]:
    return {name.lower() for name in user.teams.values_list("name", flat=True)}


def awaiting_consent(user: User) -> list[int]:
    """The approved changes that cannot start until this user, or someone like them, has agreed in writing."""
    may_need = (
        Q(steps__icontains="written-approval") | Q(steps__icontains="job-owner-consent") | ~Q(sacrificial_jobs=[])
    )
    approved = Change.objects.filter(may_need, state="approved", window_end__gt=clock.now())
    approved = approved.exclude(driver=Change.Driver.SIMULATOR)
    consents = Consent.objects.filter(change__in=approved, version__number=F("change__version"))
    given = set(consents.values_list("change", "subject"))
    edited = set(PlanVersion.objects.filter(change__in=approved, author=user).values_list("change", flat=True))
    jobs = list(Job.objects.filter(fabric__in=approved.values("fabric"), ended_at=None))
    teams = team_names(user)

    def waits(change: Change) -> bool:
        here = (job for job in jobs if job.fabric_id == change.fabric_id)
        return any(
            may_consent(user, needed, is_author=change.pk in edited, teams=teams)
            for needed in _needed(change, lambda: ((job.name, job.owner, expand_hosts(job.hosts)) for job in here))
            if (change.pk, needed.subject) not in given
        )

    return [change.pk for change in approved.only("fabric", "steps", "sacrificial_jobs") if waits(change)]


@transaction.atomic
def give_consent(actor: User, change: Change, subject: str, statement: str) -> Consent:
    """An admin may record the consent of an owner who has no account; the statement says how it came."""
    change = lock(change)
    needed = next((each for each in missing_consents(change) if each.subject == subject), None)
    if needed is None or not (change.is_editable or change.state == "running"):
        raise ConflictError(f"Nothing in {change} waits for a consent to '{subject}'.")
    if not statement.strip():
        raise InputError("Write down what you agree to.")
    if not _is_owner(actor, needed, team_names(actor)):
        actor.require(_standing_in(needed))
        if actor.pk in author_ids(change):
            raise ForbiddenError("You wrote or edited this plan, so someone else must agree to it.")
    consent = Consent.objects.create(
        change=change, version=current_version(change), subject=subject, given_by=actor, statement=statement
    )
    record(actor, "change.consented", change, f"Agreed to {needed.description}: {statement}", agreed_to=subject)
    return consent


def _needed(change: Change, jobs: Callable[[], Iterable[tuple[str, str, Iterable[str]]]]) -> Iterator[NeededConsent]:
    """`jobs` gives the name, owner and hosts of each that runs, and is asked only if they matter."""
    actions = [step for step in msgspec.convert(change.steps, list[Step]) if isinstance(step, Act)]
    for action in actions:
        if action.needs == "written-approval":
            yield NeededConsent(f"operation:{action.operation}", f"the {action.operation} step, which cannot be undone")
    evicted = {name for action in actions if action.needs == "job-owner-consent" for name in action.targets}
    for name, owner, hosts in jobs() if evicted or change.sacrificial_jobs else ():
        if is_named(name, change.sacrificial_jobs) or any(f"device:{host}" in evicted for host in hosts):
            yield NeededConsent(f"job:{name}", f"ending the job {name}", owner)


def _is_owner(user: User, needed: NeededConsent, teams: Collection[str]) -> bool:
    return bool(needed.owner) and (user.username == needed.owner or needed.owner.lower() in teams)


def _standing_in(needed: NeededConsent) -> str:
    """The role that may agree where the owner does not."""
    return Role.ADMIN if needed.owner else Role.APPROVER

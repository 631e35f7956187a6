"""What cannot be undone needs more than the plan's approval: a job owner's consent, or a written approval."""

from collections.abc import Iterator

import msgspec
from django.db import transaction
from django.db.models import F, Q, QuerySet

from drills.changes.core.patterns import is_named
from drills.changes.models import Change, Consent, PlanVersion
from drills.changes.models.changes import CONSENTED_IN_ADVANCE
from drills.changes.models.reviews import describe_consent
from drills.changes.services.authority import is_owner, role_in_place_of, standing
from drills.changes.services.documents import current_version
from drills.changes.services.planned import renames_since_planning
from drills.changes.services.requirements import author_ids, template_mismatch
from drills.changes.services.transitions import lock, recheck_soon, require_plan
from drills.runbooks.core.steps import Act, Step
from drills.runbooks.models import Run
from fabricops.accounts.models import User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from topology.core.drift.renames import follow_devices
from topology.core.refs import devices_in
from topology.models import Fabric
from topology.services.state import FabricState, state_of


class NeededConsent(msgspec.Struct, frozen=True):
    # `job:NAME`, or `operation:NAME`.
    subject: str
    # The job's owner; empty where any approver may write.
    owner: str = ""

    @property
    def description(self) -> str:
        return describe_consent(self.subject)

    @property
    def is_for_a_job(self) -> bool:
        """No template can speak for a job's owner."""
        return self.subject.startswith("job:")


def missing_consents(change: Change, state: FabricState | None = None) -> list[NeededConsent]:
    if change.simulated:
        return []
    given = {(each.subject, each.owner) for each in standing(_with_givers(change.consents.all()))}
    needs = dict.fromkeys(_needed(change, state or state_of(change.fabric)))
    missing = [needed for needed in needs if (needed.subject, needed.owner) not in given]
    if change.has_consents_in_advance and not template_mismatch(change):
        return [needed for needed in missing if needed.is_for_a_job]
    return missing


def consented_jobs(run: Run) -> tuple[str, ...]:
    """The names of the running jobs that this run may end. The executor puts them into an eviction's order."""
    change = Change.objects.get(run=run)
    state = state_of(change.fabric)
    agreed = {needed.subject for needed in _needed(change, state)}
    agreed -= {needed.subject for needed in missing_consents(change, state)}
    return tuple(job.record.name for job in state.running if f"job:{job.record.name}" in agreed)


def may_consent(user: User, needed: NeededConsent, *, is_author: bool) -> bool:
    if is_owner(user, needed.owner):
        return user.is_active
    return not is_author and user.has_role(role_in_place_of(needed.owner))


def awaiting_consent(user: User) -> list[int]:
    """The approved changes that cannot start until this user, or someone like them, has agreed in writing."""
    may_need = (
        Q(steps__icontains="written-approval")
        | Q(steps__icontains="job-owner-consent")
        | ~Q(sacrificial_jobs=[])
    )
    approved = Change.objects.filter(may_need, state="approved", window_end__gt=clock.now())
    approved = approved.exclude(driver=Change.Driver.SIMULATOR)
    consents = Consent.objects.filter(change__in=approved, version__number=F("change__version"))
    consents = (
        _with_givers(consents).select_related("change").defer("change__steps", "change__prediction")
    )
    given = {(each.change_id, each.subject, each.owner) for each in standing(consents)}
    edited = set(
        PlanVersion.objects.filter(change__in=approved, author=user).values_list(
            "change", flat=True
        )
    )
    in_advance = set(approved.filter(CONSENTED_IN_ADVANCE).values_list("pk", flat=True))
    fabrics = Fabric.objects.filter(pk__in=approved.values("fabric")).select_related(
        "working_revision"
    )
    states = {fabric.pk: state_of(fabric) for fabric in fabrics}
    # A copy, so that the teams are read once here and are not kept on the caller's user.
    user = User.objects.prefetch_related("teams").get(pk=user.pk)

    def waits(change: Change) -> bool:
        return any(
            may_consent(user, needed, is_author=change.pk in edited)
            for needed in _needed(change, states[change.fabric_id])
            if (change.pk, needed.subject, needed.owner) not in given
            and (needed.is_for_a_job or change.pk not in in_advance)
        )

    return [
        change.pk
        for change in approved.only("fabric", "revision", "steps", "sacrificial_jobs")
        if waits(change)
    ]


@transaction.atomic
def give_consent(
    actor: User, change: Change, subject: str, statement: str, plan_hash: str | None = None
) -> Consent:
    """It is for the plan with `plan_hash`, or else for `change` as the caller has read it.

    An admin may record the consent of an owner who has no account; the statement says how it came.
    """
    shown_hash = change.plan_hash if plan_hash is None else plan_hash
    change = lock(change)
    require_plan(change, shown_hash)
    # Jobs of two owners can have one name.
    waiting = [each for each in missing_consents(change) if each.subject == subject]
    needed = max(waiting, key=lambda each: is_owner(actor, each.owner), default=None)
    if needed is None or not (change.is_editable or change.state == "running"):
        raise ConflictError(f"Nothing in {change} waits for an agreement to '{subject}'.")
    if not statement.strip():
        raise InputError("Write down what you agree to.")
    if not is_owner(actor, needed.owner):
        actor.require(role_in_place_of(needed.owner))
        if actor.pk in author_ids(change):
            raise ForbiddenError("You wrote or edited this plan, so someone else must agree to it.")
    consent = Consent.objects.create(
        change=change,
        version=current_version(change),
        subject=subject,
        owner=needed.owner,
        given_by=actor,
        statement=statement,
    )
    record(
        actor,
        "change.consented",
        change,
        f"Agreed to {needed.description}: {statement}",
        agreed_to=subject,
    )
    # An agreement can only lift an objection.
    if change.new_objection:
        recheck_soon(pk=change.pk)
    return consent


def _needed(change: Change, state: FabricState) -> Iterator[NeededConsent]:
    actions = [step for step in msgspec.convert(change.steps, list[Step]) if isinstance(step, Act)]
    for action in actions:
        if action.needs == "written-approval":
            yield NeededConsent(f"operation:{action.operation}")
    evicted = {
        name for action in actions if action.needs == "job-owner-consent" for name in action.targets
    }
    if not (evicted or change.sacrificial_jobs):
        return
    hosts = set(follow_devices(devices_in(evicted), renames_since_planning(change, state)))
    for job in state.running:
        name = job.record.name
        if is_named(name, change.sacrificial_jobs) or hosts.intersection(job.hosts):
            yield NeededConsent(f"job:{name}", job.record.owner)


def _with_givers(consents: QuerySet[Consent]) -> QuerySet[Consent]:
    consents = consents.select_related("given_by", "version").defer("version__document")
    return consents.prefetch_related("given_by__teams")

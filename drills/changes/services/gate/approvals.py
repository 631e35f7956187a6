"""Is the plan complete, and does its approval still hold?"""

import copy
from collections.abc import Iterator

from django.conf import settings

from drills.changes.core.prediction import predict
from drills.changes.core.readiness import Check, Stage, Status, being_worked_out
from drills.changes.core.states import in_words
from drills.changes.models import Change
from drills.changes.models.plans import REQUIRED
from drills.changes.models.policies import RiskLevel
from drills.changes.services.authority import who_must_log_in
from drills.changes.services.consents import missing_consents
from drills.changes.services.documents import hash_of, plan_document
from drills.changes.services.modelling import prediction_facts
from drills.changes.services.requirements import owning_teams, requirements_of
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.common.units import format_share
from fabricops.server import restore_hold
from topology.core.wording import counted, listed
from topology.services.answers import Pending, ask_each
from topology.services.state import FabricState, in_utc

# Is the plan complete, unaltered and approved? None of this can be overridden.


def plan_checks(change: Change, stage: Stage, state: FabricState) -> Iterator[Check]:
    if hash_of(plan_document(change)) != change.plan_hash:
        reason = "Something has changed since it was saved: its Prometheus, device access, an owner or the stored plan."
        yield Check(
            "plan", "no-go", reason, "Save it again, and have it approved again.", overridable=False
        )
    elif problems := list(_problems(change)):
        yield from problems
    else:
        yield Check(
            "plan",
            "go",
            f"Version {change.version} is complete, with hash {change.plan_hash[:12]}.",
        )
    if change.prediction:
        yield from _abort_threshold(change)
    if stage not in ("submit", "approve") or change.kind == Change.Kind.STANDARD:
        yield _approval(change, stage)
    yield from _sign_on(change)
    for needed in missing_consents(change, state):
        status: Status = "note" if stage in ("submit", "approve") else "no-go"
        who = f"{needed.owner}, its owner," if needed.owner else "An approver"
        yield Check(
            "consent",
            status,
            f"Nobody has agreed to {needed.description}.",
            f"{who} must agree in writing.",
            False,
        )


def _problems(change: Change) -> Iterator[Check]:
    gaps = list(_gaps(change))
    if gaps:
        yield Check(
            "plan", "no-go", f"It lacks {'; '.join(gaps)}.", "Edit the plan.", overridable=False
        )
    timings = list(_unusable_timings(change))
    if timings:
        reason = " ".join(["With these timings a run could give no result.", *timings])
        yield Check(
            "plan", "no-go", reason, "Edit the plan, under Timing and stability.", overridable=False
        )


def _gaps(change: Change) -> Iterator[str]:
    yield from (words for name, words in REQUIRED.items() if not getattr(change, name))
    for owner in {change.rollback_owner, change.decision_owner}:
        if owner and not owner.can_operate:
            yield f"an owner who may operate, in place of {owner}"
    if not change.simulated:
        yield from _real_gaps(change)
    rule = change.definition.abort
    if (
        rule
        and change.abort_below
        and (change.abort_below < rule.share or change.abort_after_s > rule.after_s)
    ):
        yield f"an abort rule as strict as the runbook's: under {format_share(rule.share)} for {rule.after_s:g} s"
    if change.extra_classes and not change.class_exception:
        yield "a reason for mixing classes of work"


def _real_gaps(change: Change) -> Iterator[str]:
    if change.source and not change.query:
        yield "a throughput query"
    if not change.source and change.signals:
        yield "a Prometheus for its signals"
    if not (change.is_drill or change.work or change.runbook):
        yield "a description of the work"


def _unusable_timings(change: Change) -> Iterator[str]:
    """Settings under which no run could ever give a result. Each is named by its label in the form."""
    enough_s = change.min_samples * change.step_s
    samples = f"to get {change.min_samples} samples"
    if change.simulated or change.source:
        if change.baseline_s < enough_s + change.step_s:
            yield f"Set 'Baseline lasts' to at least {enough_s + change.step_s:g} s, {samples}."
        if change.hold_s < enough_s - change.step_s / 2:
            yield f"Set 'Hold' to at least {enough_s - change.step_s / 2:g} s, {samples}."
        if change.stale_after_s < 2 * change.step_s:
            yield f"Set 'Data is stale after' to at least {2 * change.step_s:g} s, which is two sampling steps."
        if change.settle_timeout_s <= change.hold_s:
            yield f"Set 'Recovery may take' to over {change.hold_s:g} s: throughput must stay steady that long."
    if change.is_drill and change.observe_s <= change.hold_s:
        yield f"Set 'Fault lasts' to over {change.hold_s:g} s: throughput must stay steady that long to be measured."


def _abort_threshold(change: Change) -> Iterator[Check]:
    prediction = change.predicted
    levels = (
        [wave.level for wave in prediction.waves if wave.level is not None] if prediction else []
    )
    if levels and change.abort_below and min(levels) <= change.abort_below:
        reason = f"Throughput is predicted to fall to {format_share(min(levels))}, so the run would abort."
        yield Check(
            "abort-threshold",
            "note",
            reason,
            "Lower the threshold, unless an abort is what you want to see.",
        )


def _approval(change: Change, stage: Stage) -> Check:
    requirements = requirements_of(change)
    if requirements.missing:
        remedy = "Raise it as a normal change." if requirements.mismatch else "Ask an approver."
        is_still_to_ask = stage in ("submit", "approve") and not requirements.mismatch
        status: Status = "note" if is_still_to_ask else "no-go"
        return Check(
            "approval",
            status,
            f"It needs {', '.join(requirements.missing)}.",
            remedy,
            overridable=False,
        )
    if stage not in ("submit", "approve") and change.state not in ("approved", "running"):
        return Check(
            "approval",
            "no-go",
            f"The change is {in_words(change.state)}, not approved.",
            overridable=False,
        )
    if change.needs_no_approval:
        return Check(
            "approval", "go", "It rehearses a real plan and touches nothing, so it needs none."
        )
    if change.kind == Change.Kind.STANDARD:
        return Check("approval", "go", f"The template '{change.template}' approves it in advance.")
    return Check("approval", "go", f"Approved by {', '.join(map(str, requirements.approvers))}.")


def _sign_on(change: Change) -> Iterator[Check]:
    """Whoever the provider has removed keeps their account here, so it must have confirmed them lately.

    A run that has started is not held for it.
    """
    if change.simulated or change.state not in ("submitted", "approved"):
        return
    now = clock.now()
    people = who_must_log_in(change, max(now, change.window_end or now))
    overdue = [person.username for person in people if not person.is_trusted_at(now)]
    if overdue:
        yield Check(
            "sign-on",
            "unknown" if change.state == "approved" else "note",
            f"It rests on the word of {', '.join(overdue)}, "
            f"whom the provider has not confirmed for {counted(settings.OIDC_TRUST_DAYS, 'day')}.",
            "Ask them to log in again. If they have left, an admin should disable them.",
            facts=tuple(overdue),
        )
    for person in people:
        if person.trusted_until and person.is_trusted_at(now):
            reason = f"From {in_utc(person.trusted_until)}, it cannot start until {person} has logged in again."
            remedy = f"Ask them to log in within the {counted(settings.OIDC_TRUST_DAYS, 'day')} before it starts."
            yield Check("sign-on", "note", reason, remedy, facts=(person.username,))


# The risk decides who must approve, so it may not rest on the topology, faults, jobs or rules of an
# earlier day.


def risk_checks(change: Change, stage: Stage, state: FabricState, *, wait: bool) -> Iterator[Check]:
    if stage not in ("submit", "approve", "start"):
        return
    raised = with_risk_raised(change, state, wait=wait)
    if isinstance(raised, Pending):
        yield being_worked_out("risk", [raised.progress], 1)
    elif raised:
        reason = describe_rise(change, raised)
        if set(requirements_of(raised).missing) - set(requirements_of(change).missing):
            yield Check("risk", "no-go", reason, "Choose More, then Plan again.", overridable=False)
        else:
            yield Check("risk", "note", reason, "That asks for no further approval.")


def with_risk_raised(change: Change, state: FabricState, *, wait: bool) -> Change | Pending | None:
    """A copy with today's risk and owners, if that risk is higher or another team owns a part. It is not saved."""
    planned = change.prediction
    if change.simulated or not planned or not change.risk:
        return None
    try:
        [now] = ask_each(predict, state.revision, [prediction_facts(change, state)], wait=wait)
    except InputError:
        # A target has gone from the topology, which the capacity check refuses.
        return None
    if isinstance(now, Pending):
        return now
    has_risen = RiskLevel.values.index(now.risk) > RiskLevel.values.index(change.risk)
    owners = sorted({*planned["dependencies"]["owners"], *now.dependencies.owners})
    raised = copy.copy(change)
    raised.prediction = {**planned, "dependencies": {**planned["dependencies"], "owners": owners}}
    if has_risen:
        raised.risk = now.risk
        raised.prediction |= {"risk": now.risk, "risk_reason": now.risk_reason}
    # Jobs come and go, and most of their owners are no team.
    return raised if has_risen or owning_teams(raised) != owning_teams(change) else None


def describe_rise(change: Change, raised: Change) -> str:
    if raised.risk == change.risk:
        teams = set(owning_teams(raised)) - set(owning_teams(change))
        return f"It now touches what {listed({team.name for team in teams})} owns."
    assert raised.prediction
    return f"It was {change.risk} when planned, and is {raised.risk} now. {raised.prediction['risk_reason']}"


# A restored backup offers as approved what may have been done, cancelled or rejected since.


def restore_checks(change: Change, stage: Stage) -> Iterator[Check]:
    if not change.simulated and restore_hold.is_held():
        status: Status = "note" if stage in ("submit", "approve") else "no-go"
        yield Check(
            "restored-backup", status, restore_hold.REASON, restore_hold.REMEDY, overridable=False
        )


def held_approvals() -> Iterator[restore_hold.Held]:
    advice = "If it has been run, rejected or cancelled since the backup, cancel it."
    waiting = Change.objects.filter(state__in=("submitted", "approved")).exclude(
        driver=Change.Driver.SIMULATOR
    )
    for change in waiting.order_by("pk"):
        name = f"Change {change.pk} ({change.title}), {change.state}"
        yield restore_hold.Held(name, advice, change.get_absolute_url())

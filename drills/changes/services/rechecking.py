"""Approved and running changes are put to the gate again: when what it rests on changes, and as time passes."""

from typing import cast

from django.db import transaction
from django.db.models import F, Q

from drills.changes.core.readiness import Answer, Check, Readiness, conclude
from drills.changes.models import Change
from drills.changes.services import gate
from drills.changes.services.consents import missing_consents
from drills.changes.services.gate.approvals import describe_rise, with_risk_raised
from drills.changes.services.requirements import requirements_of
from drills.changes.services.transitions import lock, move_to, recheck_soon
from fabricops.audit.services import record
from fabricops.common import clock
from topology.services.state import state_of

# What calls no `recheck_soon` waits this long: the passing of time, and a scheduler's jobs, which change too often.
RECHECK_S = 300
MOST_A_TURN = 20


def recheck_on_fabric(fabric_id: int) -> None:
    recheck_soon(fabric=fabric_id)


def recheck_due() -> None:
    """This only tells people. The gate itself is asked again at the start, and before every wave."""
    ahead = Change.objects.filter(state__in=("approved", "running"))
    # The first look after the window's end is the last.
    is_old = Q(rechecked_at=None) | Q(
        rechecked_at__lt=clock.after(-RECHECK_S), window_end__gt=F("rechecked_at")
    )
    asked = ahead.filter(recheck_asked_at__isnull=False)
    old = ahead.filter(is_old, recheck_asked_at=None).order_by("window_start")
    for change in [*asked, *old[:MOST_A_TURN]]:
        if change.state == "running":
            _note_answer(change, _readiness_of_the_rest(change))
            continue
        _raise_risk(change)
        if not _send_back_if_lapsed(change):
            _note_answer(change, _readiness_ahead(change))


def _raise_risk(change: Change) -> None:
    """The risk is no part of the plan's hash, so the approvals so far stand."""
    # This process also guards runs, so it leaves the computing to a worker, and asks again on its next turn.
    raised = with_risk_raised(change, state_of(change.fabric), wait=False)
    if not isinstance(raised, Change):
        return
    unchanged = Change.objects.filter(
        pk=change.pk, state="approved", version=change.version, risk=change.risk
    )
    with transaction.atomic():
        if unchanged.update(risk=raised.risk, prediction=raised.prediction):
            record(
                None, "change.risk_raised", change, describe_rise(change, raised), risk=raised.risk
            )
            change.risk, change.prediction = raised.risk, raised.prediction


def _send_back_if_lapsed(change: Change) -> bool:
    if not _lacking(change):
        return False
    with transaction.atomic():
        change = lock(change)
        lacking = _lacking(change)
        if lacking:
            move_to(change, "lapse", recheck_asked_at=None, rechecked_answer="")
            summary = (
                f"Version {change.version} is no longer approved. It needs {', '.join(lacking)}."
            )
            record(None, "change.approval_lapsed", change, summary, plan_hash=change.plan_hash)
    return bool(lacking)


def _lacking(change: Change) -> list[str]:
    """What approvers could still give it in time."""
    if change.state != "approved" or (change.window_end and change.window_end <= clock.now()):
        return []
    requirements = requirements_of(change)
    return [] if requirements.mismatch else requirements.missing


def _note_answer(change: Change, readiness: Readiness) -> None:
    if readiness.pending and readiness.answer != "no-go":
        return
    unchanged = Change.objects.filter(
        pk=change.pk, state=change.state, recheck_asked_at=change.recheck_asked_at
    )
    before = change.rechecked_answer or "go"
    with transaction.atomic():
        is_noted = unchanged.update(
            recheck_asked_at=None, rechecked_at=clock.now(), rechecked_answer=readiness.answer
        )
        if is_noted and readiness.answer != before:
            summary = f"Things have changed since the approval. {readiness.explain()}"
            record(
                None, "change.rechecked", change, summary, answer=readiness.answer, before=before
            )


def _readiness_of_the_rest(change: Change) -> Readiness:
    """The run finds this out by itself only at its next action, which may be hours away."""
    assert change.run is not None
    if change.run.is_going_forward and change.waves_done < len(change.waves):
        return gate.evaluate_rest(change)
    # Nothing more goes out, so there is no news.
    return Readiness(cast(Answer, change.rechecked_answer or "go"), "wave", [])


def _readiness_ahead(change: Change) -> Readiness:
    """A window that has yet to open is no objection, nor is a consent that has yet to be given. A lapsed one is."""
    checks = gate.evaluate(change, "approve", wait=False).checks
    once_given = set(
        change.consents.filter(version__number=change.version).values_list("subject", flat=True)
    )
    lapsed = [
        Check("consent", "no-go", f"The agreement to {needed.description} is no longer valid.")
        for needed in missing_consents(change)
        if needed.subject in once_given
    ]
    return conclude("approve", [*checks, *lapsed], overridden=())

"""What people do to a run. Each is a database write; waking the executor is best effort."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction

from drills.runbooks.core.states import FORWARD_STATES
from drills.runbooks.models import Evidence, Prompt, Run
from drills.runbooks.services.connectors import pins_for
from drills.runbooks.services.lease import limit_row_hold
from drills.telemetry.core.tools.redaction import without_secrets
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError

VERBS = {
    ("", "done"): "Done",
    ("", "failed"): "Could not",
    ("", "skipped"): "Skipped",
    ("check", "failed"): "Not so",
    ("decision", "done"): "Go on",
    ("decision", "failed"): "Stop",
    ("handoff", "done"): "Acknowledged",
}


def wake(run_pk: int) -> None:
    limit_row_hold()
    Run.objects.filter(pk=run_pk).update(due_at=clock.now(), woken_at=clock.now())
    publish("runbooks.advance_run", run_pk, queue="safety")


@transaction.atomic
def launch(actor: User, run: Run) -> Run:
    run.started_by = actor
    run.pins = pins_for(run)
    run.save()
    record(
        actor, "run.started", run, f"Started {run}" + (" on the simulator" if run.simulated else "")
    )
    wake(run.pk)
    return run


@transaction.atomic
def abort(actor: User | None, run: Run, reason: str = "") -> None:
    """Any operator may, with or without a reason. Asking twice is harmless."""
    words = reason
    if actor:
        actor.require(Role.OPERATOR)
        words = f"{actor} aborted it" + (f": {reason}" if reason else ".")
    if _request(run, abort_requested_at=clock.now(), abort_reason=words):
        record(actor, "run.abort_requested", run, f"Abort: {words}", has_reason=bool(reason))
    run.refresh_from_db()
    if run.abort_requested_at is None:
        raise ConflictError(f"This run has already {run.state}.")


@transaction.atomic
def explain_abort(actor: User, run: Run, reason: str) -> None:
    """A reason that is given afterwards. The run's own `abort_reason` stays, since a verdict may quote it."""
    actor.require(Role.OPERATOR)
    if run.abort_requested_at is None:
        raise ConflictError("This run was not aborted.")
    if not reason.strip():
        raise InputError("Write why it was aborted.")
    reason = without_secrets(reason)
    record(
        actor, "run.abort_explained", run, f"Gave a reason for the abort: {reason}", reason=reason
    )


@transaction.atomic
def hold(actor: User, run: Run) -> None:
    """No further step starts. Guards and the last safe time still apply."""
    actor.require(Role.OPERATOR)
    _require_request(run, hold_requested=True)
    record(actor, "run.hold_requested", run, "Asked the run to hold")


@transaction.atomic
def resume(actor: User, run: Run) -> None:
    actor.require(Role.OPERATOR)
    _require_request(run, hold_requested=False)
    record(actor, "run.resume_requested", run, "Asked the run to resume")


@transaction.atomic
def allow_overrun(actor: User, run: Run, reason: str) -> None:
    """The decision owner says go on past the last safe time to reverse."""
    _require_decision_owner(actor, run)
    _require_request(run, may_overrun=True)
    record(
        actor,
        "run.overrun_allowed",
        run,
        f"Said to go on past the last safe time to reverse: {reason}",
    )


@transaction.atomic
def answer_prompt(
    actor: User,
    prompt: Prompt,
    answer: str,
    note: str = "",
    done_at: datetime | None = None,
    recorded: Mapping[str, str] | None = None,
) -> None:
    """`recorded` has a value for each label that the prompt asks to record."""
    _check_answer(actor, prompt, answer, note)
    typed = _typed_values(prompt, recorded or {}) if answer == Prompt.Answer.DONE else {}
    # A note may be a tool's pasted output, and the audit log can never forget it.
    note, now = without_secrets(note), clock.now()
    if done_at and not prompt.opened_at.replace(microsecond=0) <= done_at <= now:
        raise InputError("The time must lie between the request and now.")
    # The run's row is locked first, as the executor does.
    wake(prompt.run_id)
    answered = Prompt.objects.filter(pk=prompt.pk, closed_at=None).update(
        closed_at=now,
        answer=answer,
        answered_by=actor,
        note=note,
        done_at=max(done_at or now, prompt.opened_at),
    )
    if not answered:
        raise ConflictError(
            "This has been answered or withdrawn. Look at the run for what it needs now."
        )
    verb = VERBS.get((prompt.purpose, answer)) or VERBS["", answer]
    first_line = prompt.text.partition("\n")[0].strip()
    summary = f"{verb}: {first_line}" + (f"\nNoted: {note}" if note else "")
    if typed:
        summary += f"\n{_keep_typed_values(prompt, typed).detail}"
    record(actor, "run.prompt_answered", prompt.run, summary, prompt=prompt.pk, answer=answer)


@transaction.atomic
def acknowledge(actor: User, run: Run) -> None:
    """Whoever is on call says that the alarm has reached them."""
    actor.require(Role.OPERATOR)
    if run.finished_at or not run.actions.exists():
        raise ConflictError("An alarm is acknowledged while the run is live, once its fault is in.")
    record(actor, "run.acknowledged", run, "Acknowledged the alarm")


@transaction.atomic
def note_added_step(actor: User, run: Run, text: str) -> None:
    """Something that had to be done, and that the runbook lacks."""
    actor.require(Role.OPERATOR)
    record(
        actor, "run.step_added", run, f"Did a step that is not in the runbook: {text}", text=text
    )


def _check_answer(actor: User, prompt: Prompt, answer: str, note: str) -> None:
    if prompt.purpose == Prompt.Purpose.HANDOFF:
        if not actor.teams.filter(name=prompt.team).exists():
            raise ForbiddenError(f"Only a member of {prompt.team} can answer this handoff.")
    elif (prompt.purpose, answer) == (Prompt.Purpose.DECISION, Prompt.Answer.DONE):
        _require_decision_owner(actor, prompt.run)
    else:
        actor.require(Role.OPERATOR)
    if answer == Prompt.Answer.SKIPPED and not (prompt.may_be_skipped and note.strip()):
        raise InputError(
            "Only a task or a check can be skipped, and the note must say why. A version must be read."
        )
    if answer == Prompt.Answer.DONE and not note.strip() and prompt.puts_back:
        raise InputError(
            "Read the state back, and note what you saw: the rollback is verified by that."
        )


def _typed_values(prompt: Prompt, recorded: Mapping[str, str]) -> dict[str, str]:
    unknown = recorded.keys() - set(prompt.to_record)
    if unknown:
        raise InputError(f"This step does not record '{min(unknown)}'.")
    values = {
        label: without_secrets(" ".join(recorded.get(label, "").split()))
        for label in prompt.to_record
    }
    missing = [label for label, value in values.items() if not value]
    if missing:
        way_out = "skip the step and note why" if prompt.may_be_skipped else "type why in its place"
        raise InputError(f"Fill in: {', '.join(missing)}. If you cannot, {way_out}.")
    return values


def _keep_typed_values(prompt: Prompt, values: dict[str, str]) -> Evidence:
    index = prompt.asking_step
    assert index is not None
    return Evidence.objects.create(
        run=prompt.run,
        step_index=index,
        kind=Evidence.Kind.CHECK,
        title=prompt.run.step_list[index].title,
        ok=True,
        provenance="typed in",
        detail="\n".join(f"{label}: {value}" for label, value in values.items()),
        data={"recorded": values},
    )


def _request(run: Run, **fields: Any) -> bool:
    limit_row_hold()
    if not Run.objects.filter(pk=run.pk, state__in=FORWARD_STATES, abort_requested_at=None).update(
        **fields
    ):
        return False
    wake(run.pk)
    return True


def _require_request(run: Run, **fields: Any) -> None:
    if not _request(run, **fields):
        raise ConflictError("This run has ended, or is being rolled back.")
    run.refresh_from_db()


def _require_decision_owner(actor: User, run: Run) -> None:
    actor.require(Role.OPERATOR)
    if actor != run.decision_owner:
        raise ForbiddenError(f"Only the decision owner, {run.decision_owner}, can say go on.")

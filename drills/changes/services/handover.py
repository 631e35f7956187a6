"""The operator's own automation takes a change's waves one at a time, and gives each back."""

import msgspec
from django.db import transaction

from drills.changes.core.handover import MAX_EVIDENCE_BYTES, Handover, State
from drills.changes.core.readiness import Answer, Readiness
from drills.changes.models import Change
from drills.changes.services import gate, running
from drills.runbooks.core.steps import AUTOMATION, Verify
from drills.runbooks.models import Action, Evidence, Prompt, Run
from drills.runbooks.services import control
from drills.runbooks.services.comparing import CheckResult, judge_output, keep_output
from drills.runbooks.services.manual_requests import NO_WORKER_S
from drills.telemetry.core.tools.redaction import without_secrets
from fabricops.accounts.models import Role, User
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.server.health import SAFETY_REMEDY
from topology.services.sources import read_since


def take_wave(actor: User, change: Change) -> Handover:
    """Starts an approved change. Each wave is given out once, and only while the gate says go."""
    _require_automation(actor, change)
    run = change.run
    if run is None:
        return _start(actor, change)
    if run.state == "completed":
        return _say(change, "no-go", "finished", "No wave is left: the run has completed.")
    if not run.is_going_forward:
        return _say(change, "no-go", "stopped", f"The run was aborted. {run.abort_reason}")
    action = _wave_out(run)
    if action:
        reason = f"Wave {action.step.wave} is out. Give it back with `wave done`, or abort."
        return _say(change, "no-go", "out", reason)
    if run.hold_requested:
        return _say(change, "no-go", "held", "A person has asked the run to hold.")
    prompt = run.prompts.filter(closed_at=None).first()
    if prompt and prompt.action and prompt.action.step.connector == AUTOMATION:
        return _take(actor, change, prompt, prompt.action)
    if prompt:
        return _say(change, "no-go", "held", f"The run waits for a person: {prompt.text}")
    if run.state == "holding":
        readiness = gate.readiness_of(change)
        if readiness and readiness.answer != "go":
            return _held_by(change, readiness)
    return _busy(change, run)


def return_wave(actor: User, change: Change, evidence: str = "") -> Handover:
    """The wave is back in service. It may also be said after an abort."""
    _require_automation(actor, change)
    if len(evidence.encode()) > MAX_EVIDENCE_BYTES:
        raise InputError(f"The evidence is longer than {MAX_EVIDENCE_BYTES:,} bytes.")
    action = _wave_out(change.run) if change.run else None
    if action is None:
        raise ConflictError(f"No wave of {change} is out.")
    run, number = action.run, action.step.wave
    unanswered = run.prompts.filter(closed_at=None)
    prompt = (
        unanswered.filter(action=action).first()
        or unanswered.filter(step_index=action.step_index + 1).first()
    )
    if prompt is None:
        return _busy(change, run)
    step = Verify(
        title=f"Evidence of wave {number}",
        connector=AUTOMATION,
        operation="look",
        targets=action.step.targets,
    )
    result = judge_output(run, step, CheckResult(None, without_secrets(evidence)), evidence)
    if result.report and result.report.health == "unknown":
        raise InputError(
            f"The evidence proves nothing, so wave {number} is still out. {result.detail.splitlines()[0]}"
        )
    if result.ok is False:
        answer, note = (
            Prompt.Answer.FAILED,
            f"The evidence shows a fault: {result.detail.splitlines()[0]}",
        )
    else:
        answer, note = Prompt.Answer.DONE, f"The automation has put wave {number} back in service."
    with transaction.atomic():
        control.answer_prompt(actor, prompt, answer, note)
        if evidence:
            _keep_evidence(action, step, result)
    if result.ok is False:
        return _say(change, "no-go", "stopped", f"{note} Wave {number} still counts as out.")
    if not run.is_going_forward:
        return _say(change, "no-go", "stopped", f"{note} The run was aborted. {run.abort_reason}")
    return _say(change, "go", "back", note)


def note_alive(actor: User, change: Change) -> Handover:
    """Once a wave has had a sign of life, the run aborts if they stop. The answer says whether a wave is out."""
    _require_automation(actor, change)
    action = _wave_out(change.run) if change.run else None
    if action is None:
        return _say(change, "go", "back", "No wave is out.")
    action.run.prompts.filter(step_index=action.step_index + 1, closed_at=None).update(
        alive_at=clock.now()
    )
    if not action.run.is_going_forward:
        return _say(change, "no-go", "stopped", f"The run was aborted. {action.run.abort_reason}")
    return _say(change, "go", "out", f"Wave {action.step.wave} is out.")


def abort_waves(actor: User, change: Change, reason: str = "") -> Handover:
    _require_automation(actor, change)
    if change.run is None:
        raise ConflictError(f"Nothing of {change} has started.")
    control.abort(actor, change.run, reason)
    action = _wave_out(change.run)
    rest = (
        f"Wave {action.step.wave} counts as out until `wave done`." if action else "No wave is out."
    )
    return _say(change, "go", "aborting", f"No further wave will be given out. {rest}")


def _require_automation(actor: User, change: Change) -> None:
    actor.require(Role.OPERATOR)
    if not any(step.get("connector") == AUTOMATION for step in change.steps):
        raise InputError(
            f"No wave of {change} is for automation. Plan it for real, with the runbook own-automation."
        )


def _start(actor: User, change: Change) -> Handover:
    # A playbook that polls would otherwise undo an abort by starting again.
    ending = running.failed_start(change)
    if ending:
        return _say(change, "no-go", "stopped", f"{ending} A person must start it again.")
    readiness = gate.may_go_now(change)
    if readiness.answer != "go":
        return _held_by(change, readiness)
    return _busy(change, running.start(actor, change))


def _take(actor: User, change: Change, offer: Prompt, action: Action) -> Handover:
    run, number = action.run, action.step.wave
    if clock.seconds_since(run.worker_seen_at) > NO_WORKER_S:
        reason = f"No safety worker is watching the run. {SAFETY_REMEDY}"
        return _say(change, "unknown", "busy", reason)
    # An offer may have waited for hours, and nothing can call the automation back.
    if clock.after(change.minutes_per_device * 60) > run.reverse_by and not run.may_overrun:
        reason = f"Wave {number} would end after the last safe time to reverse. The decision owner can say go on."
        return _say(change, "no-go", "held", reason)
    if not read_since(change.fabric, action.intended_at):
        return _say(
            change,
            "unknown",
            "busy",
            "The fabric's sources have not been read since the last step.",
        )
    readiness = gate.evaluate(change, "wave", number)
    if readiness.answer != "go":
        return _held_by(change, readiness)
    with transaction.atomic():
        # This locks the run's row, so an abort or a hold comes wholly before or after.
        control.wake(run.pk)
        run.refresh_from_db()
        offer.refresh_from_db()
        if offer.closed_at or run.hold_requested or not run.is_going_forward:
            return _busy(change, run)
        control.answer_prompt(
            actor, offer, Prompt.Answer.DONE, f"The automation took wave {number}."
        )
    devices = sorted({device for target in action.order.targets for device in target.devices})
    taken = _say(change, "go", "taken", f"Wave {number} of {len(change.waves)} is yours.")
    return msgspec.structs.replace(
        taken,
        wave=number,
        targets=list(action.step.targets),
        devices=devices,
        arguments=change.arguments,
    )


def _wave_out(run: Run) -> Action | None:
    """The action of a wave that was taken, and has not been given back."""
    for action in run.actions.out():
        if action.step.connector != AUTOMATION:
            continue
        is_taken = action.prompts.filter(purpose=Prompt.Purpose.APPLY).exclude(answer="").exists()
        done = run.prompts.filter(answer=Prompt.Answer.DONE)
        reports = done.filter(step_index=action.step_index + 1) | done.filter(
            action=action, purpose="undo"
        )
        if is_taken and not reports.exists():
            return action
    return None


def _keep_evidence(action: Action, step: Verify, result: CheckResult) -> None:
    Evidence.objects.create(
        run=action.run,
        step_index=action.step_index + 1,
        kind=Evidence.Kind.CHECK,
        title=step.title,
        ok=result.ok,
        provenance="typed in",
        detail=result.detail,
    )
    if result.report:
        keep_output(action.run, step, result.report, is_typed_in=True)


def _held_by(change: Change, readiness: Readiness) -> Handover:
    return _say(change, readiness.answer, "held", readiness.explain())


def _busy(change: Change, run: Run) -> Handover:
    step = run.step_list[min(run.cursor, len(run.step_list) - 1)]
    return _say(change, "unknown", "busy", run.hold_reason or f"The run is at '{step.title}'.")


def _say(change: Change, answer: Answer, state: State, reason: str) -> Handover:
    return Handover(answer=answer, state=state, reason=reason, waves=len(change.waves))

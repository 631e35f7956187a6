"""One look at the current step. Each returns whether the step is finished, and none ever sleeps."""

from collections.abc import Iterable
from datetime import datetime
from fnmatch import fnmatchcase

import msgspec
from django.db.models import Q

from drills.runbooks.core import steps
from drills.runbooks.core.driver import Excerpt, Uncompared
from drills.runbooks.core.targets import order_for
from drills.runbooks.models import Action, Evidence, Prompt, Run, StepRecord
from drills.runbooks.services import actions, comparing, table_sources, versions
from drills.runbooks.services.baselining import take_baseline
from drills.runbooks.services.comparing import CheckResult, judge_output, keep_output
from drills.runbooks.services.connectors import driver_of
from drills.runbooks.services.lease import HoldError, Lease, StopError
from drills.telemetry.core.recovery import Phase, measure_degraded, measure_restored
from drills.telemetry.core.tools import ToolReport
from drills.telemetry.core.tools.redaction import without_secrets
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.hooks import Hook
from fabricops.common.secrets import without_secret_shapes
from fabricops.common.units import format_share
from topology.core.wording import listed
from topology.models import Fabric
from topology.services.engines import engine_of
from topology.services.sources import has_live_source, sources_behind

SHOWN_CHARACTERS = 300
# A longer wait for the sources is shown as a hold.
SOURCES_WAIT_S = 60
# Long enough for a restart of the web server, through which the signs of life come.
SILENT_FOR_AT_MOST_S = 180

# The runs whose waves this one goes on from, the oldest first.
EARLIER_RUNS: Hook[[Run], Iterable[Run]] = Hook()


def take_step(lease: Lease, entry: StepRecord) -> bool:
    step = lease.run.step_list[entry.index]
    _carry_confirmation(lease, entry, step)
    match step:
        case steps.TakeBaseline():
            return take_baseline(lease, entry, step.seconds)
        case steps.Act():
            return _act(lease, entry, step)
        case steps.Verify():
            return (
                _verify_version(lease, entry, step) if step.version else _verify(lease, entry, step)
            )
        case steps.Undo():
            return _undo(lease, step)
        case steps.Watch():
            return _watch(lease, entry, step)
        case steps.Settle():
            return _settle(lease, entry)
        case steps.Task():
            return _task(lease, entry, step)
        case steps.Decide():
            return _ask(lease, entry, Prompt.Purpose.DECISION, step.question)
        case steps.Handoff():
            return _ask(lease, entry, Prompt.Purpose.HANDOFF, step.message, team=step.team)


def recovery_since(run: Run, repaired_at: datetime) -> Phase | None:
    """None where nothing live watches the run."""
    if run.throughput is None or run.baseline is None:
        return None
    start = repaired_at.timestamp()
    return measure_restored(
        run.throughput.read(start), start, run.baseline.normal, run.guard_settings.thresholds
    )


def last_repair(run: Run) -> datetime | None:
    return max(filter(None, run.actions.values_list("undone_at", flat=True)), default=None)


def _act(lease: Lease, entry: StepRecord, step: steps.Act) -> bool:
    if step.is_outage and not (
        _knows_the_fabric(lease.run, entry) and table_sources.read_before(lease, entry)
    ):
        return False
    comparing.read_before(lease, entry)
    is_done = actions.apply(lease, entry.index, step)
    if is_done and step.needs:
        comparing.hold_unless_still_out(lease, entry.index)
    return is_done


def _knows_the_fabric(run: Run, entry: StepRecord) -> bool:
    """The gate takes the last wave for back. Where live sources can see that, they look first."""
    if run.simulated or run.actions.filter(step_index=entry.index).exists():
        return True
    last = next(filter(_has_put_back, [run, *reversed(EARLIER_RUNS.gather(run))]), None)
    reason = _why_unseen(last) if last else ""
    if reason and clock.seconds_since(entry.started_at) > SOURCES_WAIT_S:
        raise HoldError(reason)
    return not reason


def _has_put_back(run: Run) -> bool:
    return run.actions.filter(applied_at__isnull=False, undone_at__isnull=False).exists()


def _why_unseen(run: Run) -> str:
    """Empty once a source, a connector or a person has seen the fabric since the run's last repair."""
    fabric, repaired_at = Fabric.objects.get(pk=run.fabric_id), last_repair(run)
    assert repaired_at is not None
    behind = sources_behind(fabric, repaired_at)
    polled = [source.name for source in behind if source.type.is_polled]
    if polled:
        return (
            "The fabric's sources have not been read since the last wave came back, "
            f"or gave older data: {listed(polled)}."
        )
    if behind:
        return (
            "No capture has been pushed that was taken after the last wave came back. "
            "Run `fabricops push` on a new one, or pause that source under Inventory → Sources."
        )
    is_seen = has_live_source(fabric) or fabric.verified_at >= repaired_at
    if not is_seen and _rests_on_the_automation(run):
        return (
            "Only the automation says that the last wave is back. "
            "Run `fabricops push`, or confirm the topology on the fabric's History tab."
        )
    return ""


def _rests_on_the_automation(run: Run) -> bool:
    """It gave the last wave back, and no check of the links has passed since."""
    outages = [
        action for action in run.actions.all() if action.step.is_outage and action.applied_at
    ]
    if not outages or outages[-1].step.connector != steps.AUTOMATION:
        return False
    of_links = [
        index
        for index, step in enumerate(run.step_list)
        if index > outages[-1].step_index
        and isinstance(step, steps.Verify)
        and (step.operation == "link-state" or "links" in step.proves)
    ]
    return not run.evidence.filter(step_index__in=of_links, ok=True).exists()


def _watch(lease: Lease, entry: StepRecord, step: steps.Watch) -> bool:
    run = lease.run
    # A person's word never shortens what is measured.
    if was_waited_out(run, entry.index) and not _is_measured(run):
        return True
    return clock.seconds_since(entry.started_at) >= step.seconds


def was_waited_out(run: Run, index: int) -> bool:
    """This soak was in a person's list, and they confirmed the list no sooner than the soak takes."""
    for later, step in enumerate(run.step_list[index:], index):
        if not isinstance(step, steps.Watch):
            if later - step.confirmed_with >= index:
                return False
            given = _confirmation_for(run, later)
            return given is not None and not _came_before_the_soak(run, given, later)
    return False


def _is_measured(run: Run) -> bool:
    """Something could show a fault during a soak, or in a reading after it."""
    is_read_later = any(
        isinstance(step, steps.Verify) and step.connector != "manual"
        for step in run.step_list[run.cursor :]
    )
    return bool(
        run.throughput
        or run.guard_settings.rules
        or run.ports_down_before is not None
        or is_read_later
        or has_live_source(run.fabric)
    )


def _task(lease: Lease, entry: StepRecord, step: steps.Task) -> bool:
    is_done = _ask(lease, entry, Prompt.Purpose.TASK, step.instruction)
    if is_done:
        comparing.hold_unless_still_out(lease, entry.index)
    elif step.timeout_s:
        _check_is_alive(lease.run, entry, step.title, step.timeout_s)
    return is_done


def _check_is_alive(run: Run, entry: StepRecord, title: str, timeout_s: float) -> None:
    if clock.seconds_since(entry.started_at) > timeout_s:
        raise StopError(f"'{title}' was not reported as done in {timeout_s / 60:g} minutes.")
    if run.prompts.filter(
        step_index=entry.index, alive_at__lt=clock.after(-SILENT_FOR_AT_MOST_S)
    ).exists():
        raise StopError(
            f"'{title}' has given no sign of life for {SILENT_FOR_AT_MOST_S / 60:g} minutes."
        )


def _carry_confirmation(lease: Lease, entry: StepRecord, step: steps.Step) -> None:
    """A person has confirmed this step together with an earlier one. If they skipped that, they are asked."""
    if not step.confirmed_with:
        return
    run, index = lease.run, entry.index - step.confirmed_with
    given = _confirmation_for(run, entry.index)
    if given is None:
        return
    is_check = isinstance(step, steps.Verify) and not step.version
    if is_check and _came_before_the_soak(run, given, entry.index):
        return
    own: dict[str, object] = {"purpose": Prompt.Purpose.CHECK, "step_index": entry.index}
    if isinstance(step, steps.Undo):
        own = {"purpose": Prompt.Purpose.UNDO, "action": _action_of(run, step)}
    answer = {
        name: getattr(given, name)
        for name in ("closed_at", "answer", "answered_by", "done_at", "note")
    }
    with lease.writing(forward=True):
        text = f"{step.title} (confirmed with step {index + 1})"
        run.prompts.get_or_create(
            defaults={**answer, "text": text, "opened_at": given.opened_at}, **own
        )


def _confirmation_for(run: Run, index: int) -> Prompt | None:
    """The yes to the earlier step that this one is confirmed with."""
    earlier = index - run.step_list[index].confirmed_with
    asked = Q(step_index=earlier) | Q(purpose=Prompt.Purpose.APPLY, action__step_index=earlier)
    return run.prompts.filter(asked, answer=Prompt.Answer.DONE).last()


def _came_before_the_soak(run: Run, given: Prompt, index: int) -> bool:
    """A confirmation that came sooner than the soak takes cannot vouch for it, or for a check after it."""
    between = run.step_list[index - run.step_list[index].confirmed_with : index]
    soak_s = sum(each.seconds for each in between if isinstance(each, steps.Watch))
    assert given.closed_at is not None
    return (given.closed_at - given.opened_at).total_seconds() < soak_s


def _verify_version(lease: Lease, entry: StepRecord, step: steps.Verify) -> bool:
    if step.connector == "manual":
        return versions.check_typed(
            lease, entry, step, _prompt(lease, entry, Prompt.Purpose.CHECK, step.instruction)
        )
    return versions.check_by_connector(lease, entry, step)


def _verify(lease: Lease, entry: StepRecord, step: steps.Verify) -> bool:
    if step.connector == "manual":
        _prompt(lease, entry, Prompt.Purpose.CHECK, step.instruction)
    prompt = lease.run.prompts.filter(step_index=entry.index).first()
    if prompt:
        if not prompt.answer:
            return False
        ok = {"done": True, "failed": False}.get(prompt.answer)
        answer = CheckResult(ok, f"{prompt.answered_by}: {prompt.note or prompt.answer}")
        (ok, detail, report), provenance = (
            judge_output(lease.run, step, answer, prompt.note),
            "typed in",
        )
    else:
        result = _read(lease, entry, step)
        if isinstance(result, Uncompared):
            _leave_to_a_person(lease, entry, step, result.output)
            return False
        ok, detail, report = result
        provenance = "simulated" if lease.run.simulated else "measured"
        if not ok and clock.seconds_since(entry.started_at) < step.within_s:
            return False
        if ok is None:
            _leave_to_a_person(lease, entry, step, detail, report)
            return False
    with lease.writing():
        facts = {"ok": ok, "detail": detail, "provenance": provenance, "proves": list(step.proves)}
        _, is_new = Evidence.objects.get_or_create(
            run=lease.run, step_index=entry.index, kind="check", title=step.title, defaults=facts
        )
        if is_new and report:
            keep_output(lease.run, step, report, is_typed_in=prompt is not None)
        if ok:
            record(None, "run.checked", lease.run, f"{step.title}: as expected ({provenance})")
    if ok is False:
        raise StopError(f"The check '{step.title}' failed. {detail[:SHOWN_CHARACTERS]}")
    return True


def _leave_to_a_person(
    lease: Lease,
    entry: StepRecord,
    step: steps.Verify,
    output: str,
    report: ToolReport | None = None,
) -> None:
    reading = f"The reading does not show whether it passed:\n{output[:SHOWN_CHARACTERS]}"
    with lease.writing():
        _prompt(
            lease, entry, Prompt.Purpose.CHECK, f"{step.instruction or step.title}\n\n{reading}"
        )
        if report:
            keep_output(lease.run, step, report, is_typed_in=False)


def _read(lease: Lease, entry: StepRecord, step: steps.Verify) -> CheckResult | Uncompared:
    driver = driver_of(lease.run, step.connector, step.operation)
    order = order_for(step, engine_of(lease.run.revision).failures, lease.run.pk)
    order = msgspec.structs.replace(order, before=comparing.kept_for(lease.run, entry.index))
    lease.extend(driver.deadline_s)
    try:
        readout = driver.read(order)
    except Exception as error:
        return CheckResult(False, f"It could not be read: {without_secret_shapes(str(error))}")
    output = readout.output.replace("\0", "?")
    is_expected = not step.expect or any(
        fnmatchcase(line.strip(), step.expect) for line in output.splitlines()
    )
    # It goes into the evidence and the audit log, which never forget.
    output = without_secrets(output)
    if isinstance(readout, Uncompared) and is_expected:
        return Uncompared(False, output)
    detail = output if is_expected else f"Expected {step.expect}; got: {output}"
    result = CheckResult(readout.ok and is_expected, detail)
    return result if isinstance(readout, Excerpt) else judge_output(lease.run, step, result, output)


def _action_of(run: Run, step: steps.Undo) -> Action | None:
    return next((action for action in run.actions.all() if action.step.id == step.of), None)


def _undo(lease: Lease, step: steps.Undo) -> bool:
    action = _action_of(lease.run, step)
    if action is None or actions.undo(lease, action):
        return True
    if action.state == Action.State.UNDO_FAILED:
        raise StopError(f"{step.title} was not read back. {action.detail}")
    return False


def _settle(lease: Lease, entry: StepRecord) -> bool:
    run = lease.run
    phase: Phase | None
    fault = next((action for action in run.actions.out() if action.step.is_outage), None)
    if fault is None and not table_sources.check_after(lease, entry):
        return False
    if fault and run.throughput and run.baseline:
        start = (fault.applied_at or entry.started_at).timestamp()
        phase = measure_degraded(
            run.throughput.read(start),
            start,
            None,
            run.baseline.normal,
            run.guard_settings.thresholds,
        )
    else:
        phase = recovery_since(run, last_repair(run) or entry.started_at)
    if phase is None:
        return True
    if phase.outcome == "stable":
        phase = phase.sooner_by(run.throughput.sample_span_s if run.throughput else 0)
        with lease.writing():
            summary = (
                f"Throughput is stable at {format_share(phase.level)} of the baseline, "
                f"after {phase.seconds:.1f} s"
            )
            record(None, "run.stable", run, summary, seconds=phase.seconds, level=phase.level)
        return True
    if clock.seconds_since(entry.started_at) > run.guard_settings.settle_timeout_s:
        raise StopError(
            f"Throughput did not recover: it is {format_share(phase.level)} of the baseline. {phase.reason}"
        )
    return False


def _ask(
    lease: Lease, entry: StepRecord, purpose: Prompt.Purpose, text: str, team: str = ""
) -> bool:
    prompt = _prompt(lease, entry, purpose, text, team)
    if prompt.answer == Prompt.Answer.FAILED:
        title = lease.run.step_list[entry.index].title
        raise StopError(f"{prompt.answered_by} stopped it at '{title}'. {prompt.note}".strip())
    return bool(prompt.answer)


def _prompt(
    lease: Lease, entry: StepRecord, purpose: Prompt.Purpose, text: str, team: str = ""
) -> Prompt:
    prompt = lease.run.prompts.filter(step_index=entry.index).first()
    if prompt:
        return prompt
    # A text may be only a placeholder, which the plan left empty.
    text = text or lease.run.step_list[entry.index].title
    with lease.writing(forward=True):
        if team:
            record(None, "run.handed_off", lease.run, f"Handed off to {team}: {text}", team=team)
        return Prompt.objects.create(
            run=lease.run, step_index=entry.index, purpose=purpose, text=text, team=team
        )

"""One look at the current step. Each returns whether the step is finished, and none ever sleeps."""

from datetime import datetime
from fnmatch import fnmatchcase

from drills.runbooks.core import steps
from drills.runbooks.core.driver import Excerpt
from drills.runbooks.core.targets import order_for
from drills.runbooks.models import Action, Evidence, Prompt, Run, StepRecord
from drills.runbooks.services import actions, watching
from drills.runbooks.services.connectors import load_driver
from drills.runbooks.services.interruptions import StopError
from drills.runbooks.services.lease import Lease
from drills.runbooks.services.tool_checks import CheckResult, judge_output, keep_output
from drills.telemetry.core.recovery import Phase, measure_degraded, measure_restored
from drills.telemetry.models import Baseline
from drills.telemetry.services.baselines import store_baseline
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.common.units import format_share
from topology.services.engines import engine_of


def take_step(lease: Lease, entry: StepRecord) -> bool:
    step = lease.run.step_list[entry.index]
    match step:
        case steps.TakeBaseline():
            return clock.seconds_since(entry.started_at) >= step.seconds and _take_baseline(lease, entry)
        case steps.Act():
            return actions.apply(lease, entry.index, step)
        case steps.Verify():
            return _verify(lease, entry, step)
        case steps.Undo():
            return _undo(lease, step)
        case steps.Watch():
            return clock.seconds_since(entry.started_at) >= step.seconds
        case steps.Settle():
            return _settle(lease, entry)
        case steps.Task():
            return _ask(lease, entry, Prompt.Purpose.TASK, step.instruction)
        case steps.Decide():
            return _ask(lease, entry, Prompt.Purpose.DECISION, step.question)
        case steps.Handoff():
            return _ask(lease, entry, Prompt.Purpose.HANDOFF, step.message, team=step.team)


def recovery_since(run: Run, repaired_at: datetime) -> Phase | None:
    """None where nothing live watches the run."""
    if run.throughput is None or run.baseline is None:
        return None
    start = repaired_at.timestamp()
    return measure_restored(run.throughput.read(start), start, run.baseline.normal, run.guard_settings.thresholds)


def last_repair(run: Run) -> datetime | None:
    return max(filter(None, run.actions.values_list("undone_at", flat=True)), default=None)


def _take_baseline(lease: Lease, entry: StepRecord) -> bool:
    run = lease.run
    if run.baseline_started_at:
        return True
    try:
        down = watching.ports_down(lease)
        with lease.writing():
            baseline = _throughput_baseline(run, entry.started_at.timestamp())
            watching.take_signal_baselines(run, entry.started_at.timestamp())
            ports = {"ports_down_before": None if down is None else sorted(down), "ports_read_at": clock.now()}
            lease.save(baseline=baseline, baseline_started_at=entry.started_at, **ports)
    except (InputError, watching.PortsUnreadableError) as error:
        raise StopError(f"Nothing was touched. {error}") from error
    return True


def _throughput_baseline(run: Run, since: float) -> Baseline | None:
    if run.throughput is None:
        return None
    guards, samples = run.guard_settings, run.throughput.read(since)
    baseline = store_baseline(None, run.fabric, run.throughput, samples, f"Before {run}", guards.thresholds)
    if guards.least_baseline and baseline.median < guards.least_baseline:
        raise InputError(f"Throughput is {baseline.median:g}, under the plan's baseline of {guards.least_baseline:g}.")
    record(None, "run.baseline", run, f"Baseline: {baseline.median:g} ± {baseline.band:g}, from {len(samples)} samples")
    return baseline


def _verify(lease: Lease, entry: StepRecord, step: steps.Verify) -> bool:
    if step.connector == "manual":
        prompt = _prompt(lease, entry, Prompt.Purpose.CHECK, step.instruction)
        if not prompt.answer:
            return False
        ok = {"done": True, "failed": False}.get(prompt.answer)
        answer = CheckResult(ok, f"{prompt.answered_by}: {prompt.note or prompt.answer}")
        (ok, detail, report), provenance = judge_output(lease.run, step, answer, prompt.note), "typed in"
    else:
        ok, detail, report = _read(lease, step)
        provenance = "simulated" if lease.run.simulated else "measured"
        if not ok and clock.seconds_since(entry.started_at) < step.within_s:
            return False
    with lease.writing():
        facts = {"ok": ok, "detail": detail, "provenance": provenance, "proves": list(step.proves)}
        _, is_new = Evidence.objects.get_or_create(
            run=lease.run, step_index=entry.index, kind="check", title=step.title, defaults=facts
        )
        if is_new and report:
            keep_output(lease.run, step, report)
        if ok:
            record(None, "run.checked", lease.run, f"{step.title}: as expected ({provenance})")
    if ok is False:
        raise StopError(f"The check '{step.title}' failed. {detail[:300]}")
    return True


def _read(lease: Lease, step: steps.Verify) -> CheckResult:
    driver = load_driver(step.connector)
    order = order_for(step, engine_of(lease.run.revision).failures, lease.run.pk)
    lease.extend(driver.deadline_s)
    try:
        readout = driver.read(order)
    except Exception as error:
        return CheckResult(False, f"It could not be read: {error}")
    output = readout.output.replace("\0", "?")
    is_expected = not step.expect or any(fnmatchcase(line.strip(), step.expect) for line in output.splitlines())
    detail = output if is_expected else f"Expected {step.expect}; got: {output}"
    result = CheckResult(readout.ok and is_expected, detail)
    return result if isinstance(readout, Excerpt) else judge_output(lease.run, step, result, output)


def _undo(lease: Lease, step: steps.Undo) -> bool:
    action = next((action for action in lease.run.actions.all() if action.step.id == step.of), None)
    if action is None or actions.undo(lease, action):
        return True
    if action.state == Action.State.UNDO_FAILED:
        raise StopError(f"{step.title} was not read back. {action.detail}")
    return False


def _settle(lease: Lease, entry: StepRecord) -> bool:
    run = lease.run
    phase: Phase | None
    fault = next((action for action in run.actions.out() if action.step.is_outage), None)
    if fault and run.throughput and run.baseline:
        start = (fault.applied_at or entry.started_at).timestamp()
        phase = measure_degraded(
            run.throughput.read(start), start, None, run.baseline.normal, run.guard_settings.thresholds
        )
    else:
        phase = recovery_since(run, last_repair(run) or entry.started_at)
    if phase is None:
        return True
    if phase.outcome == "stable":
        with lease.writing():
            summary = (
                f"Throughput is stable at {format_share(phase.level)} of the baseline, after {phase.seconds:.1f} s"
            )
            record(None, "run.stable", run, summary, seconds=phase.seconds, level=phase.level)
        return True
    if clock.seconds_since(entry.started_at) > run.guard_settings.settle_timeout_s:
        raise StopError(
            f"Throughput did not recover: it is {format_share(phase.level)} of the baseline. {phase.reason}"
        )
    return False


def _ask(lease: Lease, entry: StepRecord, purpose: Prompt.Purpose, text: str, team: str = "") -> bool:
    prompt = _prompt(lease, entry, purpose, text, team)
    if prompt.answer == Prompt.Answer.FAILED:
        title = lease.run.step_list[entry.index].title
        raise StopError(f"{prompt.answered_by} stopped it at '{title}'. {prompt.note}".strip())
    return bool(prompt.answer)


def _prompt(lease: Lease, entry: StepRecord, purpose: Prompt.Purpose, text: str, team: str = "") -> Prompt:
    if prompt := lease.run.prompts.filter(step_index=entry.index).first():
        return prompt
    # A text may be only a placeholder, which the plan left empty.
    text = text or lease.run.step_list[entry.index].title
    with lease.writing(forward=True):
        if team:
            record(None, "run.handed_off", lease.run, f"Handed off to {team}: {text}", team=team)
        return Prompt.objects.create(run=lease.run, step_index=entry.index, purpose=purpose, text=text, team=team)

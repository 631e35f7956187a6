"""Judging what a run reads: against its earlier reading, or by what a known tool says."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from drills.runbooks.core.steps import Act, Step, Undo, Verify
from drills.runbooks.core.targets import order_for
from drills.runbooks.models import Action, Run, StepRecord
from drills.runbooks.services import actions
from drills.runbooks.services.connectors import driver_of
from drills.runbooks.services.lease import HoldError, Lease, StopError
from drills.telemetry.core.tools import ToolReport, ended
from drills.telemetry.core.tools.cabled_ports import PORTS_NOT_SHOWN
from drills.telemetry.models import Provenance
from drills.telemetry.services.outputs import read_output, store_report
from fabricops.audit.services import record
from fabricops.common.errors import InputError
from topology.core.refs import is_link, label_of
from topology.services.engines import engine_of

# Holding what a run reads later against what it read before its action.


def read_before(lease: Lease, entry: StepRecord) -> None:
    """Once, ahead of an action: the readings of the checks that will follow it."""
    run = lease.run
    if entry.readings is not None or run.actions.filter(step_index=entry.index).exists():
        return
    readings = {}
    for index, check, during in _checks_after(run.step_list, entry.index):
        driver = driver_of(run, check.connector, check.operation)
        order = order_for(check, engine_of(run.revision).failures, run.pk)
        lease.extend(driver.deadline_s)
        try:
            readings[f"step {index}"] = driver.read_before(order, during)
        except Exception as error:
            raise StopError(
                f"'{check.title}' could not be read before the action. {error}"
            ) from error
    if any(readings.values()):
        with lease.writing():
            entry.readings = readings
            entry.save(update_fields=["readings"])


def kept_for(run: Run, check_index: int) -> dict[str, Any]:
    """What was read for a check before the action; empty if nothing was."""
    entries = run.step_records.filter(readings__has_key=f"step {check_index}")
    readings = entries.values_list("readings", flat=True).first()
    return readings[f"step {check_index}"] if readings else {}


def hold_unless_still_out(lease: Lease, index: int) -> None:
    """After a reboot or a person's work, which may have ended an isolation that the next steps rely on."""
    run = lease.run
    following = run.step_list[index + 1 : index + 2]
    for action in run.actions.filter(state=Action.State.APPLIED):
        step = action.step
        if not step.is_outage or any(
            isinstance(each, Undo) and each.of == step.id for each in following
        ):
            continue
        seen = actions.probe(lease, action)
        if seen.state == "waiting":
            raise HoldError(f"It cannot be seen that '{action}' is still in place. {seen.detail}")
        if seen.state != "applied":
            # An action is never sent twice, so this is for a person.
            raise HoldError(
                f"'{action}' is no longer in place, so its targets may be taking traffic. "
                f"Take them out again by hand, as the dry run shows, or abort. {seen.detail}"
            )


def _checks_after(steps: Sequence[Step], first: int) -> Iterator[tuple[int, Verify, str]]:
    """Those for which the action at `first` is the earliest outage; each with the operation then in place, if any.

    A check of a wave looks back to that wave's outage, and one at the end of the run to the run's first.
    """
    outages = {
        index: step for index, step in enumerate(steps) if isinstance(step, Act) and step.is_outage
    }
    if first not in outages:
        return
    earlier_waves = {step.wave for index, step in outages.items() if index < first}
    waves: set[int | None] = {outages[first].wave} - earlier_waves
    if not earlier_waves:
        waves.add(None)
    in_place: dict[str, str] = {}
    for index, step in enumerate(steps[first:], first):
        if index in outages:
            in_place[outages[index].id] = outages[index].operation
        elif isinstance(step, Undo):
            in_place.pop(step.of, None)
        elif (
            isinstance(step, Verify)
            and step.wave in waves
            and step.connector != "manual"
            and not step.version
        ):
            yield index, step, next(iter(in_place.values()), "")


# A check whose output a reader recognises is judged by what it says, and kept.


class CheckResult(NamedTuple):
    # None where it proves nothing either way.
    ok: bool | None
    detail: str
    report: ToolReport | None = None


def judge_output(run: Run, step: Verify, result: CheckResult, output: str) -> CheckResult:
    try:
        report = read_output(run.revision, ended(output), step.title, host=_host_of(run, step))
    except InputError:
        return result
    detail = result.detail.replace(output.removesuffix("\n"), report.text.removesuffix("\n"))
    # Under the run's own fault, a check may expect just what is sick: a port that is down.
    expects_fault = step.expect and any(action.step.is_outage for action in run.actions.out())
    if _is_well(step, report) or (expects_fault and report.health == "sick"):
        return CheckResult(result.ok, detail, report)
    ok = False if report.health == "sick" or result.ok is False else None
    return CheckResult(ok, f"{report.findings[0].message}\n\n{detail}", report)


def _is_well(step: Verify, report: ToolReport) -> bool:
    """A check of cables need not show the other ports of their hosts."""
    grave = {each.code for each in report.findings if each.severity in ("error", "gap")}
    is_of_cables = bool(step.targets) and all(map(is_link, step.targets))
    return grave <= ({PORTS_NOT_SHOWN} if is_of_cables else set())


def _host_of(run: Run, step: Verify) -> str:
    only = label_of(step.targets[0]) if len(step.targets) == 1 else ""
    device = engine_of(run.revision).fabric.devices_by_name.get(only)
    return device.name if device and not device.is_switch else ""


def keep_output(run: Run, step: Verify, report: ToolReport, *, is_typed_in: bool) -> None:
    """Inside the transaction that stores the check."""
    typed = Provenance.UPLOADED if is_typed_in else Provenance.MEASURED
    provenance = Provenance.SIMULATED if run.simulated else typed
    host = _host_of(run, step)
    output = store_report(
        None, run.fabric, report, f"{run}, {step.title}", host=host, provenance=provenance
    )
    record(
        None,
        "run.output_kept",
        run,
        f"Kept tool output {output.pk}: {output.tool}, {output.health}",
        output=output.pk,
    )

"""As a run ends, it reads back what Prometheus and the devices can say of it."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from statistics import median

from drills.runbooks.core.signals import PER_LINK_ROLES, ROLES, converged_at, is_back, level_of
from drills.runbooks.models import Action, Evidence, Run, Signal
from drills.runbooks.services import watching
from drills.runbooks.services.lease import Lease
from drills.telemetry.core.prometheus import DEADLINE_S, TelemetryError
from drills.telemetry.models import Series
from drills.telemetry.services.alerts import firing_query, spells_of
from drills.telemetry.services.series import client_of, collect
from fabricops.common import clock
from fabricops.common.hooks import Hook
from fabricops.common.units import format_number

MOST_ROWS = 200
ALREADY_FIRING = "It was already firing before the fault, so this drill says nothing of it."

# What higher apps can measure of a run. Each extends the lease for its own calls.
MORE_EVIDENCE: Hook[[Lease], Iterable[Evidence]] = Hook()


def gather_evidence(lease: Lease) -> list[Evidence]:
    """Not yet saved: it is stored in the transaction that ends the run."""
    run = lease.run
    fault = next(
        (action for action in run.actions.all() if action.step.is_outage and action.applied_at),
        None,
    )
    if fault is None:
        return []
    found = list(_ports(lease))
    for signal in run.signals.select_related("series__source"):
        lease.extend(3 * DEADLINE_S)
        found.append(
            _table(run, signal, fault)
            if signal.role in PER_LINK_ROLES
            else _signal(run, signal, fault)
        )
    for name in () if run.simulated else run.guard_settings.expected_alarms:
        lease.extend(DEADLINE_S)
        found.append(_alarm(run, name, fault))
    return [*found, *MORE_EVIDENCE.gather(lease)]


def _ports(lease: Lease) -> Iterator[Evidence]:
    run = lease.run
    if run.ports_down_before is None:
        return
    provenance = "simulated" if run.simulated else "measured"
    evidence = Evidence(
        run=run, kind="check", title="Links that are down", proves=["links"], provenance=provenance
    )
    try:
        down = watching.newly_down(run, watching.ports_down(lease) or set())
        evidence.ok = not down
        evidence.detail = (
            f"Still down: {watching.show_ports(down)}." if down else "None that was up before."
        )
    except watching.PortsUnreadableError as error:
        evidence.detail = str(error)
    yield evidence


def _signal(run: Run, signal: Signal, fault: Action) -> Evidence:
    role, guards, series = ROLES[signal.role], run.guard_settings, signal.series
    evidence = Evidence(
        run=run, kind="signal", title=role.label, proves=[role.aspect], provenance="measured"
    )
    start, end = _baseline_start(run), clock.now().timestamp()
    series.read_until = series.read_until or start - series.step_s
    collect(series)
    samples = series.read(start)
    fault_at, repair_at = (
        fault.intended_at.timestamp(),
        (fault.undo_asked_at or clock.now()).timestamp(),
    )
    before = level_of(
        signal.role, [sample for sample in samples if sample.at < fault_at], guards.thresholds
    )
    during = [sample for sample in samples if fault_at <= sample.at < repair_at]
    if before is None or samples[-1].at < max(end - guards.stale_after_s, repair_at):
        evidence.detail = (
            f"There is no data from before the fault, or from the end. {series.last_error}".strip()
        )
        return evidence
    last = [
        s.value
        for s in samples
        if s.at >= max(repair_at, samples[-1].at - guards.thresholds.hold_s / 2)
    ]
    evidence.ok = is_back(signal.role, before, median(last))
    evidence.detail = (
        f"{format_number(before.median)} before, and {format_number(median(last))} at the end."
    )
    evidence.data = {
        "role": signal.role,
        "before": before.median,
        "during": during[-1].value if during else None,
        "after": median(last),
        "converged_at": converged_at(during, before),
    }
    return evidence


def _table(run: Run, signal: Signal, fault: Action) -> Evidence:
    """Each link's value before, at the end of the fault and after; those that moved most come first."""
    evidence = Evidence(
        run=run, kind="table", title=ROLES[signal.role].label, provenance="measured"
    )
    try:
        client = client_of(signal.series)
        moments = (fault.intended_at, fault.undo_asked_at or clock.now(), clock.now())
        before, during, after = (
            client.values_at(signal.series.query, moment.timestamp()) for moment in moments
        )
    except TelemetryError as error:
        evidence.detail = str(error)
        return evidence
    names = sorted(
        {*before, *during, *after},
        key=lambda name: (-abs(during.get(name, 0) - before.get(name, 0)), name),
    )
    evidence.data = {
        "rows": [
            [name, before.get(name), during.get(name), after.get(name)]
            for name in names[:MOST_ROWS]
        ]
    }
    evidence.detail = (
        f"{len(evidence.data['rows'])} of {len(names)} series."
        if names
        else "The query gave no data."
    )
    return evidence


def _alarm(run: Run, name: str, fault: Action) -> Evidence:
    """The webhook first: it proves the whole way to the pager. It can be late, so its silence proves nothing."""
    evidence = Evidence(run=run, kind="alarm", title=name, provenance="measured")
    spells = spells_of(name, run.fabric, fault.intended_at, clock.now())
    alert = next((alert for alert in spells if alert.starts_at >= fault.intended_at), None)
    if alert:
        delay_s = max(0, (alert.received_at - alert.starts_at).total_seconds())
        evidence.ok, evidence.at = True, alert.starts_at
        evidence.detail = f"It fired, and Alertmanager's notification came {delay_s:.0f} s later."
    elif spells:
        evidence.detail = ALREADY_FIRING
    elif run.throughput and run.throughput.source:
        return _alarm_in_prometheus(run, run.throughput, name, fault)
    else:
        evidence.detail = "No notification of it had come from Alertmanager when the run ended."
    return evidence


def _alarm_in_prometheus(run: Run, series: Series, name: str, fault: Action) -> Evidence:
    evidence = Evidence(run=run, kind="alarm", title=name, provenance="measured")
    query = firing_query(name, run.fabric)
    try:
        start = fault.intended_at.timestamp()
        firing = sorted(
            client_of(series).query_range(query, start, clock.now().timestamp(), series.step_s)
        )
    except TelemetryError as error:
        evidence.detail = str(error)
        return evidence
    if firing and firing[0] < start + series.step_s / 2:
        evidence.detail = ALREADY_FIRING
    elif firing:
        evidence.ok, evidence.at, evidence.detail = (
            True,
            datetime.fromtimestamp(firing[0], UTC),
            "It fired.",
        )
    else:
        evidence.ok, evidence.detail = False, "It never fired."
    return evidence


def _baseline_start(run: Run) -> float:
    return (run.baseline_started_at or run.started_at).timestamp()

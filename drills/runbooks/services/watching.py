"""What is watched on every tick: throughput, step time, errors, and which links are down."""

import time
from collections.abc import Callable
from functools import partial

from drills.runbooks.core.signals import (
    ROLES,
    crossed_limit,
    crossed_threshold,
    gone_stale,
    level_of,
)
from drills.runbooks.core.steps import Act, RuleGuard
from drills.runbooks.core.targets import both_ends
from drills.runbooks.models import Action, Run, Signal
from drills.runbooks.services.connectors import driver_of
from drills.runbooks.services.lease import HoldError, Lease, StopError
from drills.runbooks.services.outages import report_ports_down
from drills.telemetry.core.prometheus import DEADLINE_S, show_labels
from drills.telemetry.core.rules import has_fired
from drills.telemetry.models import Provenance, Rule, Series
from drills.telemetry.services.series import collect, series_gone
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.wording import some
from topology.services.engines import engine_of

# A rule can be a costly query, and is not asked more often than this unless staleness demands it.
USUAL_STEP_S = 5
LOOKS_BEFORE_STALE = 3

# Guards look back over more than any pause between two ticks that a lease allows.
GUARD_WINDOW_S = 360
PORTS_EVERY_S = 2
MOST_PORTS_SHOWN = 8


# The rules that guard a run. One that fires stops it, and so does one that has no data.


def guard_of(rule: Rule, step_s: float, stale_after_s: float) -> RuleGuard:
    """Its series begins in the past, so that a rule which is firing already stops the run before it acts."""
    step_s = max(step_s, min(USUAL_STEP_S, stale_after_s / LOOKS_BEFORE_STALE))
    series = Series.objects.create(
        provenance=Provenance.MEASURED,
        label=f"Series that meet the rule {rule}",
        source=rule.source,
        query=rule.logic.state,
        # The rule's own query is absent without data, so each sample may bear the time at which it was asked for.
        freshness_query="vector(1)",
        step_s=step_s,
        read_until=clock.now().timestamp() - rule.for_s - 2 * step_s,
    )
    judged = rule.logic.judged if rule.least_series == 1 else ""
    return RuleGuard(rule.name, rule.for_s, series.pk, judged)


def collect_rules(run: Run) -> None:
    """Never during a rollback, and only for so long: the next tick begins with those that were left."""
    if not (run.is_going_forward and run.guard_settings.rules):
        return
    deadline = time.monotonic() + DEADLINE_S / 2
    judged = {rule.series: rule.judged for rule in run.guard_settings.rules}
    for series in Series.objects.filter(pk__in=judged).order_by("read_until"):
        collect(series, partial(_fallen_silent, run, series, judged[series.pk]))
        if time.monotonic() > deadline:
            return


def _fallen_silent(run: Run, series: Series, judged: str) -> str:
    """A rule stays quiet on the series that are left."""
    if not judged:
        return ""
    gone = series_gone(series, judged, run.started_at.timestamp())
    if not gone:
        return ""
    is_expected = _acted_on(run)
    silent = [show_labels(labels) for labels in gone if not is_expected(labels)]
    if not silent:
        return ""
    return f"These series have fallen silent since the run began: {some(silent, MOST_PORTS_SHOWN)}."


def _acted_on(run: Run) -> Callable[[dict[str, str]], bool]:
    """Says whether labels name a device, or either end of a cable, that this run or one beside it has acted on."""
    actions = Action.objects.filter(run__fabric=run.fabric_id, run__simulated=run.simulated)
    orders = [action.order for action in actions.exclude(run__finished_at__lt=run.started_at)]
    names = engine_of(run.fabric.revision).names
    devices = {
        names.device(name)
        for order in orders
        for target in order.targets
        for name in target.devices
    }
    links = {
        link.failure_name
        for name, port in both_ends(orders)
        if (link := names.link_at(names.device(name) or name, port))
    }

    def is_named(labels: dict[str, str]) -> bool:
        named = {device for value in labels.values() if (device := names.reported(value))}
        cables = (names.link_at(device, value) for device in named for value in labels.values())
        return bool(named & devices) or any(link and link.failure_name in links for link in cables)

    return is_named


def check_rules(run: Run, look_back_s: float) -> None:
    now, guards, awaited = clock.now().timestamp(), run.guard_settings, []
    for rule in guards.rules:
        series = Series.objects.get(pk=rule.series)
        states = series.read(now - look_back_s - rule.for_s - guards.stale_after_s)
        if has_fired(states, rule.for_s):
            raise StopError(f"The rule {rule.name} fired.")
        if not states and clock.seconds_since(run.started_at) <= guards.stale_after_s:
            awaited.append(rule.name)
        elif gone_stale(rule.name, states, now, guards):
            reason = f"The rule {rule.name} has had no data for over {guards.stale_after_s:g} s. {series.last_error}"
            raise StopError(reason.strip())
    if awaited:
        raise HoldError(f"There is no data yet for {', '.join(awaited)}.")


def guard_signals(run: Run) -> list[Signal]:
    return [
        signal for signal in run.signals.select_related("series") if ROLES[signal.role].is_guard
    ]


def collect_live(run: Run) -> None:
    """They share a source, so after one failure the rest would only wait for it too."""
    for series in (
        [run.throughput, *(signal.series for signal in guard_signals(run))]
        if run.throughput
        else ()
    ):
        collect(series)
        if series.last_error:
            break
    collect_rules(run)


def take_signal_baselines(run: Run, since: float) -> None:
    for signal in guard_signals(run):
        level = level_of(signal.role, signal.series.read(since), run.guard_settings.thresholds)
        if level is None:
            raise StopError(
                f"Nothing was touched. The {signal.role} query gives no data. {signal.series.last_error}"
            )
        signal.baseline, signal.band = level
        signal.save()


def check_signals(run: Run) -> None:
    check_rules(run, GUARD_WINDOW_S)
    if run.throughput is None or run.baseline_started_at is None:
        return
    now, guards = clock.now().timestamp(), run.guard_settings
    since = now - GUARD_WINDOW_S - guards.abort_after_s - guards.stale_after_s
    # An idle cluster has no baseline, and only the other signals guard it.
    began = run.baseline.taken_at if run.baseline else run.baseline_started_at
    since = max(since, began.timestamp() - guards.stale_after_s)
    if run.baseline:
        samples = run.throughput.read(since)
        reason = crossed_threshold(samples, run.baseline.median, guards)
        reason = reason or gone_stale("throughput", samples, now, guards)
        if reason:
            raise StopError(f"{reason} {run.throughput.last_error}".strip())
    for signal in guard_signals(run):
        samples = signal.series.read(since)
        reason = crossed_limit(signal.role, samples, signal.baseline or 0, guards)
        reason = reason or gone_stale(signal.role, samples, now, guards)
        if reason:
            raise StopError(f"{reason} {signal.series.last_error}".strip())


def check_ports(lease: Lease) -> None:
    """Stop if other links drop than those expected."""
    run = lease.run
    if run.ports_down_before is None or clock.seconds_since(run.ports_read_at) < PORTS_EVERY_S:
        return
    try:
        down = ports_down(lease) or set()
    except PortsUnreadableError as error:
        if clock.seconds_since(run.ports_read_at) > run.guard_settings.stale_after_s:
            raise StopError(str(error)) from error
        return
    with lease.writing():
        lease.save(ports_read_at=clock.now())
    unexpected = newly_down(run, down) - both_ends(action.order for action in run.actions.all())
    if unexpected:
        raise StopError(f"Other links dropped than those expected: {show_ports(unexpected)}.")


def renew_ports(lease: Lease) -> None:
    """Just before the gate is asked, since the last wave's links may not be back."""
    if lease.run.ports_down_before is None:
        return
    try:
        ports_down(lease)
    except PortsUnreadableError as error:
        raise HoldError(str(error)) from error


class PortsUnreadableError(Exception):
    pass


def ports_down(lease: Lease) -> set[tuple[str, str]] | None:
    """None if the connector that takes things out cannot tell."""
    step = next(
        (step for step in lease.run.step_list if isinstance(step, Act) and step.is_outage), None
    )
    if step is None:
        return None
    try:
        driver = driver_of(lease.run, step.connector, step.operation)
    except InputError as error:
        raise PortsUnreadableError(f"Which links are down could not be read: {error}") from error
    lease.extend(driver.deadline_s)
    try:
        down = driver.ports_down()
    except Exception as error:
        raise PortsUnreadableError(f"Which links are down could not be read: {error}") from error
    if down is None and lease.run.ports_down_before is not None:
        raise PortsUnreadableError(
            f"The device access {step.connector} no longer tells which links are down."
        )
    if down is not None and not lease.run.simulated:
        report_ports_down(lease.run.fabric_id, step.connector, down)
    return down


def newly_down(run: Run, down: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Leaves out what was down before, and what other runs have taken out meanwhile."""
    others = Action.objects.filter(run__fabric=run.fabric_id, run__simulated=run.simulated).exclude(
        run=run
    )
    others = others.exclude(run__finished_at__lt=clock.after(-run.guard_settings.stale_after_s))
    return (
        down
        - {(device, port) for device, port in run.ports_down_before}
        - both_ends(each.order for each in others)
    )


def show_ports(ports: set[tuple[str, str]]) -> str:
    shown = [f"{device}:{port}" for device, port in sorted(ports)[:MOST_PORTS_SHOWN]]
    return ", ".join(shown) + (
        f" and {len(ports) - len(shown)} more" if len(ports) > len(shown) else ""
    )

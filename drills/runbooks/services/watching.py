"""What is watched on every tick: throughput, step time, errors, and which links are down."""

from drills.runbooks.core.guards import crossed_limit, crossed_threshold, gone_stale
from drills.runbooks.core.signals import ROLES, level_of
from drills.runbooks.core.steps import Act
from drills.runbooks.core.targets import both_ends
from drills.runbooks.models import Action, Run, Signal
from drills.runbooks.services.connectors import load_driver
from drills.runbooks.services.interruptions import StopError
from drills.runbooks.services.lease import Lease
from drills.runbooks.services.rule_guards import check_rules, collect_rules
from drills.telemetry.services.series import collect
from fabricops.common import clock

# Guards look back over more than any pause between two ticks that a lease allows.
GUARD_WINDOW_S = 360
PORTS_EVERY_S = 2
MOST_PORTS_SHOWN = 8


def guard_signals(run: Run) -> list[Signal]:
    return [signal for signal in run.signals.select_related("series") if ROLES[signal.role].is_guard]


def collect_live(run: Run) -> None:
    """They share a source, so after one failure the rest would only wait for it too."""
    for series in [run.throughput, *(signal.series for signal in guard_signals(run))] if run.throughput else ():
        collect(series)
        if series.last_error:
            break
    collect_rules(run)


def take_signal_baselines(run: Run, since: float) -> None:
    for signal in guard_signals(run):
        level = level_of(signal.role, signal.series.read(since), run.guard_settings.thresholds)
        if level is None:
            raise StopError(f"Nothing was touched. The {signal.role} query gives no data. {signal.series.last_error}")
        signal.baseline, signal.band = level
        signal.save()


def check_signals(run: Run) -> None:
    check_rules(run, GUARD_WINDOW_S)
    if run.throughput is None or run.baseline is None:
        return
    now, guards = clock.now().timestamp(), run.guard_settings
    since = now - GUARD_WINDOW_S - guards.abort_after_s - guards.stale_after_s
    since = max(since, run.baseline.taken_at.timestamp() - guards.stale_after_s)
    samples = run.throughput.read(since)
    if reason := crossed_threshold(samples, run.baseline.median, guards) or gone_stale(
        "throughput", samples, now, guards
    ):
        raise StopError(f"{reason} {run.throughput.last_error}".strip())
    for signal in guard_signals(run):
        samples = signal.series.read(since)
        reason = crossed_limit(signal.role, samples, signal.baseline or 0, guards)
        if reason := reason or gone_stale(signal.role, samples, now, guards):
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
    if unexpected := newly_down(run, down) - both_ends(action.order for action in run.actions.all()):
        raise StopError(f"Other links dropped than those expected: {show_ports(unexpected)}.")


class PortsUnreadableError(Exception):
    pass


def ports_down(lease: Lease) -> set[tuple[str, str]] | None:
    """None if the connector that takes things out cannot tell."""
    step = next((step for step in lease.run.step_list if isinstance(step, Act) and step.is_outage), None)
    if step is None:
        return None
    driver = load_driver(step.connector)
    lease.extend(driver.deadline_s)
    try:
        down = driver.ports_down()
    except Exception as error:
        raise PortsUnreadableError(f"Which links are down could not be read: {error}") from error
    if down is None and lease.run.ports_down_before is not None:
        raise PortsUnreadableError(f"The connector {step.connector} no longer tells which links are down.")
    return down


def newly_down(run: Run, down: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Leaves out what was down before, and what other runs have taken out meanwhile."""
    others = Action.objects.filter(run__fabric=run.fabric_id, run__simulated=run.simulated).exclude(run=run)
    others = others.exclude(run__finished_at__lt=clock.after(-run.guard_settings.stale_after_s))
    return down - {(device, port) for device, port in run.ports_down_before} - both_ends(each.order for each in others)


def show_ports(ports: set[tuple[str, str]]) -> str:
    shown = [f"{device}:{port}" for device, port in sorted(ports)[:MOST_PORTS_SHOWN]]
    return ", ".join(shown) + (f" and {len(ports) - len(shown)} more" if len(ports) > len(shown) else "")

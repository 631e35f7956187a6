"""The baseline that a run takes for itself, just before it touches anything."""

from datetime import datetime, timedelta
from statistics import median

from drills.runbooks.models import Run, StepRecord
from drills.runbooks.services import watching
from drills.runbooks.services.lease import Lease, StopError
from drills.telemetry.core.recovery import TracePoint, measure_normal
from drills.telemetry.models import Baseline
from drills.telemetry.services.baselines import store_baseline
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.common.hooks import Hook
from fabricops.common.units import format_number
from topology.services.state import state_of

# From this sampling step on, a baseline takes minutes to gather, and the source's history is tried first.
SLOW_STEP_S = 5

# Given when the baseline began, each reads what else belongs to it, and says whether it has finished.
READ_BEFORE: Hook[[Run, datetime], bool] = Hook()


def take_baseline(lease: Lease, entry: StepRecord, seconds: float) -> bool:
    run = lease.run
    if run.baseline_started_at:
        return True
    since = entry.started_at
    if not all(READ_BEFORE.call(run, since)):
        return False
    if _has_samples_to_gather(run) and clock.seconds_since(since) < seconds:
        since = clock.now() - timedelta(seconds=seconds)
        if not _has_steady_history(run, since):
            return False
    # On a busy machine, much of the baseline's time may have passed since this tick read its samples.
    watching.collect_live(run)
    try:
        down = watching.ports_down(lease)
        with lease.writing():
            baseline = _throughput_baseline(run, since.timestamp())
            watching.take_signal_baselines(run, since.timestamp())
            ports = {
                "ports_down_before": None if down is None else sorted(down),
                "ports_read_at": clock.now(),
            }
            lease.save(baseline=baseline, baseline_started_at=since, **ports)
    except (InputError, watching.PortsUnreadableError) as error:
        raise StopError(f"Nothing was touched. {error}") from error
    return True


def _has_samples_to_gather(run: Run) -> bool:
    """A drill with no source is judged from a trace, which needs that quiet time before the fault too."""
    is_drill = run.guard_settings.idle_below is None
    return run.throughput is not None or is_drill


def _has_steady_history(run: Run, since: datetime) -> bool:
    """Fresh, whole and level up to now, with nothing out for another run."""
    series, guards = run.throughput, run.guard_settings
    if series is None or series.source_id is None or series.step_s < SLOW_STEP_S:
        return False
    samples = series.read(since.timestamp())
    if not samples or samples[0].at - since.timestamp() > 2 * series.step_s:
        return False
    if clock.now().timestamp() - samples[-1].at > guards.stale_after_s:
        return False
    if state_of(run.fabric).out_for_runs_since(since):
        return False
    if _is_idle(run, samples):
        return True
    normal = measure_normal(samples, guards.thresholds)
    if normal is None or normal.flaw:
        return False
    # A step at either end would only widen the band.
    ends = (samples[0].value, samples[-1].value)
    return all(
        abs(value - normal.median) <= guards.thresholds.band_share * normal.median for value in ends
    )


def _is_idle(run: Run, samples: list[TracePoint]) -> bool:
    """No data is not idle: the cluster may be busy, and its exporters dead."""
    guards = run.guard_settings
    if (
        guards.idle_below is None
        or guards.least_baseline
        or len(samples) < guards.thresholds.min_samples
    ):
        return False
    values = [sample.value for sample in samples]
    return max(median(values), values[-1]) <= guards.idle_below


def _throughput_baseline(run: Run, since: float) -> Baseline | None:
    if run.throughput is None:
        return None
    guards, samples = run.guard_settings, run.throughput.read(since)
    if _is_idle(run, samples):
        record(
            None,
            "run.baseline",
            run,
            "Baseline: the cluster is idle, so throughput does not guard this run",
        )
        return None
    baseline = store_baseline(
        None, run.fabric, run.throughput, samples, f"Before {run}", guards.thresholds
    )
    if guards.least_baseline and baseline.median < guards.least_baseline:
        now, least = format_number(baseline.median), format_number(guards.least_baseline)
        raise InputError(f"Throughput is {now}, under the plan's baseline of {least}.")
    level = f"{format_number(baseline.median)} ± {format_number(baseline.band)}"
    record(None, "run.baseline", run, f"Baseline: {level}, from {len(samples)} samples")
    return baseline

"""Time to stable throughput, from raw samples. docs/drills.md gives the definition."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median, stdev
from typing import Literal, NamedTuple

import msgspec

from fabricops.common.units import format_share

Outcome = Literal["stable", "never", "inconclusive"]
# Timestamps are rounded to milliseconds on the way here, and a boundary must not move with that.
SLACK_S = 1e-4


class TracePoint(NamedTuple):
    # Seconds since the Unix epoch.
    at: float
    value: float


class Thresholds(msgspec.Struct, frozen=True):
    hold_s: float = 10
    # The band is the greater of this share of the baseline and so many standard deviations.
    band_share: float = 0.05
    band_sigmas: float = 3
    min_level: float = 0.25
    max_band_share: float = 0.25
    min_samples: int = 5
    max_gap_steps: float = 3


class Marks(msgspec.Struct, frozen=True):
    """When the fault and the repair happened, in seconds since the Unix epoch."""

    fault_at: float
    repair_at: float
    # Where a person acts, the moment is only known to lie between the request and the confirmation.
    # Samples from the request to the confirmation belong to no phase.
    fault_asked_at: float | None = None
    repair_asked_at: float | None = None
    # A sample tells of this many seconds before its time, so a level that it shows was reached that much sooner.
    sample_span_s: float = 0

    @property
    def baseline_end(self) -> float:
        return min(self.fault_at, self.fault_asked_at or self.fault_at)


class Normal(msgspec.Struct, frozen=True):
    """Throughput before anything was done."""

    median: float
    band: float
    step_s: float
    # Why no phase can be judged against it, if so.
    flaw: str | None = None


class Phase(msgspec.Struct, frozen=True):
    outcome: Outcome
    seconds: float | None = None
    level: float | None = None
    lowest: float | None = None
    lowest_level: float | None = None
    reason: str = ""

    def sooner_by(self, span_s: float) -> "Phase":
        if self.seconds is None or not span_s:
            return self
        return msgspec.structs.replace(self, seconds=round(max(0, self.seconds - span_s), 3))


class Recovery(msgspec.Struct, frozen=True):
    baseline: float | None
    band: float | None
    resolution_s: float | None
    degraded: Phase
    restored: Phase
    # Where true, throughput cannot tell repaired from unrepaired.
    fault_within_band: bool = False


def stable_moments(recovery: Recovery, marks: Marks) -> list[float]:
    """When throughput became stable under the fault, and after the repair; of those where it did."""
    phases = ((marks.fault_at, recovery.degraded), (marks.repair_at, recovery.restored))
    return [start + phase.seconds for start, phase in phases if phase.seconds is not None]


def measure_recovery(
    samples: Sequence[TracePoint], marks: Marks, thresholds: Thresholds
) -> Recovery:
    """`samples` are in order of time, and finite."""
    degraded_end = min(marks.repair_at, marks.repair_asked_at or marks.repair_at)
    before = [sample for sample in samples if sample.at < marks.baseline_end]
    normal = measure_normal(before, thresholds, step_s=sampling_step(samples))
    if normal is None:
        unjudged = Phase("inconclusive", reason="There is no throughput before the fault.")
        return Recovery(None, None, sampling_step(samples), unjudged, unjudged)
    degraded = measure_degraded(
        samples, marks.fault_at, degraded_end, normal, thresholds
    ).sooner_by(marks.sample_span_s)
    restored = measure_restored(samples, marks.repair_at, normal, thresholds).sooner_by(
        marks.sample_span_s
    )
    hidden = degraded.level is not None and abs(degraded.level - 1) * normal.median <= normal.band
    return Recovery(normal.median, normal.band, normal.step_s, degraded, restored, hidden)


def measure_normal(
    samples: Sequence[TracePoint], thresholds: Thresholds, step_s: float | None = None
) -> Normal | None:
    values = [sample.value for sample in samples]
    if not values or (centre := median(values)) <= 0:
        return None
    spread = stdev(values) if len(values) > 1 else 0
    band = max(thresholds.band_share * centre, thresholds.band_sigmas * spread)
    step_s = step_s or sampling_step(samples) or 0
    flaw = _gap([sample.at for sample in samples], step_s, thresholds, "The baseline")
    if len(values) < thresholds.min_samples:
        flaw = f"The baseline has {len(values)} samples, and needs {thresholds.min_samples}."
    elif band > thresholds.max_band_share * centre:
        flaw = f"The baseline is too noisy: its band is {format_share(band / centre)} of it."
    return Normal(centre, band, step_s, flaw)


def measure_degraded(
    samples: Sequence[TracePoint],
    fault_at: float,
    end: float | None,
    normal: Normal,
    thresholds: Thresholds,
) -> Phase:
    during = [
        sample for sample in samples if fault_at <= sample.at and (end is None or sample.at < end)
    ]
    return _measure_phase(
        during,
        fault_at,
        end,
        normal,
        thresholds,
        lambda value, level: abs(value - level) <= normal.band,
    )


def measure_restored(
    samples: Sequence[TracePoint], repair_at: float, normal: Normal, thresholds: Thresholds
) -> Phase:
    after = [sample for sample in samples if sample.at >= repair_at]
    return _measure_phase(
        after,
        repair_at,
        None,
        normal,
        thresholds,
        lambda value, _: value >= normal.median - normal.band,
    )


def sampling_step(samples: Sequence[TracePoint]) -> float | None:
    return round(median(b.at - a.at for a, b in pairwise(samples)), 6) if len(samples) > 1 else None


def _measure_phase(
    samples: Sequence[TracePoint],
    start: float,
    end: float | None,
    normal: Normal,
    thresholds: Thresholds,
    is_inside: Callable[[float, float], bool],
) -> Phase:
    if not samples:
        return Phase("inconclusive", reason="There are no samples in this phase.")
    last_at = samples[-1].at
    held = [
        sample.value for sample in samples if last_at - sample.at <= thresholds.hold_s + SLACK_S
    ]
    settled, lowest = median(held), min(sample.value for sample in samples)

    def phase(outcome: Outcome, reason: str = "", seconds: float | None = None) -> Phase:
        return Phase(
            outcome, seconds, settled / normal.median, lowest, lowest / normal.median, reason
        )

    if settled < thresholds.min_level * normal.median:
        return phase(
            "never",
            f"Throughput stayed under {format_share(thresholds.min_level)} of the baseline.",
        )
    times = [start, *(sample.at for sample in samples), end or last_at]
    flaw = normal.flaw or _gap(times, normal.step_s, thresholds, "This phase")
    if flaw:
        return phase("inconclusive", flaw)
    if len(held) < thresholds.min_samples:
        return phase(
            "inconclusive", f"The hold has {len(held)} samples, and needs {thresholds.min_samples}."
        )
    inside_from = None
    for sample, value in zip(reversed(samples), reversed(_smoothed(samples)), strict=True):
        if not is_inside(value, settled):
            break
        inside_from = sample.at
    if inside_from is None or last_at - inside_from < thresholds.hold_s - SLACK_S:
        return phase(
            "never", f"Throughput did not stay inside the band for {thresholds.hold_s:g} s."
        )
    return phase("stable", seconds=round(inside_from - start, 3))


def _smoothed(samples: Sequence[TracePoint]) -> list[float]:
    values = [sample.value for sample in samples]
    if len(values) < 3:
        return values
    middles = [median(three) for three in zip(values, values[1:], values[2:], strict=False)]
    return [values[0], *middles, middles[-1]]


def _gap(times: Sequence[float], step_s: float, thresholds: Thresholds, where: str) -> str | None:
    longest = max((b - a for a, b in pairwise(times)), default=0)
    if longest > thresholds.max_gap_steps * step_s + SLACK_S:
        return f"{where} has no sample for {longest:.3g} s; the step is {step_s:g} s."
    return None

"""What a bundle says was measured, and how to work it out again from the raw samples."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import msgspec

from drills.exercises.core.verdict import AspectResult, Grounds
from drills.telemetry.core.recovery import Marks, Recovery, Thresholds, TracePoint, measure_recovery

THROUGHPUT_FILE = "samples/throughput.csv"
SAMPLES_HEADER = "time,value"
# A sample's time is rounded to the millisecond, and a mark's is not.
ROUNDING_S = 0.0005


class MeasuredOutage(msgspec.Struct, frozen=True):
    """One stretch with something out, and the recovery from it."""

    label: str
    marks: Marks
    recovery: Recovery


class BundleMeasurement(msgspec.Struct, frozen=True, kw_only=True):
    # measured, uploaded, simulated, or `no data`.
    provenance: str
    label: str = ""
    warnings: list[str] = []
    thresholds: Thresholds
    # Earlier samples are no part of the baseline.
    since: float | None = None
    # Nor are later ones. A drill's baseline lasts until its fault.
    baseline_until: float | None = None
    marks_typed_in: bool = False
    outages: list[MeasuredOutage] = []
    # These are a drill's alone.
    verdict: str | None = None
    reasons: list[str] = []
    envelope: list[AspectResult] = []
    grounds: Grounds | None = None


def measure_outages(
    samples: Sequence[TracePoint], marks: Sequence[Marks], stated: BundleMeasurement
) -> list[Recovery]:
    """Each against the run's baseline, and on the samples until the next begins."""
    starts = [min(each.fault_at, each.fault_asked_at or each.fault_at) for each in marks]
    stretches = [_between(samples, start, end) for start, end in zip_longest(starts, starts[1:])]
    before = _between(samples, stated.since, stated.baseline_until)
    baseline = [sample for sample in before if starts and sample.at < starts[0]]
    return [
        measure_recovery(baseline + stretch, each, stated.thresholds)
        for stretch, each in zip(stretches, marks, strict=True)
    ]


def write_samples(samples: Sequence[TracePoint]) -> bytes:
    """Every digit is kept, so that a recomputation starts from the same numbers."""
    return "".join(
        [f"{SAMPLES_HEADER}\n", *(f"{at!r},{value!r}\n" for at, value in samples)]
    ).encode()


def read_samples(content: bytes) -> list[TracePoint]:
    samples = [
        TracePoint(*map(float, line.split(","))) for line in content.decode().splitlines()[1:]
    ]
    if not all(math.isfinite(number) for sample in samples for number in sample):
        raise ValueError("a sample is not finite")
    return samples


def _between(
    samples: Sequence[TracePoint], start: float | None, end: float | None
) -> list[TracePoint]:
    """With both ends: the sample that ends a hold is the one on which the next wave starts."""
    return [
        sample
        for sample in samples
        if (start or -math.inf) <= sample.at <= (end or math.inf) + ROUNDING_S
    ]

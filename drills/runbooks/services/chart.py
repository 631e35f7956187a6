"""What the throughput chart of a run shows."""

from datetime import datetime

import msgspec
from django.utils import timezone

from drills.runbooks.models import Run
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.models import Provenance, Series

MAX_POINTS = 4000


class Chart(msgspec.Struct, frozen=True):
    """Times are in the viewer's zone."""

    label: str
    provenance: str
    time_zone: str
    times: list[str]
    values: list[float]
    baseline: float | None
    band: float | None
    abort_line: float | None
    marks: list[tuple[str, str]]


def build_chart(
    series: Series,
    baseline: float | None,
    band: float | None,
    abort_below: float,
    marks: list[tuple[float, str]],
) -> Chart:
    samples = _thinned(series.read())
    return Chart(
        label=series.label,
        provenance=series.provenance,
        time_zone=timezone.get_current_timezone_name(),
        times=[_local(sample.at) for sample in samples],
        values=[sample.value for sample in samples],
        baseline=baseline,
        band=band,
        abort_line=baseline and baseline * abort_below,
        marks=[(_local(at), label) for at, label in marks],
    )


def plain_chart(label: str, samples: list[TracePoint]) -> Chart:
    """Measured samples that belong to no run."""
    times, values = [_local(sample.at) for sample in samples], [sample.value for sample in samples]
    zone = timezone.get_current_timezone_name()
    return Chart(label, Provenance.MEASURED.value, zone, times, values, None, None, None, [])


def run_chart(run: Run) -> Chart | None:
    if run.throughput is None:
        return None
    moments = [(run.abort_requested_at, "abort")]
    for action in run.actions.all():
        if action.step.is_outage:
            moments += [(action.applied_at, "out"), (action.undone_at, "back")]
    marks = [(moment.timestamp(), label) for moment, label in moments if moment]
    baseline, band = (run.baseline.median, run.baseline.band) if run.baseline else (None, None)
    return build_chart(run.throughput, baseline, band, run.guard_settings.abort_below, marks)


def _thinned(samples: list[TracePoint]) -> list[TracePoint]:
    """The lowest of each stretch stays, so that no dip is hidden."""
    size = len(samples) // MAX_POINTS + 1
    return [
        min(samples[start : start + size], key=lambda sample: sample.value)
        for start in range(0, len(samples), size)
    ]


def _local(at: float) -> str:
    return (
        datetime.fromtimestamp(at, timezone.get_current_timezone())
        .replace(tzinfo=None)
        .isoformat(" ", "milliseconds")
    )

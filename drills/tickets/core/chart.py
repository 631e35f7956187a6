"""The report's chart, as SVG: it needs no script, so it prints and passes a mail filter."""

import io
from collections.abc import Sequence
from itertools import pairwise

import leather

from drills.telemetry.core.recovery import TracePoint, sampling_step, stable_moments
from drills.tickets.core.measurement import BundleMeasurement

WIDTH, HEIGHT = 860, 300
Point = tuple[float | None, float | None]
BREAK: Point = (None, None)


def draw_chart(
    samples: Sequence[TracePoint], measurement: BundleMeasurement, abort_below: float | None
) -> str:
    """Times are seconds from the first sample. No text of a user's goes into it."""
    if len(samples) < 2:
        return ""
    start, length = samples[0].at, round(samples[-1].at - samples[0].at, 3)
    values = [sample.value for sample in samples]
    bottom, top = min(0, *values), max(*values, 0) * 1.15 or 1
    chart = leather.Chart()
    chart.add_x_scale(0, length)
    chart.add_y_scale(bottom, top)
    chart.add_x_axis(name="Seconds from the first sample")
    chart.add_y_axis(tick_formatter=lambda value, *place: f"{float(value):,.10g}")

    def rules(name: str, colour: str, dashes: str, lines: list[list[Point]]) -> None:
        points = [point for line in lines for point in (*line, BREAK)]
        if points:
            chart.add_line(points, name=name, stroke_color=colour, width=1, stroke_dasharray=dashes)

    def uprights(moments: list[float]) -> list[list[Point]]:
        return [
            [(at - start, bottom), (at - start, top)] for at in moments if 0 <= at - start <= length
        ]

    points = _points(samples, measurement.thresholds.max_gap_steps)
    chart.add_line(
        points, name=f"Throughput ({measurement.provenance})", stroke_color="#16508f", width=1.5
    )
    normal = measurement.outages[0].recovery if measurement.outages else None
    if normal and normal.baseline and normal.band is not None:
        edges = (normal.baseline - normal.band, normal.baseline + normal.band)
        rules(
            "Baseline band",
            "#2e7d4f",
            "2,3",
            [[(0, edge), (length, edge)] for edge in edges if edge <= top],
        )
        if abort_below:
            limit = normal.baseline * abort_below
            rules("Abort line", "#b3261e", "8,4", [[(0, limit), (length, limit)]])
    rules(
        "Out",
        "#a15c00",
        "none",
        uprights([outage.marks.fault_at for outage in measurement.outages]),
    )
    rules(
        "Back",
        "#555555",
        "4,2",
        uprights([outage.marks.repair_at for outage in measurement.outages]),
    )
    stable = [
        at for outage in measurement.outages for at in stable_moments(outage.recovery, outage.marks)
    ]
    rules("Stable", "#2e7d4f", "none", uprights(stable))
    chart.to_svg(output := io.StringIO(), WIDTH, HEIGHT)
    return "<svg" + f' viewBox="0 0 {WIDTH} {HEIGHT}"' + output.getvalue().split("<svg", 1)[1]


def _points(samples: Sequence[TracePoint], max_gap_steps: float) -> list[Point]:
    """The lowest sample under each pixel, so that no dip is hidden. A gap in the data is a gap in the line."""
    size = len(samples) // WIDTH + 1
    stretches = [samples[first : first + size] for first in range(0, len(samples), size)]
    longest = max_gap_steps * (sampling_step(samples) or 0)
    points: list[Point] = []
    for before, stretch in pairwise([samples[:1], *stretches]):
        if any(
            later.at - earlier.at > longest for earlier, later in pairwise([before[-1], *stretch])
        ):
            points.append(BREAK)
        lowest = min(stretch, key=lambda sample: sample.value)
        points.append((round(lowest.at - samples[0].at, 3), lowest.value))
    return points

"""`fabricops analyze`: every switch, link and named domain, failed one at a time."""

from collections import Counter
from functools import cache
from operator import attrgetter

import click

from fabricops.common import progress
from fabricops.common.terminal import json_option, print_json, print_table, progress_bars
from fabricops.common.units import format_gbps, format_share
from topology.cli.files import fabric_input, floor_option, routing_option
from topology.cli.output import format_bracket, print_warnings
from topology.core.capacity.engine import Engine
from topology.core.figures import Figures
from topology.core.formats import Reading
from topology.core.inventory_gaps import gap_warnings, inventory_gaps
from topology.core.verdict import WORST_FIRST, Impact, judge, notes

ROWS_SHOWN = 20
HEADER = [
    "Domain",
    "Verdict",
    "Lost",
    "Degraded",
    "Storage lost",
    "Share left",
    "Bisection",
    "ECMP",
    "Ideal",
    "ECMP is limited by",
]
STATIC_HEADER = [*(heading.replace("ECMP", "Static") for heading in HEADER), "Static by"]


@click.command("analyze")
@fabric_input
@routing_option
@floor_option
@click.option(
    "--all",
    "show_all",
    is_flag=True,
    help=f"Print every row, not the worst {ROWS_SHOWN}. JSON always has all.",
)
@json_option
def command(reading: Reading, floor: float, show_all: bool, as_json: bool) -> None:
    """Fail every switch, link and named domain in turn, and rank them, worst first."""
    engine = Engine(reading.fabric)
    healthy = judge(engine.healthy, engine.healthy, engine.fabric.routing, floor)
    rows = _ranked(engine, floor)
    gaps = inventory_gaps(engine.failures, engine.failures.domains)
    warnings = [*reading.warnings, *gap_warnings(gaps), *notes(engine.fabric, engine.healthy)]
    if as_json:
        flat = cache(Impact.as_dict)
        domains = [{"domain": name, **flat(impact)} for name, impact in rows]
        print_json({"healthy": healthy.as_dict(), "domains": domains, "warnings": warnings})
    else:
        shown = rows if show_all else rows[:ROWS_SHOWN]
        header = STATIC_HEADER if engine.healthy.alltoall_static_gbps else HEADER
        cells = [_row(name, impact) for name, impact in [("(healthy)", healthy), *shown]]
        print_table([row[: len(header)] for row in cells], header)
        counts = Counter(impact.verdict for _, impact in rows)
        summary = ", ".join(
            f"{counts[verdict]:,} {verdict}" for verdict in WORST_FIRST if counts[verdict]
        )
        click.echo(f"\n{len(rows):,} domains: {summary or 'none'}. Rates are modelled, in Gb/s.")
        if len(shown) < len(rows):
            click.echo(f"These are the worst {len(shown)}; --all prints every one.")
    print_warnings(warnings)


def _ranked(engine: Engine, floor: float) -> list[tuple[str, Impact]]:
    @cache
    def judged(figures: Figures) -> Impact:
        return judge(figures, engine.healthy, engine.fabric.routing, floor)

    names = engine.failures.names()
    impacts = {}
    with progress_bars():
        for name, figures in engine.sweep(names):
            impacts[name] = judged(figures)
            progress.report("Failing each domain", len(impacts), len(names))
    severity = cache(attrgetter("severity"))
    return sorted(((name, impacts[name]) for name in names), key=lambda row: severity(row[1]))


def _row(name: str, impact: Impact) -> list[object]:
    figures = impact.figures
    return [
        name,
        impact.verdict,
        figures.hosts_lost,
        figures.hosts_degraded,
        figures.storage_lost,
        format_share(impact.share),
        format_bracket(figures.bisection_gbps),
        figures.alltoall_static_gbps or format_gbps(figures.alltoall_ecmp_gbps),
        format_bracket(figures.alltoall_ideal_gbps),
        figures.limiting_link or "",
        figures.static_method or "",
    ]

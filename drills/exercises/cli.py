"""`fabricops recovery`: time to stable throughput from a trace file."""

from pathlib import Path
from typing import Any

import click

from drills.telemetry.core.recovery import Marks, Recovery, Thresholds, measure_recovery
from drills.telemetry.core.times import find_zone, read_time
from drills.telemetry.core.traces import MAX_BYTES, check_marks, read_trace
from fabricops.common.terminal import json_option, print_json, print_table
from fabricops.common.units import format_number, format_share, parse_share

POSITIVE = click.FloatRange(min=0, max=1e6, min_open=True)


@click.command("recovery", context_settings={"show_default": True})
@click.argument("trace", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--fault-at", required=True, metavar="TIME", help="When the fault began.")
@click.option("--repair-at", required=True, metavar="TIME", help="When it was repaired.")
@click.option(
    "--fault-asked-at",
    metavar="TIME",
    help="When a person was asked for the fault: the baseline ends here.",
)
@click.option(
    "--repair-asked-at",
    metavar="TIME",
    help="When a person was asked to repair: the fault's phase ends here.",
)
@click.option(
    "--column", default="", help="The heading of the throughput, if there are several columns."
)
@click.option("--time-zone", default="UTC", help="For times that name no zone.")
@click.option(
    "--hold",
    "hold_s",
    type=POSITIVE,
    default=10.0,
    help="Seconds that throughput must stay inside the band.",
)
@click.option(
    "--band",
    "band_share",
    type=parse_share,
    default="5%",
    metavar="SHARE",
    help="The narrowest band.",
)
@click.option(
    "--sigmas", "band_sigmas", type=POSITIVE, default=3.0, help="The band, in standard deviations."
)
@click.option(
    "--min-level",
    type=parse_share,
    default="25%",
    metavar="SHARE",
    help="A lower level is never stable.",
)
@click.option(
    "--max-band",
    "max_band_share",
    type=parse_share,
    default="25%",
    metavar="SHARE",
    help="The widest band.",
)
@click.option(
    "--min-samples", type=click.IntRange(2), default=5, help="In the baseline, and in the hold."
)
@click.option(
    "--max-gap",
    "max_gap_steps",
    type=POSITIVE,
    default=3.0,
    help="The longest gap, in sampling steps.",
)
@json_option
def command(trace: Path, column: str, time_zone: str, as_json: bool, **options: Any) -> None:
    """Time to stable throughput, from a CSV of times and values."""
    zone = find_zone(time_zone)
    typed = {
        name: options.pop(name)
        for name in ("fault_at", "repair_at", "fault_asked_at", "repair_asked_at")
    }
    marks = Marks(
        **{name: read_time(text, zone) for name, text in typed.items() if text is not None}
    )
    with trace.open("rb") as file:
        samples = read_trace(
            file.read(MAX_BYTES + 1), str(trace), column=column, zone=zone, near=marks.fault_at
        )
    check_marks(samples, marks, str(trace))
    recovery = measure_recovery(samples, marks, Thresholds(**options))
    if as_json:
        print_json(recovery)
    else:
        _print(recovery)


def _print(recovery: Recovery) -> None:
    if recovery.baseline is not None and recovery.band is not None:
        level = f"{format_number(recovery.baseline)} ± {format_number(recovery.band)}"
        click.echo(f"Baseline {level}; resolution {recovery.resolution_s:g} s\n")
    rows = [
        (
            name,
            phase.outcome,
            "-" if phase.seconds is None else f"{phase.seconds:.1f} s",
            format_share(phase.level),
            format_share(phase.lowest_level),
            phase.reason,
        )
        for name, phase in (("degraded", recovery.degraded), ("restored", recovery.restored))
    ]
    print_table(rows, ("Phase", "Outcome", "Stable after", "Level", "Lowest", ""))
    if recovery.fault_within_band:
        click.echo(
            "\nThe degraded level is inside the band, so throughput cannot show the repair. Read the state back."
        )

"""`fabricops evidence`: what a tool's output says."""

from pathlib import Path

import click
import msgspec

from drills.telemetry.core.times import find_zone
from drills.telemetry.core.tools import MAX_BYTES, TOOL_FORMATS, ToolReport, read_tool_output
from drills.telemetry.core.tools.cabled_ports import note_missing_ports
from drills.telemetry.core.tools.link_rates import (
    SPEED_NOT_JUDGED,
    note_link_rates,
    note_speed_left_aside,
)
from drills.telemetry.core.tools.report import facts_of_coverage
from fabricops.common.terminal import json_option, print_json, print_table
from fabricops.common.units import format_number
from topology.core.formats import read_path
from topology.core.names import Resolver

LISTED = 40


@click.command("evidence")
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)
@click.option(
    "--format",
    "tool",
    type=click.Choice(list(TOOL_FORMATS)),
    help="By default, told from the content.",
)
@click.option(
    "--fabric",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A topology. A benchmark is compared with its link rates, and a host's ports with its cables.",
)
@click.option("--host", default="", help="Where the tool ran, if the output does not say.")
@click.option(
    "--link-gbps",
    type=click.FloatRange(0.001, 50_000),
    help="The rate of one link, to compare a benchmark with.",
)
@click.option("--time-zone", default="UTC", show_default=True, help="For times that name no zone.")
@click.option(
    "--check",
    is_flag=True,
    help="Exit 3 if the output is sick, and 4 if its health or speed is unknown.",
)
@json_option
def command(
    file: Path,
    tool: str | None,
    fabric: Path | None,
    host: str,
    link_gbps: float | None,
    time_zone: str,
    check: bool,
    as_json: bool,
) -> None:
    """Read the output of a benchmark or a diagnostic tool. FILE may be - for standard input."""
    with click.open_file(str(file), "rb") as stream:
        report = read_tool_output(stream.read(MAX_BYTES + 1), str(file), tool, time_zone)
    names = Resolver(read_path(fabric).fabric) if fabric else None
    if names or link_gbps:
        note_link_rates(report, names, host, link_gbps=link_gbps or 0)
    else:
        note_speed_left_aside(report)
    if names:
        note_missing_ports(report, names, host)
    if as_json:
        print_json(
            {
                name: value
                for name, value in msgspec.structs.asdict(report).items()
                if name != "text"
            }
        )
    else:
        _print(report)
    is_judged = all(finding.code != SPEED_NOT_JUDGED for finding in report.findings)
    if check and not (report.health == "healthy" and is_judged):
        raise click.exceptions.Exit(3 if report.health == "sick" else 4)


def _print(report: ToolReport) -> None:
    click.echo(f"{TOOL_FORMATS[report.format]}: {report.health}\n")
    figures = [(name, _shown(value)) for name, value in report.summary.items()]
    covered = [
        (f"covers {name}", value)
        for name, value in facts_of_coverage(report, find_zone(report.time_zone))
    ]
    print_table([*figures, *covered])
    if report.findings:
        click.echo()
        rows = [
            (finding.severity, finding.code, finding.message)
            for finding in report.findings[:LISTED]
        ]
        print_table(rows, ("Severity", "Finding", ""))
    if len(report.findings) > LISTED:
        click.echo(f"and {len(report.findings) - LISTED} more, which --json lists")


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{name}={_shown(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_shown, value[:16])) + (", …" if len(value) > 16 else "") or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return format_number(value, digits=7)
    return "unknown" if value is None else str(value)

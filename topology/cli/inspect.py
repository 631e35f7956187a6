"""`fabricops inspect`: what a file holds, and what was inferred from it."""

import click

from fabricops.common.terminal import json_option, print_json, print_table, printable
from fabricops.common.units import format_gbps
from topology.cli.files import fabric_input
from topology.core.formats import Reading
from topology.core.formats.summary import summarise

MOST_LINES_SHOWN = 10


@click.command("inspect")
@fabric_input
@json_option
def command(reading: Reading, as_json: bool) -> None:
    """Show what a topology file holds, what was inferred, and what was not understood."""
    summary = summarise(reading)
    if as_json:
        print_json(summary)
        return
    rows = [
        ("Fabric", summary["name"]),
        ("Format", summary["format"]),
        ("Captured", summary["captured_at"]),
        ("Hosts", f"{summary['hosts']:,}"),
        ("Switches", f"{summary['switches']:,}"),
        ("Links", f"{summary['links']:,} ({summary['switch_links']:,} between switches)"),
        ("Roles", ", ".join(f"{count:,} {role}" for role, count in summary["roles"].items())),
        (
            "Rates, Gb/s",
            ", ".join(
                f"{rate['links']:,} × {format_gbps(rate['gbps'])}" for rate in summary["rates"]
            ),
        ),
        ("Pods", len(summary["pods"])),
        ("Domains", ", ".join(f"{count:,} {kind}" for kind, count in summary["domains"].items())),
    ]
    print_table(row for row in rows if row[1])
    skipped = [
        f"{line.source} line {line.number}: {line.text}".strip() for line in reading.skipped_lines
    ]
    if len(skipped) > MOST_LINES_SHOWN:
        skipped[MOST_LINES_SHOWN:] = ["... --json lists more"]
    for title, lines in (
        ("Inferred", reading.inferences),
        ("Warnings", reading.warnings),
        ("Not understood", skipped),
    ):
        if lines:
            click.echo("\n".join([f"\n{title}", *(f"  - {printable(line)}" for line in lines)]))

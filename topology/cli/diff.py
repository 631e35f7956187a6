"""`fabricops diff`: how a capture differs from the design."""

from pathlib import Path

import click

from fabricops.common.terminal import json_option, print_json, print_table
from topology.cli.files import FILE, FOUND_EXIT_CODE, column_option, read_files, strict_option
from topology.cli.output import print_warnings
from topology.core.drift import compare


@click.command("diff")
@click.argument("design", type=FILE)
@click.argument("actual", metavar="ACTUAL...", nargs=-1, required=True, type=FILE)
@column_option
@strict_option
@json_option
def command(
    design: Path, actual: list[Path], columns: dict[str, str], strict: bool, as_json: bool
) -> None:
    """Compare a fabric with its design: missing, added, moved, miscabled and slow links, and firmware."""
    planned, found = (read_files(files, None, (), columns) for files in ([design], actual))
    drift = compare(planned.fabric, found.fabric)
    print_warnings(
        [*(f"in the design: {warning}" for warning in planned.warnings), *found.warnings]
    )
    if as_json:
        print_json(
            {
                "counts": drift.counts,
                "differences": drift.differences,
                "failed": drift.failed,
                "slow_gbps": drift.slow_gbps,
            }
        )
    elif drift.differences:
        rows = [
            (item.kind, item.name, item.design or "-", item.actual or "-")
            for item in drift.differences
        ]
        print_table(rows, ("Difference", "Name", "Design", "Actual"))
    else:
        click.echo("No differences.")
    if strict and drift.differences:
        raise click.exceptions.Exit(FOUND_EXIT_CODE)

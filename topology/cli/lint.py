"""`fabricops lint`: weaknesses in one fabric."""

from collections import Counter

import click

from fabricops.common.terminal import json_option, print_json, print_table
from topology.cli.files import FOUND_EXIT_CODE, fabric_input, strict_option
from topology.cli.output import print_warnings
from topology.core.formats import Reading
from topology.core.lint import lint


@click.command("lint")
@fabric_input
@strict_option
@json_option
def command(reading: Reading, strict: bool, as_json: bool) -> None:
    """Find slow links, uneven uplinks, wrong rails, single-homed switches and exposed subnet managers."""
    findings = lint(reading.fabric)
    print_warnings(reading.warnings)
    if as_json:
        print_json({"counts": Counter(finding.rule for finding in findings), "findings": findings})
    elif findings:
        print_table([(finding.rule, finding.message) for finding in findings], ("Rule", "Finding"))
    else:
        click.echo("No findings.")
    if strict and findings:
        raise click.exceptions.Exit(FOUND_EXIT_CODE)

"""`fabricops verify`: whether an evidence bundle is intact, and its verdict recomputed."""

from pathlib import Path

import click

from drills.telemetry.core.recovery import Phase
from drills.tickets.core.bundle import read_bundle
from drills.tickets.core.export import ExportVerification, is_export, verify_export
from drills.tickets.core.verification import Verification, verify
from fabricops.common.errors import InputError
from fabricops.common.terminal import json_option, print_json, print_table, printable
from fabricops.common.units import format_share


@click.command("verify")
@click.argument("bundle", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--digest", default="", metavar="SHA256", help="The digest that was posted to the ticket."
)
@json_option
def command(bundle: Path, digest: str, as_json: bool) -> None:
    """Check an evidence bundle, and recompute its verdict.

    BUNDLE is the ZIP file, or the folder that it was unpacked into; or a period's export, with all its bundles.
    Exits 1 if anything was altered.
    """
    files, archive_problems = read_bundle(bundle)
    if digest and is_export(files):
        raise InputError(
            f"{bundle} is an export, and a digest is of one bundle. Give one of those in bundles/."
        )
    try:
        result = (
            verify_export(files, archive_problems)
            if is_export(files)
            else verify(files, archive_problems, digest)
        )
    except InputError as error:
        raise InputError(f"{bundle}: {error}") from error
    if as_json:
        print_json(result)
    elif result.intact and isinstance(result, ExportVerification):
        _print_export(result)
    elif result.intact and isinstance(result, Verification):
        _print(result, is_pinned=bool(digest))
    if not result.intact:
        raise click.ClickException(
            "\n  ".join([f"{bundle} is not intact.", *map(printable, result.problems)])
        )


def _print(result: Verification, is_pinned: bool) -> None:
    edition = f"bundle {result.edition}" if result.edition else "interim"
    click.echo(f"Intact: {result.files} files of change {result.change} ({edition}).")
    click.echo(
        f"Digest: {result.digest} ({'as given' if is_pinned else 'compare it with the one in the ticket'})"
    )
    if result.simulated:
        click.echo("SIMULATED: a rehearsal, which proves nothing about the real fabric.")
    if result.verdict:
        click.echo(f"Verdict, recomputed: {result.verdict}")
    click.echo(f"Outcome, as recorded: {printable(result.outcome or 'none')}\n")
    rows = [
        (each.label, _phase(each.recovery.degraded), _phase(each.recovery.restored))
        for each in result.outages
    ]
    if rows:
        print_table(rows, ("Recomputed", "While out", "After the repair"))
    else:
        click.echo(
            "No throughput was measured through an outage, so there is nothing to recompute."
        )


def _print_export(result: ExportVerification) -> None:
    click.echo(
        f"Intact: every bundle of the export ({len(result.bundles)}). Compare the digests with the tickets."
    )
    for each in result.bundles:
        verdict = f", verdict {each.verdict}" if each.verdict else ""
        marks = ("" if each.edition else ", interim") + (", SIMULATED" if each.simulated else "")
        click.echo(
            f"{each.digest}  change {each.change}: outcome {printable(each.outcome or 'none')}{verdict}{marks}"
        )
    for warning in result.warnings:
        click.echo(f"Warning: {printable(warning)} Go by the bundle.")


def _phase(phase: Phase) -> str:
    after = "" if phase.seconds is None else f" after {phase.seconds:.1f} s"
    return f"{phase.outcome}{after}, at {format_share(phase.level)}"

"""`fabricops gate`, and how every command that asks the gate prints its answer and exits."""

import sys
from collections.abc import Callable
from typing import NoReturn

import click

from drills.changes.core.readiness import MayI, Readiness
from fabricops.common.remote import ask_server, server_option
from fabricops.common.terminal import json_option, print_json, print_table, printable

EXIT_CODES = {"go": 0, "no-go": 1, "unknown": 2}


# How the commands that ask the gate print its answer, and exit.


def tell(ask: Callable[[], Readiness | MayI], *, as_json: bool) -> NoReturn:
    try:
        found = ask()
    except (
        Exception
    ) as error:  # Whatever keeps the gate from answering is unknown, never no-go and never go.
        click.echo(printable(f"The gate says unknown: {error}"), err=True)
        sys.exit(EXIT_CODES["unknown"])
    if as_json:
        print_json(found)
    else:
        print_table(
            [
                (check.status, check.subject, f"{check.reason} {check.remedy}")
                for check in found.checks
            ]
        )
        click.echo(f"\nThe gate says {found.answer}.")
    sys.exit(EXIT_CODES[found.answer])


@click.command("gate")
@click.argument("change")
@click.option("--wave", type=int, help="Judge only this wave, as just before it goes.")
@server_option
@json_option
def command(change: str, wave: int | None, server: str | None, as_json: bool) -> None:
    """Ask whether CHANGE may go now; exits 0, 1 or 2.

    CHANGE is its number, or its ticket's ID. With no server named, the local database is read.
    It exits 0 for go, 1 for no-go, and 2 for unknown or any error. The token is read from FABRICOPS_API_TOKEN.
    """
    query = {"change": change} | ({} if wave is None else {"wave": wave})
    tell(lambda: ask_server(server, "gate/", query, Readiness), as_json=as_json)

import sys
from urllib.parse import quote

import click

from drills.changes.cli.gate import tell
from drills.changes.core.readiness import DEFAULT_DURATION, MayI
from fabricops.common.remote import ask_server, server_option
from fabricops.common.terminal import json_option


@click.command("may-i")
@click.argument("fabric")
@click.argument("targets", nargs=-1, required=True)
@click.option(
    "--for",
    "duration",
    default=DEFAULT_DURATION,
    show_default=True,
    help="How long they would be out.",
)
@click.option(
    "--empty-hosts",
    is_flag=True,
    help="Hosts that would be cut off or lose a port are emptied first.",
)
@server_option
@json_option
def command(
    fabric: str,
    targets: tuple[str, ...],
    duration: str,
    empty_hosts: bool,
    server: str | None,
    as_json: bool,
) -> None:
    """Ask a server whether TARGETS may go now; exits 0, 1 or 2.

    TARGETS are names, globs or host lists, and go out together; - reads them from standard input.
    It exits 0 for go, 1 for no-go, and 2 for unknown or any error. The token is read from FABRICOPS_API_TOKEN.
    """

    def ask() -> MayI:
        typed = [
            line
            for target in targets
            for line in (sys.stdin if target == "-" else [target])
            if line.strip()
        ]
        query = {
            "targets": [line.strip() for line in typed],
            "for": duration,
            "empty_hosts": empty_hosts,
        }
        return ask_server(server, f"fabrics/{quote(fabric, safe='')}/may-i/", query, MayI)

    tell(ask, as_json=as_json)

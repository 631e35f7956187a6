import os
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import click
import msgspec

from fabricops.common import clock
from fabricops.common.remote import send_to_server, server_option
from fabricops.common.terminal import json_option


class Pushed(msgspec.Struct):
    fabric: int
    summary: str


@click.command("push")
@click.argument("fabric")
@click.argument("files", nargs=-1, required=True, type=click.File("rb"))
@click.option("--quiet", is_flag=True, help="Print only errors, as for cron.")
@server_option
@json_option
def command(
    fabric: str, files: tuple[BinaryIO, ...], quiet: bool, server: str | None, as_json: bool
) -> None:
    """Send a capture of FABRIC to a server.

    Several FILES are the planes or the switches of one capture; - is standard input.
    The token is read from FABRICOPS_API_TOKEN, and must be an operator's.
    """
    fields = {"taken_at": min(map(_written_at, files)).astimezone().isoformat()}
    uploads = [(_name_of(file), file.read()) for file in files]
    pushed = send_to_server(
        server, f"fabrics/{quote(fabric, safe='')}/push/", uploads, fields, Pushed
    )
    if as_json:
        click.echo(msgspec.json.encode(pushed))
    elif not quiet:
        click.echo(pushed.summary)


def _written_at(file: BinaryIO) -> datetime:
    """Ask before reading: what comes through a pipe is being taken now."""
    with suppress(OSError):
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return min(datetime.fromtimestamp(status.st_mtime, UTC), clock.now())
    return clock.now()


def _name_of(file: BinaryIO) -> str:
    name = getattr(file, "name", "<stdin>")
    return "push" if name == "<stdin>" else Path(name).name

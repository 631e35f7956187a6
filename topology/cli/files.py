"""The arguments by which every file command takes its fabric."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from fabricops.common.errors import InputError
from fabricops.common.units import format_share, parse_share
from topology.cli.output import reserve_stdout
from topology.core.fabric import STATED_ROUTINGS, Routing
from topology.core.formats import FORMATS, Reading, read_capture
from topology.core.formats.reading import file_content
from topology.core.verdict import DEFAULT_FLOOR

FILE = click.Path(dir_okay=False, path_type=Path)
# Bad input exits with 1, and bad usage with 2.
FOUND_EXIT_CODE = 3


def fabric_input(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE..., --format, --overlay, --skip-unknown and --column; the command gets `reading` in their place."""

    @click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
    @click.option(
        "--format",
        "format",
        type=click.Choice(list(FORMATS)),
        help="Default: recognised from the content.",
    )
    @click.option(
        "--overlay",
        "overlays",
        multiple=True,
        type=FILE,
        help="A partial fabric file or an inventory to add. Repeatable.",
    )
    @click.option(
        "--skip-unknown",
        "--lenient",
        "lenient",
        is_flag=True,
        help="Skip the names in an added file that match nothing.",
    )
    @column_option
    @wraps(command)
    def with_reading(
        *args: Any,
        files: list[Path],
        format: str | None,
        overlays: list[Path],
        lenient: bool,
        columns: dict[str, str],
        **options: Any,
    ) -> Any:
        reserve_stdout()
        return command(
            *args, reading=read_files(files, format, overlays, columns, lenient), **options
        )

    return with_reading


def routing_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --routing, which changes the `reading`. It goes under `fabric_input`."""

    @click.option(
        "--routing", type=click.Choice(STATED_ROUTINGS), help="Default: what the file says."
    )
    @wraps(command)
    def with_routing(*args: Any, reading: Reading, routing: Routing | None, **options: Any) -> Any:
        if routing:
            reading = replace(reading, fabric=replace(reading.fabric, routing=routing))
        return command(*args, reading=reading, **options)

    return with_routing


def read_files(
    files: Sequence[Path],
    format: str | None,
    overlays: Sequence[Path],
    columns: Mapping[str, str],
    lenient: bool = False,
) -> Reading:
    reading = read_capture(
        ((file_content(path), str(path)) for path in files), format, columns=columns
    )
    if overlays:
        from topology.core.overlay.editor import UnmatchedError
        from topology.core.overlay.reapplying import OverlayFile, with_overlays

        added = (OverlayFile(file_content(path), str(path), columns) for path in overlays)
        try:
            reading = with_overlays(reading, added, lenient=False, skip_unknown=lenient)
        except UnmatchedError as error:
            raise InputError(f"{error} To leave them out, add --skip-unknown.") from None
    return reading


def _columns(
    _context: click.Context, _option: click.Parameter, pairs: Sequence[str]
) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write it as FIELD=HEADING, such as a='From switch'")
    return {field.strip(): heading for field, _, heading in (pair.partition("=") for pair in pairs)}


strict_option = click.option(
    "--strict", is_flag=True, help=f"Exit with {FOUND_EXIT_CODE} if anything is found."
)
column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=HEADING",
    callback=_columns,
    help="Which column of a cable plan or an inventory holds a field. Repeatable.",
)
floor_option = click.option(
    "--floor",
    default=format_share(DEFAULT_FLOOR),
    show_default=True,
    metavar="SHARE",
    callback=lambda _context, _option, text: parse_share(text),
    help="The share of healthy capacity that must be left.",
)

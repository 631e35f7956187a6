"""The arguments by which every file command takes its fabric."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from fabricops.common.units import format_share, parse_share
from topology.cli.output import reserve_stdout
from topology.core.formats import FORMATS, Reading, read_path
from topology.core.formats.reading import file_content
from topology.core.verdict import DEFAULT_FLOOR

FILE = click.Path(dir_okay=False, path_type=Path)
# Bad input exits with 1, and bad usage with 2.
FOUND_EXIT_CODE = 3


def fabric_input(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE..., --format, --overlay, --lenient and --column; the command gets `reading` in their place."""

    @click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
    @click.option("--format", "format", type=click.Choice(list(FORMATS)), help="Default: recognised from the content.")
    @click.option(
        "--overlay",
        "overlays",
        multiple=True,
        type=FILE,
        help="A partial fabric file or an inventory to add. Repeatable.",
    )
    @click.option("--lenient", is_flag=True, help="Only warn of names in an overlay that match nothing.")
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
        return command(*args, reading=read_files(files, format, overlays, columns, lenient), **options)

    return with_reading


def read_files(
    files: Sequence[Path],
    format: str | None,
    overlays: Sequence[Path],
    columns: Mapping[str, str],
    lenient: bool = False,
) -> Reading:
    reading, *others = (read_path(path, format, columns=columns) for path in files)
    if others:
        from topology.core.formats.planes import merge_planes

        reading = merge_planes([reading, *others])
    if overlays:
        from topology.core.overlay.carrying import OverlayFile, with_overlays

        added = (OverlayFile(file_content(path), str(path), columns) for path in overlays)
        reading = with_overlays(reading, added, lenient=lenient)
    return reading


def _columns(_context: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write it as FIELD=HEADING, such as a='From switch'")
    return {field.strip(): heading for field, _, heading in (pair.partition("=") for pair in pairs)}


strict_option = click.option("--strict", is_flag=True, help=f"Exit with {FOUND_EXIT_CODE} if anything is found.")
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

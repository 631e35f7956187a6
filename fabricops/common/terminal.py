"""What every file command prints: a table, one JSON object, or progress."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Timer
from typing import Any

import click
import msgspec

from fabricops.common.progress import Progress, listening

PATIENCE_S = 2

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_json(answer: object) -> None:
    click.echo(msgspec.json.encode(answer))


def printable(text: str) -> str:
    """Names come from users' files, and must not drive the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else "?" for char in text)


def print_table(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


@contextmanager
def saying_if_slow(message: str) -> Iterator[None]:
    """For work that cannot tell how far it is, if a person is watching."""
    timer = Timer(PATIENCE_S, click.echo, [message], {"err": True})
    if sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def progress_bars() -> Iterator[None]:
    """One for each stage that the work inside reports, if a person is watching."""
    if not sys.stderr.isatty():
        yield
        return
    with ExitStack() as shown:
        bar: Any = None

        def draw(progress: Progress) -> None:
            nonlocal bar
            if bar is None or (bar.label, bar.length) != (progress.stage, progress.total):
                if bar:
                    bar.update(bar.length - bar.pos)
                shown.close()
                bar = shown.enter_context(
                    click.progressbar(length=progress.total, label=progress.stage, file=sys.stderr)
                )
            bar.update(progress.done - bar.pos)

        with listening(draw):
            yield
        if bar:
            bar.update(bar.length - bar.pos)

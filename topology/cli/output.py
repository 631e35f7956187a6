"""Standard output has a command's answer, and standard error all else."""

import os
import sys
from collections.abc import Iterable

import click

from fabricops.common.terminal import printable
from topology.core.figures import Bracket


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)


def format_bracket(bracket: Bracket | None) -> str:
    return "unknown" if bracket is None else str(bracket)


def reserve_stdout() -> None:
    """HiGHS prints debug lines from C++, whatever its options. Send all such output to standard error.

    It is never undone, because C flushes its own buffer as late as the process's exit.
    """
    original = sys.__stdout__
    if original is None or original is not sys.stdout:
        return
    original.flush()
    descriptor = original.fileno()
    answer = os.dup(descriptor)
    os.dup2(sys.stderr.fileno(), descriptor)
    sys.stdout = os.fdopen(answer, "w", encoding=original.encoding, errors=original.errors)

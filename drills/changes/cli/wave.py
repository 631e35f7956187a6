import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, NoReturn

import click

from drills.changes.cli.gate import EXIT_CODES
from drills.changes.core.handover import MAX_EVIDENCE_BYTES, Handover
from fabricops.common.errors import InputError
from fabricops.common.remote import ServerError, server_option, tell_server
from fabricops.common.terminal import json_option, print_json, printable
from fabricops.common.units import parse_duration

NO_WAVE_LEFT = 3
# For the run's own steps, such as its baseline.
BUSY_S = 15 * 60
ASK_AGAIN_S = 1
SIGN_OF_LIFE_S = 15


@click.group("wave")
def command() -> None:
    """Let your own automation do each wave of a change.

    CHANGE is its number, or its ticket's ID. The token is read from FABRICOPS_API_TOKEN, and must be an operator's.
    """


@command.command("next")
@click.argument("change")
@click.option(
    "--wait", metavar="DURATION", help="Keep asking for so long while the wave is held, as in 10m."
)
@server_option
@json_option
def take(change: str, wait: str | None, server: str | None, as_json: bool) -> None:
    """Take the next wave, and print its targets.

    It exits 0 for go, 1 for no-go, 2 for unknown or any error, and 3 once the run has completed.
    """
    with _errors_as_unknown():
        held_s = parse_duration(wait).total_seconds() if wait else 0
        found = _ask(server, "next", {"change": change}, held_s)
    _tell(found, as_json)


@command.command("done")
@click.argument("change")
@click.option(
    "--evidence", type=click.File("rb"), help="A text file that shows it; - is standard input."
)
@server_option
@json_option
def give_back(change: str, evidence: BinaryIO | None, server: str | None, as_json: bool) -> None:
    """Say that the wave is back in service.

    It exits 0 if the run goes on, 1 if it does not, and 2 if nothing was recorded.
    """
    with _errors_as_unknown():
        found = _ask(
            server,
            "done",
            {"change": change} | ({"evidence": _text_of(evidence)} if evidence else {}),
        )
    _tell(found, as_json)


@command.command("abort")
@click.argument("change")
@click.option("--reason", default="", help="Why, for the record.")
@server_option
@json_option
def abort(change: str, reason: str, server: str | None, as_json: bool) -> None:
    """Abort the run; exits 0, or 2 for any error.

    A wave that was taken counts as out until `wave done`.
    """
    with _errors_as_unknown():
        found = _ask(server, "abort", {"change": change, "reason": reason})
    _tell(found, as_json)


@command.command("watch")
@click.argument("change")
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@server_option
def watch(change: str, words: tuple[str, ...], server: str | None) -> None:
    """Run your playbook, and tell the server that it lives.

    It exits as the playbook did. If that leaves a wave out, the run is aborted at once, and the status is never 0.
    """
    with _errors_as_unknown():
        _ask(server, "alive", {"change": change})
        status = _run_with_signs_of_life(server, change, words)
        if _ask(server, "alive", {"change": change}).state != "back":
            reason = f"The playbook ended with status {status}, and did not give its wave back."
            found = _ask(server, "abort", {"change": change, "reason": reason})
            click.echo(printable(f"{reason} {found.reason}"), err=True)
            status = status or EXIT_CODES["no-go"]
    sys.exit(status)


def _run_with_signs_of_life(server: str | None, change: str, words: tuple[str, ...]) -> int:
    """The playbook is never stopped from here: it may be in the middle of a flash."""
    playbook = subprocess.Popen(words)
    while playbook.returncode is None:
        # Ctrl-C reaches the playbook too, and it decides when to end.
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            playbook.wait(SIGN_OF_LIFE_S)
        try:
            _ask(server, "alive", {"change": change})
        except ServerError as error:
            click.echo(printable(f"Warning: {error}"), err=True)
    # As a shell reports a death by a signal.
    return playbook.returncode if playbook.returncode >= 0 else 128 - playbook.returncode


@contextmanager
def _errors_as_unknown() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # It must never pass for no-go, or for the end of the waves.
        click.echo(printable(f"Error: {error}"), err=True)
        sys.exit(EXIT_CODES["unknown"])


def _text_of(file: BinaryIO) -> str:
    content, name = file.read(MAX_EVIDENCE_BYTES + 1), getattr(file, "name", "The evidence")
    if len(content) > MAX_EVIDENCE_BYTES:
        raise InputError(f"{name} is longer than {MAX_EVIDENCE_BYTES:,} bytes.")
    if not content.strip() or b"\0" in content:
        raise InputError(f"{name} holds no text.")
    return content.decode(errors="replace")


def _ask(server: str | None, verb: str, body: dict[str, str], held_s: float = 0) -> Handover:
    began, patience_s = time.monotonic(), {"busy": max(BUSY_S, held_s), "held": held_s}
    while True:
        found = tell_server(server, f"waves/{verb}/", body, Handover)
        if time.monotonic() - began >= patience_s.get(found.state, 0):
            return found
        time.sleep(ASK_AGAIN_S)


def _tell(found: Handover, as_json: bool) -> NoReturn:
    """Standard output has only the targets, so that a shell can take them."""
    for line in found.reason.splitlines():
        click.echo(printable(line), err=True)
    if as_json:
        print_json(found)
    else:
        for target in found.targets:
            click.echo(printable(target.removeprefix("device:")))
    sys.exit(NO_WAVE_LEFT if found.state == "finished" else EXIT_CODES[found.answer])

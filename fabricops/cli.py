"""The `fabricops` command: those that read files or ask a server, which load no Django, and Django's own."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from fabricops.common.errors import FabricOpsError

# Named by string, so that a command loads only what it needs.
COMMANDS = {
    "inspect": "topology.cli.inspect",
    "whatif": "topology.cli.whatif",
    "analyze": "topology.cli.analyze",
    "plan": "topology.cli.plan",
    "generate": "topology.cli.generate",
    "convert": "topology.cli.convert",
    "diff": "topology.cli.diff",
    "lint": "topology.cli.lint",
    "recovery": "drills.exercises.cli",
    "evidence": "drills.telemetry.cli",
    "verify": "drills.tickets.cli",
    "may-i": "drills.changes.cli.may_i",
    "push": "topology.cli.push",
    "gate": "drills.changes.cli.gate",
    "wave": "drills.changes.cli.wave",
}

STATEFUL_HELP = """\b
With state, kept under FABRICOPS_HOME:
  serve           Run the whole product on this machine.
  demo            Add the demo's fabric, people and history.
  token           Print a new API token for a user.
  changepassword  Set a user's password.
  runbooks        Export runbooks to a folder, or import them.
  export          Write a period's changes and evidence to a ZIP file.
  checkaudit      Check the audit log's hash chain.
  backup          Write everything to one file.
  restore         Fill an empty database from a backup.
  confirmrestore  Let a restored backup act on real devices.
  migrate         Bring the database up to this version.
  worker          Run a Celery worker, for PostgreSQL and Redis.
  reconcile       Run a reconciler, for PostgreSQL and Redis.
  standby         Undo what is overdue if `serve` stops; `serve` starts it.
  help            List Django's own commands.
"""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(COMMANDS[cmd_name]).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except FabricOpsError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=LazyGroup, epilog=STATEFUL_HELP, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="fabricops")
def file_commands() -> None:
    """What a fabric can lose, and proof that it recovered. The commands listed first need no database."""


def main() -> None:
    # Before NumPy loads. The matrices are small, so more threads only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name == "gate" and not _names_a_server(sys.argv[2:]):
        # An error must not pass for the gate's no-go, which is 1.
        _run_stateful_command(error_code=2)
    elif name in COMMANDS or name.startswith("-"):
        _run_file_command()
    else:
        _run_stateful_command()


def _run_file_command() -> None:
    # A sweep keeps millions of small objects, and looking them over for cycles would take a third of its time.
    gc.set_threshold(1_000_000)
    # Nor need they be looked over when the process ends.
    atexit.register(gc.freeze)
    file_commands(prog_name="fabricops")


def _names_a_server(arguments: list[str]) -> bool:
    flags = {argument.partition("=")[0] for argument in arguments}
    return bool(os.environ.get("FABRICOPS_URL") or flags & {"--server", "--help", "-h"})


def _run_stateful_command(error_code: int = 1) -> None:
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.core.management import execute_from_command_line
    from django.db import OperationalError, ProgrammingError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fabricops.settings")
    try:
        execute_from_command_line(["fabricops", *sys.argv[1:]])
    except (FabricOpsError, ImproperlyConfigured) as error:
        message = str(error)
    except ValidationError as error:
        message = " ".join(error.messages)
    except (OperationalError, ProgrammingError) as error:
        message = f"the database is not ready: {error}\nIf it is new or old, run `fabricops migrate` first."
    else:
        return
    click.echo(f"Error: {message}", err=True)
    sys.exit(error_code)

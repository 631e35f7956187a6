"""The `fabricops` command: file commands, which load no Django, and Django's own for everything else."""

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
}

STATEFUL_HELP = """\b
With state, kept under FABRICOPS_HOME:
  serve           Run the whole product on this machine.
  demo            Add the demo's fabric, people and history.
  token           Print a new API token for a user.
  changepassword  Set a user's password.
  gate            Ask whether a change may go now; exits 0, 1 or 2.
  runbooks        Export runbooks to a folder, or import them.
  export          Write a period's changes and evidence to a ZIP file.
  checkaudit      Check the audit log's hash chain.
  backup          Write everything to one file.
  restore         Fill an empty database from a backup.
  migrate         Bring the database up to this version.
  worker          Run a Celery worker, for PostgreSQL and Redis.
  reconcile       Run a reconciler, for PostgreSQL and Redis.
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


@click.group(cls=LazyGroup, epilog=STATEFUL_HELP, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fabricops")
def file_commands() -> None:
    """What a fabric can lose, and proof that it recovered. The commands listed first read files only."""


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in COMMANDS or name.startswith("-"):
        file_commands(prog_name="fabricops")
    else:
        _run_stateful_command()


def _run_stateful_command() -> None:
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.core.management import execute_from_command_line
    from django.db import OperationalError, ProgrammingError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fabricops.settings")
    try:
        execute_from_command_line(["fabricops", *sys.argv[1:]])
    except (FabricOpsError, ImproperlyConfigured) as error:
        sys.exit(f"Error: {error}")
    except ValidationError as error:
        sys.exit(f"Error: {' '.join(error.messages)}")
    except (OperationalError, ProgrammingError) as error:
        sys.exit(f"Error: the database is not ready: {error}\nIf it is new or old, run `fabricops migrate` first.")

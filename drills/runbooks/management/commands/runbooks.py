from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from drills.runbooks.core.definition import MAX_BYTES
from drills.runbooks.models import Runbook
from drills.runbooks.services.runbooks import save_runbook
from fabricops.accounts.models import User
from fabricops.common.errors import FabricOpsError
from fabricops.common.text import decode_text


class Command(BaseCommand):
    help = "Export the newest runbooks to a folder of YAML files, or import such a folder: all of it, or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("direction", choices=["export", "import"])
        parser.add_argument("folder", type=Path)
        parser.add_argument("--user", help="Who is recorded as the author of what is imported.")

    def handle(
        self, *args: Any, direction: str, folder: Path, user: str | None, **options: Any
    ) -> None:
        try:
            runbooks = self.export(folder) if direction == "export" else self.load(folder, user)
        except (FabricOpsError, OSError) as error:
            raise CommandError(str(error)) from error
        self.stdout.write("\n".join(map(str, runbooks)))

    def export(self, folder: Path) -> list[Runbook]:
        folder.mkdir(parents=True, exist_ok=True)
        runbooks = list(Runbook.objects.newest())
        for runbook in runbooks:
            (folder / f"{runbook.name}.yaml").write_text(runbook.text, "utf-8")
        return runbooks

    @transaction.atomic
    def load(self, folder: Path, username: str | None) -> list[Runbook]:
        author = User.objects.filter(username=username).first()
        if author is None:
            raise CommandError("Name an existing user with --user.")
        paths = sorted(
            path for path in folder.iterdir() if path.suffix.lower() in (".yaml", ".yml")
        )
        if not paths:
            raise CommandError(f"{folder} holds no YAML file.")
        large = [path for path in paths if path.stat().st_size > MAX_BYTES]
        if large:
            raise CommandError(f"{large[0]} is over the limit of {MAX_BYTES:,} bytes.")
        return [save_runbook(author, decode_text(path.read_bytes()), str(path)) for path in paths]

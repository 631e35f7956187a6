import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from fabricops.server.backups.saving import back_up


class Command(BaseCommand):
    help = (
        "Write everything to one file, while FabricOps runs. It restores into SQLite or PostgreSQL."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="A new file, or - for standard output.")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        try:
            if file == "-":
                back_up(sys.stdout.buffer)
                sys.stdout.buffer.flush()
            else:
                self.stdout.write(
                    f"Wrote {self.write(Path(file)):,} rows to {file}. It holds secrets: keep it private."
                )
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error

    def write(self, path: Path) -> int:
        """The file is its owner's alone, and gets its name only once it is whole."""
        if os.path.lexists(path):
            raise CommandError(f"{path} exists, and a backup replaces nothing. Give a new name.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as stream:
                rows = back_up(stream)
                stream.flush()
                os.fsync(stream.fileno())
            draft.rename(path)
        return rows

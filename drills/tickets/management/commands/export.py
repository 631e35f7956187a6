from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from drills.tickets.services.export import export_period


class Command(BaseCommand):
    help = "Write every change of a period, with its evidence bundle, to one ZIP file. Days are in UTC."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("first_day", type=date.fromisoformat, help="Such as 2026-01-01.")
        parser.add_argument("last_day", type=date.fromisoformat)
        parser.add_argument("file", type=Path)

    def handle(
        self, *args: Any, first_day: date, last_day: date, file: Path, **options: Any
    ) -> None:
        if not first_day <= last_day < date.max:
            raise CommandError("The last day cannot come before the first.")
        since, until = (
            datetime.combine(day, time.min, UTC)
            for day in (first_day, last_day + timedelta(days=1))
        )
        try:
            output = file.open("xb")
        except OSError as error:
            raise CommandError(f"{file} cannot be created: {error.strerror}.") from error
        try:
            with output:
                count = export_period(None, since, until, output)
        except BaseException:
            # Part of a period must not pass for the whole.
            file.unlink()
            raise
        self.stdout.write(f"Changes written to {file}: {count:,}")

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from fabricops.audit.sealing import check_chain


class Command(BaseCommand):
    help = (
        "Recompute the audit log's hash chain, and name what was altered. Exits 1 if anything was."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--head", default="", metavar="POSITION:HASH", help="A head printed earlier."
        )

    def handle(self, *args: Any, head: str, **options: Any) -> None:
        check = check_chain(head.strip().lower())
        if not check.intact:
            raise CommandError("\n".join(["The audit log is not intact.", *check.problems]))
        self.stdout.write(
            f"The audit log is intact: {check.events:,} events. Head: {check.head or 'none'}"
        )

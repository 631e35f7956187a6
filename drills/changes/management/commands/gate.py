from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from drills.changes.cli.gate import tell
from drills.changes.services.gate import find_change, may_go_now


class Command(BaseCommand):
    help = "Ask the local database whether a change may go now. Exits 0 for go, 1 for no-go and 2 for unknown."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("change", help="The change's number, or its ticket's ID.")
        parser.add_argument(
            "--wave", type=int, help="Judge only this wave, as just before it goes."
        )
        parser.add_argument(
            "--json", action="store_true", dest="as_json", help="Print one JSON object."
        )

    def handle(
        self, *args: Any, change: str, wave: int | None, as_json: bool, **options: Any
    ) -> None:
        tell(lambda: may_go_now(find_change(change), wave), as_json=as_json)

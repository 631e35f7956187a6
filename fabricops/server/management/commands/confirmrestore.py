from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from fabricops.accounts.models import User
from fabricops.server import restore_hold


class Command(BaseCommand):
    help = "List what a restored backup holds back. With an admin's name, confirm the restore and let it go on."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "admin", nargs="?", help="Who confirms it. Without a name, nothing is changed."
        )

    def handle(self, *args: Any, admin: str | None, **options: Any) -> None:
        hold = restore_hold.describe()
        for held in hold.waiting:
            self.stdout.write(f"{held.name}: {held.advice}")
        if admin is None:
            self.stdout.write(
                "To confirm: fabricops confirmrestore ADMIN" if hold.held else "Nothing is held."
            )
            return
        actor = User.objects.filter(username=admin, is_active=True).first()
        if actor is None:
            raise CommandError(f"There is no active user '{admin}'.")
        restore_hold.confirm(actor)
        self.stdout.write("Confirmed. Device access and approvals count again.")

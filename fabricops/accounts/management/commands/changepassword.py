import getpass
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from fabricops.accounts.models import User
from fabricops.accounts.services import set_password


class Command(BaseCommand):
    """In place of Django's own, which would leave nothing in the audit log."""

    help = "Set a user's password."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        owner = User.objects.filter(username=user).first()
        if owner is None:
            raise CommandError(f"There is no user '{user}'.")
        password = getpass.getpass("Password: ")
        if password != getpass.getpass("Password (again): "):
            raise CommandError("The two passwords differ.")
        set_password(None, owner, password)
        self.stdout.write(f"Changed the password of {owner}.")

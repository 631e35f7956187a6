from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from fabricops.accounts.models import Token, User
from fabricops.accounts.services import TOKEN_DAYS, issue_token


class Command(BaseCommand):
    help = "Print a new API token for a user. Send it as `Authorization: Bearer TOKEN`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--name", default="command line", help="What the token is for.")
        parser.add_argument("--scope", choices=Token.Scope.values, default=Token.Scope.WRITE)
        parser.add_argument("--days", type=int, default=TOKEN_DAYS)

    def handle(
        self, *args: Any, user: str, name: str, scope: str, days: int, **options: Any
    ) -> None:
        owner = User.objects.filter(username=user, is_active=True).first()
        if owner is None:
            raise CommandError(f"There is no active user '{user}'.")
        self.stdout.write(issue_token(owner, name, scope, days)[1])

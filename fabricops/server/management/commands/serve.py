from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from fabricops.accounts.models import Role, User
from fabricops.accounts.services import create_with_generated_password
from fabricops.server.duties import registered_duties
from fabricops.server.embedded import start_workers
from fabricops.server.logs import announce
from fabricops.server.reconciler import Reconciler
from fabricops.server.standby import start_standby


class Command(BaseCommand):
    help = "Migrate and serve FabricOps, with a reconciler and, unless a Redis broker is set, workers and a standby."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="Add a demo fabric, people, a change and a drill."
        )
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        # Bound first: a password is shown once, and must not scroll away above a port error.
        server = self.listen(host, port)
        call_command("migrate", verbosity=0, interactive=False)
        if not User.objects.exists():
            password = create_with_generated_password("admin", Role.ADMIN, must_change=not demo)
            self.stdout.write(f"Log in as admin with password {password}")
        if demo:
            call_command("demo", stdout=self.stdout)
        self.stdout.flush()
        if settings.EMBEDDED:
            start_workers()
            start_standby()
            announce(
                self.stdout,
                "A second process stands by, to undo what is overdue if this one stops.",
            )
        else:
            announce(
                self.stdout,
                "Also run `fabricops worker safety`, `fabricops worker bulk` and `fabricops reconcile`.",
            )
        Reconciler(registered_duties()).start()
        announce(
            self.stdout,
            f"State is kept in {settings.HOME}. For a new password: fabricops changepassword USER",
        )
        announce(self.stdout, f"FabricOps is serving at http://{host}:{port}/")
        server.run()

    def listen(self, host: str, port: int) -> Any:
        try:
            return create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=12,
                max_request_body_size=2 * settings.MAX_UPLOAD_BYTES,
                # Django decides whether to believe X-Forwarded-Proto.
                clear_untrusted_proxy_headers=False,
            )
        except (OSError, ValueError) as error:
            raise CommandError(
                f"Cannot listen on {host}:{port}: {error}. Choose another with --port."
            ) from error

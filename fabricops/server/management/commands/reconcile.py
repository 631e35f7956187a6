from typing import Any

from django.core.management.base import BaseCommand

from fabricops.server.duties import registered_duties
from fabricops.server.logs import announce
from fabricops.server.reconciler import Reconciler


class Command(BaseCommand):
    help = "Run a reconciler: it wakes due work, and itself undoes what is overdue."

    def handle(self, *args: Any, **options: Any) -> None:
        announce(self.stdout, "Reconciling.")
        Reconciler([duty for duty in registered_duties() if not duty.only_in_web]).run()

from typing import Any

from django.core.management.base import BaseCommand

from fabricops.server.standby import stand_by


class Command(BaseCommand):
    help = "The second process that `serve` starts. Once its standard input closes, it stays while anything is out."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        stand_by()

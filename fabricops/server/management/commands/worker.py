import logging
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from fabricops.celery import QUEUES_BY_WORKER, app

# Safety tasks wait on devices and share one cached model; bulk tasks compute.
POOL_OPTIONS = {"safety": ["--pool=threads", "--concurrency=8"], "bulk": ["--pool=prefork"]}


class Command(BaseCommand):
    help = "Run a Celery worker for one queue: safety (runs and aborts) or bulk (analyses and sources)."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queue", choices=list(POOL_OPTIONS))
        parser.add_argument("--concurrency", type=int, help="How many tasks run at once.")

    def handle(self, *args: Any, queue: str, concurrency: int | None, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError(
                "Set CELERY_BROKER_URL to a Redis URL. Without one, `serve` runs its own workers."
            )
        queues = ",".join(QUEUES_BY_WORKER[queue])
        arguments = [
            f"--queues={queues}",
            f"--hostname={queue}@%h",
            "--without-mingle",
            "--without-gossip",
        ]
        arguments += POOL_OPTIONS[queue]
        if concurrency:
            arguments.append(f"--concurrency={concurrency}")
        # Neither Celery's banner nor its warnings would be JSON.
        logging.captureWarnings(True)
        quiet = ["--quiet"] if settings.LOG_FORMAT == "json" else []
        app.worker_main([*quiet, "worker", *arguments])

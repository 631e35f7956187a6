"""The Celery app. A message only says where to look: the database holds all state and all timers."""

import logging
import os

from celery import Celery
from celery.signals import setup_logging
from django.db import transaction

from fabricops.common import clock

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fabricops.settings")

logger = logging.getLogger(__name__)

# What each kind of worker takes, in turn. A live source has a queue of its own, so that it does not wait for a sweep.
QUEUES_BY_WORKER = {"safety": ["safety"], "bulk": ["bulk", "sources"]}

app = Celery("fabricops")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@setup_logging.connect
def keep_logging(**options: object) -> None:
    """With a receiver here, Celery leaves the settings' format and level alone."""


def publish(task_name: str, *args: object, queue: str = "bulk") -> None:
    """Send a task once the transaction commits. A lost message is harmless: the reconciler sends another."""

    def send() -> None:
        try:
            app.send_task(task_name, args, queue=queue, ignore_result=True)
        except Exception as error:
            logger.warning("Could not publish %s: %s", task_name, error)

    # Workers keep real time, so whoever stopped the clock also calls the work.
    if not clock.is_manual():
        transaction.on_commit(send)

"""What a process writes to its log: audit events, and its own announcements."""

import logging

from django.conf import settings
from django.core.management.base import OutputWrapper
from django.db import transaction

from fabricops.audit.models import Event

event_logger = logging.getLogger("fabricops.event")

logger = logging.getLogger("fabricops.server")


# Audit events, repeated in the process's log once they have committed.


def log_event(event: Event) -> None:
    if event_logger.isEnabledFor(logging.INFO):
        facts = {"event": event.pk, "action": event.action, "user": event.actor_name}
        facts |= {"subject_type": event.subject_type, "subject_id": event.subject_id}
        transaction.on_commit(
            lambda: event_logger.info("%s %r", event.action, event.summary, extra=facts)
        )


def announce(stdout: OutputWrapper, text: str) -> None:
    """Among JSON logs, a line of prose would trip whatever reads them."""
    if settings.LOG_FORMAT == "json":
        logger.info(text)
    else:
        stdout.write(text)
        stdout.flush()

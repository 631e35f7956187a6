"""From an event to all that follows from it here: webhooks, notices, the ticket and the bundle."""

import logging

from django.db import transaction

from drills.tickets.services import linking, notices, webhooks
from drills.tickets.services.bundles import current_bundle
from drills.tickets.services.history import BOOKKEEPING, RECORDED, change_of
from fabricops.audit.models import Event
from fabricops.server.outbox import Queue, Sending

logger = logging.getLogger(__name__)

# A short lease will do: routing is one transaction, which only the holder can begin.
EVENTS: Queue[Event] = Queue("event", lease_s=5, waits_s=[60])
# The events that call for a new edition of a bundle.
BUNDLES: Queue[Event] = Queue("bundle", lease_s=60, waits_s=[60])


def add_to_outbox(event: Event) -> None:
    """Inside the event's transaction, which may be an abort's: one insert, which cannot fail it."""
    try:
        with transaction.atomic():
            EVENTS.add([event])
    except Exception:
        logger.exception("Event %s did not reach the outbox; the feed still has it", event.pk)


def route_events() -> None:
    EVENTS.send_due(Event.objects.all(), _route)


def make_due_bundles() -> None:
    """A duty of its own, since a large fabric's bundle takes seconds."""
    BUNDLES.send_due(Event.objects.all(), _make_bundle)


@transaction.atomic
def _route(sending: Sending[Event]) -> None:
    if not sending.finish():
        return
    event, change = sending.row, change_of(sending.row)
    webhooks.queue_webhooks(event, change)
    if event.action == "fabric.at_risk":
        notices.queue_risk_notices(event)
    if event.action in notices.FOLLOW_UP_HEADLINES:
        notices.queue_follow_up_notices(event)
    if change is None or event.action.startswith(BOOKKEEPING):
        return
    notices.queue_notices(event, change)
    linking.follow_change(event, change)
    if change.state in RECORDED:
        BUNDLES.add([event])


def _make_bundle(sending: Sending[Event]) -> None:
    change = change_of(sending.row)
    if change:
        current_bundle(change)
    sending.finish()

"""The log of webhooks, e-mails and chat messages. Each is sent through the outbox, and each try is
kept.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from prometheus_client.core import Metric

from drills.tickets.core.sending import DEADLINE_S, SendError
from drills.tickets.models import Attempt, Delivery, Webhook
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.server.metrics import by_state
from fabricops.server.models import Outgoing
from fabricops.server.outbox import Queue, Sending

# It gives the HTTP status, if there is one, or raises SendError.
Send = Callable[[Delivery], int | None]

LEASE_S = DEADLINE_S + 10
HOUR_S = 3600
WEBHOOK_WAITS_S = (
    5,
    60,
    300,
    1800,
    2 * HOUR_S,
    5 * HOUR_S,
    10 * HOUR_S,
    14 * HOUR_S,
    20 * HOUR_S,
    24 * HOUR_S,
)
# A notice is of no use days later.
NOTICE_WAITS_S = (5, 30, 60, 300, 900, 1800, HOUR_S)

WEBHOOKS: Queue[Delivery] = Queue("webhook", LEASE_S, WEBHOOK_WAITS_S)
EMAILS: Queue[Delivery] = Queue("email", LEASE_S, NOTICE_WAITS_S)
CHATS: Queue[Delivery] = Queue("chat", LEASE_S, NOTICE_WAITS_S)
QUEUES = (WEBHOOKS, EMAILS, CHATS)


def queue_deliveries(deliveries: Iterable[Delivery]) -> None:
    """Inside the transaction of their cause."""
    stored = Delivery.objects.bulk_create(deliveries)
    for queue in QUEUES:
        queue.add(each for each in stored if _queue_of(each) is queue)


def deliver_due(
    queue: Queue[Delivery], send: Send, paused: QuerySet[Delivery] | None = None
) -> None:
    deliveries = Delivery.objects.select_related("webhook", "channel", "recipient")
    queue.send_due(deliveries, partial(_try, send), paused)


def delivery_log() -> QuerySet[Delivery]:
    """Each has `due_at`, which is null once it is delivered or given up."""
    queued = Outgoing.objects.filter(kind__in=[queue.kind for queue in QUEUES], key=OuterRef("pk"))
    log = Delivery.objects.select_related(
        "event", "webhook", "channel", "recipient"
    ).prefetch_related("attempts")
    return log.annotate(due_at=Subquery(queued.values("due_at")))


@transaction.atomic
def replay(actor: User, delivery: Delivery) -> Delivery:
    """Send it again now, under the same id, whatever came of it before."""
    actor.require(Role.ADMIN)
    destination = delivery.webhook or delivery.channel
    if destination and not destination.is_active:
        raise ConflictError(f"The {destination} is off. Turn it on first.")
    # The outbox's row is locked first, as a sender does.
    _queue_of(delivery).add([delivery])
    Delivery.objects.filter(pk=delivery.pk).update(state=Delivery.State.PENDING, tries=0)
    Webhook.objects.filter(pk=delivery.webhook_id or 0).update(rests_until=clock.now())
    record(actor, "delivery.replayed", delivery, f"Replayed {delivery}")
    return delivery_log().get(pk=delivery.pk)


def _queue_of(delivery: Delivery) -> Queue[Delivery]:
    if delivery.webhook_id:
        return WEBHOOKS
    return CHATS if delivery.channel_id else EMAILS


def _try(send: Send, sending: Sending[Delivery]) -> None:
    try:
        status = send(sending.row)
    except SendError as error:
        state = Delivery.State.FAILED if sending.is_last else Delivery.State.PENDING
        _note(sending, Attempt(status=error.status, error=str(error)), state, error.wait_s)
    else:
        _note(sending, Attempt(status=status), Delivery.State.DELIVERED)


@transaction.atomic
def _note(sending: Sending[Delivery], attempt: Attempt, state: str, wait_s: float = 0) -> None:
    is_held = sending.retry(wait_s) if state == Delivery.State.PENDING else sending.finish()
    # It may have been replayed, or deleted with its destination, meanwhile.
    if is_held and Delivery.objects.filter(pk=sending.row.pk).update(
        state=state, tries=F("tries") + 1
    ):
        attempt.delivery = sending.row
        attempt.save()


def measure_deliveries() -> Iterator[Metric]:
    yield by_state(
        "deliveries",
        "Webhooks, e-mails and chat messages.",
        Delivery.objects.all(),
        Delivery.State.values,
    )

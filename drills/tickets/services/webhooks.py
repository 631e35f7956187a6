"""Outgoing webhooks, as Standard Webhooks describes them."""

import base64
import secrets
from fnmatch import fnmatchcase
from typing import Any

import httpx
import msgspec
import standardwebhooks
from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.db.models import Q

from drills.changes.models import Change
from drills.tickets.core.event_names import EVENTS, RECORD_VERBS
from drills.tickets.core.sending import SendError, send
from drills.tickets.models import Delivery, Webhook
from drills.tickets.services.deliveries import (
    WEBHOOK_WAITS_S,
    WEBHOOKS,
    deliver_due,
    queue_deliveries,
)
from fabricops.accounts.models import Role, User
from fabricops.audit.models import Event
from fabricops.audit.services import delete_audited, record
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.formats.fields import suggestion

OLD_SECRET_S = 24 * 3600
REST_S = 60


@transaction.atomic
def save_webhook(actor: User, webhook: Webhook, values: dict[str, Any]) -> Webhook:
    """A new one has its `new_secret` set."""
    actor.require(Role.ADMIN)
    stored = Webhook.objects.filter(pk=webhook.pk).values_list("events", flat=True).first() or []
    verb = "updated" if webhook.pk else "created"
    for name, value in {**values, "rests_until": clock.now()}.items():
        setattr(webhook, name, value)
    if not webhook.pk:
        webhook.secret = webhook.new_secret = _new_secret()
    webhook.full_clean()
    _check_events([pattern for pattern in webhook.events if pattern not in stored])
    webhook.save(update_fields=[*values, "rests_until"] if webhook.pk else None)
    # Everyone reads the log, and a path often holds a secret.
    facts = {
        "host": httpx.URL(webhook.url).host,
        "events": webhook.events,
        "is_active": webhook.is_active,
    }
    record(actor, f"webhook.{verb}", webhook, f"{verb.capitalize()} {webhook}", **facts)
    return webhook


def _check_events(patterns: list[str]) -> None:
    """A webhook for a misspelt event would stay silent for good."""
    known = EVENTS | {
        f"{model._meta.model_name}.{verb}" for model in apps.get_models() for verb in RECORD_VERBS
    }
    for pattern in patterns:
        if not any(fnmatchcase(action, pattern) for action in known):
            raise InputError(f"'{pattern}' matches no event.{suggestion(pattern, known)}")


@transaction.atomic
def rotate_secret(actor: User, webhook: Webhook) -> Webhook:
    actor.require(Role.ADMIN)
    webhook = Webhook.objects.select_for_update(no_key=True).get(pk=webhook.pk)
    webhook.old_secret, webhook.old_secret_until = webhook.secret, clock.after(OLD_SECRET_S)
    webhook.secret = webhook.new_secret = _new_secret()
    webhook.save()
    record(actor, "webhook.rotated", webhook, f"Gave {webhook} a new secret")
    return webhook


def delete_destination(actor: User, destination: Any) -> None:
    """A webhook or a channel, with its deliveries."""
    actor.require(Role.ADMIN)
    delete_audited(actor, destination)


def queue_webhooks(event: Event, change: Change | None) -> None:
    wanting = [each for each in Webhook.objects.filter(is_active=True) if each.wants(event.action)]
    if wanting:
        body = _payload(event, change)
        queue_deliveries(Delivery(event=event, webhook=webhook, body=body) for webhook in wanting)


def deliver_webhooks() -> None:
    left_alone = Q(webhook__is_active=False) | Q(webhook__rests_until__gt=clock.now())
    deliver_due(WEBHOOKS, _post, paused=Delivery.objects.filter(left_alone))


def _payload(event: Event, change: Change | None) -> str:
    about = change and {
        "id": change.pk,
        "external_id": change.external_id,
        "simulated": change.simulated,
    }
    data = {
        "id": event.pk,
        "actor": event.actor_name,
        "subject_type": event.subject_type,
        "subject_id": event.subject_id,
        "summary": event.summary,
        "data": event.shown_data,
        "change": about,
    }
    return msgspec.json.encode({"type": event.action, "timestamp": event.at, "data": data}).decode()


def _post(delivery: Delivery) -> int:
    webhook, now, message_id = delivery.webhook, clock.now(), f"msg_{delivery.message_id.hex}"
    assert webhook is not None
    keys = [
        webhook.secret,
        *([webhook.old_secret] if webhook.old_secret and now < webhook.old_secret_until else []),
    ]
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(
            standardwebhooks.Webhook(key).sign(message_id, now, delivery.body) for key in keys
        ),
    }
    request = httpx.Request("POST", webhook.url, headers=headers, content=delivery.body.encode())
    try:
        return send(request, settings.ALLOWED_DESTINATIONS).status_code
    except SendError as error:
        _back_off(webhook, error)
        raise


@transaction.atomic
def _back_off(webhook: Webhook, error: SendError) -> None:
    stored = Webhook.objects.filter(pk=webhook.pk)
    if error.status == httpx.codes.GONE and stored.update(is_active=False):
        record(None, "webhook.disabled", webhook, f"Turned {webhook} off: it answered 410 Gone")
    elif error.status in (None, 429, 502, 503, 504):
        is_quick = error.status is not None
        stored.update(
            rests_until=clock.after(error.wait_s or (WEBHOOK_WAITS_S[0] if is_quick else REST_S))
        )


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()

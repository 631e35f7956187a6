"""Setting up ticket systems, and taking their callbacks."""

import hashlib
import hmac
import os
from collections.abc import Mapping
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction

from drills.tickets.core.systems.base import Site, TicketSystem
from drills.tickets.core.systems.jira import JiraCloud, JiraDataCenter
from drills.tickets.core.systems.servicenow import ServiceNow
from drills.tickets.models import Connection, Identity
from fabricops.accounts.models import Role, User
from fabricops.accounts.services import save_user
from fabricops.audit.services import delete_audited, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, ForbiddenError, InputError
from fabricops.common.secrets import secret

SYSTEMS: dict[str, type[TicketSystem]] = {
    Connection.Kind.SERVICENOW: ServiceNow,
    Connection.Kind.JIRA_CLOUD: JiraCloud,
    Connection.Kind.JIRA_DATA_CENTER: JiraDataCenter,
}
MAX_CALLBACK_BYTES = 4 * 2**20


class CallbackIssue(msgspec.Struct):
    key: str = ""


class Callback(msgspec.Struct):
    """All that is read of one: which ticket to look at. Jira sends `issue`, and ServiceNow `number`."""

    issue: CallbackIssue | None = None
    number: str = ""


@transaction.atomic
def save_connection(actor: User, connection: Connection, values: dict[str, Any]) -> Connection:
    actor.require(Role.ADMIN)
    if not connection.pk:
        username = f"tickets-{values['name']}"
        if User.objects.filter(username=username).exists():
            raise ConflictError(f"The account {username} exists already. Choose another name.")
        connection.account = save_user(
            actor, User(), {"username": username, "role": Role.OPERATOR, "is_service": True}
        )
    elif values.get("kind", connection.kind) != connection.kind and connection.tickets.exists():
        raise ConflictError("A connection that has tickets keeps its kind. Add another.")
    connection.rests_until = clock.now()
    return save_audited(actor, connection, values)


def save_identity(actor: User, identity: Identity, values: dict[str, Any]) -> Identity:
    actor.require(Role.ADMIN)
    if "user" in values and values["user"].is_service:
        raise InputError("Only people approve, so an identity cannot be a service account's.")
    return save_audited(actor, identity, values)


def delete_identity(actor: User, identity: Identity) -> None:
    actor.require(Role.ADMIN)
    delete_audited(actor, identity)


def system_of(connection: Connection) -> TicketSystem:
    site = msgspec.structs.replace(
        msgspec.convert(connection, Site, from_attributes=True), states=connection.state_map
    )
    return SYSTEMS[connection.kind](
        site, secret(connection.token_variable), settings.ALLOWED_DESTINATIONS
    )


def take_callback(connection: Connection | None, headers: Mapping[str, str], body: bytes) -> None:
    """It only has the ticket read sooner. So one that is repeated, late or untrue can change nothing."""
    if connection is None or not _is_authentic(connection, headers, body):
        raise ForbiddenError("The callback's signature or secret is wrong.")
    try:
        callback = msgspec.json.decode(body, type=Callback)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise InputError(f"The callback cannot be read: {error}") from error
    key = callback.issue.key if callback.issue else callback.number
    if key and key.isprintable():
        connection.tickets.filter(key=key, due_at__isnull=False).update(due_at=clock.now())


def _is_authentic(connection: Connection, headers: Mapping[str, str], body: bytes) -> bool:
    key = os.environ.get(connection.callback_variable, "").strip().encode()
    if "X-Hub-Signature" in headers:
        given, expected = (
            headers["X-Hub-Signature"],
            f"sha256={hmac.new(key, body, hashlib.sha256).hexdigest()}".encode(),
        )
    else:
        given, expected = headers.get("Authorization", ""), b"Bearer " + key
    return bool(key) and hmac.compare_digest(given.encode(), expected)

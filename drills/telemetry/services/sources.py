from collections.abc import Iterable
from typing import Any

from django.db import transaction

from drills.telemetry.core.prometheus import TelemetryError
from drills.telemetry.models import Source
from drills.telemetry.services.retiring import retire
from drills.telemetry.services.series import client_for
from fabricops.accounts.models import Role, User
from fabricops.audit.services import save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.common.hooks import Hook
from topology.core.wording import some

SOURCE_CHANGED: Hook[[], None] = Hook()
# What in higher apps still reads a source, in words.
SOURCE_READERS: Hook[[Source], Iterable[str]] = Hook()


@transaction.atomic
def save_source(actor: User, source: Source, values: dict[str, Any]) -> Source:
    """A Prometheus that is down can still be saved. Pages and the API go on to `check_source`."""
    actor.require(Role.ADMIN)
    source.require_in_use()
    source = save_audited(actor, source, values)
    SOURCE_CHANGED.call()
    return source


def check_source(actor: User, source: Source) -> Source:
    """Send one query, and keep the outcome. It waits for the network, so call it outside any transaction."""
    actor.require(Role.OPERATOR)
    source.require_in_use()
    source.tested_at, source.last_error = clock.now(), ""
    try:
        client_for(source).values_at("vector(1)", source.tested_at.timestamp())
    except TelemetryError as error:
        source.last_error = str(error)
    unedited = Source.objects.filter(
        pk=source.pk, url=source.url, token_variable=source.token_variable
    )
    unedited.update(tested_at=source.tested_at, last_error=source.last_error)
    return source


@transaction.atomic
def retire_source(actor: User, source: Source, reason: str) -> Source:
    actor.require(Role.ADMIN)
    readers = [f"the rule {rule}" for rule in source.rules.all()]
    readers += [f"the SLO {slo}" for slo in source.slos.all()]
    readers += SOURCE_READERS.gather(source)
    if readers:
        raise ConflictError(
            f"{source} is still read by {some(readers, 10)}. Give them another Prometheus first."
        )
    retire(actor, source, reason)
    return source

"""What people do to a fabric's live sources."""

from collections.abc import Iterable
from datetime import datetime
from itertools import chain, count
from typing import Any

import msgspec
from django.conf import settings as site
from django.db import transaction

from fabricops.accounts.models import Role, User
from fabricops.audit.services import delete_audited, record, save_audited
from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from topology.core.sources import KINDS
from topology.core.sources.kind import SourceKind, SourceSettings
from topology.models import Fabric, LiveSource
from topology.services.fabrics import FABRIC_CHANGED, lock_fabric, require_in_use

TASK = "topology.read_source"
QUEUE = "sources"
LOSS_ACCEPTED_FOR_S = 900
# While something waits for a source that gives only old data.
READ_AGAIN_S = 10


@transaction.atomic
def save_source(actor: User, source: LiveSource, values: dict[str, Any]) -> LiveSource:
    """Only an admin says what is run, and where a token is sent. Saving starts a read."""
    actor.require(Role.ADMIN)
    if source.pk:
        source = LiveSource.objects.select_for_update(no_key=True).get(pk=source.pk)
    kind = KINDS.get(values.get("kind", source.kind))
    if kind is None:
        raise InputError(f"Choose a kind from {', '.join(KINDS)}.")
    if source.pk and kind.code != source.kind:
        raise InputError("A source keeps its kind. Add another, and remove this one.")
    typed = kind.parse(values.get("settings", source.settings))
    require_allowed(typed)
    if not source.pk:
        values = {"every_s": kind.every_s, **values}
    was_on = source.fabric_id
    source = save_audited(actor, source, {**values, "settings": msgspec.to_builtins(typed)})
    _check_fabric(source)
    if source.fabric_id != was_on:
        source.outcome, source.read_at, source.summary = LiveSource.Outcome.UNREAD, None, ""
    source.links_covered, source.routes = 0, None
    source.save()
    return _make_due(source)


@transaction.atomic
def add_found_source(actor: User | None, fabric: Fabric, kind: SourceKind[Any]) -> LiveSource:
    """The fabric's one source of a kind that needs no settings. It is added if there is none."""
    lock_fabric(fabric.pk)
    source = fabric.sources.filter(kind=kind.code).first()
    if source:
        return source
    taken = set(fabric.sources.values_list("name", flat=True))
    name = next(
        name
        for name in chain([kind.code], (f"{kind.code}-{n}" for n in count(2)))
        if name not in taken
    )
    source = LiveSource.objects.create(
        fabric=fabric, name=name, kind=kind.code, every_s=kind.every_s
    )
    record(actor, "livesource.created", source, f"Created {source} of {fabric}")
    return _make_due(source)


def require_allowed(typed: SourceSettings) -> None:
    if typed.runs_any_program and "command" not in site.ENABLED_DRIVERS:
        raise InputError(
            "A command or a prefix of your own needs `command` in the server's FABRICOPS_DRIVERS."
        )


def _check_fabric(source: LiveSource) -> None:
    if source.fabric is not None:
        require_in_use(source.fabric)
        others = source.fabric.sources.filter(kind=source.kind).exclude(pk=source.pk)
        if source.kind in ("netbox", "push") and others.exists():
            raise InputError(f"{source.fabric} already has a source of this kind.")
    elif not source.type.makes_fabric:
        raise InputError("Choose the fabric: this kind of source cannot make one.")
    elif Fabric.objects.filter(name=source.name).exists():
        raise InputError(
            f"There is already a fabric named {source.name}. Choose it, or give another name."
        )


@transaction.atomic
def remove_source(actor: User, source: LiveSource) -> None:
    """Its faults stay until another source sees their links well, or a person clears them."""
    actor.require(Role.ADMIN)
    delete_audited(actor, source)
    _note_change(source)


@transaction.atomic
def request_read(actor: User, source: LiveSource) -> LiveSource:
    actor.require(Role.OPERATOR)
    if not source.type.is_polled:
        raise ConflictError(f"The {source} sends by itself. Run `fabricops push` to test it.")
    if source.paused:
        raise ConflictError(f"The {source} is paused. Resume it first.")
    if source.fabric:
        require_in_use(source.fabric)
    record(actor, "livesource.requested", source, f"Asked for a read of {source}")
    return _make_due(source)


@transaction.atomic
def set_paused(actor: User, source: LiveSource, paused: bool) -> LiveSource:
    """An operator may, since a broken source holds all real work, and an admin may be asleep."""
    actor.require(Role.OPERATOR)
    if LiveSource.objects.filter(pk=source.pk, paused=not paused).update(paused=paused):
        verb = "paused" if paused else "resumed"
        record(
            actor,
            f"source.{verb}",
            source.fabric or source,
            f"{verb.capitalize()} {source}",
            error=source.error,
        )
        _note_change(source)
    source.paused = paused
    return _make_due(source)


@transaction.atomic
def accept_loss(actor: User, source: LiveSource) -> LiveSource:
    """A person's word that what the last read lacked is really gone. The next read is taken as whole."""
    actor.require(Role.OPERATOR)
    if source.outcome != LiveSource.Outcome.PARTIAL:
        raise ConflictError(f"The last read of {source} was not partial.")
    until_next_push_s = 0 if source.type.is_polled else source.every_s or 0
    source.loss_accepted_until = clock.after(LOSS_ACCEPTED_FOR_S + until_next_push_s)
    source.save(update_fields=["loss_accepted_until"])
    record(
        actor,
        "source.loss_accepted",
        source.fabric or source,
        f"Accepted what {source} lacks: {source.error}",
    )
    return _make_due(source)


def _note_change(source: LiveSource) -> None:
    if source.fabric_id:
        FABRIC_CHANGED.call(source.fabric_id)


def read_since(fabric: Fabric, since: datetime) -> bool:
    """Whether each live source has been read since then, well or not. Those that have not are made due."""
    return are_read_since(
        (source for source in fabric.sources.filter(paused=False) if source.type.is_live), since
    )


def sources_behind(fabric: Fabric, since: datetime) -> list[LiveSource]:
    """The live sources whose last good read may show the fabric as it was before then.

    One that is polled and has failed since is left to the gate. A refused push need cause no doubt.
    """
    behind = [
        source
        for source in fabric.sources.filter(paused=False)
        if source.type.is_live
        and not (source.seen_at and source.seen_at >= since)
        and not (
            source.type.is_polled
            and source.failed_at
            and source.failed_at >= since
            and source.is_failing
        )
    ]
    are_read_since(behind, max(since, clock.after(-READ_AGAIN_S)))
    return behind


def has_live_source(fabric: Fabric) -> bool:
    return any(source.type.is_live for source in fabric.sources.filter(paused=False))


def are_read_since(sources: Iterable[LiveSource], since: datetime) -> bool:
    """The same for these sources. One that sends by itself is not waited for."""
    sources = (source for source in sources if source.type.is_polled)
    behind = [
        source
        for source in sources
        if not any(at and at >= since for at in (source.read_at, source.failed_at))
    ]
    for source in behind:
        if not source.is_due:
            _make_due(source)
    return not behind


def _make_due(source: LiveSource) -> LiveSource:
    is_read = source.type.is_polled and not source.paused
    source.due_at, source.woken_at = clock.now() if is_read else None, clock.now()
    source.save(update_fields=["due_at", "woken_at"])
    if is_read:
        publish(TASK, source.pk, queue=QUEUE)
    return source

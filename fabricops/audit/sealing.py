"""Chaining events once they have committed.

Nothing is locked while an event is written, so the chain can neither delay an abort nor deadlock with one.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec
from django.db import IntegrityError, transaction

from fabricops.audit.core.chain import GENESIS, ChainEntry, hash_of
from fabricops.audit.core.privacy import public_data
from fabricops.audit.models import Event, Seal, Unsealed

BATCH = 200
MOST_PROBLEMS = 100


class FeedEntry(ChainEntry, frozen=True):
    # Something in `data` is hidden, so only the server can recompute `hash`. It is no part of what is hashed.
    redacted: bool = False


class Feed(msgspec.Struct, frozen=True):
    results: list[FeedEntry]
    # Send it as `after` next time.
    cursor: int
    more: bool


class ChainCheck(msgspec.Struct, frozen=True):
    intact: bool
    events: int
    # `POSITION:HASH` of the newest event. Kept elsewhere, it proves later that nothing up to it was rewritten.
    head: str
    problems: list[str]


def seal_events() -> None:
    """Any number of processes may call it: of two that take one position, the primary key lets one win."""
    while Unsealed.objects.exists():
        head = Seal.objects.last()
        try:
            _seal_batch(head)
        except IntegrityError:
            if Seal.objects.last() == head:
                raise


@transaction.atomic
def _seal_batch(head: Seal | None) -> None:
    position, previous = (head.position, head.digest) if head else (0, GENESIS)
    waiting = list(Unsealed.objects.select_related("event").order_by("pk")[:BATCH])
    seals = []
    for each in waiting:
        position += 1
        digest = hash_of(each.event.entry(position, previous))
        seals.append(Seal(position=position, event=each.event, previous=previous, digest=digest))
        previous = digest
    Seal.objects.bulk_create(seals)
    Unsealed.objects.filter(pk__in=[each.pk for each in waiting]).delete()


def read_feed(after: int, limit: int) -> Feed:
    seal_events()
    seals = list(Seal.objects.filter(position__gt=after).select_related("event")[: limit + 1])
    entries = [_for_readers(seal.entry) for seal in seals[:limit]]
    return Feed(entries, entries[-1].position if entries else after, len(seals) > limit)


def _for_readers(entry: ChainEntry) -> FeedEntry:
    data = public_data(entry.subject_type, entry.data)
    return FeedEntry(**{**msgspec.structs.asdict(entry), "data": data}, redacted=data != entry.data)


def check_chain(earlier_head: str = "") -> ChainCheck:
    # A log that cannot be sealed has been tampered with, and the check says where.
    with suppress(IntegrityError):
        seal_events()
    head = Seal.objects.last()
    problems = list(islice(_problems(earlier_head), MOST_PROBLEMS))
    return ChainCheck(not problems, head.position if head else 0, str(head or ""), problems)


def _problems(earlier_head: str) -> Iterator[str]:
    position, previous, has_earlier_head = 0, GENESIS, not earlier_head
    while seals := list(Seal.objects.filter(position__gt=position)[:BATCH]):
        events = Event.objects.in_bulk([seal.event_id for seal in seals])
        for seal in seals:
            if seal.position != position + 1:
                yield f"Positions {position + 1} to {seal.position - 1} were removed."
            elif seal.previous != previous:
                yield f"Position {seal.position} does not follow from position {position}: one of them was rewritten."
            if seal.event_id not in events:
                yield f"Event {seal.event_id}, at position {seal.position}, was removed."
            elif hash_of(events[seal.event_id].entry(seal.position, seal.previous)) != seal.digest:
                yield f"Event {seal.event_id}, at position {seal.position}, was altered."
            position, previous = seal.position, seal.digest
            has_earlier_head = has_earlier_head or str(seal) == earlier_head
    if not has_earlier_head:
        yield f"The chain no longer holds {earlier_head}: it was cut short or rewritten."
    for pk in Event.objects.filter(seal=None, unsealed=None).values_list("pk", flat=True)[
        :MOST_PROBLEMS
    ]:
        yield f"Event {pk} is outside the chain."
    for pk in Unsealed.objects.filter(event__seal__isnull=False).values_list("pk", flat=True)[
        :MOST_PROBLEMS
    ]:
        yield f"Event {pk} was queued for a second seal."

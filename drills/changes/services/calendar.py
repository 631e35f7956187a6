"""Windows, freezes and the lowest capacity over time."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import ClassVar, Literal

import icalendar
import msgspec
from django.urls import reverse

from drills.changes.core.lowest import Overlap, lowest_share
from drills.changes.core.recurrence import Span
from drills.changes.models import Change, Period
from drills.changes.services.gate.neighbours import waves_ahead
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.core.failures import Scenario
from topology.models import Fabric
from topology.services.answers import Pending, ask_each
from topology.services.engines import engine_of
from topology.services.faults import present_faults

SHOWN_STATES = ["submitted", "approved", "running", "review", "closed"]
MAX_DAYS = 400


class CalendarEntry(msgspec.Struct, frozen=True):
    kind: Literal["change", "freeze", "window"]
    id: int
    title: str
    starts_at: datetime
    ends_at: datetime
    # A change's state; otherwise the kind again.
    state: str
    url: str = ""
    simulated: bool = False


class CapacitySpan(msgspec.Struct, frozen=True):
    """The least that approved and running changes could leave, with the present faults. None is unknown."""

    starts_at: datetime
    ends_at: datetime
    changes: list[int]
    lowest_share: float | None
    simulated: bool
    is_pending: ClassVar[bool] = False


class PendingSpan(CapacitySpan, frozen=True):
    """A worker is working out its share."""

    is_pending: ClassVar[bool] = True


def entries(fabric: Fabric | None, span: Span) -> list[CalendarEntry]:
    if not timedelta(0) < span[1] - span[0] <= timedelta(days=MAX_DAYS):
        raise InputError(f"Ask for a span of at most {MAX_DAYS} days.")
    changes = Change.objects.filter(state__in=SHOWN_STATES, window_start__lt=span[1], window_end__gt=span[0])
    rows = (changes.filter(fabric=fabric) if fabric else changes).values_list(
        "pk", "title", "window_start", "window_end", "state", "driver"
    )
    # A month can hold hundreds, and building each as a model would double the page's time.
    listing = reverse("changes")
    found = [
        CalendarEntry("change", pk, title, start, end, state, f"{listing}{pk}/", driver == Change.Driver.SIMULATOR)
        for pk, title, start, end, state, driver in rows
        if start and end
    ]
    for period in Period.objects.for_fabric(fabric) if fabric else Period.objects.all():
        kind: Literal["freeze", "window"] = "freeze" if period.kind == Period.Kind.FREEZE else "window"
        found += [CalendarEntry(kind, period.pk, period.name, *each, kind) for each in period.within(span)]
    return sorted(found, key=lambda entry: entry.starts_at)


def capacity_over_time(fabric: Fabric, span: Span, *, wait: bool = True) -> list[CapacitySpan]:
    """From now on. A span with rehearsals in it is given twice: without them, and as simulated with them."""
    start, end = max(span[0], clock.now()), span[1]
    booked = fabric.changes.filter(state__in=["approved", "running"], window_start__lt=end, window_end__gt=start)
    booked = booked.select_related("run").defer("steps", "prediction")
    windows = {c: (c.window_start, c.window_end) for c in booked.order_by("id") if c.window_start and c.window_end}
    edges = sorted({min(max(edge, start), end) for window in windows.values() for edge in window})
    present = present_faults(fabric, engine_of(fabric.revision).failures) if windows else Scenario()
    groups = []
    for begins, ends in pairwise(edges):
        active = [change for change, (opens, closes) in windows.items() if opens < ends and begins < closes]
        real = [change for change in active if not change.simulated]
        groups += [(begins, ends, [change.pk for change in real], False)] if real else []
        groups += [(begins, ends, [change.pk for change in active], True)] if active != real else []
    ahead = {change.pk: waves_ahead(change) for change in windows}
    overlaps = [Overlap(present, [ahead[pk] for pk in ids]) for _, _, ids, _ in groups]
    shares = [None] * len(groups) if fabric.caveat else ask_each(lowest_share, fabric.revision, overlaps, wait=wait)
    return [
        PendingSpan(begins, ends, ids, None, simulated)
        if isinstance(share, Pending)
        else CapacitySpan(begins, ends, ids, share, simulated)
        for (begins, ends, ids, simulated), share in zip(groups, shares, strict=True)
    ]


def as_icalendar(found: list[CalendarEntry], site_url: str) -> bytes:
    calendar = icalendar.Calendar(
        {"prodid": "-//FabricOps//Changes//EN", "version": "2.0", "x-wr-calname": "FabricOps"}
    )
    for entry in found:
        event = icalendar.Event()
        occurrence = "" if entry.kind == "change" else f"-{entry.starts_at:%Y%m%dT%H%M}"
        event.add("uid", f"{entry.kind}-{entry.id}{occurrence}@fabricops")
        event.add("summary", f"[{entry.state}{', simulated' if entry.simulated else ''}] {entry.title}")
        event.add("dtstamp", clock.now())
        event.add("dtstart", entry.starts_at)
        event.add("dtend", entry.ends_at)
        event.add("status", "TENTATIVE" if entry.state == "submitted" else "CONFIRMED")
        if entry.url:
            event.add("url", site_url + entry.url)
        calendar.add_component(event)
    return calendar.to_ical()

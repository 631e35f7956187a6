"""Windows, freezes and the lowest capacity over time."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import ClassVar, Literal

import icalendar
import msgspec
from django.urls import reverse

from drills.changes.core.schedule import Overlap, Span, lowest_share, windows_of
from drills.changes.core.states import objection_to, rollback_state_of
from drills.changes.models import Change, Period
from fabricops.common import clock
from fabricops.common.errors import InputError
from topology.models import Fabric
from topology.services.answers import Pending, ask_each
from topology.services.state import state_of

SHOWN_STATES = ["submitted", "approved", "running", "review", "closed"]
MAX_DAYS = 400
EVERY_FABRIC = "every fabric"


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
    # The gate's answer, if it has turned against an approved change.
    objection: str = ""
    rollback_state: str = ""
    # Which of its change's windows it is.
    window: int = 1
    # Its name. Empty for a freeze or a window that is for every fabric.
    fabric: str = ""

    @property
    def label(self) -> str:
        """A freeze or a window says where it holds."""
        return (
            self.title if self.kind == "change" else f"{self.title} ({self.fabric or EVERY_FABRIC})"
        )

    @property
    def standing(self) -> str:
        return (
            f"{self.state}, now {self.objection}"
            if self.objection
            else self.rollback_state or self.state
        )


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
    changes = Change.objects.filter(
        state__in=SHOWN_STATES, window_start__lt=span[1], window_end__gt=span[0]
    )
    rows = (changes.filter(fabric=fabric) if fabric else changes).values_list(
        *("pk", "title", "window_start", "window_end", "pauses", "state", "driver"),
        *("rechecked_answer", "recheck_asked_at", "run__state", "fabric__name"),
    )
    # A month can hold hundreds, and building each as a model would double the page's time.
    listing = reverse("changes")
    found = [
        CalendarEntry(
            "change",
            pk,
            title,
            begins,
            ends,
            state,
            f"{listing}{pk}/",
            driver == Change.Driver.SIMULATOR,
            objection_to(state, answer, is_due=bool(asked_at)),
            rollback_state_of(run_state),
            number,
            fabric_name,
        )
        for pk, title, start, end, pauses, state, driver, answer, asked_at, run_state, fabric_name in rows
        if start and end
        for number, (begins, ends) in enumerate(windows_of(start, end, pauses), 1)
        if begins < span[1] and ends > span[0]
    ]
    periods = Period.objects.for_fabric(fabric) if fabric else Period.objects.all()
    for period in periods.select_related("fabric"):
        where = period.fabric.name if period.fabric else ""
        kind: Literal["freeze", "window"] = (
            "freeze" if period.kind == Period.Kind.FREEZE else "window"
        )
        found += [
            CalendarEntry(kind, period.pk, period.name, *each, kind, fabric=where)
            for each in period.within(span)
        ]
    return sorted(found, key=lambda entry: entry.starts_at)


def capacity_over_time(fabric: Fabric, span: Span, *, wait: bool = True) -> list[CapacitySpan]:
    """From now on. A span with rehearsals in it is given twice: without them, and as simulated with them."""
    start, end = max(span[0], clock.now()), span[1]
    state = state_of(fabric)
    booked = [work for work in state.planned if work.starts_at < end and work.ends_at > start]
    edges = sorted(
        {min(max(edge, start), end) for work in booked for edge in (work.starts_at, work.ends_at)}
    )
    groups = []
    for begins, ends in pairwise(edges):
        active = [work for work in booked if work.starts_at < ends and begins < work.ends_at]
        real = [work for work in active if not work.simulated]
        groups += [(begins, ends, [work.change for work in real], False)] if real else []
        groups += [(begins, ends, [work.change for work in active], True)] if active != real else []
    ahead = {work.change: work.waves for work in booked}
    overlaps = [Overlap(state.broken, [ahead[pk] for pk in ids]) for _, _, ids, _ in groups]
    shares = (
        [None] * len(groups)
        if state.doubts
        else ask_each(lowest_share, state.revision, overlaps, wait=wait)
    )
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
        later_window = f"-{entry.window}" if entry.window > 1 else ""
        occurrence = later_window if entry.kind == "change" else f"-{entry.starts_at:%Y%m%dT%H%M}"
        event.add("uid", f"{entry.kind}-{entry.id}{occurrence}@fabricops")
        event.add(
            "summary", f"[{entry.standing}{', simulated' if entry.simulated else ''}] {entry.label}"
        )
        event.add("location", entry.fabric or EVERY_FABRIC)
        event.add("dtstamp", clock.now())
        event.add("dtstart", entry.starts_at)
        event.add("dtend", entry.ends_at)
        event.add(
            "status", "TENTATIVE" if entry.state == "submitted" or entry.objection else "CONFIRMED"
        )
        if entry.url:
            event.add("url", site_url + entry.url)
        calendar.add_component(event)
    return calendar.to_ical()

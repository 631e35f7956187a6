"""When work happens: windows, their recurrence, and the lowest capacity while changes overlap."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, takewhile
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from dateutil import rrule

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.safety import assess

FREQUENCIES: dict[str, Any] = {
    "daily": rrule.DAILY,
    "weekly": rrule.WEEKLY,
    "monthly": rrule.MONTHLY,
    "yearly": rrule.YEARLY,
}
MAX_OCCURRENCES = 1000

Span = tuple[datetime, datetime]

MAX_WINDOWS = 60
Moment = Annotated[datetime, msgspec.Meta(tz=True)]


# When a recurring freeze or window applies.


def occurrences(
    first: Span, repeats: str, until: datetime | None, zone_name: str, within: Span
) -> list[Span]:
    """Those that overlap `within`. They keep their wall-clock times in the zone when daylight saving changes."""
    spans = [first]
    if repeats:
        zone = ZoneInfo(zone_name)
        start, end = (moment.astimezone(zone) for moment in first)
        # Within one zone, Python's arithmetic is on the wall clock.
        length = end - start
        starts = rrule.rrule(FREQUENCIES[repeats], dtstart=start, until=until).xafter(
            within[0].astimezone(zone) - length
        )
        early = islice(takewhile(lambda moment: moment < within[1], starts), MAX_OCCURRENCES)
        spans = [(moment, moment + length) for moment in early]
    return [
        (start.astimezone(UTC), end.astimezone(UTC))
        for start, end in spans
        if start < within[1] and within[0] < end
    ]


# One approval over several windows. The plan gives the first start, the last end, and the pauses
# between.


def read_pauses(pauses: object) -> list[Span]:
    try:
        spans = sorted(msgspec.convert(pauses, list[tuple[Moment, Moment]]))
        spans = [(start.astimezone(UTC), end.astimezone(UTC)) for start, end in spans]
    except (msgspec.ValidationError, OverflowError):
        raise InputError("Give each pause as its start and its end, with a time zone.") from None
    if len(spans) >= MAX_WINDOWS:
        raise InputError(f"A plan has at most {MAX_WINDOWS} windows.")
    return spans


def as_stored(pauses: Sequence[Span]) -> list[list[str]]:
    return [[moment.astimezone(UTC).isoformat() for moment in pause] for pause in pauses]


def windows_of(start: datetime, end: datetime, pauses: object) -> list[Span]:
    moments = [start, *(moment for pause in read_pauses(pauses) for moment in pause), end]
    return list(zip(moments[::2], moments[1::2], strict=True))


def are_in_order(windows: Sequence[Span]) -> bool:
    return all(
        earlier < later
        for earlier, later in pairwise(moment for window in windows for moment in window)
    )


def repeated(first: Span, repeats: str, count: int, zone_name: str) -> dict[str, Any]:
    """A plan's values for this many windows, each at the same time on the zone's clocks."""
    horizon = (first[0], first[0] + timedelta(weeks=count + 1))
    spans = occurrences(first, repeats, None, zone_name, horizon)[:count]
    if not spans or not are_in_order(spans):
        raise InputError("Each window must end after it starts, and before the next one does.")
    pauses = [(earlier[1], later[0]) for earlier, later in pairwise(spans)]
    return {"window_end": spans[-1][1], "pauses": as_stored(pauses)}


def steps_after(steps: list[dict[str, Any]], waves_done: int) -> list[dict[str, Any]]:
    """For a later window: the prechecks and the baseline again, then all that follows those waves."""
    done = [
        index for index, step in enumerate(steps) if step.get("wave", waves_done + 1) <= waves_done
    ]
    return steps[: done[0]] + steps[done[-1] + 1 :] if done else steps


class Overlap(msgspec.Struct, frozen=True):
    present: Scenario
    # For each change, the waves that it may have out.
    plans: list[tuple[Scenario, ...]]


def lowest_share(engine: Engine, overlap: Overlap) -> float | None:
    """What the worst combination of the changes' waves leaves. None is unknown."""
    others = {str(index): waves for index, waves in enumerate(overlap.plans)}
    try:
        worst = assess(
            engine, (), present=overlap.present, others=others, floor=0, seeks_lowest=True
        )
    except InputError:
        return None
    return None if worst.findings[0].answer == "unknown" else worst.impact.share

"""When a capture was taken. Its date may name no zone, so the answer is a period."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple

# A date that names no zone is kept as it was written, with this in the zone's place.
NO_ZONE = timezone(timedelta(0), "no zone")
FURTHEST_EAST, FURTHEST_WEST = timedelta(hours=14), timedelta(hours=12)
# A date this shortly before a capture's arrival shows which zone it is in.
JUST_TAKEN = timedelta(minutes=15)
# How far another host's clock may be ahead of ours.
CLOCK_SLACK = timedelta(minutes=1)
# Dates are cut off at whole seconds.
ROUNDING = timedelta(seconds=1)

ZONE_REMEDY = (
    "Take another with TZ=UTC before the command and send it within 15 minutes, "
    "or use `fabricops push` on its host."
)


class TakenWithin(NamedTuple):
    earliest: datetime
    latest: datetime
    # Of its date. `known` if the file or the sender's clock names it, and empty with no date.
    zone: Literal["", "known", "guessed", "unknown"] = ""


def names_no_zone(date: datetime) -> bool:
    return date.tzname() == NO_ZONE.tzname(None)


def have_a_known_order(one: datetime, other: datetime) -> bool:
    is_open = names_no_zone(one) or names_no_zone(other)
    return abs(one - other) > (FURTHEST_EAST + FURTHEST_WEST if is_open else timedelta(0))


def when_dated(
    first: datetime, last: datetime, arrived_at: datetime, zone: tzinfo, stated: datetime | None
) -> TakenWithin:
    """`first` and `last` are the dates of its files, and `zone` is the sender's.

    `stated` is when the sender says that it was taken, by a clock that names its offset.
    """
    if not (names_no_zone(first) or names_no_zone(last)):
        return TakenWithin(min(first, arrived_at), min(last, arrived_at), "known")
    near = stated or arrived_at
    # A sender may state when the tool began, and the tool writes its date as it ends.
    until = max(near, min(near + JUST_TAKEN, arrived_at)) + CLOCK_SLACK
    own = stated.tzinfo if stated else zone
    for each in (own, UTC):
        began, ended = (_read_in(each, date) for date in (first, last))
        if near - JUST_TAKEN <= began <= until:
            return TakenWithin(
                min(began + ROUNDING, near, arrived_at),
                min(ended, arrived_at),
                "known" if stated and each is own else "guessed",
            )
    first, last = (date.astimezone(UTC) for date in (first, last))
    return TakenWithin(
        min(first, near, arrived_at) - FURTHEST_EAST,
        min(min(last, arrived_at) + FURTHEST_WEST, arrived_at),
        "unknown",
    )


def _read_in(zone: tzinfo | None, date: datetime) -> datetime:
    return date.replace(tzinfo=zone) if names_no_zone(date) else date

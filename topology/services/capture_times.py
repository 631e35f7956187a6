"""Gives each capture that arrives the period in which it was taken."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone
from msgspec.structs import replace

from fabricops.accounts.models import User
from fabricops.common import clock
from topology.core.formats import Reading
from topology.core.formats.times import FURTHEST_EAST, ZONE_REMEDY, TakenWithin, when_dated
from topology.models import Fabric


def timed(
    reading: Reading,
    fabric: Fabric | None = None,
    sender: User | None = None,
    arrived_at: datetime | None = None,
    stated: datetime | None = None,
) -> Reading:
    """`stated` is when the sender says that it was taken. A reading is timed only once."""
    if reading.taken:
        return reading
    now, date = clock.now(), reading.captured_at
    arrived_at = arrived_at or now
    if date is None:
        return replace(reading, taken=TakenWithin(min(stated or now, arrived_at), now))
    zone = sender and sender.time_zone and ZoneInfo(sender.time_zone)
    zone = zone or timezone.get_current_timezone()
    taken = when_dated(date, reading.captured_until or date, arrived_at, zone, stated)
    newest = fabric.newest.capture if fabric else None
    if newest and date in (newest.captured_at, newest.renewed_at):
        # Sent again, hours later, it could pass for one just taken in another zone.
        taken = taken._replace(earliest=min(taken.earliest, newest.taken_from))
    return replace(reading, taken=taken)


def caution_about(reading: Reading) -> str:
    """For a capture that its sender may think new, and that does not count as new."""
    taken = reading.taken
    if not (taken and taken.zone == "unknown" and clock.now() - taken.latest < FURTHEST_EAST):
        return ""
    return (
        f"Its date names no time zone, so it may be from {taken.earliest:%Y-%m-%d %H:%M} UTC, "
        f"and clears no fault that was seen since. {ZONE_REMEDY}"
    )

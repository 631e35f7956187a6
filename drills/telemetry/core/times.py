"""Times as people and programs write them, read as seconds since the Unix epoch."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from fabricops.common.errors import InputError

NUMBER = re.compile(r"\d{1,19}(?:[.,]\d{1,12})?")
DAY_OR_MONTH_FIRST = re.compile(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\b")
# A count this large is in milliseconds, microseconds or nanoseconds: in seconds it would be past the year 5000.
LARGEST_SECONDS = 1e11
EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


class UnreadableTimeError(InputError):
    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


def find_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        raise InputError(f"'{name}' is not a time zone; write it as Europe/Berlin") from None


def read_time(text: str, zone: tzinfo = UTC) -> float:
    return read_times([text], zone)[0]


def read_times(texts: Sequence[str], zone: tzinfo = UTC, near: float | None = None) -> list[float]:
    """`zone` is for times that name none. `near`, a moment that the times span, settles 01/02 against 02/01."""
    if near is not None and (serials := _spreadsheet_days(texts, zone, near)):
        return serials
    if not any(DAY_OR_MONTH_FIRST.match(text) for text in texts):
        return _read_all(texts, zone, day_first=False)
    readings, failure = [], None
    for day_first in (False, True):
        try:
            readings.append(_read_all(texts, zone, day_first))
        except UnreadableTimeError as error:
            failure = error
    if failure and not readings:
        raise failure
    if len(readings) == 1 or readings[0] == readings[1]:
        return readings[0]
    spanning = [
        times for times in readings if near is not None and min(times) <= near <= max(times)
    ]
    if len(spanning) == 1:
        return spanning[0]
    raise UnreadableTimeError(
        f"'{texts[0]}' could have the day or the month first; write it as 2026-01-31 14:00:00", 0
    )


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def show_time(seconds: float) -> str:
    return (
        f"{seconds:g}"
        if seconds < 1e6
        else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    )


def _spreadsheet_days(texts: Sequence[str], zone: tzinfo, near: float) -> list[float] | None:
    """A spreadsheet shows an unformatted time as days since 1899."""
    if not all(NUMBER.fullmatch(text) and len(re.split("[.,]", text)[0]) == 5 for text in texts):
        return None
    moments = (SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", "."))) for text in texts)
    times = [round(moment.replace(tzinfo=zone).timestamp(), 3) for moment in moments]
    return times if times and min(times) <= near <= max(times) else None


def _read_all(texts: Sequence[str], zone: tzinfo, day_first: bool) -> list[float]:
    times = []
    for index, text in enumerate(texts):
        try:
            times.append(_read(text.strip(), zone, day_first))
        except (ValueError, OverflowError) as error:
            cause = str(error) if isinstance(error, UnknownZoneError) else "is not a time"
            message = f"'{text[:60]}' {cause}; write it as 2026-01-31T14:00:00+00:00"
            raise UnreadableTimeError(message, index) from None
    return times


class UnknownZoneError(ValueError):
    pass


def _zone_of(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise UnknownZoneError(f"names the zone {name}, which can mean several")
    return offset_s


def _read(text: str, zone: tzinfo, day_first: bool) -> float:
    if NUMBER.fullmatch(text):
        seconds = float(text.replace(",", "."))
        while seconds >= LARGEST_SECONDS:
            seconds /= 1000
        return seconds
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        if ":" not in text or len(text) > 80:
            raise
        day_first = day_first and bool(DAY_OR_MONTH_FIRST.match(text))
        moment = parser.parse(text, default=EPOCH, dayfirst=day_first, tzinfos=_zone_of)
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    if not -LARGEST_SECONDS / 10 < seconds < LARGEST_SECONDS:
        raise ValueError("no page could show a time so far off")
    return seconds

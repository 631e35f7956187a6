"""Shares, rates and durations, as people type and read them."""

import math
import re
from datetime import timedelta
from decimal import Decimal

from fabricops.common.errors import InputError

UNIT = "seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d"
DURATION = re.compile(rf"([0-9]{{1,6}}(?:[.,][0-9]{{1,6}})?) ?({UNIT}) ?")
SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def parse_duration(text: str) -> timedelta:
    """Read "2h", "90 min" or "1h30m". A number with no unit could be any of them."""
    typed = text.strip().lower()
    if not typed or len(typed) > 40 or DURATION.sub("", typed):
        raise InputError(f"'{text[:40]}' is not a length of time; write it as 2h, 30m or 1d")
    parts = DURATION.findall(typed)
    return timedelta(
        seconds=sum(float(number.replace(",", ".")) * SECONDS[unit[0]] for number, unit in parts)
    )


def format_duration(seconds: int) -> str:
    """In the largest unit that fits whole, as `parse_duration` and PromQL read it."""
    unit = next((unit for unit in "dhm" if seconds and seconds % SECONDS[unit] == 0), "s")
    return f"{seconds // SECONDS[unit]}{unit}"


def parse_share(text: str) -> float:
    """Read "80%", "80" or "0.8" as 0.8. A bare number up to 1 is a fraction."""
    digits = text.strip().removesuffix("%")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        raise InputError(f"'{text}' is not a share; write it as 80% or 0.8") from None
    share = number / 100 if "%" in text or number > 1 else number
    if not 0 <= share <= 1:
        raise InputError(f"'{text}' is not between 0% and 100%")
    return share


def format_share(share: float | None) -> str:
    """One decimal at most, and never 100% for something that has lost a little."""
    if share is None:
        return "unknown"
    percent = round(share * 100, 1)
    if percent == 100 and share < 1 - 1e-9:
        percent = 99.9
    return f"{percent:g}%"


def format_number(value: float, digits: int = 6) -> str:
    """With that many significant digits, and all of the whole part. Only the likes of 1e-12 keep an exponent."""
    rounded = f"{value:.{digits}g}"
    if not math.isfinite(value) or abs(value) < 1e-6:
        return rounded
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{Decimal(rounded):,f}"


def format_gbps(gbps: float | None) -> str:
    if gbps is None:
        return "unknown"
    if gbps >= 1000:
        return f"{gbps:,.0f}"
    decimals = 1 if gbps >= 1 else 3
    return f"{round(gbps, decimals):g}"

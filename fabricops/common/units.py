"""Shares and rates, as people type and read them."""

from fabricops.common.errors import InputError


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


def format_gbps(gbps: float | None) -> str:
    if gbps is None:
        return "unknown"
    return f"{gbps:,.0f}" if gbps >= 1000 else f"{round(gbps, 1 if gbps >= 1 else 3):g}"

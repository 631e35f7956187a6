"""A column of numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Sequence

from fabricops.common.errors import InputError

MISSING = {"", "nan", "null", "none", "n/a", "#n/a", "na", "-", "undefined", "inf", "+inf", "-inf"}
QUANTITY = re.compile(
    r"([+-]?[\d.,]*\d[\d.,]*(?:e[+-]?\d{1,3})?)([a-z%µ][a-z/%µ]{0,11})?", re.IGNORECASE
)
GROUPING_SPACE = re.compile(r"[\s'’]")


class UnreadableNumberError(InputError):
    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


def is_number(text: str) -> bool:
    return len(text) < 60 and bool(QUANTITY.fullmatch(GROUPING_SPACE.sub("", text)))


def read_numbers(texts: Sequence[str]) -> list[float | None]:
    """None where a value is missing. The whole column decides what a comma or a point means."""
    digits: dict[int, str] = {}
    units: dict[str, int] = {}
    for index, text in enumerate(texts):
        if text.lower() in MISSING:
            continue
        match = QUANTITY.fullmatch(GROUPING_SPACE.sub("", text)) if len(text) < 60 else None
        if not match:
            raise UnreadableNumberError(f"'{text[:60]}' is not a number", index)
        digits[index] = match[1]
        units.setdefault(match[2] or "", index)
    if len(units) > 1:
        index = max(units.values())
        raise UnreadableNumberError(
            f"'{texts[index]}' is in another unit than the rest; export plain numbers", index
        )
    decimal = _decimal_mark(digits)
    return [
        _number(digits[index], decimal, index) if index in digits else None
        for index in range(len(texts))
    ]


def _is_grouped(text: str, mark: str) -> bool:
    return bool(re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+", text))


def _decimal_mark(digits: dict[int, str]) -> str:
    for text in digits.values():
        marks = re.findall("[.,]", text)
        if len(set(marks)) == 2 or (len(marks) == 1 and not _is_grouped(text, marks[0])):
            return marks[-1]
        if len(marks) > 1:
            return "." if marks[0] == "," else ","
    with_comma = [index for index, text in digits.items() if "," in text]
    if with_comma and len(with_comma) < len(digits):
        index = with_comma[0]
        raise UnreadableNumberError(
            f"the comma in '{digits[index]}' could mark decimals or thousands; remove it", index
        )
    # Where every value has such a comma, the choice scales them all alike and changes no share and no time.
    return "," if with_comma else "."


def _number(text: str, decimal: str, index: int) -> float:
    grouping = "," if decimal == "." else "."
    whole, _, fraction = text.partition(decimal)
    try:
        if grouping in whole and not _is_grouped(whole, grouping):
            raise ValueError
        number = float(whole.replace(grouping, "") + (f".{fraction}" if fraction else ""))
    except ValueError:
        raise UnreadableNumberError(
            f"'{text}' is not written like the other numbers", index
        ) from None
    if not math.isfinite(number) or abs(number) > 1e100:
        raise UnreadableNumberError(f"'{text}' is too large", index)
    return number

"""Checking the PromQL that people type, so that it can stand inside a larger expression."""

import json
import re

import promql_parser

from fabricops.common.errors import InputError

MAX_QUERY_LENGTH = 2000
STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)|#[^\n]*""")
LABEL = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")


def bare(query: str) -> str:
    """Without comments, which would swallow whatever is written after them."""
    return STRING_OR_COMMENT.sub(lambda match: match[1] or "", query).strip()


def check_query(query: str) -> None:
    """Refuses a typo, and anything that does not give series."""
    if len(query) > MAX_QUERY_LENGTH or "\0" in query:
        raise InputError(f"A query is text of at most {MAX_QUERY_LENGTH:,} characters.")
    try:
        promql_parser.parse(bare(query))
    except ValueError as error:
        raise InputError(f"'{query[:80]}' is not PromQL: {error}") from None
    try:
        promql_parser.parse(f"count({bare(query)})")
    except ValueError:
        raise InputError(f"'{query[:80]}' must give series: not a range, a text or a bare number.") from None


def is_selector(query: str) -> bool:
    """A metric's name and labels, with nothing computed from them."""
    parsed = promql_parser.parse(bare(query))
    return isinstance(parsed, promql_parser.VectorSelector) and parsed.offset is None and parsed.at is None


def check_label(name: str) -> None:
    if not LABEL.fullmatch(name):
        raise InputError(f"'{name[:80]}' is not the name of a label, such as instance.")


def duration(seconds: float) -> str:
    whole = round(seconds)
    for unit, size in (("d", 86_400), ("h", 3600), ("m", 60)):
        if whole and whole % size == 0:
            return f"{whole // size}{unit}"
    return f"{whole}s"


def number(value: float) -> str:
    return f"{value:.12g}"


def string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

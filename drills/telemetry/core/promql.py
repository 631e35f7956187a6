"""Checking the PromQL that people type, so that it can stand inside a larger expression."""

import json
import re
from typing import Any

import promql_parser

from fabricops.common.errors import InputError
from fabricops.common.units import format_duration

MAX_QUERY_LENGTH = 2000
STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)|#[^\n]*""")
LABEL = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")


def bare(query: str) -> str:
    """Without comments, which would swallow whatever is written after them."""
    return STRING_OR_COMMENT.sub(lambda match: match[1] or "", query).strip()


def check_query(query: str, max_length: int = MAX_QUERY_LENGTH) -> None:
    """Refuses a typo, and anything that does not give series."""
    if len(query) > max_length or "\0" in query:
        raise InputError(f"A query is text of at most {max_length:,} characters.")
    try:
        promql_parser.parse(bare(query))
    except ValueError as error:
        raise InputError(f"'{query[:80]}' is not PromQL: {error}") from None
    try:
        promql_parser.parse(f"count({bare(query)})")
    except ValueError:
        raise InputError(
            f"'{query[:80]}' must give series: not a range, a text or a bare number."
        ) from None


def is_selector(query: str) -> bool:
    """A metric's name and labels, with nothing computed from them."""
    parsed = promql_parser.parse(bare(query))
    return (
        isinstance(parsed, promql_parser.VectorSelector)
        and parsed.offset is None
        and parsed.at is None
    )


def selectors(query: str) -> list[str]:
    """The raw metrics of the present that a query is computed from."""
    found = [
        node.vector_selector if isinstance(node, promql_parser.MatrixSelector) else node
        for node in _nodes(query)
    ]
    plain = [node for node in found if isinstance(node, promql_parser.VectorSelector)]
    return list(
        dict.fromkeys(_written(node) for node in plain if node.offset is None and node.at is None)
    )


def narrowed(selector: str, labels: dict[str, str]) -> str:
    """Only its series that have these labels."""
    more = [
        f"{name}={string(value)}"
        for name, value in labels.items()
        if LABEL.fullmatch(name) and name != "__name__"
    ]
    return _written(_nodes(selector)[0], *more)


def is_of_raw_counters(query: str) -> bool:
    """Each value is the rise between two scrapes, and no average over a window."""
    return {name for name, _ in _ranges(query)} == {"irate"}


def averaging_window_s(query: str) -> float:
    return max((seconds for name, seconds in _ranges(query) if name != "irate"), default=0)


def _ranges(query: str) -> list[tuple[str, float]]:
    """Each function of a range, and that range in seconds."""
    calls = (node for node in _nodes(query) if isinstance(node, promql_parser.Call))
    return [
        (call.func.name, argument.range.total_seconds())
        for call in calls
        for argument in call.args
        if isinstance(argument, promql_parser.MatrixSelector | promql_parser.SubqueryExpr)
        and argument.range
    ]


def _nodes(query: str) -> list[Any]:
    """Empty for what is not PromQL: Prometheus then says what is wrong."""
    nodes: list[Any] = []
    try:
        promql_parser.walk(promql_parser.parse(bare(query)), nodes.append)
    except ValueError:
        return []
    return nodes


def _written(selector: Any, *more: str) -> str:
    """The parser's own text leaves quotes and backslashes unescaped."""
    signs = {"Equal": "=", "NotEqual": "!=", "Re": "=~", "NotRe": "!~"}
    labels = [
        f"{each.name if LABEL.fullmatch(each.name) else string(each.name)}"
        f"{signs[str(each.op).rpartition('.')[2]]}{string(each.value)}"
        for each in selector.matchers.matchers
    ]
    inside = ",".join([*labels, *more])
    return (selector.name or "") + (f"{{{inside}}}" if inside else "")


def check_label(name: str) -> None:
    if not LABEL.fullmatch(name):
        raise InputError(f"'{name[:80]}' is not the name of a label, such as instance.")


def duration(seconds: float) -> str:
    return format_duration(round(seconds))


def number(value: float) -> str:
    return f"{value:.12g}"


def string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

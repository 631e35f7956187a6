"""What a panel asks of a metric. Prometheus answers it as PromQL, and the demo from made-up series."""

import json
import re
import statistics
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

from drills.overview.core.metrics import FILTER
from drills.telemetry.core import promql
from drills.telemetry.core.recovery import TracePoint

Labelled = list[tuple[dict[str, str], list[TracePoint]]]
TREND_STEP_S = 120
COMBINE: dict[str, Callable[[list[float]], float]] = {
    "max": max,
    "min": min,
    "sum": sum,
    "avg": statistics.fmean,
    "median": statistics.median,
}


class MetricQuestion(NamedTuple):
    metric: str
    combine: Literal["max", "min", "sum", "avg", "median"]
    by: tuple[str, ...] = ()
    # Labels, each with a regular expression. A series must match any one of them; with none, every series counts.
    among: tuple[tuple[str, str], ...] = ()
    # Only so many groups: the highest, or the lowest.
    most: int = 0
    lowest: bool = False
    # Only how many groups there are.
    counted: bool = False
    # How far back to go, for a trend.
    span_s: int = 0


class MetricAnswer(NamedTuple):
    series: Labelled
    query: str = ""
    # Why nothing could be read.
    problem: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def values(self) -> list[tuple[dict[str, str], float]]:
        return [(labels, samples[-1].value) for labels, samples in self.series]


def any_of(names: Iterable[str]) -> str:
    """A regular expression that both Python and Prometheus read."""
    return f"({'|'.join(map(re.escape, sorted(names)))})"


def as_promql(question: MetricQuestion, template: str, matchers: str) -> str:
    scopes = [
        f"{label}=~{json.dumps(pattern, ensure_ascii=False)}" for label, pattern in question.among
    ] or [""]
    filters = (",".join(filter(None, (matchers, scope))) for scope in scopes)
    either = " or ".join(f"({promql.bare(template).replace(FILTER, each)})" for each in filters)
    # One NaN would spoil a whole sum, and an infinity would take a place among the worst.
    finite, by = f"({either}) > -Inf < +Inf", f"by ({', '.join(dict.fromkeys(question.by))})"
    query = (
        f"quantile {by} (0.5, {finite})"
        if question.combine == "median"
        else f"{question.combine} {by} ({finite})"
    )
    if question.counted:
        return f"count({query})"
    if not question.most:
        return query
    function = "bottomk" if question.lowest else "topk"
    return f"{function}({question.most}, {query})"


def evaluate(
    question: MetricQuestion, series: Iterable[tuple[dict[str, str], float]]
) -> list[tuple[dict[str, str], float]]:
    """What Prometheus would make of these series at one moment."""
    patterns = [(label, cache(re.compile(pattern).fullmatch)) for label, pattern in question.among]
    groups: dict[tuple[tuple[str, str], ...], list[float]] = {}
    for labels, value in series:
        if not patterns or any(matches(labels.get(label, "")) for label, matches in patterns):
            groups.setdefault(
                tuple((name, labels[name]) for name in question.by if name in labels), []
            ).append(value)
    if question.counted:
        return [({}, len(groups))] if groups else []
    rows = [(dict(labels), COMBINE[question.combine](values)) for labels, values in groups.items()]
    return sorted(rows, key=lambda row: row[1], reverse=not question.lowest)[
        : question.most or None
    ]

"""Rules over metrics. Each is turned into PromQL once, so its alert, its guard and its trial cannot disagree."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from drills.telemetry.core import promql
from drills.telemetry.core.recovery import TracePoint
from fabricops.common.errors import InputError
from fabricops.common.units import format_number

WEEK_S = 7 * 86_400
# The median is taken over this many points: one an hour, for a week.
MEDIAN_POINTS = 168
# The labels that say where a series is measured. Others change as pods restart and jobs come and go.
HOST_LABELS = ("node", "nodename", "host", "hostname", "Hostname", "switch", "guid")
PART_LABELS = ("device", "port", "interface", "ifName", "gpu")
MAX_CONDITIONS = 4

CONGESTION = re.compile(r"pause|pfc|ecn|cnp|ce_pkts|prio\w*_marked", re.IGNORECASE)
# These name a failure of congestion control, and not its ordinary work.
CONGESTION_FAULT = re.compile(r"storm|watchdog|deadlock|ignored|mismatch", re.IGNORECASE)
CONGESTION_ADVICE = (
    "PFC or ECN above zero is not an alert: pauses and marks are how a lossless fabric handles ordinary bursts, so it "
    "would fire whenever a job runs. Compare it with its own median, or join it to a sign of harm such as step time."
)

Limit = Annotated[float, Meta(ge=-1e18, le=1e18)]


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    query: str
    direction: Literal["above", "below"] = "above"
    # Either a fixed limit, or a multiple of each series' own median.
    threshold: Limit | None = None
    times_median: Annotated[float, Meta(gt=0, le=1e9)] | None = None
    median_over_s: Annotated[int, Meta(ge=600, le=90 * 86_400)] = WEEK_S
    # The limit is never under this, so that a median of zero does not make every event an alert.
    floor: Limit | None = None
    # Judge the counter's rate, per second, over this long.
    rate_over_s: Annotated[int, Meta(ge=1, le=86_400)] | None = None

    @property
    def value(self) -> str:
        query = promql.bare(self.query)
        return (
            f"rate({query}[{promql.duration(self.rate_over_s)}])"
            if self.rate_over_s
            else f"({query})"
        )

    @property
    def limit(self) -> str:
        if self.times_median is None:
            return promql.number(self.threshold or 0)
        window = f"{promql.duration(self.median_over_s)}:{promql.duration(self.median_over_s / MEDIAN_POINTS)}"
        relative = f"{promql.number(self.times_median)} * quantile_over_time(0.5, ({self.value} > -Inf)[{window}])"
        return (
            f"({relative})"
            if self.floor is None
            else f"clamp_min({relative}, {promql.number(self.floor)})"
        )

    @property
    def met(self) -> str:
        return f"({self.value} {'>' if self.direction == 'above' else '<'} {self.limit})"

    @property
    def judged(self) -> str:
        """The series that have both a value and a limit. No comparison holds for NaN."""
        # A rate outlives its exporter by the length of its window; the counter itself does not.
        alive = f" and {promql.bare(self.query)}" if self.rate_over_s else ""
        return f"({self.value} - {self.limit} >= -Inf{alive})"

    def __str__(self) -> str:
        subject = (
            f"the {promql.duration(self.rate_over_s)} rate of {self.query}"
            if self.rate_over_s
            else self.query
        )
        if self.times_median is None:
            return f"{subject} is {self.direction} {format_number(self.threshold or 0)}"
        floor = "" if self.floor is None else f" (at least {format_number(self.floor)})"
        median = f"its {promql.duration(self.median_over_s)} median"
        return f"{subject} is {self.direction} {self.times_median:g} × {median}{floor}"


class Logic(Struct, frozen=True):
    """All the conditions, at once, on series that agree in the `match_on` labels."""

    conditions: list[Condition]
    match_on: list[str] = []
    least_series: int = 1

    def _together(self, parts: Sequence[str]) -> str:
        return f" and on({', '.join(self.match_on)}) ".join(parts)

    @property
    def firing(self) -> str:
        return self._together([condition.met for condition in self.conditions])

    @property
    def judged(self) -> str:
        """The series on which the rule could fire."""
        return self._together([condition.judged for condition in self.conditions])

    @property
    def watching(self) -> str:
        """One series while the rule could fire, and none while it is blind."""
        return f"count({self.judged}) >= {self.least_series}"

    @property
    def state(self) -> str:
        """One series: how many meet the rule. It is absent, and not zero, while there is no data."""
        return f"count({self.firing}) or 0 * ({self.watching})"


class Episode(NamedTuple):
    """In seconds since the Unix epoch."""

    series: str
    fired_at: float
    last_at: float


def check_logic(logic: Logic) -> None:
    if not 1 <= len(logic.conditions) <= MAX_CONDITIONS:
        raise InputError(f"A rule has 1 to {MAX_CONDITIONS} conditions.")
    for label in logic.match_on:
        promql.check_label(label)
    for condition in logic.conditions:
        _check_condition(condition)
    if all(map(_is_any_congestion, logic.conditions)):
        raise InputError(CONGESTION_ADVICE)


def episodes(met_at: Mapping[str, Sequence[float]], for_s: float, step_s: float) -> list[Episode]:
    """When each series had met the rule, without a break, for long enough."""
    found: list[Episode] = []
    for series, times in met_at.items():
        breaks = [
            index
            for index, at in enumerate(times)
            if index == 0 or at - times[index - 1] > 1.5 * step_s
        ]
        for first, after in zip(breaks, [*breaks[1:], len(times)], strict=False):
            if times[after - 1] - times[first] >= for_s:
                found.append(Episode(series, times[first] + for_s, times[after - 1]))
    return sorted(found, key=lambda episode: episode.fired_at)


def has_fired(states: Sequence[TracePoint], for_s: float) -> bool:
    """From samples of `Logic.state`. A gap does not end a spell: only a sample that is quiet does."""
    since = None
    for at, count in states:
        if not count:
            since = None
        elif since is None:
            since = at
        if since is not None and at - since >= for_s:
            return True
    return False


def _check_condition(condition: Condition) -> None:
    promql.check_query(condition.query)
    if (condition.threshold is None) == (condition.times_median is None):
        raise InputError(
            f"Give '{condition.query[:80]}' either a threshold or a multiple of its median."
        )
    if condition.rate_over_s and not promql.is_selector(condition.query):
        raise InputError(
            f"'{condition.query[:80]}' is not a plain counter. A reset is only seen in the counter itself, so give "
            "its name and labels, or write rate() inside the query."
        )
    if condition.times_median and condition.direction == "above" and condition.floor is None:
        raise InputError(
            f"Give '{condition.query[:80]}' a floor: any multiple of a median of zero is zero, and one event would "
            "fire it. A floor of 0 says that you mean this."
        )


def _is_any_congestion(condition: Condition) -> bool:
    # Label values are left out, unless they name the counter: a host may be called anything.
    names = re.sub(
        r'\b(?!(?:counter|type|stat|name|__name__)\b)\w+\s*[=!]~?=?\s*"[^"]*"',
        "",
        promql.bare(condition.query),
    )
    least_limit = condition.threshold if condition.times_median is None else condition.floor
    is_congestion = bool(CONGESTION.search(names)) and not CONGESTION_FAULT.search(names)
    return is_congestion and condition.direction == "above" and (least_limit or 0) <= 0


def without_successor(
    gone: Sequence[dict[str, str]], new: Sequence[dict[str, str]]
) -> list[dict[str, str]]:
    """A new series stands in for one that has gone only if it is measured in the same place."""
    successors = Counter(map(_place_of, new))
    left = []
    for labels in gone:
        place = _place_of(labels)
        if successors[place]:
            successors[place] -= 1
        else:
            left.append(dict(sorted(labels.items())))
    return left


def _place_of(labels: dict[str, str]) -> tuple[str, ...]:
    host = [labels.get(name, "") for name in HOST_LABELS]
    # A pod's `instance` is an address that it does not keep.
    instance = "" if any(host) or "pod" in labels else labels.get("instance", "")
    return instance, *host, *(labels.get(name, "") for name in PART_LABELS)

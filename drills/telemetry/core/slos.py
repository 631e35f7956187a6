"""Error budgets and burn rates. Time is cut into minutes, and each is good, bad or not measured."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from drills.telemetry.core import promql
from drills.telemetry.core.recovery import TracePoint
from fabricops.common.errors import InputError
from fabricops.common.units import format_share

MINUTE_S = 60
HOUR_S = 3600
DAY_S = 86_400
# A budget is not known from less than this, or from data that stops earlier than this.
LEAST_MEASURED_S = DAY_S / 2
LEAST_COVERAGE = 0.5
STALE_AFTER_S = 15 * MINUTE_S
MAX_BURNS = 6

Window = Annotated[int, Meta(ge=MINUTE_S, le=7 * DAY_S, multiple_of=MINUTE_S)]


class Indicator(NamedTuple):
    label: str
    # On which side of the threshold a minute is bad. None where the query itself gives the good share.
    bad_when: Literal["below", "above"] | None


INDICATORS = {
    "throughput": Indicator("Training throughput", "below"),
    "mfu": Indicator("Model FLOPs utilisation", "below"),
    "availability": Indicator("Job availability", None),
    "bus-bandwidth": Indicator("Collective bus bandwidth", "below"),
    "straggler-ratio": Indicator("Straggler ratio", "above"),
    "drops": Indicator("Drop-freeness", "above"),
}


class Burn(Struct, frozen=True, forbid_unknown_fields=True):
    """Fires while the budget burns over `factor` times too fast in both windows."""

    severity: Literal["page", "ticket"]
    factor: Annotated[float, Meta(gt=0, le=10_000)]
    short_s: Window
    long_s: Window

    def __str__(self) -> str:
        windows = f"{promql.duration(self.short_s)} and {promql.duration(self.long_s)}"
        return f"{self.severity} at {self.factor:g}× over {windows}"


PRESETS = {
    "default": [
        Burn("page", 14, 5 * MINUTE_S, HOUR_S),
        Burn("ticket", 3, 30 * MINUTE_S, 6 * HOUR_S),
    ],
    "workbook": [
        Burn("page", 14.4, 5 * MINUTE_S, HOUR_S),
        Burn("page", 6, 30 * MINUTE_S, 6 * HOUR_S),
        Burn("ticket", 1, 6 * HOUR_S, 3 * DAY_S),
    ],
}


class BurnState(Struct, frozen=True):
    burn: Burn
    state: Literal["firing", "quiet", "unknown"]
    # None where the window has no data.
    short_rate: float | None
    long_rate: float | None


class Budget(Struct, frozen=True):
    state: Literal["within", "spent", "unknown"]
    # Why it is unknown.
    reason: str = ""
    # The share of the budget that is left; negative once it is overspent.
    left: float | None = None
    bad_minutes: float = 0
    measured_minutes: int = 0
    burns: list[BurnState] = []

    @property
    def firing(self) -> list[Burn]:
        return [each.burn for each in self.burns if each.state == "firing"]

    @property
    def is_quiet(self) -> bool:
        return {each.state for each in self.burns} == {"quiet"}


def badness(kind: str, query: str, threshold: float | None) -> str:
    """PromQL for one series: 1 in a bad minute, 0 in a good one, and absent where there is no data or only NaN."""
    bad_when, query = INDICATORS[kind].bad_when, promql.bare(query)
    if bad_when is None:
        # A value outside 0 to 1, such as a percentage, is no share, and must not pass as a good one.
        return f"avg(1 - (({query}) >= 0 <= 1))"
    limit = promql.number(threshold or 0)
    return (
        f"max((({query}) < +Inf) < bool {limit})"
        if bad_when == "below"
        else f"max((({query}) > -Inf) > bool {limit})"
    )


def check_burns(burns: Sequence[Burn], objective: float, period_s: float) -> None:
    if not 1 <= len(burns) <= MAX_BURNS:
        raise InputError(f"An SLO has 1 to {MAX_BURNS} burn alerts.")
    for burn in burns:
        if not burn.short_s < burn.long_s <= period_s:
            raise InputError(
                f"In '{burn}' the long window must be longer than the short one, and within the period."
            )
        if burn.factor * (1 - objective) >= 1 - 1e-9:
            raise InputError(
                f"'{burn}' could never fire: with an objective of {format_share(objective)}, a total outage burns at "
                f"{1 / (1 - objective):.3g}×. Raise the objective, or give burn alerts of your own."
            )


def measure_budget(
    minutes: Sequence[TracePoint],
    now: float,
    objective: float,
    period_s: float,
    burns: Sequence[Burn],
) -> Budget:
    """`minutes` are samples of `badness`, in order. One that is missing earns no budget."""
    minutes = [minute for minute in minutes if now - period_s < minute.at <= now]
    states = [_burn_state(burn, minutes, now, objective) for burn in burns]
    if not minutes:
        return Budget("unknown", "Its query gives no data.", burns=states)
    bad, allowed_share = sum(minute.value for minute in minutes), round(1 - objective, 12)
    left = round(1 - bad / (allowed_share * len(minutes)), 9)
    doubt = _doubt(minutes, now)
    # No missing minute could make up for this many bad ones.
    if doubt and bad < allowed_share * period_s / MINUTE_S:
        return Budget("unknown", doubt, None, bad, len(minutes), states)
    return Budget("within" if left > 0 else "spent", "", left, bad, len(minutes), states)


def _doubt(minutes: Sequence[TracePoint], now: float) -> str:
    if now - minutes[-1].at > STALE_AFTER_S:
        return f"Its query has given no data for over {STALE_AFTER_S // MINUTE_S} minutes."
    if len(minutes) * MINUTE_S < LEAST_MEASURED_S:
        return f"Less than {LEAST_MEASURED_S / HOUR_S:g} hours have been measured."
    if len(minutes) * MINUTE_S < LEAST_COVERAGE * (now - minutes[0].at):
        return "Most minutes have no data."
    return ""


def _burn_state(
    burn: Burn, minutes: Sequence[TracePoint], now: float, objective: float
) -> BurnState:
    def rate(window_s: int) -> float | None:
        """Over the whole window, so that a blip among a few samples is still a blip."""
        inside = [
            minute.value
            for minute in minutes[-window_s // MINUTE_S :]
            if minute.at > now - window_s
        ]
        return round(sum(inside) / (window_s / MINUTE_S) / (1 - objective), 6) if inside else None

    short, long = rate(burn.short_s), rate(burn.long_s)
    if short is None or long is None:
        return BurnState(burn, "unknown", short, long)
    return BurnState(burn, "firing" if min(short, long) > burn.factor else "quiet", short, long)

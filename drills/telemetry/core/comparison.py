"""What follows from a baseline: how new results compare, and thresholds that its noise will not
trip.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from drills.telemetry.core.distributions import LEAST_FOR_SPREAD, Distribution, Quantity, Scope
from drills.telemetry.core.recovery import Normal
from fabricops.common.units import format_number, format_share

Standing = Literal["worse", "unknown", "within", "better"]
# Only "within" is a pass. "unlike" is within, but measured in another context.
ComparisonVerdict = Literal["worse", "unknown", "unlike", "within"]

# One band covers the noise; the second leaves room for the prediction to be a little wrong.
BANDS_OF_MARGIN = 2
LEAST_ABORT_AFTER_S = 5
SAMPLES_TO_ABORT = 3


# New results against a baseline.


class Deviation(Struct, frozen=True):
    quantity: Quantity
    scope: Scope
    name: str
    standing: Standing
    p50: float
    # The baseline's p50: of the same host, rail or path, or else of the fabric. None if it lacks the quantity.
    expected: float | None
    allowed_share: float | None
    message: str


class Comparison(Struct, frozen=True):
    verdict: ComparisonVerdict
    # The worst first.
    deviations: list[Deviation]
    # Those of the new results that stand out among their own peers.
    weak: list[Distribution]
    # How the two contexts differ.
    unlike: list[str]
    # Why the verdict cannot be better, and what could not be checked.
    caveats: list[str]
    # The hosts and rails that are worse or better than allowed, the worst first.
    moved: list[str] = []

    @property
    def worse(self) -> list[Deviation]:
        return [deviation for deviation in self.deviations if deviation.standing == "worse"]


def moved_places(deviations: Sequence[Deviation]) -> list[str]:
    moved = (
        each
        for each in deviations
        if each.scope in ("host", "rail") and each.standing in ("worse", "better")
    )
    return list(dict.fromkeys(f"{each.scope} {each.name}" for each in moved))


def silent_places(baseline: Sequence[Distribution], results: Sequence[Distribution]) -> list[str]:
    """What the baseline has and the results lack. A host that has died gives no figure at all."""
    heard = {(each.scope, each.name) for each in results}
    return [each.label for each in baseline if (each.scope, each.name) not in heard]


def deviations_of(
    baseline: Sequence[Distribution], results: Sequence[Distribution]
) -> list[Deviation]:
    order = ["worse", "unknown", "within", "better"]

    def worst_first(each: Deviation) -> tuple[int, float]:
        return order.index(each.standing), -each.quantity.shortfall(each.p50, each.expected or 0)

    return sorted(_deviations(baseline, results), key=worst_first)


def _deviations(
    baseline: Sequence[Distribution], results: Sequence[Distribution]
) -> Iterator[Deviation]:
    # What was weak when the baseline was taken is held to the fabric's standard, and not to its own.
    known = {(each.quantity, each.scope, each.name): each for each in baseline if not each.is_weak}
    for result in results:
        quantity = result.quantity
        place = (quantity, result.scope, result.name)
        normal = known.get(place) or known.get((quantity, "fabric", ""))
        if normal:
            standing, message = _judge(result, normal)
            # The tail of a pool is its weakest member, which is judged itself.
            if standing != "worse" and not result.is_pooled and _dips(result, normal):
                worst, usual = (format_number(each.tail, 4) for each in (result, normal))
                standing = "worse"
                message += f" But its worst 5% reach {worst}, and the baseline's only {usual}."
            yield Deviation(*place, standing, result.p50, normal.p50, normal.allowed_share, message)
        elif result.scope == "fabric":
            yield Deviation(
                *place, "unknown", result.p50, None, None, f"The baseline has no {quantity}."
            )


def _judge(result: Distribution, normal: Distribution) -> tuple[Standing, str]:
    quantity = result.quantity
    shortfall = quantity.shortfall(result.p50, normal.p50)
    share = f"{format_share(result.p50 / normal.p50)} of" if normal.p50 else "against"
    value = f"{format_number(result.p50, 4)} {quantity.unit}".strip()
    message = f"On {result.label}, {quantity} is {value}: {share} the baseline's {format_number(normal.p50, 4)}."
    if abs(shortfall) <= normal.allowed_share:
        return "within", message
    return "worse" if shortfall > 0 else "better", message


def _dips(result: Distribution, normal: Distribution) -> bool:
    """A median holds through a dip of up to half the values. The allowance is of the median, as a tail may be 0."""
    worse_by = (result.tail - normal.tail) * (1 if result.quantity.lower_is_better else -1)
    allowed = normal.allowed_share * max(abs(normal.p50), abs(normal.tail))
    return result.count >= LEAST_FOR_SPREAD and worse_by > allowed


# Abort thresholds and an envelope that a baseline's own noise will not trip.


class Proposal(Struct, frozen=True):
    """Each name is a field of the plan."""

    abort_below: float
    abort_after_s: float
    band_share: float


def propose(normal: Normal, expected_level: float, step_s: float) -> Proposal:
    """`expected_level` is the least throughput that the plan predicts, as a share of the baseline."""
    band_share = math.ceil(round(normal.band / normal.median * 100, 6)) / 100
    abort_below = (
        math.floor(round(min(expected_level, 1) * (1 - BANDS_OF_MARGIN * band_share) * 100, 6))
        / 100
    )
    return Proposal(
        max(abort_below, 0.01), max(LEAST_ABORT_AFTER_S, SAMPLES_TO_ABORT * step_s), band_share
    )

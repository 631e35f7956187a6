"""Measured load beside the capacity that would be left. Load that was not read is never taken for none."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from topology.core.capacity.engine import Engine
from topology.core.capacity.wiring import Floats, Mask
from topology.core.cuts import TIERS, Cuts, Tier, cuts_of
from topology.core.fabric import MAY_BE_STATIC
from topology.core.failures import Scenario
from topology.core.safety.rule import WORST_ANSWER_FIRST, Answer

Direction = Literal["up", "down"]
DIRECTIONS: tuple[Direction, ...] = ("up", "down")


class Flow(msgspec.Struct, frozen=True, array_like=True):
    """Over one cut, in one direction. None where no link of it was read."""

    now_gbps: float | None
    # The most that its working links without a counter could carry besides. None where one has no rate.
    unread_gbps: float | None
    peak_gbps: float | None


NOT_READ = Flow(None, None, None)


class Load(msgspec.Struct, frozen=True):
    # The tiers and directions of which a counter has ever been read.
    measured: list[tuple[Tier, Direction]]
    # By a cut's key, one for each direction.
    flows: dict[str, tuple[Flow, Flow]]
    read_at: datetime | None
    # From then on, all that Prometheus has is in the peaks.
    peaks_since: datetime | None
    # Why the load now is not known.
    problem: str = ""


class Room(msgspec.Struct, frozen=True):
    """One place, in one direction. A rate of None is unknown."""

    tier: Tier
    direction: Direction
    where: str
    # Whether the load now fits. None where that is not judged: it loses nothing, is a whole tier, or is hosts' links.
    answer: Answer | None
    left_gbps: float | None
    now_gbps: float | None
    # Some of its links were not read, so `now_gbps` is only the least that it can be.
    is_partial: bool
    peak_gbps: float | None

    @property
    def peak_exceeds(self) -> bool:
        return (
            self.peak_gbps is not None
            and self.left_gbps is not None
            and self.peak_gbps > self.left_gbps
        )


class Headroom(msgspec.Struct, frozen=True):
    # The worst of the places'. None where no measured uplinks lose capacity.
    answer: Answer | None
    # For each tier and direction that is measured: the whole tier, and its tightest place.
    tiers: list[Room]
    tightest: list[Room]
    # Tiers of uplinks that lose capacity, and have no counter in that direction.
    unmeasured: list[tuple[Tier, Direction]]
    read_at: datetime | None
    peaks_since: datetime | None
    problem: str

    @property
    def rooms(self) -> list[Room]:
        """Tier by tier, from the top."""
        return sorted([*self.tiers, *self.tightest], key=lambda room: -TIERS.index(room.tier))


class Left(NamedTuple):
    """For each cut. The two differ only where the routing is not stated."""

    gbps: Floats
    at_most_gbps: Floats


def headroom(
    engine: Engine,
    load: Load,
    base: Scenario,
    steps: Sequence[Scenario],
    others: Iterable[Sequence[Scenario]] = (),
) -> Headroom:
    """At the worst of the `steps`, while each of the `others` has its worst wave out. Each scenario includes `base`."""
    cuts, others, routing = cuts_of(engine), list(others), engine.fabric.routing
    left, is_reduced, is_idle = _left_beside(cuts, base, steps, others, is_static=False)
    at_most = left
    if routing in MAY_BE_STATIC:
        crowded, is_crowded, _ = _left_beside(cuts, base, steps, others, is_static=True)
        left, is_reduced = np.minimum(left, crowded), is_reduced | is_crowded
    bounds = Left(left, at_most if routing == "not-stated" else left)
    tiers, tightest, unmeasured = list[Room](), list[Room](), list[tuple[Tier, Direction]]()
    for tier in TIERS:
        rows = [row for row, cut in enumerate(cuts.all) if cut.tier == tier]
        places = [row for row in rows[1:] if is_reduced[row]] or [
            row for row in rows[1:] if not is_idle[row]
        ]
        is_judged = tier != "host" and bool(is_reduced[rows[1:]].any())
        for direction in DIRECTIONS if rows else ():
            if (tier, direction) in load.measured:
                tiers += _tightest(cuts, load, bounds, rows[:1], direction, is_judged=False)
                tightest += _tightest(cuts, load, bounds, places, direction, is_judged=is_judged)
            elif is_judged:
                unmeasured.append((tier, direction))
    answer = min(
        (room.answer for room in tightest if room.answer),
        key=WORST_ANSWER_FIRST.index,
        default=None,
    )
    return Headroom(
        answer, tiers, tightest, unmeasured, load.read_at, load.peaks_since, load.problem
    )


def _left_beside(
    cuts: Cuts,
    base: Scenario,
    steps: Sequence[Scenario],
    others: Sequence[Sequence[Scenario]],
    *,
    is_static: bool,
) -> tuple[Floats, Mask, Mask]:
    """With which cuts the steps reduce, and which are idle."""
    before = cuts.left_gbps(base, is_static=is_static)
    left, is_reduced, is_relieved = _least_left(cuts, before, steps, is_static)
    for waves in others:
        loss = np.maximum(before - _least_left(cuts, before, waves, is_static)[0], 0)
        left = np.maximum(left - loss, 0)
    return left, is_reduced, (is_relieved & ~is_reduced) | (before == 0)


def _least_left(
    cuts: Cuts, before: Floats, steps: Sequence[Scenario], is_static: bool
) -> tuple[Floats, Mask, Mask]:
    """With which cuts some step reduces under load, and which it relieves of their load."""
    least = np.full_like(before, np.inf) if steps else before
    is_reduced, is_relieved = np.zeros((2, len(before)), dtype=bool)
    for step in steps:
        left = cuts.left_gbps(step, is_static=is_static)
        is_less = (left < before) | (np.isnan(left) & ~np.isnan(before))
        is_free = cuts.relieved(step, left, is_less)
        least = np.minimum(least, np.where(is_free, before, left))
        is_reduced, is_relieved = is_reduced | (is_less & ~is_free), is_relieved | is_free
    return least, is_reduced, is_relieved


def _tightest(
    cuts: Cuts, load: Load, bounds: Left, rows: list[int], direction: Direction, *, is_judged: bool
) -> Iterator[Room]:
    left, at_most = bounds

    def flow_of(row: int) -> Flow:
        flow = load.flows.get(cuts.all[row].key, (NOT_READ, NOT_READ))[DIRECTIONS.index(direction)]
        return Flow(None, None, flow.peak_gbps) if load.problem else flow

    def order(row: int) -> tuple[int, float]:
        flow = flow_of(row)
        answer = _answer(flow, left[row], at_most[row]) if is_judged else "go"
        gbps = max(flow.now_gbps or 0, (flow.peak_gbps or 0) if answer == "go" else 0)
        return WORST_ANSWER_FIRST.index(answer), -gbps / left[row] if left[row] > 0 else -math.inf

    if rows:
        row = min(rows, key=order)
        cut, flow = cuts.all[row], flow_of(row)
        yield Room(
            tier=cut.tier,
            direction=direction,
            where=cuts.describe(cut),
            answer=_answer(flow, left[row], at_most[row]) if is_judged else None,
            left_gbps=None if math.isnan(left[row]) else float(left[row]),
            now_gbps=flow.now_gbps,
            is_partial=flow.now_gbps is not None and flow.unread_gbps != 0,
            peak_gbps=flow.peak_gbps,
        )


def _answer(flow: Flow, left_gbps: float, at_most_gbps: float) -> Answer:
    if flow.now_gbps is None:
        return "unknown"
    if flow.now_gbps > at_most_gbps:
        return "no-go"
    return (
        "go"
        if flow.unread_gbps is not None and flow.now_gbps + flow.unread_gbps <= left_gbps
        else "unknown"
    )

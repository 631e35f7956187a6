"""Looks for few waves: by runs of well-ordered targets, then by first fit, then, for few targets, exactly."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain

from fabricops.common import progress
from topology.core.groups import grouped, interleaved
from topology.core.planner.checker import Checker
from topology.core.safety.equivalence import Equivalence

Waves = list[list[str]]

MAX_TARGETS_SOLVED_EXACTLY = 12
MAX_REFUSALS_PER_WAVE = 32
PLACING = "Placing targets in waves"
MAX_GUESSES = 3


class StuckError(Exception):
    """This target does not fit in a wave of its own."""

    def __init__(self, target: str) -> None:
        self.target = target


class _GaveUpError(Exception):
    pass


def fewest_waves(checker: Checker, targets: Sequence[str], at_least: int) -> tuple[Waves, int]:
    """The waves, and `at_least`, raised where the search has proven more."""
    progress.report(PLACING, 0, len(targets))
    orders = _orders(checker.rule.likeness, targets)
    hoped_for = math.ceil(len(targets) / at_least)
    if len(orders) > 1 and not checker.may_fit(orders[0][:hoped_for]):
        hoped_for = _put_best_first(checker, orders, hoped_for)
    best = _pack(checker, orders[0], hoped_for, fill=False)
    at_least = max(at_least, _twin_bound(checker, targets, best))
    attempts = [*((order, False) for order in orders[1:]), *((order, True) for order in orders)]
    for done, (order, fill) in enumerate(attempts):
        if len(best) > at_least and checker.may_search_on:
            progress.report("Trying other orders, for fewer waves", done, len(attempts))
            with suppress(_GaveUpError):
                best = _pack(checker, order, len(best[0]), fill=fill, to_beat=best)
    if len(best) > at_least and len(targets) <= MAX_TARGETS_SOLVED_EXACTLY:
        try:
            exact, proven = _solve_exactly(checker, targets)
        except _GaveUpError:
            return best, at_least
        return min(best, exact, key=len), len(exact) if proven else at_least
    return best, at_least


def _orders(likeness: Equivalence, targets: Sequence[str]) -> list[list[str]]:
    """Bundle by bundle, so that losses overlap; across the bundles; and across both bundles and the leaves served."""
    bundles = [
        interleaved(grouped(bundle, likeness.below)) for bundle in grouped(targets, likeness.bundle)
    ]
    aligned = list(chain.from_iterable(bundles))
    peers = grouped(aligned, likeness.below)
    staggered = interleaved(
        group[turn % len(group) :] + group[: turn % len(group)] for turn, group in enumerate(peers)
    )
    return [
        list(order)
        for order in dict.fromkeys(map(tuple, (aligned, interleaved(bundles), staggered)))
    ]


def _put_best_first(checker: Checker, orders: list[list[str]], guess: int) -> int:
    """The best order has the longest first wave. Returns about how long that is."""
    longest = _longest(checker.may_fit, orders[0], guess)
    for order in orders[1:]:
        if checker.may_fit(order[: longest + 1]) and longest < len(order):
            longest = _longest(checker.may_fit, order, longest + 1)
            orders.remove(order)
            orders.insert(0, order)
    return max(1, longest)


def _first_wave(checker: Checker, order: list[str], size: int) -> int:
    """A wave that fits is dear to prove, and one that does not improves the next guess."""
    for _ in range(MAX_GUESSES):
        size = max(1, _longest(checker.may_fit, order, size))
        if checker.fits(order[:size]):
            return size
        order = order[: size - 1]
        if not order:
            return 0
    return _longest(checker.fits, order, size)


def _pack(
    checker: Checker, order: list[str], size: int, *, fill: bool, to_beat: Waves | None = None
) -> Waves:
    """`size` is a guess at the first wave's. An attempt to beat a plan in hand is given up once it falls behind."""
    waves: Waves = []
    total = len(order)
    while order:
        if not to_beat:
            progress.report(PLACING, total - len(order), total)
        if to_beat and waves:
            room = (len(to_beat) - 1 - len(waves)) * max(map(len, to_beat + waves))
            if len(order) > room or not checker.may_search_on:
                raise _GaveUpError
        size = _first_wave(checker, order, size)
        if not size:
            raise StuckError(order[0])
        wave = _filled(checker, order[:size], order[size:]) if fill else order[:size]
        waves.append(wave)
        taken = set(wave)
        order = [target for target in order if target not in taken]
    return waves


def _longest(fits: Callable[[list[str]], bool], order: list[str], guess: int) -> int:
    """How many of the first targets fit in a wave. Strides away from the guess, then bisects."""
    fitting, failing = 0, len(order) + 1
    size, stride = min(guess, len(order)), 1
    while failing - fitting > 1:
        if fits(order[:size]):
            fitting, size = size, size + stride
        else:
            failing, size = size, size - stride
        stride *= 2
        if not fitting < size < failing:
            size = (fitting + failing) // 2
    return fitting


def _filled(checker: Checker, wave: list[str], candidates: list[str]) -> list[str]:
    twin = checker.rule.likeness.twin
    refused: set[str] = set()
    for target in candidates:
        if len(refused) >= MAX_REFUSALS_PER_WAVE or not checker.may_search_on:
            break
        if twin(target) in refused:
            continue
        if checker.fits([*wave, target]):
            wave.append(target)
        else:
            refused.add(twin(target))
    return wave


def _twin_bound(checker: Checker, targets: Sequence[str], waves: Waves) -> int:
    """If some k + 1 twins cannot be out together, none can, so n of them take at least n / k waves."""
    if checker.emptied(targets):
        return 1
    twin = checker.rule.likeness.twin
    twins = max(
        grouped(targets, lambda target: tuple(sorted(map(twin, checker.all_out([target]))))),
        key=len,
    )
    most = max(len(set(twins).intersection(wave)) for wave in waves)
    return (
        math.ceil(len(twins) / most)
        if most < len(twins) and checker.cannot_fit(twins[: most + 1])
        else 1
    )


def _solve_exactly(checker: Checker, targets: Sequence[str]) -> tuple[Waves, bool]:
    """The fewest waves, and whether every wave that was left out is proven not to fit."""
    proven = not checker.emptied(targets)

    def grown(wave: tuple[str, ...], candidates: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
        nonlocal proven
        for index, target in enumerate(candidates):
            if not checker.may_search_on:
                raise _GaveUpError
            if checker.fits(larger := (*wave, target)):
                yield from grown(larger, candidates[index + 1 :])
            else:
                proven &= checker.cannot_fit(larger)
        if checker.fits(wave):
            yield wave

    @cache
    def solve(left: tuple[str, ...]) -> Waves:
        if not left:
            return []
        plans = [
            [list(wave), *solve(tuple(target for target in left if target not in wave))]
            for wave in grown(left[:1], left[1:])
        ]
        if not plans:
            raise _GaveUpError
        return min(plans, key=len)

    return solve(tuple(targets)), proven

"""Maintenance limits: how many switches of a role may be out at once, whichever they are."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice, zip_longest

import msgspec

from topology.core import refs
from topology.core.capacity.engine import Engine
from topology.core.fabric import SWITCH_TIERS
from topology.core.failures import INTACT, Scenario
from topology.core.groups import grouped, interleaved
from topology.core.safety.equivalence import Equivalence
from topology.core.safety.partial import Partial
from topology.core.safety.reasons import explain
from topology.core.safety.reserve import evaluation_budget
from topology.core.safety.rule import Outcome, SafetyRule
from topology.core.verdict import DEFAULT_FLOOR
from topology.core.wording import counted, listed

# For each role, how many evaluations the proofs may take.
MAX_EVALUATIONS = 600
CORNERS_TRIED = 32


class Limit(msgspec.Struct, frozen=True):
    role: str
    # So many may be out, whichever they are.
    most_out: int
    # Always true, and always `most_out`: a limit holds only what is proven.
    proven: bool
    proven_up_to: int
    # A choice of one more that is not a go. Empty if none was found.
    breaking: tuple[str, ...]
    text: str


def maintenance_limits(
    engine: Engine,
    *,
    floor: float = DEFAULT_FLOOR,
    reserve: str | None = None,
    present: Scenario = INTACT,
) -> list[Limit]:
    """One limit for each role of switch, with no switch of another role out."""
    down = engine.failures.down(present.failed).devices
    limits = []
    for role in SWITCH_TIERS:
        working = [
            each for each in engine.fabric.devices if each.role == role and each.name not in down
        ]
        names: list[str] = [each.failure_name for each in working]
        if names:
            rule = partial(SafetyRule, engine, names, floor=floor, reserve=reserve, present=present)
            limit = _limit(rule(), role, names)
            if not limit.most_out and len(names) <= engine.affordable_tables:
                # The static bound can be far under the tables, which the ranking and the gate go by.
                limit = _limit(rule(table_states=1), role, names)
            limits.append(limit)
    return limits


def _limit(rule: SafetyRule, role: str, names: list[str]) -> Limit:
    budget = min(MAX_EVALUATIONS, 2 * evaluation_budget(rule.engine) // 3)
    twins = grouped(names, rule.likeness.twin)
    orders = _harmful_orders(rule.likeness, names)
    cost = 1 + len(rule.reserve_classes)
    for count in range(1, len(names) + 1):
        affordable = max(0, budget - rule.evaluations) // cost
        every = list(islice(_choices(twins, count), affordable + 1))
        can_count = len(every) <= affordable
        for choice in chain((order[:count] for order in orders), every if can_count else ()):
            outcome = rule.judge(Scenario(failed=frozenset(choice)))
            if outcome.answer != "go":
                return _describe(rule, role, count - 1, rule.for_showing(outcome))
        if not can_count and not _is_bounded(rule, names, count, budget):
            return _describe(rule, role, count - 1, None, may_be_more=True)
    return _describe(rule, role, len(names), None)


def _is_bounded(rule: SafetyRule, names: list[str], count: int, budget: int) -> bool:
    """Any `count` switches lie in `count` groups. So it is enough that every part of any such groups is safe."""
    units = _units(rule.likeness, names)
    for number in range(count + 1, len(units) + 1):
        if rule.evaluations + 2 * math.comb(number, count) > budget:
            break
        # The first groups are the largest, so that a split which is too coarse fails at once.
        groups = [frozenset(chain.from_iterable(units[first::number])) for first in range(number)]
        waves = (frozenset[str]().union(*chosen) for chosen in combinations(groups, count))
        if all(rule.evaluations < budget and _is_safe_in_part(rule, wave) for wave in waves):
            return True
    return False


def _units(likeness: Equivalence, names: list[str]) -> list[list[str]]:
    """Switches that do little more harm together than alone, if there are several such groups."""
    planes = grouped(names, likeness.bundle)
    if likeness.tier(refs.name_of(names[0])) == SWITCH_TIERS["core"]:
        return [[name for name in across if name] for across in zip_longest(*planes)]
    return planes if len(planes) > 1 else [[name] for name in names]


def _is_safe_in_part(rule: SafetyRule, wave: frozenset[str]) -> bool:
    outcomes = Partial(rule, [wave], frozenset()).outcomes(seeks_no_go=False)
    return all(outcome.answer == "go" for outcome in outcomes)


def _choices(twins: Sequence[list[str]], count: int) -> Iterator[list[str]]:
    """Every way to choose `count` switches, where twins count as the same."""
    if not count:
        yield []
        return
    left = sum(map(len, twins))
    for index, group in enumerate(twins):
        left -= len(group)
        for taken in range(max(1, count - left), min(count, len(group)) + 1):
            yield from (
                group[:taken] + rest for rest in _choices(twins[index + 1 :], count - taken)
            )


def _harmful_orders(likeness: Equivalence, names: list[str]) -> list[list[str]]:
    """The first few of each order are a choice that tends to hurt."""
    peers = grouped(names, likeness.below)
    # The weakest stay up, because under ECMP they draw traffic that they cannot carry.
    strongest_first = [
        sorted(group, key=lambda name: _strength(likeness, name), reverse=True) for group in peers
    ]
    weakest = min(strongest_first, key=lambda group: _strength(likeness, group[-1]))
    staggered = interleaved([peers[0], peers[-1][::-1]]) if len(peers) > 1 else names[::-1]
    corners = [corner for corner in grouped(names, likeness.corner) if len(corner) > 1][
        :CORNERS_TRIED
    ]
    starts = [peers[0], peers[-1], weakest, staggered, *corners]
    return [list(dict.fromkeys([*start, *names])) for start in starts]


def _strength(likeness: Equivalence, name: str) -> tuple[float, float]:
    rates = likeness.rates(name)
    return min(rates, default=0), sum(rates)


def _describe(
    rule: SafetyRule,
    role: str,
    most_out: int,
    breaking: Outcome | None,
    *,
    may_be_more: bool = False,
) -> Limit:
    if most_out:
        text = f"At most {counted(most_out, role)} out at once: proven for any choice."
    elif may_be_more:
        text = f"It is not proven that every {role} may be out, even alone."
    else:
        text = f"Not every {role} may be out, even alone."
    if may_be_more:
        text += " For more, ask about the very switches, or plan waves."
    if breaking:
        reason = explain(breaking, rule.floor)
        text += f" With {listed(breaking.state.failed)} out, {reason[0].lower()}{reason[1:]}"
    choice = tuple(sorted(breaking.state.failed)) if breaking else ()
    return Limit(role, most_out, True, most_out, choice, text)

"""Maintenance limits: how many switches of a role may be out at once, whichever they are."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import msgspec

from topology.core.capacity.engine import Engine
from topology.core.fabric import SWITCH_TIERS
from topology.core.failures import INTACT, Scenario
from topology.core.groups import grouped, interleaved
from topology.core.safety.budget import evaluation_budget
from topology.core.safety.likeness import Likeness
from topology.core.safety.reasons import explain
from topology.core.safety.rule import Outcome, Rule, worst_of
from topology.core.verdict import DEFAULT_FLOOR
from topology.core.wording import counted, listed

# For each role, how many choices of switches a proof may take.
MAX_CHOICES = 300
NEIGHBOURS_TRIED = 4
CORNERS_TRIED = 32


class Limit(msgspec.Struct, frozen=True):
    role: str
    most_out: int
    # Whether `most_out` holds for any choice of switches, or only for those tried.
    proven: bool
    # So many may be out whichever they are: every choice was judged.
    proven_up_to: int
    # A choice of one more that is not a go. Empty if the search ended without one.
    breaking: tuple[str, ...]
    text: str


def maintenance_limits(
    engine: Engine, *, floor: float = DEFAULT_FLOOR, reserve: str | None = None, present: Scenario = INTACT
) -> list[Limit]:
    """One limit for each role of switch, with no switch of another role out."""
    down = engine.failures.down(present.failed).devices
    limits = []
    for role in SWITCH_TIERS:
        names = [each.failure_name for each in engine.fabric.devices if each.role == role and each.name not in down]
        if names:
            limits.append(_limit(Rule(engine, names, floor=floor, reserve=reserve, present=present), role, names))
    return limits


def _limit(rule: Rule, role: str, names: list[str]) -> Limit:
    budget = min(MAX_CHOICES, evaluation_budget(rule.engine) // 3)
    twins = grouped(names, rule.likeness.twin)
    orders = _harmful_orders(rule.likeness, names)
    cost = 1 + len(rule.reserve_classes)
    most_out = proven_up_to = 0
    worst: list[str] = []
    while most_out < len(names) and (not most_out or rule.evaluations < 2 * budget):
        count = most_out + 1
        affordable = max(0, budget - rule.evaluations) // cost if proven_up_to == most_out else 0
        every = list(islice(_choices(twins, count), affordable + 1))
        complete = len(every) <= affordable
        outcomes = []
        others = every if complete else _grown(rule.likeness, worst, names)
        for choice in chain((order[:count] for order in orders), others):
            outcomes.append(rule.judge(Scenario(failed=frozenset(choice))))
            if outcomes[-1].answer != "go":
                return _describe(rule, role, most_out, proven_up_to, rule.for_showing(outcomes[-1]))
        worst = sorted(worst_of(outcomes).state.failed)
        most_out = count
        proven_up_to = count if complete else proven_up_to
    return _describe(rule, role, most_out, proven_up_to, None)


def _choices(twins: Sequence[list[str]], count: int) -> Iterator[list[str]]:
    """Every way to choose `count` switches, where twins count as the same."""
    if not count:
        yield []
        return
    left = sum(map(len, twins))
    for index, group in enumerate(twins):
        left -= len(group)
        for taken in range(max(1, count - left), min(count, len(group)) + 1):
            yield from (group[:taken] + rest for rest in _choices(twins[index + 1 :], count - taken))


def _grown(likeness: Likeness, worst: list[str], names: list[str]) -> Iterator[list[str]]:
    """The worst choice so far, with one more switch that does the work of one of those."""
    for key in (likeness.corner, likeness.below):
        wanted = set(map(key, worst))
        near = (name for name in names if name not in worst and key(name) in wanted)
        yield from ([*worst, name] for name in islice(near, NEIGHBOURS_TRIED))


def _harmful_orders(likeness: Likeness, names: list[str]) -> list[list[str]]:
    """The first few of each order are a choice that tends to hurt."""
    peers = grouped(names, likeness.below)
    # The weakest stay up, because under ECMP they draw traffic that they cannot carry.
    strongest_first = [sorted(group, key=lambda name: _strength(likeness, name), reverse=True) for group in peers]
    weakest = min(strongest_first, key=lambda group: _strength(likeness, group[-1]))
    staggered = interleaved([peers[0], peers[-1][::-1]]) if len(peers) > 1 else names[::-1]
    corners = [corner for corner in grouped(names, likeness.corner) if len(corner) > 1][:CORNERS_TRIED]
    starts = [peers[0], peers[-1], weakest, staggered, *corners]
    return [list(dict.fromkeys([*start, *names])) for start in starts]


def _strength(likeness: Likeness, name: str) -> tuple[float, float]:
    rates = likeness.rates(name)
    return min(rates, default=0), sum(rates)


def _describe(rule: Rule, role: str, most_out: int, proven_up_to: int, breaking: Outcome | None) -> Limit:
    proven = proven_up_to == most_out
    if not most_out:
        text = f"Not every {role} may be out, even alone."
    elif proven:
        text = f"At most {counted(most_out, role)} out at once: proven for any choice."
    else:
        text = f"At most {counted(most_out, role)} out at once: true of the choices tried"
        text += f", and proven for any {proven_up_to}." if proven_up_to else ", not proven for all."
    if breaking:
        reason = explain(breaking, rule.floor)
        text += f" With {listed(breaking.state.failed)} out, {reason[0].lower()}{reason[1:]}"
    return Limit(role, most_out, proven, proven_up_to, tuple(sorted(breaking.state.failed)) if breaking else (), text)

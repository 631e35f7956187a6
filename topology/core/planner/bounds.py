"""A number of waves that no plan can beat, from the cuts around groups of hosts.

All-to-all at rate r sends r·h·(n − h)/(n − 1) out of any group of h hosts in n, and a cut around half of the hosts is
at least the bisection. So each cut has only so much capacity to spare, and each wave may take only that much of it.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from topology.core import refs
from topology.core.fabric import possible_routings
from topology.core.groups import grouped
from topology.core.planner.checker import Checker
from topology.core.safety.rule import SafetyRule
from topology.core.verdict import TOLERANCE


def lower_bound(checker: Checker, targets: Sequence[str]) -> int:
    emptied = checker.emptied(targets)
    if emptied:
        return math.ceil(len(emptied) / checker.most_emptied)
    rule, wanted = (
        checker.rule,
        {name: target for target in targets for name in checker.all_out([target])},
    )
    reserved = {name for twins in rule.reserve_classes for name in twins}
    bounds = (_waves_for_cut(rule, side, needed, wanted, reserved) for side, needed in _cuts(rule))
    return max(bounds, default=1)


def _cuts(rule: SafetyRule) -> Iterator[tuple[set[str], float]]:
    """The devices on one side of a cut, and the capacity that the floor needs across it."""
    fabric, floor = rule.engine.fabric, rule.floor - TOLERANCE
    healthy = rule.baseline(rule.present.emptied)
    # A plan holds under every routing that the fabric may have, so the highest rate must fit.
    rates = [
        rate for each in possible_routings(fabric.routing) if (rate := healthy.alltoall_gbps(each))
    ]
    rate, bisection = max(rates, key=lambda each: each.low, default=None), healthy.bisection_gbps
    hosts = set(fabric.hosts) - rule.engine.affected_hosts(rule.present).lost - rule.present.emptied
    if rate is None or bisection is None or len(hosts) < 2:
        return
    for top_tier in (1, 2):
        half: set[str] = set()
        in_half = 0
        for side in rule.likeness.parts(top_tier):
            inside = len(side & hosts)
            yield side, floor * rate.low * inside * (len(hosts) - inside) / (len(hosts) - 1)
            if inside and in_half + inside <= len(hosts) // 2:
                half |= side
                in_half += inside
        if in_half == len(hosts) // 2:
            yield half, floor * bisection.low


def _waves_for_cut(
    rule: SafetyRule,
    side: set[str],
    needed_gbps: float,
    targets: dict[str, str],
    reserved: set[str],
) -> int:
    """`targets` gives, for all that goes out, the target that it goes with."""
    # Each cable of the cut is charged to one failure that takes it down, so that the charges add up.
    charges: dict[str, float] = defaultdict(float)
    for device in side:
        for index, other, gbps in rule.likeness.cables(device):
            if other in side:
                continue
            if gbps is None:
                return 1
            takers = (
                refs.device_ref(other),
                rule.engine.fabric.links[index].failure_name,
                refs.device_ref(device),
            )
            charges[next((name for name in takers if name in targets), takers[0])] += gbps
    spare_gbps = sum(charges.values()) - needed_gbps
    reserve_charges = [gbps for name, gbps in charges.items() if name in reserved]
    if reserve_charges and sum(reserve_charges) > spare_gbps:
        # No wave can hold them all, so one is always left to fail.
        spare_gbps -= min(reserve_charges)
    together = grouped(filter(targets.__contains__, charges), targets.__getitem__)
    taken = sorted(sum(charges[name] for name in names) for names in together)
    most_at_once = bisect_right(list(accumulate(taken)), spare_gbps)
    if not most_at_once or not sum(taken):
        return 1
    return max(math.ceil(len(taken) / most_at_once), math.ceil(sum(taken) / spare_gbps))

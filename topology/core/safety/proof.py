"""Proves many states at once: every part of a wave, and whole groups of the reserved failures.

What can only fall as more goes out is judged with all of it out. The ECMP rate has a bound of its own. The static
rate has one only for the parts of a wave of spines on two tiers, which `Partial` applies.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest

from msgspec.structs import replace

from topology.core import refs
from topology.core.fabric import MAY_BE_STATIC
from topology.core.failures import Scenario
from topology.core.groups import grouped
from topology.core.safety.reserve import evaluation_budget
from topology.core.safety.rule import Outcome, SafetyRule, ServiceInstances, worst_of
from topology.core.verdict import is_under, share_left

# Up to this many reserved failures are judged one by one, which names the worst of them.
FEW_RESERVED = 32
# With more than this many, the planner gives up a little capacity to save judging them so.
MANY_RESERVED = 256
# How many reserved failures, or groups of them, a guess tries.
GUESS_FAILURES = 4
GUESS_GROUPS = 1

Bound = Callable[[Sequence[str]], Outcome | None]


class SafetyProof:
    """With `is_guess` it proves nothing: it tries only a few of the reserved failures."""

    def __init__(self, rule: SafetyRule, *, is_guess: bool = False) -> None:
        self.rule, self.is_guess = rule, is_guess
        self.routing = rule.engine.fabric.routing
        self.spans_parts = self.routing not in MAY_BE_STATIC

    def of_state(self, state: Scenario) -> Outcome:
        """As `SafetyRule.judge`, but the share of a go may be a bound."""
        rule, reserved = self.rule, self.rule.reserve_failures(state)
        if self.is_guess and len(reserved) > 4 * GUESS_FAILURES:
            suspects = [name for name in rule.suspects if name in reserved]
            return rule.judge(state, suspects + reserved[:: len(reserved) // GUESS_FAILURES])
        if (
            len(reserved) <= FEW_RESERVED
            or not self.spans_parts
            or rule.judge(state, ()).capacity_cause
        ):
            return rule.judge(state)
        outcomes, limit = [alone := rule.judge(state, ())], self._limit()
        for group, bounded in self._covered(
            reserved, lambda group: self._bounded(alone, group, state.failed)
        ):
            if rule.evaluations > limit:
                return replace(alone, capacity_cause="search-limit")
            outcomes.append(bounded or rule.judge(state, group))
            if outcomes[-1].capacity_cause:
                break
        else:
            return _together(outcomes)
        if outcomes[-1].about(None).answer == "no-go":
            return _together(outcomes)
        # What is left unjudged must not pass for a go where only the capacity check is overridden.
        return replace(_together(outcomes), services=rule.services_left(state, reserved))

    def of_every_part(self, whole: Outcome) -> Outcome | None:
        """For the capacity of every part of `whole.state` with any reserved failure: a go, or a no-go of the whole.

        None if neither is proven. `whole` is judged with no reserved failure.
        """
        if whole.capacity_cause or not self.spans_parts:
            return None
        whole, reserved = replace(whole, borrowed=False), self.rule.reserve_failures(whole.state)
        if not reserved:
            return self._keeping_ecmp(whole, (), frozenset())
        outcomes, limit = [whole], self._limit()
        for group, bounded in self._covered(
            reserved, lambda group: self._bounded(whole, group, frozenset())
        ):
            # A bracket may only need narrowing, or one failure may cost a service and no capacity.
            outcome = bounded or self.rule.judge(whole.state, group)
            if outcome.about(None).answer == "no-go":
                return outcome
            proven = bounded or self._keeping_ecmp(outcome, group, frozenset())
            if proven is None or self.rule.evaluations > limit:
                return None
            outcomes.append(proven)
        return _together(outcomes)

    def _limit(self) -> int:
        return self.rule.evaluations + 4 * evaluation_budget(self.rule.engine)

    def _covered(
        self, reserved: list[str], bound: Bound
    ) -> Iterator[tuple[list[str], Outcome | None]]:
        """Groups that hold all the reserved failures. One that has no bound is a single failure."""
        suspects = self.rule.suspects
        for name in [name for name in suspects if name in reserved]:
            yield [name], bound([name])
        groups = self._groups(reserved)[-GUESS_GROUPS if self.is_guess else 0 :]
        count, may_grow = 1, True
        while groups:
            group = list(chain.from_iterable(groups[:count]))
            bounded = bound(group)
            if bounded:
                yield group, bounded
            elif count > 1:
                count, may_grow = count // 2, False
                continue
            else:
                may_grow = False
                for part, bounded in _halves(group, bound):
                    if bounded is None and part[0] not in suspects:
                        suspects.appendleft(part[0])
                    yield part, bounded
            groups = groups[count:]
            count *= 2 if may_grow else 1

    def _groups(self, reserved: list[str]) -> list[list[str]]:
        """Failures that together do little more harm than one: the spines of a plane, or one core of each plane."""
        likeness = self.rule.likeness
        bundles = grouped(reserved, likeness.bundle)
        if all(
            refs.is_device(name) and likeness.tier(refs.name_of(name)) == 3 for name in reserved
        ):
            return [[name for name in across if name] for across in zip_longest(*bundles)]
        return bundles

    def _bounded(
        self, alone: Outcome, group: Sequence[str], certain: frozenset[str]
    ) -> Outcome | None:
        """A go with any one of `group` out as well. Of the state itself, only `certain` need be out."""
        rule = self.rule
        outcome = self._by_removal(alone, group) or rule.glance(alone.state.failing(group))
        if any(
            before.devices and not after.devices
            for before, after in zip(alone.services, outcome.services, strict=True)
        ):
            return None
        return self._keeping_ecmp(
            replace(outcome, state=alone.state, reserve_failure=group[0], borrowed=False),
            group,
            certain,
        )

    def is_dear(self, whole: Outcome) -> bool:
        """Whether bisection is so near the floor that a large reserve would have to be judged almost one by one."""
        reserved = self.rule.reserve_failures(whole.state)
        return len(reserved) > MANY_RESERVED and is_under(
            self._bisection_left(whole, reserved[-1:]), self.rule.floor
        )

    def _by_removal(self, alone: Outcome, group: Sequence[str]) -> Outcome | None:
        """Spares an evaluation. The bound on the ECMP rate, which must follow, shows that no host is harmed."""
        share = self._bisection_left(alone, group)
        if share is None or is_under(share, self.rule.floor):
            return None
        services = self.rule.services_left(alone.state.failing(group))
        return replace(
            alone, impact=replace(alone.impact, bisection_share=share), services=services
        )

    def _bisection_left(self, alone: Outcome, group: Sequence[str]) -> float | None:
        """A cable takes at most its rate from it, and a switch half of its own. None where more must be known."""
        rule, likeness = self.rule, self.rule.likeness
        healthy = rule.baseline(rule.scenario(alone.state).emptied)
        share, whole = alone.impact.bisection_share, healthy.bisection_gbps
        if self.routing != "ecmp" or healthy.storage_hosts or not (share and whole and whole.low):
            return None
        if not all(map(likeness.is_simple, group)):
            return None
        return (
            share
            - max(sum(likeness.rates(name)) / (2 if refs.is_device(name) else 1) for name in group)
            / whole.low
        )

    def _keeping_ecmp(
        self, outcome: Outcome, group: Sequence[str], certain: frozenset[str]
    ) -> Outcome | None:
        """The outcome with the least ECMP share that its parts and `group` can leave, if that is a go."""
        if outcome.capacity_cause:
            return None
        if self.routing == "adaptive":
            return outcome
        rule = self.rule
        rule.evaluations += 1
        base = rule.scenario(replace(outcome.state, failed=certain))
        least_gbps = rule.engine.least_ecmp_gbps(base, outcome.state.failed.union(group))
        healthy_gbps = rule.baseline(base.emptied).alltoall_ecmp_gbps
        if least_gbps is None or healthy_gbps is None:
            return None
        share = share_left(least_gbps, healthy_gbps)
        if is_under(share, rule.floor):
            return None
        impact = replace(outcome.impact, alltoall_share=share)
        if impact.storage_share is not None:
            least_gbps = rule.engine.least_storage_gbps(base, outcome.state.failed.union(group))
            share = share_left(least_gbps or 0, rule.baseline(base.emptied).storage_gbps or 0)
            if is_under(share, rule.floor):
                return None
            impact = replace(impact, storage_share=share)
        return replace(outcome, impact=impact)


def _halves(group: list[str], bound: Bound) -> Iterator[tuple[list[str], Outcome | None]]:
    """Of a group that has no bound."""
    if len(group) == 1:
        yield group, None
        return
    for half in (group[: len(group) // 2], group[len(group) // 2 :]):
        bounded = bound(half)
        yield from [(half, bounded)] if bounded else _halves(half, bound)


def _together(outcomes: list[Outcome]) -> Outcome:
    """The worst for capacity, with the fewest instances of each service."""
    by_service = zip(*(outcome.services for outcome in outcomes), strict=True)
    services: list[ServiceInstances] = [
        min(each, key=lambda left: len(left.devices)) for each in by_service
    ]
    return replace(worst_of(outcome.about(None) for outcome in outcomes), services=tuple(services))

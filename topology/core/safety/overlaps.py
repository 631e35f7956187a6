"""The combinations of a step with overlapping changes, each of which has one of its waves out, or none."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

from msgspec.structs import replace

from fabricops.common import progress
from topology.core.failures import Scenario
from topology.core.management import services_of
from topology.core.safety.partial import Partial
from topology.core.safety.proof import SafetyProof
from topology.core.safety.reserve import evaluation_budget
from topology.core.safety.rule import Outcome, SafetyRule

# Up to this many are judged one by one, which finds the worst of them.
FEW_COMBINATIONS = 16
# In a search for the lowest share, a bound will do that is this near to a state which was judged.
NEAR_ENOUGH = 0.01
# More combinations than this are reported in proportion: their number may not fit in 64 bits.
MOST_SHOWN = 1_000_000

# By the label of its change, the wave that is out.
Choice = dict[str, Scenario]


class OverlapCase(NamedTuple):
    outcome: Outcome
    labels: tuple[str, ...]
    whole: Scenario


class Overlaps:
    """Many combinations are proven at once, as parts of one outage that holds all their waves.

    Where that proof fails, one more change is fixed to each of its waves in turn, the most harmful first.
    """

    def __init__(
        self,
        rule: SafetyRule,
        own: Scenario,
        waves: dict[str, list[Scenario]],
        limit: int,
        *,
        seeks_lowest: bool,
    ) -> None:
        self.rule, self.own, self.waves, self.seeks_lowest = rule, own, waves, seeks_lowest
        self.budget, self.turns_left = evaluation_budget(rule.engine), limit
        self.proof = SafetyProof(rule)
        self.cases: list[OverlapCase] = []
        self.possible = self._count(list(waves))
        self.judged = 0
        self._is_no_go, self._lowest = False, 1.0
        self._services_lost: set[str] = set()

    def run(self) -> None:
        self._cover(0)
        self._search()
        self._confirm()

    def _confirm(self) -> None:
        """The static bound has covered many states. Those that last, with whole waves out, are worth their tables."""
        rule = self.rule
        if not rule.engine.affordable_checks:
            return
        lasting: dict[tuple[frozenset[str], frozenset[str]], OverlapCase] = {}
        for case in sorted(self.cases, key=lambda case: (bool(case.labels), case.outcome.severity)):
            if case.outcome.state == case.whole and not (self._is_no_go and case.labels):
                lasting.setdefault((case.whole.failed, case.whole.emptied), case)
        limit = rule.evaluations + rule.engine.affordable_checks
        for case in lasting.values():
            if rule.evaluations < limit and (outcome := rule.judge_by_tables(case.outcome)):
                self.cases.append(case._replace(outcome=outcome))

    def _search(self) -> None:
        if self.possible <= FEW_COMBINATIONS:
            for choice in islice(self._every_choice(), self.turns_left):
                if not choice or self.rule.evaluations < self.budget:
                    self._judge(choice)
                    self._cover(1)
            return
        self._judge({})
        # No bound spans states with different hosts in service, so changes that empty some are fixed first.
        self._visit(
            {},
            sorted(
                self.waves, key=lambda label: (not self._empties(label), -len(self.waves[label]))
            ),
        )

    def worst(self, service: str | None, *, alone: bool = False) -> OverlapCase:
        cases = [
            case._replace(outcome=case.outcome.about(service))
            for case in self.cases
            if not (alone and case.labels)
        ]
        if service is None:
            return min(cases, key=lambda case: (case.outcome.severity, len(case.labels)))
        return min(
            cases, key=lambda case: (len(case.outcome.services[0].devices), len(case.labels))
        )

    def _cover(self, count: int) -> None:
        self.judged += count
        if self.waves:
            total = min(self.possible, MOST_SHOWN)
            done = self.judged * total // self.possible
            progress.report("Judging it together with overlapping changes", done, total)

    def _every_choice(self) -> Iterator[Choice]:
        """The fewest changes first, so that a tie is blamed on no more of them than it takes."""
        for count in range(len(self.waves) + 1):
            for labels in combinations(self.waves, count):
                for chosen in product(*(self.waves[label] for label in labels)):
                    yield dict(zip(labels, chosen, strict=True))

    def _visit(self, choice: Choice, free: list[str]) -> bool:
        """Covers every combination that agrees with `choice`. True if that held with any part of it out, or none."""
        self.turns_left -= 1
        if self.turns_left < 0 or self.rule.evaluations >= self.budget:
            return False
        if self._is_settled(choice, free):
            self._cover(self._count(free))
            return True
        if not free:
            self._judge(choice)
            self._cover(1)
            return False
        label, *rest = free
        choices = sorted((choice | {label: wave} for wave in self.waves[label]), key=self._harm)
        proven = [self._visit(each, rest) for each in choices]
        if any(
            is_proven and not each[label].emptied
            for each, is_proven in zip(choices, proven, strict=True)
        ):
            self._cover(self._count(rest))
            return all(proven) and not self._empties(label)
        return self._visit(choice, rest) and all(proven)

    def _is_settled(self, choice: Choice, free: list[str]) -> bool:
        """Whether none of these combinations can change an answer."""
        rule = self.rule
        if self._is_no_go and len(self._services_lost) == len(services_of(rule.engine)):
            return True
        if any(map(self._empties, free)) or not (self._is_no_go or self.proof.spans_parts):
            return False
        names = (name for label in free for wave in self.waves[label] for name in wave.failed)
        union = rule.glance(self._whole(choice).failing(names))
        outcome = self._for_services(union) if self._is_no_go else self.proof.of_every_part(union)
        if (
            outcome is None
            or outcome.capacity_cause
            or not _lost_services(outcome) <= self._services_lost
        ):
            return False
        if (
            self.seeks_lowest
            and not self._is_no_go
            and (outcome.impact.share or 0) < self._lowest - NEAR_ENOUGH
        ):
            return False
        # Only a combination that can happen may be blamed for a lost service.
        if not outcome.service_lost:
            self.cases.append(OverlapCase(outcome, self._labels([*choice, *free]), union.state))
        return True

    def _for_services(self, union: Outcome) -> Outcome | None:
        """An admin may override a no-go for capacity, so the services still need their answers."""
        if union.hosts.lost:
            # An instance counts by the surviving hosts that it reaches, so fewer of them can make it count again.
            return None
        services = self.rule.services_left(union.state, self.rule.reserve_failures(union.state))
        return replace(union, capacity_cause=None, services=services)

    def _harm(self, choice: Choice) -> tuple[object, ...]:
        """Sorts the worst first. A no-go that it meets is kept, and blamed on no more changes than it takes."""
        outcome = self.rule.without_reserve(self._whole(choice)).about(None)
        self._lowest = min(self._lowest, outcome.impact.share or 0)
        if outcome.answer == "no-go" and not self._is_no_go:
            for label in list(choice):
                fewer = {other: wave for other, wave in choice.items() if other != label}
                if self.rule.without_reserve(self._whole(fewer)).about(None).answer == "no-go":
                    choice = fewer
            self._judge(choice)
        return outcome.severity

    def _judge(self, choice: Choice) -> None:
        whole = self._whole(choice)
        outages = [state.failed for state in (self.own, *choice.values())]
        partial = Partial(self.rule, outages, whole.emptied, reports_progress=not self.waves)
        for outcome in partial.outcomes():
            self.cases.append(OverlapCase(outcome, self._labels(list(choice)), whole))
            self._is_no_go |= outcome.about(None).answer == "no-go"
            self._lowest = min(self._lowest, outcome.impact.share or 0)
            self._services_lost |= _lost_services(outcome)

    def _whole(self, choice: Choice) -> Scenario:
        whole = self.own
        for wave in choice.values():
            whole = whole.failing(wave.failed).emptying(wave.emptied)
        return whole

    def _labels(self, labels: Sequence[str]) -> tuple[str, ...]:
        return tuple(label for label in self.waves if label in labels)

    def _empties(self, label: str) -> bool:
        return any(wave.emptied for wave in self.waves[label])

    def _count(self, labels: list[str]) -> int:
        return math.prod(len(self.waves[label]) + 1 for label in labels)


def _lost_services(outcome: Outcome) -> set[str]:
    return {left.service for left in outcome.services if not left.devices}

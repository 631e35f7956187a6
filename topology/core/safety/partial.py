"""The states that a wave passes through while its devices go out, and come back, one by one.

While no host is lost, bisection, the ideal rate and routability can only fall as more goes out, so the whole wave is
the worst state for them. The ECMP rate can rise: a weak path that is still up draws its equal part of the traffic.
So can the static rate, which turns on how the counts of ports and cables divide. The same goes for storage.

On two tiers the static rate has a bound. One more spine only gives every port more ways, so a cable carries the most
when all other spines of the wave are out. The whole wave, and the wave with one spine back, stand for all its parts.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product

import msgspec

from fabricops.common import progress
from topology.core import refs
from topology.core.fabric import MAY_BE_STATIC
from topology.core.failures import Scenario
from topology.core.groups import grouped, interleaved
from topology.core.safety.equivalence import Equivalence
from topology.core.safety.proof import SafetyProof
from topology.core.safety.reserve import evaluation_budget
from topology.core.safety.rule import Outcome, SafetyRule

# Up to this many evaluations, judging every state is about as quick as a bound, and gives the exact share.
FEW_EVALUATIONS = 16
# Where no bound holds, this many states are judged one by one, or one share of a search's budget if that is more.
MAX_PARTIAL_STATES = 64
BUDGET_SHARES = 16
# Samples only look for a no-go. This many of each sort are tried.
SAMPLES = 6
RANDOM_SHARES_OUT = (0.5, 0.75, 0.9)
CROWDING_SAMPLES = 48


class Partial:
    """The states in which some or all of each of the `waves` is out."""

    def __init__(
        self,
        rule: SafetyRule,
        waves: Sequence[frozenset[str]],
        emptied: frozenset[str],
        *,
        reports_progress: bool = False,
    ) -> None:
        self.rule, self.waves, self.reports_progress = rule, waves, reports_progress
        self.whole = Scenario(failed=frozenset[str]().union(*waves), emptied=emptied)
        # What carries no traffic can only do harm by being out, so it is out in every state that is judged.
        self.idle = rule.likeness.idle(self.whole.failed, emptied | rule.present.emptied)
        self.twins = grouped(
            sorted(self.whole.failed - self.idle),
            lambda name: (rule.likeness.twin(name), *(name in wave for wave in waves)),
        )
        # The state with nothing out is not one of the wave's.
        self.count = math.prod(len(twins) + 1 for twins in self.twins) - (not self.idle)
        self.has_static_bound = self.count > len(self.twins) + 1 and self._is_of_top_spines()
        if self.has_static_bound:
            self.count = len(self.twins) + 1
        self.matters = rule.engine.fabric.routing != "adaptive" and self.count > 1
        most_states = max(MAX_PARTIAL_STATES, evaluation_budget(rule.engine) // BUDGET_SHARES)
        self.can_be_counted = self.count <= (rule.table_states or most_states)

    def outcomes(self, *, seeks_no_go: bool = True) -> Iterator[Outcome]:
        """All are a go only if every state is. Without `seeks_no_go`, what is not proven is simply unknown."""
        proof = SafetyProof(self.rule)
        bounded = self._bounded(proof)
        if bounded:
            yield bounded
            return
        yield (whole := proof.of_state(self.whole))
        if not self.matters or whole.about(None).answer == "no-go":
            return
        if self.count > MAX_PARTIAL_STATES and (seeks_no_go or self.can_be_counted):
            likeness = self.rule.likeness
            samples = chain(
                self._samples(likeness), islice(self._crowding(likeness), CROWDING_SAMPLES)
            )
            yield from (tried := list(self._sampled(samples, whole)))
            if any(outcome.about(None).answer == "no-go" for outcome in tried):
                return
        if self.can_be_counted:
            yield from map(proof.of_state, self._states(self._every_part()))
        elif whole.capacity_cause is None:
            yield msgspec.structs.replace(
                whole, capacity_cause="partly-out", reserve_failure=None, borrowed=False
            )

    def guesses(self) -> Iterator[Outcome]:
        """From few of the reserved failures and of the states. One that is no go means: do not try `outcomes`."""
        proof = SafetyProof(self.rule, is_guess=True)
        if self.rule.reserve_classes and proof.is_dear(glanced := self.rule.glance(self.whole)):
            yield msgspec.structs.replace(glanced, capacity_cause="search-limit")
        elif bounded := self._bounded(proof):
            yield bounded
        elif self.matters and not self.can_be_counted:
            yield msgspec.structs.replace(
                self.rule.without_reserve(self.whole), capacity_cause="partly-out"
            )
        else:
            yield (whole := proof.of_state(self.whole))
            parts = (
                self._every_part()
                if self.count <= MAX_PARTIAL_STATES
                else self._samples(self.rule.likeness)
            )
            yield from self._sampled(parts, whole) if self.matters else ()

    def _is_of_top_spines(self) -> bool:
        rule = self.rule
        if (
            rule.engine.fabric.routing not in MAY_BE_STATIC
            or rule.by_tables
            or not rule.engine.has_two_plain_tiers
        ):
            return False
        names = self.whole.failed - self.idle
        are_devices = all(refs.is_device(name) and rule.likeness.is_simple(name) for name in names)
        return are_devices and all(rule.likeness.tier(refs.name_of(name)) == 2 for name in names)

    def _bounded(self, proof: SafetyProof) -> Outcome | None:
        evaluations = self.count * (1 + len(self.rule.reserve_classes))
        if not (self.matters and proof.spans_parts) or evaluations <= FEW_EVALUATIONS:
            return None
        return proof.of_every_part(self.rule.without_reserve(self.whole))

    def _sampled(self, parts: Iterable[frozenset[str]], whole: Outcome) -> Iterator[Outcome]:
        """Only with the reserved failure that was worst for the whole."""
        reserved = [whole.reserve_failure] if whole.reserve_failure else []
        return (
            self.rule.judge(state, reserved if self.rule.reserve_classes else None)
            for state in self._states(parts)
        )

    def _states(self, parts: Iterable[frozenset[str]]) -> Iterator[Scenario]:
        states = (
            Scenario(failed=out, emptied=self.whole.emptied)
            for out in (part | self.idle for part in parts)
            if out != self.whole.failed and all(out & wave for wave in self.waves if wave)
        )
        if self.reports_progress:
            return progress.counting("Judging the states with only some targets out", list(states))
        return states

    def _every_part(self) -> Iterator[frozenset[str]]:
        if self.has_static_bound:
            yield from (self.whole.failed - {twins[-1]} for twins in self.twins)
            return
        for counts in product(*(range(len(twins), -1, -1) for twins in self.twins)):
            yield frozenset(
                chain.from_iterable(
                    twins[:count] for twins, count in zip(self.twins, counts, strict=True)
                )
            )

    def _samples(self, likeness: Equivalence) -> Iterator[frozenset[str]]:
        """States that leave one path to carry the traffic of many, and then a few at random."""
        whole = self.whole.failed
        names = sorted(whole)
        twins_out = Counter(map(likeness.twin, names))
        looks = {name: (likeness.rates(name), -twins_out[likeness.twin(name)]) for name in names}

        def weakest(groups: Iterable[list[str]]) -> list[list[str]]:
            by_look = {tuple(sorted(looks[name] for name in group)): group for group in groups}
            return [
                by_look[look]
                for look in sorted(by_look, key=lambda look: (look[0], -len(look)))[:SAMPLES]
            ]

        # Something of every wave stays out, or the state would belong to another combination.
        least = frozenset(min(wave) for wave in self.waves if wave)
        for corner in weakest(group for group in grouped(names, likeness.corner) if len(group) > 1):
            part = frozenset(sorted(corner, key=looks.__getitem__)[1:])
            yield part.union(min(wave) for wave in self.waves if wave and not wave & part)
        yield from (whole.difference(last) for last in weakest([name] for name in names))
        bundles = (group for group in grouped(names, likeness.bundle) if len(group) > 1)
        yield from (whole.difference(last) for last in weakest(bundles))
        yield least
        yield least.union(names[: len(names) // 2])
        dice = random.Random(0)
        yield from (
            least.union(dice.sample(names, int(share * len(names)))) for share in RANDOM_SHARES_OUT
        )

    def _crowding(self, likeness: Equivalence) -> Iterator[frozenset[str]]:
        """A bundle is up, and draws its full part of the traffic, while the others are out.

        It is up everywhere, or everywhere but in one pod, where what is left of it takes all that arrives.
        """
        whole = self.whole.failed
        bundles = {
            likeness.bundle(group[0]): frozenset(group)
            for group in grouped(sorted(whole), likeness.bundle)
        }
        corners = sorted(grouped(sorted(whole), likeness.corner), key=len, reverse=True)
        narrowed = [
            (whole - bundles[likeness.bundle(corner[0])]).union(corner)
            for corner in corners
            if len(corner) < likeness.corner_sizes[likeness.corner(corner[0])]
        ]
        restored = [whole - bundle for bundle in bundles.values() if len(bundle) > 1]
        yield from dict.fromkeys(
            part for part in interleaved([narrowed, restored]) if part != whole
        )

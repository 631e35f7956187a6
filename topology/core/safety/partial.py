"""The states that a wave passes through while its devices go out, and come back, one by one.

While no host is lost, bisection, the ideal rate and routability can only fall as more goes out, so the whole wave is
the worst state for them. The ECMP rate can rise: a weak path that is still up draws its equal part of the traffic.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product

from topology.core.failures import Scenario
from topology.core.groups import grouped, interleaved
from topology.core.safety.likeness import Likeness
from topology.core.safety.rule import Outcome, Rule

MAX_PARTIAL_STATES = 64
# Of a wave with more states than that: how many samples of each sort are tried.
SAMPLES = 6
RANDOM_SHARES_OUT = (0.5, 0.75, 0.9)
CROWDING_SAMPLES = 48


class Partial:
    """The states short of a whole outage in which some of each of the `waves` is out."""

    def __init__(self, rule: Rule, waves: Sequence[frozenset[str]], emptied: frozenset[str]) -> None:
        self.rule, self.waves = rule, waves
        self.whole = Scenario(failed=frozenset[str]().union(*waves), emptied=emptied)
        self.twins = grouped(
            sorted(self.whole.failed), lambda name: (rule.likeness.twin(name), *(name in wave for wave in waves))
        )
        self.matters = rule.engine.fabric.routing == "ecmp"
        count = math.prod(len(twins) + 1 for twins in self.twins)
        self.exhaustive = not self.matters or count <= MAX_PARTIAL_STATES + 1

    def outcomes(self, whole: Outcome, *, hasty: bool = False) -> Iterator[Outcome]:
        """Samples are judged with the reserved failure that was worst for the whole, and not with every one."""
        if not self.matters:
            return
        likeness = self.rule.likeness
        samples = chain(self._samples(likeness), () if hasty else islice(self._crowding(likeness), CROWDING_SAMPLES))
        parts = self._every_part() if self.exhaustive else samples
        reserve_failures = None if self.exhaustive or not whole.reserve_failure else [whole.reserve_failure]
        for part in parts:
            if part != self.whole.failed and all(part & wave for wave in self.waves if wave):
                yield self.rule.judge(Scenario(failed=part, emptied=self.whole.emptied), reserve_failures)

    def _every_part(self) -> Iterator[frozenset[str]]:
        for counts in product(*(range(len(twins), -1, -1) for twins in self.twins)):
            yield frozenset(chain.from_iterable(twins[:count] for twins, count in zip(self.twins, counts, strict=True)))

    def _samples(self, likeness: Likeness) -> Iterator[frozenset[str]]:
        """States that leave one path to carry the traffic of many, and then a few at random."""
        whole = self.whole.failed
        names = sorted(whole)
        twins_out = Counter(map(likeness.twin, names))
        looks = {name: (likeness.rates(name), -twins_out[likeness.twin(name)]) for name in names}

        def weakest(groups: Iterable[list[str]]) -> list[list[str]]:
            by_look = {tuple(sorted(looks[name] for name in group)): group for group in groups}
            return [by_look[look] for look in sorted(by_look, key=lambda look: (look[0], -len(look)))[:SAMPLES]]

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
        yield from (least.union(dice.sample(names, int(share * len(names)))) for share in RANDOM_SHARES_OUT)

    def _crowding(self, likeness: Likeness) -> Iterator[frozenset[str]]:
        """A bundle is up, and draws its full part of the traffic, while the others are out.

        It is up everywhere, or everywhere but in one pod, where what is left of it takes all that arrives.
        """
        whole = self.whole.failed
        bundles = {likeness.bundle(group[0]): frozenset(group) for group in grouped(sorted(whole), likeness.bundle)}
        corners = sorted(grouped(sorted(whole), likeness.corner), key=len, reverse=True)
        narrowed = [
            (whole - bundles[likeness.bundle(corner[0])]).union(corner)
            for corner in corners
            if len(corner) < likeness.corner_sizes[likeness.corner(corner[0])]
        ]
        restored = [whole - bundle for bundle in bundles.values() if len(bundle) > 1]
        yield from dict.fromkeys(part for part in interleaved([narrowed, restored]) if part != whole)

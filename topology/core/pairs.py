"""The worst pairs of failures that a bounded search can find."""

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from itertools import chain, islice

import msgspec

from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT
from topology.core.figures import Figures
from topology.core.findings import Redundancy
from topology.core.groups import grouped, interleaved
from topology.core.safety.reserve import evaluation_budget
from topology.core.verdict import DEFAULT_FLOOR, WORST_FIRST, Impact, judge

Names = tuple[str, str]
# A device, standing for its uplinks; or a set of feeds.
RedundantSet = str | frozenset[str]

# Pairs of like failures are many. So many of each kind are taken before the search moves on.
PER_LOOK = 4
MAX_PAIRS = 2000


class Pair(msgspec.Struct, frozen=True):
    failures: Names
    impact: Impact
    alone: tuple[Impact, Impact]
    # How many other pairs that were tried are of the same kinds and do the same harm.
    alike: int


class PairSearch(msgspec.Struct, frozen=True):
    # Pairs that do more harm than either failure alone, the worst first.
    worst: tuple[Pair, ...]
    # Those with a worse verdict than either alone: what the sweep of single failures does not show.
    hidden: tuple[Pair, ...]
    pairs_tried: int
    pairs_possible: int
    exhaustive: bool


def worst_pairs(
    engine: Engine,
    sweep: Mapping[str, Figures] | None = None,
    *,
    floor: float = DEFAULT_FLOOR,
    budget: int | None = None,
    seconds: float = 30,
    most: int = 10,
) -> PairSearch:
    """Try up to `budget` pairs, the likeliest first, for about `seconds`. Without a `sweep`'s figures, one is run."""
    singles = dict(engine.sweep() if sweep is None else sweep)
    budget = min(MAX_PAIRS, evaluation_budget(engine) // 2) if budget is None else budget
    possible = math.comb(len(singles), 2)

    def judged(figures: Figures) -> Impact:
        return judge(figures, engine.healthy, engine.fabric.routing, floor)

    alone = {name: judged(figures) for name, figures in singles.items()}
    pairs = [
        Pair(names, judged(figures), (alone[names[0]], alone[names[1]]), alike=0)
        for names, figures in _evaluated(
            engine, islice(_Likely(engine, alone).pairs(), budget), seconds
        )
    ]
    harmful = [pair for pair in pairs if _harm(pair.impact) < min(map(_harm, pair.alone))]
    harmful.sort(key=lambda pair: (_harm(pair.impact), pair.failures))
    kind_of = engine.failures.kind_of
    groups = grouped(
        harmful,
        lambda pair: (*sorted(map(kind_of, pair.failures)), _harm(pair.impact), _hidden(pair)),
    )
    distinct = [msgspec.structs.replace(group[0], alike=len(group) - 1) for group in groups]
    hidden = tuple(filter(_hidden, distinct))
    return PairSearch(
        tuple(distinct[:most]), hidden[:most], len(pairs), possible, len(pairs) == possible
    )


def _evaluated(
    engine: Engine, pairs: Iterable[Names], seconds: float
) -> Iterator[tuple[Names, Figures]]:
    deadline = time.monotonic() + seconds
    for names in pairs:
        yield names, engine.evaluate(INTACT.failing(names))
        if time.monotonic() > deadline:
            return


def _harm(impact: Impact) -> tuple[float, ...]:
    return tuple(round(part, 6) for part in impact.severity)


def _hidden(pair: Pair) -> bool:
    rank = WORST_FIRST.index
    return pair.impact.verdict != "degraded" and rank(pair.impact.verdict) < min(
        rank(x.verdict) for x in pair.alone
    )


class _Likely:
    """Orders pairs by suspicion. Failures of one kind that do the same harm alone have the same look."""

    def __init__(self, engine: Engine, alone: dict[str, Impact]) -> None:
        self.failures = engine.failures
        self.redundancy = Redundancy(engine.failures)
        self.names = sorted(alone, key=lambda name: alone[name].severity)
        self.look = {name: (self.failures.kind_of(name), _harm(alone[name])) for name in self.names}
        # For each redundant set (a device's uplinks, or feeds), what each failure takes of it.
        self.takers: dict[RedundantSet, dict[str, Set[Hashable]]] = defaultdict(dict)
        self.sets_hit: dict[str, list[RedundantSet]] = {}
        for name in self.names:
            down = self.failures.down([name])
            taken: list[tuple[RedundantSet, Set[Hashable]]] = [
                *sorted(self.redundancy.uplinks_taken(down).items())
            ]
            taken += sorted(
                self.redundancy.feeds_taken(down).items(), key=lambda entry: sorted(entry[0])
            )
            self.sets_hit[name] = [key for key, _ in taken]
            for key, members in taken:
                self.takers[key][name] = members

    def pairs(self) -> Iterator[Names]:
        # The worst of each kind comes before the second worst of any.
        by_look = grouped(self.names, self.look.get)
        looks = interleaved(grouped(by_look, lambda group: self.look[group[0]][0]))
        mixed = chain.from_iterable(
            zip(self._neighbours(looks), self._strangers(looks), strict=False)
        )
        everything = (
            (first, second)
            for index, second in enumerate(self.names)
            for first in self.names[:index]
        )
        seen = set()
        for first, second in chain(
            self._by_turns(self._completing()), mixed, self._neighbours(looks), everything
        ):
            if first != second and frozenset((first, second)) not in seen:
                seen.add(frozenset((first, second)))
                yield first, second

    def _completing(self) -> Iterator[Names]:
        """Pairs that take the whole of a redundant set, which neither does alone."""
        for key, takers in self.takers.items():
            size = len(key) if isinstance(key, frozenset) else len(self.redundancy.uplinks[key])
            partly = {name: members for name, members in takers.items() if len(members) < size}
            for first, members in partly.items():
                if 2 * len(members) >= size:
                    yield from (
                        (first, second)
                        for second, rest in partly.items()
                        if len({*members, *rest}) == size
                    )

    def _neighbours(self, looks: list[list[str]]) -> Iterator[Names]:
        """Pairs that take from the same set, so that their losses add up."""
        for first, *_ in looks:
            for key in self.sets_hit[first][:1]:
                takers = self.takers[key]
                adding = [name for name, members in takers.items() if not members <= takers[first]]
                by_kind = grouped(adding, self.failures.kind_of)
                yield from ((first, second) for group in by_kind for second in group[:2])

    def _strangers(self, looks: list[list[str]]) -> Iterator[Names]:
        """Each look with each, and with itself."""
        for index, later in enumerate(looks):
            yield from ((earlier[0], later[-1]) for earlier in looks[: index + 1])

    def _by_turns(self, pairs: Iterable[Names]) -> list[Names]:
        groups = grouped(pairs, lambda names: frozenset(self.look[name] for name in names))
        widest_first = [sorted(group, key=self._breadth)[:PER_LOOK] for group in groups]
        return interleaved(sorted(widest_first, key=lambda group: self._breadth(group[0])))

    def _breadth(self, names: Names) -> tuple[int, Names]:
        return -sum(len(self.sets_hit[name]) for name in names), names

"""The safety rule, applied to one state of the fabric: no host harmed, and not under the floor."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal

import msgspec

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, Scenario
from topology.core.figures import Figures
from topology.core.groups import grouped
from topology.core.safety.budget import evaluation_budget
from topology.core.safety.likeness import Likeness
from topology.core.safety.reserve import reserve_names
from topology.core.verdict import Impact, is_under, judge

Answer = Literal["go", "no-go", "unknown"]
Cause = Literal["hosts-lost", "unroutable", "hosts-degraded", "floor", "rate-missing", "bracket", "search-limit"]
NO_GO_CAUSES: tuple[Cause, ...] = ("hosts-lost", "unroutable", "hosts-degraded", "floor")
WORST_CAUSE_FIRST: tuple[Cause | None, ...] = (*NO_GO_CAUSES, "rate-missing", "bracket", "search-limit", None)

# A thorough evaluation can take seconds. A bracket that is left open once these are spent gives "unknown".
THOROUGH_EVALUATIONS = 24
# One that settles nothing counts as this many, since the next is unlikely to do better.
FUTILE_COST = 6
# Reserved failures are tried in batches, the first of this size, and no more of them after a no-go.
FIRST_BATCH = 64


def answer_for(cause: Cause | None) -> Answer:
    if cause is None:
        return "go"
    return "no-go" if cause in NO_GO_CAUSES else "unknown"


class Outcome(msgspec.Struct, frozen=True):
    """What `state`, and then `reserve_failure`, add to the present faults."""

    state: Scenario
    reserve_failure: str | None
    impact: Impact
    cause: Cause | None
    # The most that the share can be; `impact.share` is the least.
    share_at_most: float | None
    lost: frozenset[str]
    degraded: frozenset[str]
    # Taken from a twin state: the figures hold, but the reserved failure and the limiting link may be the twin's.
    borrowed: bool = False

    @property
    def answer(self) -> Answer:
        return answer_for(self.cause)

    @property
    def severity(self) -> tuple[int, int, int, float]:
        """Sorts the worst first."""
        share = round(self.impact.share or 0, 9)
        return WORST_CAUSE_FIRST.index(self.cause), -len(self.lost), -len(self.degraded), share


def worst_of(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda outcome: outcome.severity)


class Rule:
    """Judges states made of the failures `in_play`, on top of the present faults. Twin states are judged once."""

    def __init__(
        self,
        engine: Engine,
        in_play: Iterable[str],
        *,
        floor: float,
        reserve: str | None = None,
        present: Scenario = INTACT,
    ) -> None:
        if not 0 <= floor <= 1:
            raise InputError(f"The floor is a share between 0 and 1, not {floor}.")
        self.engine, self.floor, self.present = engine, floor, present
        failures = engine.failures
        spare = reserve_names(failures, reserve) if reserve else []
        by_needs = any(name in failures.domains or name in failures.dependants for name in spare)
        self.likeness = Likeness(failures, present, in_play, by_needs=by_needs)
        self.reserve_classes = grouped(spare, self.likeness.twin)
        self.evaluations = 0
        self.thorough_left = THOROUGH_EVALUATIONS
        self.already = engine.affected_hosts(present)
        self._baselines: dict[tuple[frozenset[str], bool], Figures] = {}
        self._judged: dict[Hashable, Outcome] = {}

    def judge(self, state: Scenario, reserve_failures: Sequence[str] | None = None) -> Outcome:
        """The worst of the state alone and with each reserved failure."""
        twins = frozenset(Counter(map(self.likeness.twin, state.failed)).items())
        key = twins, state.emptied, None if reserve_failures is None else (state.failed, tuple(reserve_failures))
        outcome = self._judged.get(key) or self._judge(state, reserve_failures)
        if outcome.cause != "bracket" or self.thorough_left > 0:
            self._judged[key] = outcome
        return outcome if outcome.state == state else msgspec.structs.replace(outcome, state=state, borrowed=True)

    def for_showing(self, outcome: Outcome) -> Outcome:
        """The outcome with the names of its own state."""
        if not outcome.borrowed:
            return outcome
        self.renew_thorough_evaluations()
        return self._judge(outcome.state)

    def renew_thorough_evaluations(self) -> None:
        self.thorough_left = THOROUGH_EVALUATIONS

    def scenario(self, state: Scenario, reserve_failure: str | None = None) -> Scenario:
        scenario = self.present.failing(state.failed).emptying(state.emptied)
        return scenario.failing([reserve_failure]) if reserve_failure else scenario

    def baseline(self, emptied: frozenset[str], *, thorough: bool = False) -> Figures:
        """The fabric as designed, less the emptied hosts."""
        if not emptied and not thorough:
            return self.engine.healthy
        if (emptied, thorough) not in self._baselines:
            self._baselines[emptied, thorough] = self.engine.evaluate(Scenario(emptied=emptied), thorough=thorough)
        return self._baselines[emptied, thorough]

    def _judge(self, state: Scenario, reserve_failures: Sequence[str] | None = None) -> Outcome:
        if reserve_failures is None:
            reserve_failures = self.reserve_failures(state)
        outcomes = sorted(self._quick(state, reserve_failures), key=lambda outcome: outcome.severity)
        if outcomes[0].cause != "bracket":
            return outcomes[0]
        for index, outcome in enumerate(outcomes):
            if outcome.cause == "bracket":
                outcomes[index] = self._thorough(outcome)
                if outcomes[index].cause is not None:
                    break
        return worst_of(outcomes)

    def reserve_failures(self, state: Scenario) -> list[str]:
        """One of each set of twins that could still fail."""
        out = state.failed | self.present.failed
        firsts = (next((name for name in twins if name not in out), None) for twins in self.reserve_classes)
        return [name for name in firsts if name]

    def _quick(self, state: Scenario, reserve_failures: Sequence[str]) -> Iterator[Outcome]:
        scenario = self.scenario(state)
        self.evaluations += 1
        alone = self._outcome(state, None, self.engine.evaluate(scenario))
        yield alone
        outcomes, tried = [alone], 0
        while tried < len(reserve_failures) and all(outcome.answer != "no-go" for outcome in outcomes):
            if tried >= 4 * evaluation_budget(self.engine):
                yield msgspec.structs.replace(alone, cause="search-limit")
                return
            batch = reserve_failures[tried : 2 * tried + FIRST_BATCH]
            outcomes = [self._outcome(state, name, figures) for name, figures in self.engine.sweep(batch, scenario)]
            tried += len(batch)
            self.evaluations += len(batch)
            yield from outcomes

    def _thorough(self, outcome: Outcome) -> Outcome:
        if self.thorough_left <= 0:
            return outcome
        figures = self.engine.evaluate(self.scenario(outcome.state, outcome.reserve_failure), thorough=True)
        closer = self._outcome(outcome.state, outcome.reserve_failure, figures, thorough=True)
        self.thorough_left -= FUTILE_COST if closer.cause == "bracket" else 1
        return closer

    def _outcome(self, state: Scenario, extra: str | None, figures: Figures, *, thorough: bool = False) -> Outcome:
        scenario = self.scenario(state, extra)
        healthy, routing = self.baseline(scenario.emptied, thorough=thorough), self.engine.fabric.routing
        impact = judge(figures, healthy, routing, self.floor)
        lost = degraded = frozenset[str]()
        if figures.hosts_lost or figures.hosts_degraded:
            affected = self.engine.affected_hosts(scenario)
            lost = affected.lost - self.already.lost
            degraded = affected.degraded - self.already.degraded - self.already.lost
        pairs = (
            (figures.bisection_gbps, healthy.bisection_gbps),
            (figures.alltoall_gbps(routing), healthy.alltoall_gbps(routing)),
        )
        at_most = min((left.high / whole.low for left, whole in pairs if left and whole and whole.low), default=None)
        causes: dict[Cause, object] = {
            "hosts-lost": lost,
            "unroutable": not figures.routable,
            "hosts-degraded": degraded,
            "floor": is_under(at_most, self.floor),
            "rate-missing": impact.share is None,
            "bracket": is_under(impact.share, self.floor),
        }
        cause = next((cause for cause, applies in causes.items() if applies), None)
        return Outcome(state, extra, impact, cause, at_most, lost, degraded)

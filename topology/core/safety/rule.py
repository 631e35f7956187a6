"""The safety rule for one state of the fabric: no host harmed, no storage or service lost, and not under the floor."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, get_args

import msgspec

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.fabric import Routing, possible_routings
from topology.core.failures import INTACT, Scenario
from topology.core.figures import AffectedHosts, Figures
from topology.core.groups import grouped
from topology.core.management import surviving_instances
from topology.core.safety.equivalence import Equivalence
from topology.core.safety.reserve import evaluation_budget, reserve_names
from topology.core.verdict import Impact, apart_from, is_under, judge, kept_routes_share, share_left

Answer = Literal["go", "no-go", "unknown"]
WORST_ANSWER_FIRST: tuple[Answer, ...] = ("no-go", "unknown", "go")
Cause = Literal[
    "storage-lost",
    "hosts-lost",
    "unroutable",
    "hosts-degraded",
    "floor",
    "service-lost",
    "rate-missing",
    "routing-not-stated",
    "bracket",
    "kept-routes",
    "partly-out",
    "search-limit",
]
WORST_CAUSE_FIRST: tuple[Cause | None, ...] = (*get_args(Cause), None)
UNKNOWN_CAUSES: tuple[Cause, ...] = (
    "rate-missing",
    "routing-not-stated",
    "bracket",
    "kept-routes",
    "partly-out",
    "search-limit",
)

# A thorough evaluation can take seconds. A bracket that is left open once these are spent gives "unknown".
THOROUGH_EVALUATIONS = 24
# One that settles nothing counts as this many, since the next is unlikely to do better.
FUTILE_COST = 6
# Reserved failures are tried in batches, the first of this size, and no more of them after a no-go.
FIRST_BATCH = 64
SUSPECTS = 2


def answer_for(cause: Cause | None) -> Answer:
    if cause is None:
        return "go"
    return "unknown" if cause in UNKNOWN_CAUSES else "no-go"


class ServiceInstances(msgspec.Struct, frozen=True):
    """The devices of a service's instances, under the reserved failure that leaves the fewest."""

    service: str
    devices: tuple[str, ...]
    reserve_failure: str | None


class Outcome(msgspec.Struct, frozen=True):
    """What `state`, and then `reserve_failure`, add to the present faults."""

    state: Scenario
    reserve_failure: str | None
    impact: Impact
    # What speaks against it apart from the services. An admin may override one objection and not the other.
    capacity_cause: Cause | None
    # The most that the share can be; `impact.share` is the least.
    share_at_most: float | None
    hosts: AffectedHosts
    services: tuple[ServiceInstances, ...] = ()
    # Taken from a twin state: the figures hold, but the reserved failure and the limiting link may be the twin's.
    borrowed: bool = False
    kept_routes_share: float | None = None

    @property
    def service_lost(self) -> ServiceInstances | None:
        return next((left for left in self.services if not left.devices), None)

    @property
    def cause(self) -> Cause | None:
        if self.service_lost and answer_for(self.capacity_cause) != "no-go":
            return "service-lost"
        return self.capacity_cause

    @property
    def answer(self) -> Answer:
        return answer_for(self.cause)

    @property
    def failure_to_blame(self) -> str | None:
        """The reserved failure that belongs to `cause`."""
        lost = self.service_lost
        return (
            lost.reserve_failure if lost and self.cause == "service-lost" else self.reserve_failure
        )

    @property
    def severity(self) -> tuple[int, int, int, int, float]:
        """Sorts the worst first."""
        hosts, share = self.hosts, round(self.impact.share or 0, 9)
        rank = WORST_CAUSE_FIRST.index(self.cause)
        return rank, -len(hosts.storage_lost), -len(hosts.lost), -len(hosts.degraded), share

    def about(self, service: str | None) -> "Outcome":
        """Only what concerns this service or, for None, all but the services."""
        services = tuple(left for left in self.services if left.service == service)
        cause = self.capacity_cause if service is None else None
        return msgspec.structs.replace(self, capacity_cause=cause, services=services)


def worst_of(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=lambda outcome: outcome.severity)


class SafetyRule:
    """Judges states made of the failures `in_play`, on top of the present faults. Twin states are judged once.

    `table_states` is for how many states of a wave static routing is judged by the subnet manager's tables. Nothing is
    a twin then. The reserved failures have their tables too, if that many states can afford them.
    """

    def __init__(
        self,
        engine: Engine,
        in_play: Iterable[str],
        *,
        floor: float,
        reserve: str | None = None,
        present: Scenario = INTACT,
        table_states: int = 0,
    ) -> None:
        if not 0 <= floor <= 1:
            raise InputError(f"The floor is a share between 0 and 1, not {floor}.")
        self.engine, self.floor, self.present = engine, floor, present
        self.reserve, self.table_states, self.by_tables = reserve, table_states, table_states > 0
        failures = engine.failures
        spare = reserve_names(failures, reserve) if reserve else []
        self.reserve_by_tables = 0 < table_states * (1 + len(spare)) <= engine.affordable_tables
        by_needs = any(name in failures.domains or name in failures.dependants for name in spare)
        self.likeness = Equivalence(
            failures, present, in_play, by_needs=by_needs, all_unlike=self.by_tables
        )
        self.reserve_classes = grouped(spare, self.likeness.twin)
        self.evaluations = 0
        # The reserved failures that last stood in the way of a proof. They are tried first.
        self.suspects: deque[str] = deque(maxlen=SUSPECTS)
        self.thorough_left = THOROUGH_EVALUATIONS
        self._baselines: dict[tuple[frozenset[str], bool], Figures] = {}
        self._judged: dict[Hashable, Outcome] = {}

    def judge(self, state: Scenario, reserve_failures: Sequence[str] | None = None) -> Outcome:
        """The worst of the state alone and with each reserved failure."""
        twins = frozenset(Counter(map(self.likeness.twin, state.failed)).items())
        key = (
            twins,
            state.emptied,
            None if reserve_failures is None else (state.failed, tuple(reserve_failures)),
        )
        outcome = self._judged.get(key) or self._judge(state, reserve_failures)
        if outcome.capacity_cause != "bracket" or self.thorough_left > 0:
            self._judged[key] = outcome
        return (
            outcome
            if outcome.state == state
            else msgspec.structs.replace(outcome, state=state, borrowed=True)
        )

    def judge_by_tables(self, outcome: Outcome) -> Outcome | None:
        """The outcome's very state, with every reserved failure if that is affordable, or else with the worst.

        It does not hold for the state's twins. None where tables have no more to say.
        """
        if not self.engine.affordable_checks or self.reserve_by_tables:
            return None
        exact = SafetyRule(
            self.engine,
            outcome.state.failed,
            floor=self.floor,
            reserve=self.reserve,
            present=self.present,
            table_states=1,
        )
        reserved = exact.reserve_failures(outcome.state)
        if not exact.reserve_by_tables:
            worst = self.for_showing(outcome).reserve_failure
            reserved, exact.reserve_by_tables = [worst] if worst else reserved[:1], True
        found = exact._capacity(outcome.state, reserved)
        self.evaluations += exact.evaluations
        return msgspec.structs.replace(found, services=outcome.services)

    def without_reserve(self, state: Scenario) -> Outcome:
        return self.judge(state, () if self.reserve_classes else None)

    def glance(self, state: Scenario) -> Outcome:
        """The state alone, with no time spent on narrowing a bracket."""
        [outcome] = self._quick(state, ())
        return msgspec.structs.replace(outcome, services=self.services_left(state))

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
            self._baselines[emptied, thorough] = self.engine.evaluate(
                Scenario(emptied=emptied), thorough=thorough
            )
        return self._baselines[emptied, thorough]

    def _judge(self, state: Scenario, reserve_failures: Sequence[str] | None = None) -> Outcome:
        if reserve_failures is None:
            reserve_failures = self.reserve_failures(state)
        outcome = self._capacity(state, reserve_failures)
        if outcome.answer == "no-go" or outcome.cause == "search-limit":
            # The reserved failures were not all tried for capacity either, and there may be too many.
            reserve_failures = ()
        return msgspec.structs.replace(
            outcome, services=self.services_left(state, reserve_failures)
        )

    def services_left(
        self, state: Scenario, reserve_failures: Sequence[str] = ()
    ) -> tuple[ServiceInstances, ...]:
        if not self.engine.fabric.services:
            return ()
        fewest: dict[str, ServiceInstances] = {}
        for extra in (None, *reserve_failures):
            for service, instances in surviving_instances(
                self.engine, self.scenario(state, extra)
            ).items():
                if service not in fewest or len(instances) < len(fewest[service].devices):
                    fewest[service] = ServiceInstances(
                        service, tuple(each.device for each in instances), extra
                    )
        return tuple(fewest.values())

    def _capacity(self, state: Scenario, reserve_failures: Sequence[str]) -> Outcome:
        outcomes = sorted(
            self._quick(state, reserve_failures), key=lambda outcome: outcome.severity
        )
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
        firsts = (
            next((name for name in twins if name not in out), None)
            for twins in self.reserve_classes
        )
        return [name for name in firsts if name]

    def _quick(self, state: Scenario, reserve_failures: Sequence[str]) -> Iterator[Outcome]:
        scenario = self.scenario(state)
        self.evaluations += 1
        alone = self._outcome(
            state, None, self.engine.evaluate(scenario, any_order=not self.by_tables)
        )
        yield alone
        outcomes, tried = [alone], 0
        while tried < len(reserve_failures) and all(
            outcome.answer != "no-go" for outcome in outcomes
        ):
            if tried >= 4 * evaluation_budget(self.engine):
                yield msgspec.structs.replace(alone, capacity_cause="search-limit")
                return
            batch = reserve_failures[tried : 2 * tried + FIRST_BATCH]
            outcomes = [
                self._outcome(state, name, figures)
                for name, figures in self.engine.sweep(
                    batch, scenario, by_tables=self.reserve_by_tables
                )
            ]
            tried += len(batch)
            self.evaluations += len(batch)
            yield from outcomes

    def _thorough(self, outcome: Outcome) -> Outcome:
        if self.thorough_left <= 0:
            return outcome
        scenario = self.scenario(outcome.state, outcome.reserve_failure)
        figures = self.engine.evaluate(scenario, thorough=True, any_order=not self.by_tables)
        closer = self._outcome(outcome.state, outcome.reserve_failure, figures, thorough=True)
        self.thorough_left -= FUTILE_COST if closer.cause == "bracket" else 1
        return closer

    def _outcome(
        self, state: Scenario, extra: str | None, figures: Figures, *, thorough: bool = False
    ) -> Outcome:
        scenario = self.scenario(state, extra)
        healthy, routing = (
            self.baseline(scenario.emptied, thorough=thorough),
            self.engine.fabric.routing,
        )
        impact = judge(figures, healthy, routing, self.floor)
        hosts = AffectedHosts()
        if figures.harms_hosts:
            hosts = self.engine.affected_hosts(scenario, self.present)
            impact = apart_from(impact, hosts, self.floor)
        ceilings = {
            each: _share_at_most(impact, healthy, each) for each in possible_routings(routing)
        }
        at_most = max((share for share in ceilings.values() if share is not None), default=None)
        # A thorough evaluation may yet lift the adaptive share over the floor, but not the static one.
        fails_one_way = is_under(impact.by_routing.static, self.floor) or is_under(
            ceilings.get("adaptive"), self.floor
        )
        kept_share = kept_routes_share(figures, healthy)
        causes: dict[Cause, object] = {
            "storage-lost": hosts.storage_lost,
            "hosts-lost": hosts.lost,
            "unroutable": not figures.routable,
            "hosts-degraded": hosts.degraded,
            "floor": is_under(at_most, self.floor),
            "rate-missing": impact.share is None,
            "routing-not-stated": routing == "not-stated" and fails_one_way,
            "bracket": is_under(impact.share, self.floor),
            "kept-routes": is_under(kept_share, self.floor),
        }
        cause = next((cause for cause, applies in causes.items() if applies), None)
        return Outcome(state, extra, impact, cause, at_most, hosts, kept_routes_share=kept_share)


def _share_at_most(impact: Impact, healthy: Figures, routing: Routing) -> float | None:
    pairs = (
        (impact.figures.bisection_gbps, healthy.bisection_gbps),
        (impact.figures.alltoall_gbps(routing), healthy.alltoall_gbps(routing)),
    )
    shares = [
        share_left(left.high, whole.low) for left, whole in pairs if left and whole and whole.low
    ]
    if impact.storage_share is not None:
        shares.append(impact.storage_share)
    return min(shares, default=None)

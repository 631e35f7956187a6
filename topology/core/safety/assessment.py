"""May this step go now? Judged with present faults, overlapping changes and a reserve."""

import math
from collections.abc import Collection, Mapping, Sequence

import msgspec

from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import INTACT, FailureIndex, Scenario, whole_boxes
from topology.core.management import services_of
from topology.core.safety.overlaps import Overlaps
from topology.core.safety.reasons import explain, facts_of
from topology.core.safety.reserve import MAX_STATES_BY_TABLES
from topology.core.safety.rule import (
    WORST_ANSWER_FIRST,
    WORST_CAUSE_FIRST,
    Answer,
    Cause,
    Outcome,
    SafetyRule,
    answer_for,
)
from topology.core.verdict import Impact
from topology.core.wording import listed

# Failure names; or, for a wave that empties hosts first, a scenario with both.
Outage = Collection[str] | Scenario

MAX_COMBINATIONS = 20_000


class SafetyFinding(msgspec.Struct, frozen=True):
    """The worst that was found for one service or, where that is None, for the hosts, storage and capacity."""

    service: str | None
    answer: Answer
    reason: str
    cause: Cause | None
    together_with: tuple[str, ...]
    # The answer with no other change.
    answer_alone: Answer
    # The devices on which the service survives.
    instances: tuple[str, ...] = ()
    # The names and figures in the reason, where it objects.
    facts: tuple[str, ...] = ()


class SafetyAssessment(msgspec.Struct, frozen=True):
    """The answer, the reason and the cause are those of the worst of the `findings`."""

    # The first is for the hosts, storage and capacity.
    findings: tuple[SafetyFinding, ...]
    answer: Answer
    reason: str
    cause: Cause | None
    # Of the worst state for the hosts, storage and capacity.
    impact: Impact
    # The rest describes the state that `cause` was found in.
    together_with: tuple[str, ...]
    reserve_failure: str | None
    # Only the harm that is added to that of the present faults.
    hosts_lost: tuple[str, ...]
    hosts_degraded: tuple[str, ...]
    storage_lost: tuple[str, ...]
    # What is out in it, besides present faults and the reserved failure; less than all where a wave is partly out.
    out: tuple[str, ...]
    # The answer with no other change. If it is "go", waiting for the others is a remedy.
    answer_alone: Answer
    combinations_judged: int
    combinations_possible: int


def assess(
    engine: Engine,
    step: Collection[str],
    *,
    present: Scenario = INTACT,
    others: Mapping[str, Sequence[Outage]] = {},
    floor: float,
    reserve: str | None = None,
    emptied: Collection[str] = (),
    max_combinations: int = MAX_COMBINATIONS,
    seeks_lowest: bool = False,
) -> SafetyAssessment:
    """Judge `step` in the worst combination: each other change may have any one of its waves out, or none.

    The share of a go may be a bound that only just clears the floor, unless `seeks_lowest`.
    """
    own = _as_state(engine.failures, Scenario(failed=frozenset(step), emptied=frozenset(emptied)))
    waves = {}
    for label, outages in others.items():
        states = [_as_state(engine.failures, outage) for outage in outages]
        distinct = {(state.failed, state.emptied): state for state in states}
        if distinct:
            waves[label] = list(distinct.values())
    rule = rule_of_gate(engine, own, waves.values(), floor=floor, reserve=reserve, present=present)
    search = Overlaps(rule, own, waves, max_combinations, seeks_lowest=seeks_lowest)
    search.run()
    return _conclude(search)


def rule_of_gate(
    engine: Engine,
    own: Scenario,
    others: Collection[Sequence[Scenario]] = (),
    *,
    floor: float,
    reserve: str | None,
    present: Scenario,
) -> SafetyRule:
    """By tables, if they are affordable for every part of `own`, with any part of one wave of each of the `others`."""
    in_play = own.failed.union(*(wave.failed for waves in others for wave in waves))
    beside = math.prod(1 + sum(2 ** len(wave.failed) for wave in waves) for waves in others)
    states = max(1, min(2 ** len(in_play), 2 ** len(own.failed) * beside) - 1)
    return SafetyRule(
        engine,
        in_play,
        floor=floor,
        reserve=reserve,
        present=present,
        table_states=states if states <= min(MAX_STATES_BY_TABLES, engine.affordable_tables) else 0,
    )


def _as_state(failures: FailureIndex, outage: Outage) -> Scenario:
    if not isinstance(outage, Scenario):
        outage = Scenario(failed=frozenset(outage))
    if outage.slow_gbps:
        raise InputError("A change's outage names what is out. Give slow links as present faults.")
    failed = whole_boxes(failures.boxes, map(failures.canonical, outage.failed))
    return Scenario(failed=frozenset(failed), emptied=outage.emptied)


def _find(search: Overlaps, service: str | None) -> tuple[SafetyFinding, Outcome]:
    outcome, labels, whole = search.worst(service)
    outcome = search.rule.for_showing(outcome).about(service)
    cause = outcome.cause
    instances = outcome.services[0].devices if outcome.services else ()
    facts = (
        facts_of(outcome, search.rule.floor, labels, partly_out=outcome.state != whole)
        if cause
        else ()
    )
    if cause is None and search.judged < search.possible:
        cause, facts = "search-limit", ("combinations", str(search.possible))
        reason = (
            f"Only {search.judged:,} of the {search.possible:,} "
            "combinations with overlapping changes could be judged."
        )
    elif instances:
        reason = f"It survives on {listed(instances)}."
    else:
        reason = explain(outcome, search.rule.floor, labels, partly_out=outcome.state != whole)
    alone = search.worst(service, alone=True).outcome.answer
    return SafetyFinding(
        service, answer_for(cause), reason, cause, labels, alone, instances, facts
    ), outcome


def _conclude(search: Overlaps) -> SafetyAssessment:
    services = [service.name for service in services_of(search.rule.engine)]
    found = [_find(search, service) for service in (None, *services)]
    worst, outcome = min(found, key=lambda pair: WORST_CAUSE_FIRST.index(pair[0].cause))
    findings = tuple(finding for finding, _ in found)
    return SafetyAssessment(
        findings=findings,
        answer=worst.answer,
        reason=worst.reason,
        cause=worst.cause,
        impact=found[0][1].impact,
        together_with=worst.together_with,
        reserve_failure=outcome.failure_to_blame,
        hosts_lost=tuple(sorted(outcome.hosts.lost)),
        hosts_degraded=tuple(sorted(outcome.hosts.degraded)),
        storage_lost=tuple(sorted(outcome.hosts.storage_lost)),
        out=tuple(sorted(outcome.state.failed)),
        answer_alone=min(
            (finding.answer_alone for finding in findings), key=WORST_ANSWER_FIRST.index
        ),
        combinations_judged=search.judged,
        combinations_possible=search.possible,
    )

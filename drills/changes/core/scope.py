"""From the targets of a plan to its waves."""

from contextlib import suppress

import msgspec

from drills.changes.core.draining import Hosts, racks_of, repeats, sharing_hosts
from drills.changes.core.optics import sharing_optics
from drills.changes.core.waves import PlannedWave
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.optics import possible_twins
from topology.core.planner import ImpossiblePlanError, plan_waves

MAX_WAVES = 600


class ScopeFacts(msgspec.Struct, frozen=True):
    targets: list[str]
    present: Scenario
    floor: float
    reserve: str
    canary: bool
    may_harm_hosts: bool
    pulls_optics: bool = False
    # The hosts that it harms stay in service, so nothing is emptied with them.
    exposes_hosts: bool = False
    # The hosts of each job that a wave would have to wait for.
    jobs: tuple[Hosts, ...] = ()


class PlannedScope(msgspec.Struct, frozen=True):
    waves: list[PlannedWave]
    # As in a prediction.
    least_waves: int | None = None
    planner_refusal: str = ""


def plan_scope(engine: Engine, facts: ScopeFacts) -> PlannedScope:
    """The fewest waves; or more, if it is safe and empties each job, rack or host less often."""
    fewest = _planned(engine, facts, [])
    racks = racks_of(engine.fabric)
    units = [*racks, *facts.jobs]
    again = repeats(fewest.waves, units)
    if not again or facts.exposes_hosts or fewest.planner_refusal:
        return fewest
    # The canary stays one target.
    alone = as_waves(engine, facts, [[name] for name in facts.targets[facts.canary :]])
    for groups in dict.fromkeys(tuple(sharing_hosts(alone, each)) for each in (units, racks, [])):
        with suppress(ImpossiblePlanError):
            grouped = _planned(engine, facts, list(groups)) if groups else fewest
            if not grouped.planner_refusal and repeats(grouped.waves, units) < again:
                return PlannedScope(grouped.waves, fewest.least_waves)
    return fewest


def _planned(engine: Engine, facts: ScopeFacts, groups: list[tuple[str, ...]]) -> PlannedScope:
    optics = sharing_optics(engine.failures, facts.targets) if facts.pulls_optics else ()
    try:
        plan = plan_waves(
            engine,
            facts.targets,
            floor=facts.floor,
            reserve=facts.reserve or None,
            present=facts.present,
            canary=facts.canary,
            empty_hosts=facts.may_harm_hosts,
            whole_domains=not facts.exposes_hosts,
            together=[*optics, *groups],
        )
    except ImpossiblePlanError as refusal:
        if len(facts.targets) > MAX_WAVES:
            raise
        # The gate refuses these waves too, and an admin can then decide with its reasons in hand.
        return PlannedScope(
            as_waves(engine, facts, [[name] for name in facts.targets]),
            planner_refusal=str(refusal),
        )
    return PlannedScope(
        [PlannedWave(wave.targets, wave.hosts_to_empty) for wave in plan.waves], plan.lower_bound
    )


def as_waves(engine: Engine, facts: ScopeFacts, groups: list[list[str]]) -> list[PlannedWave]:
    """A wave for each group, whether or not it is safe."""
    if not facts.may_harm_hosts:
        return [PlannedWave(tuple(targets)) for targets in groups]
    lost_before = engine.affected_hosts(facts.present).lost

    def hosts_of(targets: list[str]) -> tuple[str, ...]:
        out = [
            *targets,
            *(possible_twins(engine.failures, targets) if facts.pulls_optics else ()),
        ]
        alone = engine.affected_hosts(Scenario(failed=frozenset(out)))
        together = engine.affected_hosts(facts.present.failing(out))
        harmed = (alone.lost | alone.degraded | together.lost) - lost_before
        return tuple(
            sorted(
                harmed
                if facts.exposes_hosts
                else engine.failures.nvlink.whole(harmed) - lost_before
            )
        )

    return [PlannedWave(tuple(targets), hosts_of(targets)) for targets in groups]

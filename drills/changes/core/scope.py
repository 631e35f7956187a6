"""From the targets of a plan to its waves."""

import msgspec

from drills.changes.core.waves import PlannedWave
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.planner import ImpossiblePlanError, plan_waves

MAX_WAVES = 600


class ScopeFacts(msgspec.Struct, frozen=True):
    targets: list[str]
    present: Scenario
    floor: float
    reserve: str
    canary: bool
    may_harm_hosts: bool


class PlannedScope(msgspec.Struct, frozen=True):
    waves: list[PlannedWave]
    # As in a prediction.
    least_waves: int | None = None
    planner_refusal: str = ""


def plan_scope(engine: Engine, facts: ScopeFacts) -> PlannedScope:
    try:
        plan = plan_waves(
            engine,
            facts.targets,
            floor=facts.floor,
            reserve=facts.reserve or None,
            present=facts.present,
            canary=facts.canary,
            empty_hosts=facts.may_harm_hosts,
        )
    except ImpossiblePlanError as refusal:
        if len(facts.targets) > MAX_WAVES:
            raise
        # The gate refuses these waves too, and an admin can then decide with its reasons in hand.
        return PlannedScope(as_waves(engine, facts, [[name] for name in facts.targets]), planner_refusal=str(refusal))
    return PlannedScope([PlannedWave(wave.targets, wave.hosts_to_empty) for wave in plan.waves], plan.lower_bound)


def as_waves(engine: Engine, facts: ScopeFacts, groups: list[list[str]]) -> list[PlannedWave]:
    """A wave for each group, whether or not it is safe."""
    if not facts.may_harm_hosts:
        return [PlannedWave(tuple(targets)) for targets in groups]
    lost_before = engine.affected_hosts(facts.present).lost

    def hosts_of(targets: list[str]) -> tuple[str, ...]:
        alone = engine.affected_hosts(Scenario(failed=frozenset(targets)))
        together = engine.affected_hosts(facts.present.failing(targets))
        return tuple(sorted((alone.lost | alone.degraded | together.lost) - lost_before))

    return [PlannedWave(tuple(targets), hosts_of(targets)) for targets in groups]

"""What follows from a plan and its fabric: the waves, the prediction, the risk and the steps."""

from collections.abc import Iterable
from datetime import timedelta

import msgspec

from drills.changes.core.draining import soonest_first
from drills.changes.core.prediction import PredictionFacts, Shortfall, predict, worst_shortfall
from drills.changes.core.scope import MAX_WAVES, PlannedScope, ScopeFacts, as_waves, plan_scope
from drills.changes.core.waves import PlannedWave, groups_of
from drills.changes.models import Change
from drills.changes.services import draining
from drills.changes.services.firmware import still_to_do
from drills.changes.services.planned import waves_at_worst
from drills.changes.services.steps import compile_steps
from fabricops.common.errors import InputError
from fabricops.common.hooks import Hook
from topology.core.failures import FailureIndex
from topology.models import Fabric
from topology.services.answers import Pending, ask, ask_each
from topology.services.state import FabricState, state_of

DRILL_RESULTS: Hook[[Fabric], Iterable[Shortfall]] = Hook()


# What real drills have shown of the model.


def shortfalls_for(change: Change) -> tuple[Shortfall, ...]:
    """A drill is not held to them: running it again is how they are cleared."""
    return () if change.is_drill else tuple(DRILL_RESULTS.gather(change.fabric))


class StillPlanningError(Exception):
    """A worker is planning the waves, and nothing was saved."""

    def __init__(self, pending: Pending) -> None:
        self.key, self.progress = pending.key, pending.progress


def work_out(change: Change, *, wait: bool) -> None:
    """Sets those fields. Call it outside any transaction: on a large fabric it takes seconds."""
    change.waves, change.steps, change.prediction, change.risk, change.scope_kind = (
        [],
        [],
        None,
        "",
        "",
    )
    if not change.targets:
        return
    state = state_of(change.fabric)
    failures = state.engine.failures
    planned = _planned(change, state, wait=wait)
    if len(waves := planned.waves) > MAX_WAVES:
        raise InputError(f"This takes {len(waves):,} waves, and the limit is {MAX_WAVES}.")
    change.waves, change.steps = msgspec.to_builtins(
        (waves, compile_steps(change, failures, waves))
    )
    kinds = {failures.kind_of(name) for wave in waves for name in wave.targets}
    change.scope_kind = kinds.pop() if len(kinds) == 1 else ""
    prediction = ask(predict, change.revision, prediction_facts(change, state))
    notes = {"least_waves": planned.least_waves, "planner_refusal": planned.planner_refusal}
    change.prediction = msgspec.to_builtins(prediction) | notes
    change.risk = "low" if change.simulated else prediction.risk


def prediction_facts(change: Change, state: FabricState) -> PredictionFacts:
    cordon = change.affected_hosts == Change.AffectedHosts.EMPTY
    return PredictionFacts(
        waves_at_worst(change, state), state.broken, state.jobs, change.fabric.floor, cordon
    )


def _floor_for_planning(change: Change, failures: FailureIndex, targets: list[str]) -> float:
    """The gate will cut the model's figure by what drills fell short, so the waves must leave that much more."""
    floor, shortfall = (
        change.effective_floor,
        worst_shortfall(failures, shortfalls_for(change), targets),
    )
    if shortfall is None or not floor:
        return floor
    return floor / max(floor, shortfall.factor)


def _planned(change: Change, state: FabricState, *, wait: bool) -> PlannedScope:
    engine = state.engine
    named: list[str] = [*engine.names.expand(change.targets)]
    targets = still_to_do(change, state, named)
    jobs, start = draining.occupants(change, state), draining.earliest_start(change)
    # One that ends within a wave costs little to wait for, and would only have the waves planned anew.
    soon = start + timedelta(minutes=change.minutes_per_device)
    facts = ScopeFacts(
        jobs=tuple(sorted(job.hosts for job in jobs if job.ends_at is None or job.ends_at > soon)),
        targets=targets,
        present=state.broken,
        floor=_floor_for_planning(change, engine.failures, targets),
        reserve=change.reserve,
        canary=change.canary,
        may_harm_hosts=change.affected_hosts != Change.AffectedHosts.PROTECT,
        pulls_optics=change.definition.may_pull_optics,
        exposes_hosts=change.affected_hosts == Change.AffectedHosts.EXPOSE,
    )
    if change.fixed_waves:
        if change.is_drill or not change.definition.takes_out:
            raise InputError("This plan has one wave, which cannot be moved.")
        skipped = set(named).difference(facts.targets)
        groups = groups_of(engine, change.fixed_waves, facts.targets, skipped, canary=change.canary)
        return PlannedScope(as_waves(engine, facts, groups))
    if not change.definition.takes_out:
        return PlannedScope([PlannedWave((), inspected=tuple(facts.targets))])
    if change.is_drill:
        return PlannedScope(as_waves(engine, facts, [facts.targets]))
    # Only the search through many targets is worth leaving to a worker.
    [planned] = ask_each(plan_scope, change.revision, [facts], wait=wait or len(facts.targets) == 1)
    if isinstance(planned, Pending):
        raise StillPlanningError(planned)
    canary, rest = planned.waves[: change.canary], planned.waves[change.canary :]
    return msgspec.structs.replace(planned, waves=[*canary, *soonest_first(rest, jobs, start)])

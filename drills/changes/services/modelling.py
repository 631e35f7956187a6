"""What follows from a plan and its fabric: the waves, the prediction, the risk and the steps."""

import msgspec

from drills.changes.core.prediction import PredictionFacts, predict
from drills.changes.core.scope import MAX_WAVES, PlannedScope, ScopeFacts, as_waves, plan_scope
from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change
from drills.changes.services.steps import compile_steps
from fabricops.common.errors import InputError
from topology.core.failures import Scenario
from topology.core.targets import expand_targets
from topology.services.answers import Pending, ask, ask_each
from topology.services.engines import engine_of
from topology.services.faults import present_faults
from topology.services.jobs import running_jobs


class StillPlanningError(Exception):
    """A worker is planning the waves, and nothing was saved."""

    def __init__(self, pending: Pending) -> None:
        self.key = pending.key


def work_out(change: Change, *, wait: bool) -> None:
    """Sets those fields. Call it outside any transaction: on a large fabric it takes seconds."""
    change.waves, change.steps, change.prediction, change.risk, change.scope_kind = [], [], None, "", ""
    if not change.targets:
        return
    failures = engine_of(change.revision).failures
    present = present_faults(change.fabric, failures)
    planned = _planned(change, present, wait=wait)
    if len(waves := planned.waves) > MAX_WAVES:
        raise InputError(f"This takes {len(waves):,} waves, and the limit is {MAX_WAVES}.")
    change.waves, change.steps = msgspec.to_builtins((waves, compile_steps(change, failures, waves)))
    kinds = {failures.kind_of(name) for wave in waves for name in wave.targets}
    change.scope_kind = kinds.pop() if len(kinds) == 1 else ""
    prediction = ask(predict, change.revision, prediction_facts(change, present))
    notes = {"least_waves": planned.least_waves, "planner_refusal": planned.planner_refusal}
    change.prediction = msgspec.to_builtins(prediction) | notes
    change.risk = "low" if change.simulated else prediction.risk


def prediction_facts(change: Change, present: Scenario) -> PredictionFacts:
    cordon = change.affected_hosts == Change.AffectedHosts.EMPTY
    return PredictionFacts(change.wave_list, present, running_jobs(change.fabric), change.fabric.floor, cordon)


def _planned(change: Change, present: Scenario, *, wait: bool) -> PlannedScope:
    engine = engine_of(change.revision)
    facts = ScopeFacts(
        targets=expand_targets(engine.failures, change.targets),
        present=present,
        floor=change.effective_floor,
        reserve=change.reserve,
        canary=change.canary,
        may_harm_hosts=change.affected_hosts != Change.AffectedHosts.PROTECT,
    )
    if not change.definition.takes_out:
        return PlannedScope([PlannedWave((), inspected=tuple(facts.targets))])
    if change.is_drill:
        return PlannedScope(as_waves(engine, facts, [facts.targets]))
    # Only the search through many targets is worth leaving to a worker.
    [planned] = ask_each(plan_scope, change.revision, [facts], wait=wait or len(facts.targets) == 1)
    if isinstance(planned, Pending):
        raise StillPlanningError(planned)
    return planned

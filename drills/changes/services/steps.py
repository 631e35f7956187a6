"""A change's steps: compiling them, and showing what each would send."""

from collections.abc import Callable
from typing import Any

import msgspec

from drills.changes.core.compiler import Compiler, StepSettings
from drills.changes.core.optics import cable_labels
from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change
from drills.changes.services.planned import renames_since_planning, waves_now
from drills.runbooks.core.driver import Driver
from drills.runbooks.core.steps import DriverStep, Step
from drills.runbooks.core.targets import order_for
from drills.runbooks.services.connectors import driver_for_readers, load_driver
from fabricops.accounts.models import Team
from fabricops.common.errors import InputError
from fabricops.common.secrets import masked_lines
from topology.core.drift.renames import follow
from topology.core.failures import FailureIndex
from topology.services.engines import engine_of
from topology.services.state import FabricState, state_of


class DryStep(msgspec.Struct, frozen=True):
    step: Step
    commands: list[str]


def compile_steps(change: Change, failures: FailureIndex, waves: list[PlannedWave]) -> list[Step]:
    """Refuses a target or an argument that the runbook or a driver cannot take."""
    _check_fit(change, failures, [name for wave in waves for name in wave.subjects])
    return _compiled(change, failures, waves, _skipped(change, waves))


def steps_now(change: Change, state: FabricState) -> list[dict[str, Any]]:
    """The approved steps. Where a target has been renamed since, they are written again in today's names."""
    failures, waves = state.engine.failures, waves_now(change, state)
    renames, planned = renames_since_planning(change, state), _skipped(change, change.wave_list)
    renamed = (follow(name, renames) for name in planned)
    # One that has been retired has no version to read.
    skipped = tuple(name for name in renamed if name in failures)
    if waves == change.wave_list and skipped == planned:
        return change.steps
    return msgspec.to_builtins(_compiled(change, failures, waves, skipped))


def _skipped(change: Change, waves: list[PlannedWave]) -> tuple[str, ...]:
    in_waves = {name for wave in waves for name in wave.subjects}
    return tuple(sorted(change.versions_before.keys() - in_waves))


def _compiled(
    change: Change, failures: FailureIndex, waves: list[PlannedWave], skipped: tuple[str, ...]
) -> list[Step]:
    names = [name for wave in waves for name in wave.subjects]
    compiler = Compiler(
        recipe=msgspec.convert(change, StepSettings, from_attributes=True),
        runbook=change.definition,
        labels=cable_labels(failures, names),
        find_operation=lambda connector, name: load_driver(connector).operation(name),
        find_team=_find_team,
        arguments=change.arguments,
        skipped=skipped,
    )
    steps = compiler.compile(waves)
    _describe(steps, failures, load_driver)
    return steps


def dry_run(change: Change) -> list[DryStep]:
    """Every command that the change would send. Nothing is touched."""
    state = state_of(change.fabric)
    targets = (name for wave in waves_now(change, state) for name in wave.claimed)
    if change.is_editable and all(name in state.engine.failures for name in targets):
        steps, failures = steps_now(change, state), state.engine.failures
    else:
        steps, failures = change.steps, engine_of(change.revision).failures
    described = _describe(msgspec.convert(steps, list[Step]), failures, driver_for_readers)
    return [DryStep(each.step, masked_lines(each.commands)) for each in described]


def _describe(
    steps: list[Step], failures: FailureIndex, load: Callable[[str], Driver]
) -> list[DryStep]:
    drivers = {
        name: load(name)
        for name in {step.connector for step in steps if isinstance(step, DriverStep)}
    }
    return [
        DryStep(
            step,
            drivers[step.connector].describe(order_for(step, failures))
            if isinstance(step, DriverStep)
            else [],
        )
        for step in steps
    ]


def _check_fit(change: Change, failures: FailureIndex, names: list[str]) -> None:
    runbook = change.definition
    if runbook.purpose != change.purpose:
        raise InputError(
            f"The runbook {runbook.name} is for {runbook.purpose}, and this plan is {change.purpose}."
        )
    if runbook.fabric not in (None, change.fabric.name):
        raise InputError(f"The runbook {runbook.name} is for the fabric {runbook.fabric}.")
    allowed = (
        set(engine_of(change.revision).names.expand(runbook.targets)) if runbook.targets else None
    )
    for name in names:
        if runbook.kinds and failures.kind_of(name) not in runbook.kinds:
            raise InputError(
                f"The runbook {runbook.name} is for {' or '.join(runbook.kinds)}, and not for {name}."
            )
        if allowed is not None and name not in allowed:
            raise InputError(
                f"The runbook {runbook.name} is only for {', '.join(runbook.targets)}."
            )


def _find_team(name: str) -> str | None:
    team = (
        Team.objects.filter(name__iexact=name).first() or Team.objects.filter(function=name).first()
    )
    return team.name if team else None

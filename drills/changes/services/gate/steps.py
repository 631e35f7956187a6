"""Can the steps be followed as they are written?"""

from collections.abc import Iterator

import msgspec

from drills.changes.core.optics import check_optics
from drills.changes.core.readiness import Check
from drills.changes.models import Change
from drills.changes.services.planned import waves_to_judge
from drills.runbooks.core.steps import Act, DriverStep, Handoff, Step, Task
from drills.runbooks.core.targets import order_for
from drills.runbooks.services.connectors import built_in_connectors, load_driver
from fabricops.accounts.models import Team
from fabricops.common.errors import InputError
from topology.core.drift.renames import follow
from topology.core.wording import listed
from topology.services.state import FabricState


def checks(change: Change, state: FabricState, only_wave: int | None) -> Iterator[Check]:
    steps = msgspec.convert(change.steps, list[Step])
    if change.definition.may_pull_optics:
        for _, wave in waves_to_judge(change, state, only_wave):
            yield from check_optics(state.engine.failures, wave.targets)
    yield from _refused_by_connectors(change, steps, state)
    yield from _renamed_while_running(change, state)
    yield from _flashed_while_isolated(steps)
    teams = {step.team for step in steps if isinstance(step, Handoff)}
    if teams:
        staffed = Team.objects.filter(name__in=teams, members__is_active=True).values_list(
            "name", flat=True
        )
        for team in sorted(teams.difference(staffed)):
            reason = f"The run will wait for {team} to acknowledge, and that team has no members."
            yield Check("handoff", "note", reason, "An admin can add one, under People and teams.")


def _refused_by_connectors(
    change: Change, steps: list[Step], state: FabricState
) -> Iterator[Check]:
    """Saving a plan asks its drivers too, but a stored plan may be older than what they now refuse."""
    if not change.is_editable:
        return
    failures = state.engine.failures
    # A wave may have thousands of ports, so one step stands for all that are like it.
    samples = {
        (step.connector, step.operation, frozenset(map(failures.kind_of, step.targets))): step
        for step in steps
        if isinstance(step, DriverStep)
        and step.connector not in built_in_connectors()
        and all(name in failures for name in step.targets)
    }
    reasons = set()
    for step in samples.values():
        try:
            load_driver(step.connector).describe(order_for(step, failures))
        except InputError as error:
            reasons.add(f"{step.connector} would refuse this plan. {error}")
    for reason in sorted(reasons):
        yield Check("connector", "no-go", reason, overridable=False)


def _flashed_while_isolated(steps: list[Step]) -> Iterator[Check]:
    """The topology does not say how a switch is managed, so this can only be a note."""
    is_out = has_worked = False
    for step in (step for step in steps if step.wave == 1):
        if isinstance(step, Act) and step.operation == "reboot" and has_worked:
            reason = "The work comes between the isolation and the reboot, when nothing managed in band can be reached."
            yield Check(
                "order-of-steps",
                "note",
                reason,
                "For such a switch, use the newest spine-firmware runbook.",
            )
            return
        is_out = is_out or (isinstance(step, Act) and step.is_outage)
        has_worked = has_worked or (is_out and isinstance(step, Task))


def _renamed_while_running(change: Change, state: FabricState) -> Iterator[Check]:
    """A run's commands and instructions hold the names that it started with, which may now be other devices'."""
    run = change.run
    if run is None or run.simulated or run.revision_id == state.revision.pk:
        return
    renames = state.renames_since(run.revision.number)
    ahead = {
        name
        for step in run.step_list[run.cursor :]
        if isinstance(step, Act)
        for name in step.targets
    }
    renamed = {name for name in ahead if follow(name, renames) != name}
    if renamed:
        reason = f"A capture has renamed {listed(renamed)} since the run began."
        yield Check(
            "names", "unknown", reason, "Abort the run, and plan the rest again.", overridable=False
        )

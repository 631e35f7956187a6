"""What changes add to a fabric's state, and their waves in today's names."""

from collections.abc import Iterator

import msgspec
from django.db.models import Q

from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change
from fabricops.common import clock
from topology.core.drift.renames import Renames
from topology.core.optics import possible_twins
from topology.core.state import PlannedWork
from topology.services.state import FabricState


def planned_work(state: FabricState) -> Iterator[PlannedWork]:
    ahead = Q(state="approved", window_end__gt=clock.now()) | Q(state="running")
    changes = state.fabric.changes.filter(ahead).select_related("run", "revision")
    for change in changes.defer("steps", "prediction").order_by("id"):
        waves = tuple(wave.scenario for wave in waves_ahead(change, state))
        for number, (start, end) in enumerate(change.windows_ahead):
            yield PlannedWork(
                change=change.pk,
                label=str(change),
                run=None if number else change.run_id,
                starts_at=start,
                ends_at=end,
                simulated=change.simulated,
                waves=waves,
            )


def renames_since_planning(change: Change, state: FabricState) -> list[Renames]:
    return (
        []
        if change.revision_id == state.revision.pk
        else state.renames_since(change.revision.number)
    )


def waves_now(change: Change, state: FabricState) -> list[PlannedWave]:
    """The plan keeps the names that were approved. The devices may have others by now."""
    renames = renames_since_planning(change, state)
    return [wave.following(renames) for wave in change.wave_list]


def waves_at_worst(change: Change, state: FabricState) -> list[PlannedWave]:
    """Pulling an optic may take its twin link too."""
    waves = waves_now(change, state)
    twins = [possible_twins(state.engine.failures, wave.targets) for wave in waves]
    if not (any(twins) and change.definition.may_pull_optics):
        return waves
    return [
        msgspec.structs.replace(wave, twins=links) for wave, links in zip(waves, twins, strict=True)
    ]


def waves_to_judge(
    change: Change, state: FabricState, only: int | None = None
) -> list[tuple[int, PlannedWave]]:
    """With their numbers: those that are not done, or only that one."""
    numbered = list(enumerate(waves_at_worst(change, state), 1))
    return numbered[change.waves_done :] if only is None else numbered[only - 1 : only]


def waves_ahead(change: Change, state: FabricState) -> tuple[PlannedWave, ...]:
    """The waves that it has out, or may yet take out."""
    ahead = waves_at_worst(change, state)[change.waves_done :]
    return tuple(ahead if change.run is None or change.run.is_going_forward else ahead[:1])

"""Does each wave leave enough capacity, also for the load that is measured now?"""

from collections.abc import Iterable, Iterator
from itertools import chain

from drills.changes.core.readiness import HEADINGS, Check, Stage, Status, being_worked_out
from drills.changes.core.wave_checks import (
    JobFacts,
    WaveFacts,
    check_headroom,
    check_jobs,
    check_wave,
)
from drills.changes.core.waves import PlannedWave
from drills.changes.models import Change
from drills.changes.services.gate.neighbours import Neighbours
from drills.changes.services.modelling import shortfalls_for
from drills.changes.services.planned import waves_to_judge
from topology.core.failures import Scenario
from topology.core.inventory_gaps import inventory_gaps
from topology.core.refs import kind_of
from topology.core.subnets import unplaced_managers
from topology.core.wording import counted
from topology.models import Fabric
from topology.services.answers import Pending, ask_each
from topology.services.state import FabricState
from topology.services.whatif import headroom_of

# Gathers what each wave is judged on.


def checks(
    change: Change,
    stage: Stage,
    state: FabricState,
    others: Neighbours,
    only_wave: int | None,
    *,
    wait: bool,
) -> Iterator[Check]:
    waves = waves_to_judge(change, state, only_wave)
    # The strictest floor and every reserve apply, or this change could use up what another was approved on.
    peers = [change, *others.peers]
    floor = max(peer.effective_floor for peer in peers)
    reserves = tuple(sorted({peer.reserve for peer in peers} - {""}))
    shortfalls = shortfalls_for(change)
    of_waves = [
        WaveFacts(number, wave, state.broken, others.waves, floor, reserves, shortfalls)
        for number, wave in waves
    ]
    yield from _or_pending("capacity", ask_each(check_wave, state.revision, of_waves, wait=wait))
    if state.jobs:
        must_be_gone = stage == "wave" or (
            stage == "start" and change.affected_hosts != Change.AffectedHosts.EMPTY
        )
        present, sacrificial = state.broken.failing(others.out_now), tuple(change.sacrificial_jobs)
        of_jobs = [
            JobFacts(number, wave, present, state.jobs, sacrificial, must_be_gone)
            for number, wave in waves
        ]
        yield from _or_pending("jobs", ask_each(check_jobs, state.revision, of_jobs, wait=wait))
    yield from _job_list(change, stage, state, [wave for _, wave in waves])
    yield from _subnet_manager(change, state)
    yield from _inventory(change, state, [wave for _, wave in waves], reserves)


def _or_pending(code: str, by_wave: list[list[Check] | Pending]) -> Iterator[Check]:
    yield from chain.from_iterable(found for found in by_wave if not isinstance(found, Pending))
    if pending := [found.progress for found in by_wave if isinstance(found, Pending)]:
        in_waves = f"{HEADINGS[code]} in {counted(len(pending), 'wave')}"
        yield being_worked_out(code, pending, len(by_wave), in_waves if len(by_wave) > 1 else "")


def _job_list(
    change: Change, stage: Stage, state: FabricState, waves: list[PlannedWave]
) -> Iterator[Check]:
    """A job that is not known can only be slowed by work that leaves every host as it is."""
    touches_hosts = any(wave.hosts for wave in waves)
    for doubt in state.job_doubts:
        # The jobs of a later window are not those of today, so a list by hand need be fresh only at the start.
        can_wait = doubt.code == "old-job-list" and stage in ("submit", "approve")
        matters = doubt.code == "scheduler" or (touches_hosts and not can_wait)
        status: Status = "unknown" if matters and not change.simulated else "note"
        yield Check(
            "job-list", status, doubt.reason, doubt.remedy, facts=(doubt.code, *doubt.facts)
        )


def _inventory(
    change: Change, state: FabricState, waves: list[PlannedWave], reserves: Iterable[str]
) -> Iterator[Check]:
    failures, kinds = state.engine.failures, {kind.strip().casefold() for kind in reserves}
    targets = [name for wave in waves for name in wave.targets]
    domains = failures.domains if kinds and targets else ()
    reserved = [name for name in domains if kind_of(name).casefold() in kinds]
    status: Status = "note" if change.simulated else "unknown"
    for gap in inventory_gaps(failures, [*targets, *reserved]):
        yield Check("inventory", status, gap.reason, gap.remedy, facts=(gap.missing, gap.devices))


def _subnet_manager(change: Change, state: FabricState) -> Iterator[Check]:
    is_infiniband = change.fabric.technology == Fabric.Technology.INFINIBAND
    if is_infiniband and (reason := unplaced_managers(state.engine.fabric)):
        remedy = "Say where they run, under the fabric's Inventory → Racks and power."
        yield Check("subnet-manager", "note" if change.simulated else "unknown", reason, remedy)


# Would the load that is measured now fit on what each wave leaves?


def load_checks(
    change: Change, stage: Stage, state: FabricState, others: Neighbours, only: int | None
) -> Iterator[Check]:
    own = _scenarios(change, [wave for _, wave in waves_to_judge(change, state, only)], state)
    if not own:
        return
    by_label = {str(other): other for other in others.changes}
    theirs = (
        _scenarios(by_label.get(label), waves, state) for label, waves in others.waves.items()
    )
    found = headroom_of(state, state.broken, own, theirs)
    if found:
        # The load of a later window is not today's.
        yield from check_headroom(
            found, holds=stage not in ("submit", "approve") and not change.simulated
        )


def _scenarios(
    change: Change | None, waves: Iterable[PlannedWave], state: FabricState
) -> list[Scenario]:
    """Hosts that are only exposed go on sending. A name that the design has lost is for the check of capacity."""
    failures = state.engine.failures
    empties = change is None or change.affected_hosts == Change.AffectedHosts.EMPTY
    return [
        state.broken.failing(name for name in wave.targets if name in failures).emptying(
            wave.hosts if empties else ()
        )
        for wave in waves
        if wave.targets
    ]

"""Gathers what each wave is judged on."""

from collections.abc import Iterator
from itertools import chain

from drills.changes.core.job_checks import JobFacts, check_jobs
from drills.changes.core.readiness import Check, Stage, being_worked_out
from drills.changes.core.wave_checks import WaveFacts, check_wave
from drills.changes.models import Change
from drills.changes.services.gate.neighbours import waves_ahead
from fabricops.common import clock
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.wording import counted
from topology.models import Fabric
from topology.services.answers import Pending, ask_each
from topology.services.engines import engine_of
from topology.services.jobs import running_jobs

SUBNET_MANAGER = "subnet-manager"
MAX_JOB_LIST_AGE_S = 300


def checks(
    change: Change, stage: Stage, others: list[Change], present: Scenario, only_wave: int | None, *, wait: bool
) -> Iterator[Check]:
    revision, jobs, waves = change.fabric.revision, running_jobs(change.fabric), change.waves_to_judge(only_wave)
    # The strictest floor and every reserve apply, or this change could use up what another was approved on.
    peers = [change, *(other for other in others if other.simulated == change.simulated)]
    floor = max(peer.effective_floor for peer in peers)
    reserves = tuple(sorted({peer.reserve for peer in peers} - {""}))
    ahead = {str(other): waves_ahead(other) for other in others}
    of_waves = [WaveFacts(number, wave, present, ahead, floor, reserves) for number, wave in waves]
    yield from _or_pending("Capacity", ask_each(check_wave, revision, of_waves, wait=wait))
    if jobs:
        must_be_gone = stage == "wave" or (stage == "start" and change.affected_hosts != Change.AffectedHosts.EMPTY)
        sacrificial = tuple(change.sacrificial_jobs)
        of_jobs = [JobFacts(number, wave, present, jobs, sacrificial, must_be_gone) for number, wave in waves]
        yield from _or_pending("Jobs", ask_each(check_jobs, revision, of_jobs, wait=wait))
    yield from _blind_spots(change, engine_of(revision), has_jobs=bool(jobs))


def _or_pending(subject: str, by_wave: list[list[Check] | Pending]) -> Iterator[Check]:
    ready = [found for found in by_wave if not isinstance(found, Pending)]
    yield from chain.from_iterable(ready)
    if len(ready) < len(by_wave):
        yield being_worked_out(f"{subject} in {counted(len(by_wave) - len(ready), 'wave')}")


def _blind_spots(change: Change, engine: Engine, *, has_jobs: bool) -> Iterator[Check]:
    is_infiniband = change.fabric.technology == Fabric.Technology.INFINIBAND
    if is_infiniband and not any(service.name == SUBNET_MANAGER for service in engine.fabric.services):
        remedy = "Say where they run, on the fabric's Overlays tab."
        reason = "The topology does not say where the subnet managers run."
        yield Check("Subnet manager", "note" if change.simulated else "unknown", reason, remedy)
    schedulers = list(change.fabric.schedulers.all())
    for scheduler in schedulers:
        if not scheduler.jobs_read_at or clock.seconds_since(scheduler.jobs_read_at) > MAX_JOB_LIST_AGE_S:
            reason = f"The job list has not been read from {scheduler.name} lately."
            yield Check("Jobs", "note" if change.simulated else "unknown", reason, "Look at the connector's page.")
    if not has_jobs and not schedulers:
        exposes = change.affected_hosts == Change.AffectedHosts.EXPOSE and any(wave.hosts for wave in change.wave_list)
        if exposes and not change.simulated:
            reason = "Hosts stay in service and will suffer, and no job list says what runs on them."
            yield Check("Jobs", "unknown", reason, "List the running jobs, or have the plan empty the hosts.")
        else:
            yield Check("Jobs", "note", "No job is listed for this fabric, so none was considered.")

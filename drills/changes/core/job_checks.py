"""What one wave does to the running jobs. It is asked apart from the wave's capacity, as jobs change far more often."""

import msgspec

from drills.changes.core.patterns import is_named
from drills.changes.core.readiness import Check, Status
from drills.changes.core.waves import PlannedWave
from fabricops.common.errors import InputError
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.jobs import Job, job_impacts


class JobFacts(msgspec.Struct, frozen=True):
    number: int
    wave: PlannedWave
    present: Scenario
    jobs: tuple[Job, ...]
    sacrificial_jobs: tuple[str, ...]
    # False while there is still time for the jobs on its hosts to end.
    jobs_must_be_gone: bool


def check_jobs(engine: Engine, facts: JobFacts) -> list[Check]:
    subject, checks = f"Wave {facts.number} jobs", []
    try:
        impacts = job_impacts(engine, facts.jobs, facts.wave.scenario, present=facts.present)
    except InputError as error:
        return [Check(subject, "unknown", str(error), "Edit the plan.", overridable=False)]
    for impact in impacts:
        reason = f"{impact.job} ({impact.owner}): {impact.reason}"
        if impact.status == "slowed":
            checks.append(Check(subject, "note", reason))
        elif impact.status != "unaffected" and is_named(impact.job, facts.sacrificial_jobs):
            checks.append(Check(subject, "note", f"{reason} The plan sacrifices it."))
        elif impact.status == "unknown":
            checks.append(Check(subject, "unknown", reason, "Correct the job list."))
        elif impact.status == "killed":
            status: Status = "no-go" if facts.jobs_must_be_gone else "note"
            remedy = "Let it end, or name it as sacrificial with its owner's consent."
            checks.append(Check(subject, status, reason, remedy))
    return checks or [Check(subject, "go", "No running job is affected.")]

"""Planning a drill."""

import math
from typing import Any

from drills.changes.core.prediction import workload_gbps
from drills.changes.core.redundancy import redundancy_removed
from drills.changes.models import Change
from drills.changes.services import planning
from drills.exercises.models import Drill
from drills.runbooks.models import Runbook
from fabricops.accounts.models import User
from fabricops.audit.models import Event
from fabricops.common.units import format_share
from topology.core.jobs import job_impacts
from topology.core.targets import expand_targets
from topology.core.wording import listed
from topology.models import Fabric
from topology.services.engines import engine_of
from topology.services.faults import present_faults
from topology.services.jobs import running_jobs
from topology.services.revisions import subnet_managers

# The suggested abort threshold, as a share of the predicted level.
ABORT_MARGIN = 0.8


def standard_values(actor: User, targets: list[str]) -> dict[str, Any]:
    """What is the same in nearly every drill."""
    return {
        **planning.default_window(),
        "title": f"Lose {listed(targets)}"[:200] if targets else "Drill",
        "change_class": "topology",
        "decision_owner": actor,
        "prechecks": "The workload is running steadily, and no incident is open.",
        "success_measures": "Throughput settles above the abort threshold, and is back at the baseline afterwards.",
        "rollback_steps": "Return the target to service, and read its state back.",
    }


def suggest(actor: User, fabric: Fabric, targets: list[str]) -> dict[str, Any]:
    """A first draft for the form, from the prediction."""
    values = {**standard_values(actor, targets), "targets": targets, "rollback_owner": actor}
    if not targets:
        return values
    engine = engine_of(fabric.revision)
    present = present_faults(fabric, engine.failures)
    names = expand_targets(engine.failures, targets)
    scenario = judged = present.failing(names)
    harmed = engine.affected_hosts(scenario)
    if harmed != engine.affected_hosts(present):
        values["affected_hosts"] = Change.AffectedHosts.EXPOSE
        judged = scenario.emptying(harmed.lost | harmed.degraded)
    values["floor"] = min(fabric.floor, math.floor((engine.impact(judged).share or 0) * 20) / 20)
    jobs = running_jobs(fabric)
    fates = job_impacts(engine, jobs, scenario, present=present)
    values["sacrificial_jobs"] = [fate.job for fate in fates if fate.status == "killed"]
    if redundancy_removed(engine, present, scenario.failed):
        values["allowed_jobs"] = [job.name for job in jobs]
    before, during = workload_gbps(engine, present), workload_gbps(engine, scenario)
    if before and during:
        values["abort_below"] = max(0.01, round(min(1, during / before) * ABORT_MARGIN, 2))
        values["hypothesis"] = (
            f"Without {listed(targets)}, throughput settles near {format_share(during / before)} of the baseline, "
            "and returns to the baseline after the repair."
        )
    managers = {f"device:{name}" for name in subnet_managers(fabric)}
    if all(name in managers and engine.failures.kind_of(name) == "management" for name in names):
        values["runbook"] = Runbook.objects.filter(name="subnet-manager-failover").first()
        values["hypothesis"] = f"Without {listed(targets)}, exactly one standby becomes master, and a new job starts."
    return values


def plan_drill(actor: User, values: dict[str, Any]) -> Drill:
    """The hypothesis, the abort threshold and the rollback owner are the author's to give."""
    values = {**standard_values(actor, values.get("targets", [])), **values}
    return planning.create_change(actor, values, purpose=Change.Purpose.DRILL).drill


def on_change_created(event: Event) -> None:
    if Change.objects.filter(pk=event.subject_id, purpose=Change.Purpose.DRILL).exists():
        Drill.objects.create(change_id=event.subject_id)

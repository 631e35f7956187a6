"""Planning a drill."""

import math
from typing import Any

from drills.changes.core.prediction import redundancy_removed, workload_gbps
from drills.changes.models import Change
from drills.changes.services import filling, planning
from drills.exercises.models import Drill
from drills.runbooks.models import Runbook
from fabricops.accounts.models import User
from fabricops.common.units import format_share
from topology.core.jobs import job_impacts
from topology.core.refs import device_ref
from topology.core.wording import listed
from topology.models import Fabric
from topology.services.overlays import subnet_managers
from topology.services.state import state_of


def standard_values(actor: User, targets: list[str]) -> dict[str, Any]:
    """What is the same in nearly every drill."""
    prose = {
        name: text for name, text in filling.PLAIN_PROSE["drill"].items() if name != "hypothesis"
    }
    return {
        **planning.default_window(),
        **prose,
        "title": f"Lose {listed(targets)}"[:200] if targets else "Drill",
        "decision_owner": actor,
    }


def suggest(actor: User, fabric: Fabric, targets: list[str]) -> dict[str, Any]:
    """A first draft for the form, from the prediction."""
    values = {**standard_values(actor, targets), "targets": targets, "rollback_owner": actor}
    if not targets:
        return values
    state = state_of(fabric)
    engine, present, jobs = state.engine, state.broken, state.jobs
    names = engine.names.expand(targets)
    scenario = judged = present.failing(names)
    harmed = engine.affected_hosts(scenario)
    if harmed != engine.affected_hosts(present):
        values["affected_hosts"] = Change.AffectedHosts.EXPOSE
        judged = scenario.emptying(harmed.lost | harmed.degraded)
    values["floor"] = min(fabric.floor, math.floor((engine.impact(judged).share or 0) * 20) / 20)
    fates = job_impacts(engine, jobs, scenario, present=present)
    values["sacrificial_jobs"] = [fate.job for fate in fates if fate.status == "killed"]
    if redundancy_removed(engine, present, scenario.failed):
        values["allowed_jobs"] = [job.name for job in jobs]
    before, during = workload_gbps(engine, present), workload_gbps(engine, scenario)
    if before and during:
        values["abort_below"] = filling.abort_threshold(during / before)
        values["hypothesis"] = (
            f"Without {listed(targets)}, throughput settles near {format_share(during / before)} of the baseline, "
            "and returns to the baseline after the repair."
        )
    managers = set(map(device_ref, subnet_managers(fabric)))
    if all(name in managers and engine.failures.kind_of(name) == "management" for name in names):
        values["runbook"] = Runbook.objects.filter(name="subnet-manager-failover").first()
        values["hypothesis"] = (
            f"Without {listed(targets)}, exactly one standby becomes master, and a new job starts."
        )
    return values


def plan_drill(actor: User, values: dict[str, Any]) -> Drill:
    """The hypothesis, the abort threshold and the rollback owner come from the author, or with the runbook."""
    with_standard = {**standard_values(actor, values.get("targets", [])), **values}
    if not filling.needs_filling(with_standard):
        values = with_standard
    return planning.create_change(actor, values, purpose=Change.Purpose.DRILL).drill


def open_drill(change: Change) -> None:
    if change.purpose == Change.Purpose.DRILL:
        Drill.objects.create(change_id=change.pk)

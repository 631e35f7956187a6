"""What a plan is expected to do to the fabric, worked out when it is saved."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from drills.changes.core.redundancy import redundancy_removed
from drills.changes.core.waves import PlannedWave
from fabricops.common.hostlists import fold_hosts
from topology.core.blast_radius import BlastRadius, blast_radius
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.jobs import Job, JobImpact, job_impacts
from topology.core.management import surviving_instances
from topology.core.verdict import Impact, is_under

Risk = Literal["low", "medium", "high"]
LOW_RISK_SHARE = 0.9


class PredictionFacts(msgspec.Struct, frozen=True):
    waves: list[PlannedWave]
    present: Scenario
    jobs: tuple[Job, ...]
    floor: float
    # Whether a wave's hosts are emptied first, or stay in service and suffer.
    cordon: bool


class WavePrediction(msgspec.Struct, frozen=True):
    impact: Impact
    # The fabric's all-to-all throughput, as a share of what it is before the change.
    level: float | None
    blast_radius: BlastRadius
    # Only those that it affects.
    jobs: list[JobImpact]
    redundancy_removed: list[str]


class Dependencies(msgspec.Struct, frozen=True):
    # The domains that the scope needs, and the switches (a host list) that it is cabled to.
    needs: list[str]
    neighbours: str
    # The failure names, roles and kinds of all that the change takes down or degrades: what ownership is matched on.
    touched: list[str]
    # As the fabric file and the job list name them.
    owners: list[str]


class Prediction(msgspec.Struct, frozen=True):
    before: Impact
    waves: list[WavePrediction]
    dependencies: Dependencies
    risk: Risk
    risk_reason: str
    # No plan has fewer waves.
    least_waves: int | None = None
    # Why the planner found no safe waves; the waves then hold one target each.
    planner_refusal: str = ""


def workload_gbps(engine: Engine, scenario: Scenario) -> float | None:
    """What all hosts together can send in a synchronized all-to-all."""
    figures = engine.evaluate(scenario)
    rate = figures.alltoall_gbps(engine.fabric.routing)
    return None if rate is None else rate.low * figures.hosts_surviving


def predict(engine: Engine, facts: PredictionFacts) -> Prediction:
    waves, present, floor = facts.waves, facts.present, facts.floor
    before_gbps = workload_gbps(engine, present)
    predictions = []
    for wave in waves:
        own = wave.scenario if facts.cordon else Scenario(failed=frozenset(wave.targets))
        scenario = present.failing(own.failed).emptying(own.emptied)
        during_gbps = workload_gbps(engine, scenario)
        jobs = job_impacts(engine, facts.jobs, own, present=present)
        predictions.append(
            WavePrediction(
                impact=engine.impact(scenario, floor),
                level=during_gbps / before_gbps if before_gbps and during_gbps is not None else None,
                blast_radius=blast_radius(engine, Scenario(failed=own.failed)),
                jobs=[job for job in jobs if job.status != "unaffected"],
                redundancy_removed=redundancy_removed(engine, present, wave.targets),
            )
        )
    before = engine.impact(present, floor)
    job_owners = {job.owner for wave in predictions for job in wave.jobs}
    dependencies = _dependencies(engine, waves, job_owners)
    left = (surviving_instances(engine, present.failing(wave.targets)) for wave in waves if engine.fabric.services)
    ends_service = not all(instances for by_service in left for instances in by_service.values())
    return Prediction(before, predictions, dependencies, *_risk(waves, predictions, before, floor, ends_service))


def _dependencies(engine: Engine, waves: Sequence[PlannedWave], job_owners: set[str]) -> Dependencies:
    fabric, failures = engine.fabric, engine.failures
    scope = {name for wave in waves for name in wave.targets}
    down = failures.down(scope)
    links = [fabric.links[failures.link_indexes[name]] for name in scope if name in failures.link_indexes]
    cabled = {end for index in down.links for end in (fabric.links[index].a, fabric.links[index].b)}
    switches = {name for name in cabled if fabric.devices_by_name[name].is_switch}
    names = down.devices | (cabled - switches) | {end for link in links for end in (link.a, link.b)}
    devices = [fabric.devices_by_name[name] for name in names.union(*(wave.hosts for wave in waves))]
    touched = scope | down.domains | {device.failure_name for device in devices}
    supplies = [*(fabric.devices_by_name[name].needs for name in down.devices), *(link.needs for link in links)]
    return Dependencies(
        needs=sorted({f"{kind}:{name}" for needs in supplies for kind, names in needs.items() for name in names}),
        neighbours=fold_hosts(switches - down.devices),
        touched=sorted(touched | {failures.kind_of(name) for name in touched}),
        owners=sorted(job_owners | {device.owner for device in devices if device.owner}),
    )


def _risk(
    waves: Sequence[PlannedWave],
    predictions: Sequence[WavePrediction],
    before: Impact,
    floor: float,
    ends_service: bool,
) -> tuple[Risk, str]:
    shares = [wave.impact.share for wave in predictions]
    statuses = {job.status for wave in predictions for job in wave.jobs}
    harmed_before = before.figures.hosts_lost + before.figures.hosts_degraded
    harms = any(
        wave.impact.figures.hosts_lost + wave.impact.figures.hosts_degraded > harmed_before for wave in predictions
    )
    ladder: list[tuple[bool, Risk, str]] = [
        (None in shares, "high", "The capacity left is unknown."),
        (harms, "high", "Hosts in service are cut off or lose a port."),
        (ends_service, "high", "A service such as the subnet manager is left with no instance."),
        (bool(statuses & {"killed", "unknown"}), "high", "A running job would be killed, or may be."),
        (any(is_under(share, floor) for share in shares), "high", "It goes under the fabric's floor."),
        (any(wave.redundancy_removed for wave in predictions), "high", "It removes redundancy."),
        (any(wave.hosts for wave in waves), "medium", "Hosts are emptied."),
        (any(is_under(share, LOW_RISK_SHARE) for share in shares), "medium", "Under 90% of the capacity is left."),
        (bool(statuses), "medium", "A running job is slowed."),
    ]
    low: tuple[Risk, str] = ("low", "At least 90% of the capacity is left, and no job is slowed.")
    return next(((risk, reason) for applies, risk, reason in ladder if applies), low)

"""What a plan is expected to do to the fabric, worked out when it is saved."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import msgspec

from drills.changes.core.waves import PlannedWave
from fabricops.common.hostlists import fold_hosts
from topology.core import refs
from topology.core.blast_radius import BlastRadius, blast_radius
from topology.core.capacity.engine import Engine
from topology.core.fabric import MAY_BE_STATIC
from topology.core.failures import FailureIndex, Scenario
from topology.core.groups import grouped
from topology.core.jobs import JobImpact, PlacedJob, job_impacts
from topology.core.margins import single_points
from topology.core.safety.rule import Outcome, SafetyRule
from topology.core.verdict import Impact, is_under, share_left
from topology.core.wording import listed

# A host that loses a port is a matter for the checks of capacity and of jobs.
SENTENCES = {
    "upper-switch": "{parts} would hang on one upper switch.",
    "supply": "{parts} would be on their last {of}.",
    "instance": "{parts} would be the only {of}.",
}

Risk = Literal["low", "medium", "high"]
LOW_RISK_SHARE = 0.9

# A level is not measured more finely than this.
MEASURING_ERROR = 0.02


# What redundancy a change removes, in sentences.


class RedundancyFacts(msgspec.Struct, frozen=True):
    present: Scenario
    waves: tuple[PlannedWave, ...]


class RedundancyLoss(msgspec.Struct, frozen=True):
    kind: str
    parts: str
    of: str

    def __str__(self) -> str:
        return SENTENCES[self.kind].format(parts=self.parts, of=self.of)


def removed_by_any_wave(engine: Engine, facts: RedundancyFacts) -> list[RedundancyLoss]:
    known = ([name for name in wave.out if name in engine.failures] for wave in facts.waves)
    return list(
        dict.fromkeys(loss for targets in known for loss in _losses(engine, facts.present, targets))
    )


def redundancy_removed(engine: Engine, present: Scenario, targets: Collection[str]) -> list[str]:
    """Plain sentences; none if all that was redundant stays so."""
    return [str(loss) for loss in _losses(engine, present, targets)]


def _losses(engine: Engine, present: Scenario, targets: Collection[str]) -> list[RedundancyLoss]:
    points = [
        each
        for each in single_points(engine, present, present.failing(targets))
        if each.kind in SENTENCES
    ]
    return [
        RedundancyLoss(
            alike[0].kind, listed([refs.name_of(each.part) for each in alike]), alike[0].of
        )
        for alike in grouped(points, lambda each: (each.kind, each.of))
    ]


class PredictionFacts(msgspec.Struct, frozen=True):
    waves: list[PlannedWave]
    present: Scenario
    jobs: tuple[PlacedJob, ...]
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
    if rate is None:
        return None
    # As in a share, a failure may cost the whole of the static bracket: a subnet manager then changes its engine.
    is_whole = engine.fabric.routing in MAY_BE_STATIC and figures.bisection_loss_gbps == 0
    return (rate.high if is_whole else rate.low) * figures.hosts_surviving


def predict(engine: Engine, facts: PredictionFacts) -> Prediction:
    waves, present, floor = facts.waves, facts.present, facts.floor
    before_gbps = workload_gbps(engine, present)
    in_play = {name for wave in waves for name in wave.out}
    rule = SafetyRule(
        engine, in_play, floor=floor, present=present, table_states=min(1, engine.affordable_tables)
    )
    predictions, outcomes = [], []
    for wave in waves:
        own = wave.scenario if facts.cordon else Scenario(failed=frozenset(wave.out))
        scenario = rule.scenario(own)
        outcomes.append(rule.judge(own))
        during_gbps = workload_gbps(engine, scenario)
        jobs = job_impacts(engine, facts.jobs, own, present=present)
        predictions.append(
            WavePrediction(
                impact=outcomes[-1].impact,
                level=share_left(during_gbps, before_gbps)
                if before_gbps and during_gbps is not None
                else None,
                blast_radius=_blast_radius(engine, own.failed, present),
                jobs=[job for job in jobs if job.status != "unaffected"],
                redundancy_removed=redundancy_removed(engine, present, wave.out),
            )
        )
    before = engine.impact(present, floor)
    job_owners = {job.owner for wave in predictions for job in wave.jobs}
    dependencies = _dependencies(engine, waves, job_owners)
    return Prediction(before, predictions, dependencies, *_risk(waves, predictions, outcomes))


def _blast_radius(engine: Engine, targets: frozenset[str], present: Scenario) -> BlastRadius:
    if targets <= present.failed:
        # The present faults are not this wave's doing.
        return blast_radius(engine, Scenario(failed=targets))
    return blast_radius(engine, present.failing(targets), present)


def _dependencies(
    engine: Engine, waves: Sequence[PlannedWave], job_owners: set[str]
) -> Dependencies:
    fabric, failures = engine.fabric, engine.failures
    scope = {name for wave in waves for name in wave.targets}
    down = failures.down(scope)
    links = [
        fabric.links[failures.link_indexes[name]] for name in scope if name in failures.link_indexes
    ]
    cabled = {end for index in down.links for end in (fabric.links[index].a, fabric.links[index].b)}
    switches = {name for name in cabled if fabric.devices_by_name[name].is_switch}
    names = down.devices | (cabled - switches) | {end for link in links for end in (link.a, link.b)}
    devices = [
        fabric.devices_by_name[name] for name in names.union(*(wave.hosts for wave in waves))
    ]
    touched = scope | down.domains | {device.failure_name for device in devices}
    supplies = [
        *(fabric.devices_by_name[name].needs for name in down.devices),
        *(link.needs for link in links),
    ]
    return Dependencies(
        needs=sorted({ref for needs in supplies for ref in refs.need_refs(needs)}),
        neighbours=fold_hosts(switches - down.devices),
        touched=sorted(touched | {failures.kind_of(name) for name in touched}),
        owners=sorted(job_owners | {device.owner for device in devices if device.owner}),
    )


def _risk(
    waves: Sequence[PlannedWave], predictions: Sequence[WavePrediction], outcomes: Sequence[Outcome]
) -> tuple[Risk, str]:
    """Whatever the safety rule does not pass at the fabric's floor is high."""
    shares = [wave.impact.share for wave in predictions]
    statuses = {job.status for wave in predictions for job in wave.jobs}
    causes = {outcome.cause for outcome in outcomes} - {None}
    ladder: list[tuple[bool, Risk, str]] = [
        (None in shares, "high", "The capacity left is unknown."),
        ("storage-lost" in causes, "high", "Storage is cut off."),
        (
            bool(causes & {"hosts-lost", "hosts-degraded"}),
            "high",
            "Hosts in service are cut off or lose a port.",
        ),
        (
            "service-lost" in causes,
            "high",
            "A service such as the subnet manager is left with no instance.",
        ),
        (
            bool(statuses & {"killed", "unknown"}),
            "high",
            "A running job would be killed, or may be.",
        ),
        (
            causes == {"routing-not-stated"},
            "high",
            "It may go under the fabric's floor: the routing is not stated.",
        ),
        (bool(causes), "high", "It goes under the fabric's floor."),
        (any(wave.redundancy_removed for wave in predictions), "high", "It removes redundancy."),
        (any(wave.hosts for wave in waves), "medium", "Hosts are emptied."),
        (
            any(is_under(share, LOW_RISK_SHARE) for share in shares),
            "medium",
            "Under 90% of the capacity is left.",
        ),
        (bool(statuses), "medium", "A running job is slowed."),
    ]
    low: tuple[Risk, str] = ("low", "At least 90% of the capacity is left, and no job is slowed.")
    return next(((risk, reason) for applies, risk, reason in ladder if applies), low)


# Where a real drill kept less than the model predicted, the model's figure is cut by as much.


class Shortfall(msgspec.Struct, frozen=True):
    """Levels are shares of the throughput before the drill's fault."""

    drill: int
    # A device's role, `link`, or a domain's kind.
    kind: str
    predicted: float
    measured: float

    @property
    def factor(self) -> float:
        return max(0.0, self.measured) / self.predicted


def worst_shortfall(
    failures: FailureIndex, shortfalls: Iterable[Shortfall], out: Iterable[str]
) -> Shortfall | None:
    """Among those for the kinds that are out. A rack that takes a spine with it counts as a spine too."""
    real = [
        each
        for each in shortfalls
        if each.predicted and each.measured < each.predicted - MEASURING_ERROR
    ]
    if not real:
        return None
    names = set(out)
    down = failures.down(names)
    kinds = set(map(failures.kind_of, {*names, *down.domains, *map(refs.device_ref, down.devices)}))
    cabled = {index for device in down.devices for index in failures.links_of[device]}
    if down.links - cabled:
        kinds.add("link")
    return min(
        (each for each in real if each.kind in kinds), key=lambda each: each.factor, default=None
    )

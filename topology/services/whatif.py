"""What would be left if these things failed, on top of what is broken now."""

import math
from collections.abc import Iterable, Sequence

import msgspec

from fabricops.common.hooks import Hook
from fabricops.common.units import format_share
from topology.core.blast_radius import BlastRadius, blast_radius
from topology.core.capacity.engine import Engine, Explanation
from topology.core.failures import Scenario
from topology.core.figures import Figures
from topology.core.headroom import Headroom, Load, headroom
from topology.core.inventory_gaps import InventoryGap, gap_warnings, inventory_gaps
from topology.core.jobs import JobImpact, PlacedJob, job_impacts
from topology.core.management import services_of, surviving_instances
from topology.core.optics import RECORD_OPTICS, describe_twins, guessed_twins, possible_twins
from topology.core.state import Doubt, RunOutage, doubted_fate, doubted_impact
from topology.core.verdict import Impact, Shares, notes, shares_of_now
from topology.core.wording import listed
from topology.models import Fabric
from topology.services.answers import remembered
from topology.services.engines import engine_by_digest
from topology.services.state import FabricState, state_of

# Yields nothing for a fabric that has no link counters.
MEASURED_LOAD: Hook[[FabricState], Iterable[Load]] = Hook()


# Headroom, from the load that a higher app has read and stored. Nothing here waits for Prometheus.


def headroom_of(
    state: FabricState,
    base: Scenario,
    steps: Sequence[Scenario],
    others: Iterable[Sequence[Scenario]] = (),
) -> Headroom | None:
    loads = MEASURED_LOAD.gather(state)
    if not loads:
        return None
    found = headroom(state.engine, loads[0], base, steps, others)
    return _doubted(found) if state.doubts else found


def _doubted(found: Headroom) -> Headroom:
    """Less may be left than the state says."""
    replace = msgspec.structs.replace
    tightest = [
        replace(room, answer="unknown") if room.answer == "go" else room for room in found.tightest
    ]
    return replace(
        found, tightest=tightest, answer="unknown" if found.answer == "go" else found.answer
    )


class ServiceLeft(msgspec.Struct, frozen=True):
    service: str
    # The devices of the instances that still count, the highest priority first.
    left: list[str]
    lost: list[str]


class WhatIf(msgspec.Struct, frozen=True):
    failed: list[str]
    # The faults, and what runs have out.
    present_faults: Scenario
    outages: list[RunOutage]
    # While there is one, no verdict is better than unknown.
    doubts: list[Doubt]
    # Likewise: devices that may go down too.
    inventory_gaps: list[InventoryGap]
    designed: Figures
    # With the present faults only.
    now: Figures
    # Its shares and verdict are against the fabric as designed.
    impact: Impact
    shares_of_now: Shares
    blast_radius: BlastRadius
    explanation: Explanation
    services: list[ServiceLeft]
    jobs: list[JobImpact]
    warnings: list[str]
    # Null where no link counters are read.
    headroom: Headroom | None = None

    @property
    def notes(self) -> list[str]:
        """The warnings that are not doubts."""
        return self.warnings[len(self.doubts) :]


class WhatIfQuestion(msgspec.Struct, frozen=True):
    """All that an answer depends on, so that it can be remembered."""

    digest: str
    floor: float
    doubts: list[Doubt]
    present: Scenario
    outages: list[RunOutage]
    jobs: tuple[PlacedJob, ...]
    # By job, why its fate is not known.
    job_doubts: dict[str, str]
    failed: list[str]
    slow_gbps: dict[str, float | None]
    outage_s: float | None = None
    emptied: frozenset[str] = frozenset()
    # The links that may fail with those in `failed`, through a twin-port optic.
    twins: tuple[str, ...] = ()

    @property
    def scenario(self) -> Scenario:
        """A typed rate never mends a link that is slower now, or whose rate is not known."""
        rates = dict(self.present.slow_gbps)
        for name, gbps in self.slow_gbps.items():
            rates[name] = min(
                rates.get(name, gbps), gbps, key=lambda rate: -math.inf if rate is None else rate
            )
        return Scenario(
            self.present.failed.union(self.failed, self.twins),
            rates,
            self.present.emptied | self.emptied,
        )


def what_if(
    fabric: Fabric, fail: Sequence[str], slow: Sequence[str] = (), outage_s: float | None = None
) -> WhatIf:
    question = question_about(fabric, fail, slow, outage_s)
    # Apart from the answer, which is remembered, because the load moves.
    headroom = headroom_of(state_of(fabric), question.present, [question.scenario])
    found = answer(question)
    if headroom and found.inventory_gaps:
        headroom = _doubted(headroom)
    return msgspec.structs.replace(found, headroom=headroom)


def question_about(
    fabric: Fabric, fail: Sequence[str], slow: Sequence[str] = (), outage_s: float | None = None
) -> WhatIfQuestion:
    """`fail` takes names and patterns; `slow` takes `link:DEVICE:PORT=GBPS`."""
    state = state_of(fabric)
    engine = state.engine
    failed: list[str] = [*engine.names.expand(fail)] if fail else []
    return WhatIfQuestion(
        digest=fabric.revision.snapshot_id,
        floor=fabric.floor,
        doubts=state.doubts,
        present=state.present,
        outages=state.outages,
        jobs=state.jobs,
        job_doubts=_job_doubts(state),
        failed=failed,
        twins=possible_twins(engine.failures, failed),
        slow_gbps=engine.names.slow_rates(slow),
        outage_s=outage_s,
    )


@remembered
def answer(question: WhatIfQuestion) -> WhatIf:
    engine, present, scenario = (
        engine_by_digest(question.digest),
        question.present,
        question.scenario,
    )
    impact = engine.impact(scenario, question.floor, present=present, thorough=True)
    now = engine.evaluate(present, thorough=True)
    shares = shares_of_now(impact, now, engine.healthy, engine.fabric.routing)
    if scenario == present:
        shares = Shares(
            *(None if share is None else 1.0 for share in msgspec.structs.astuple(shares))
        )
    gaps = inventory_gaps(engine.failures, question.failed)
    fates = _fates(engine, question)
    return WhatIf(
        failed=question.failed,
        present_faults=present,
        outages=question.outages,
        doubts=question.doubts,
        inventory_gaps=gaps,
        designed=engine.healthy,
        now=now,
        impact=doubted_impact(impact) if question.doubts or gaps else impact,
        shares_of_now=shares,
        blast_radius=blast_radius(engine, scenario, present),
        explanation=engine.explain(scenario),
        services=_services_left(engine, scenario),
        jobs=[doubted_fate(fate, gaps[0].reason) for fate in fates] if gaps else fates,
        warnings=[
            *(doubt.reason for doubt in question.doubts),
            *gap_warnings(gaps),
            *_twins_notes(engine, question),
            *notes(engine.fabric, engine.healthy),
        ],
    )


def _twins_notes(engine: Engine, question: WhatIfQuestion) -> list[str]:
    if not question.twins:
        return []
    bare = msgspec.structs.replace(question, twins=()).scenario
    share = format_share(engine.impact(bare, question.floor, present=question.present).share)
    counted = (
        f"The figures count that as failed too. If it stays up, {share} of the capacity is left."
    )
    note = f"{describe_twins(engine.failures, question.failed)} {counted}"
    return [f"{note} {RECORD_OPTICS}" if guessed_twins(engine.failures, question.failed) else note]


def _job_doubts(state: FabricState) -> dict[str, str]:
    general = [*state.doubts, *(doubt for doubt in state.job_doubts if doubt.code == "scheduler")]
    reasons = {job.record.name: general[0].reason for job in state.running} if general else {}
    unplaced = (job for job in state.running if job.unmatched)
    return reasons | {
        job.record.name: f"The topology has no compute host {listed(job.unmatched)}."
        for job in unplaced
    }


def _fates(engine: Engine, question: WhatIfQuestion) -> list[JobImpact]:
    fates = job_impacts(
        engine,
        question.jobs,
        question.scenario,
        present=question.present,
        outage_s=question.outage_s,
    )
    doubts = question.job_doubts
    modelled = [
        doubted_fate(fate, doubts[fate.job]) if fate.job in doubts else fate for fate in fates
    ]
    unplaced = sorted(doubts.keys() - {fate.job for fate in fates})
    return modelled + [
        JobImpact(job=job, owner="", status="unknown", reason=doubts[job], gpus=None)
        for job in unplaced
    ]


def _services_left(engine: Engine, scenario: Scenario) -> list[ServiceLeft]:
    surviving = surviving_instances(engine, scenario)
    return [
        ServiceLeft(
            service.name,
            left=[instance.device for instance in surviving[service.name]],
            lost=[
                instance.device
                for instance in service.instances
                if instance not in surviving[service.name]
            ],
        )
        for service in services_of(engine)
    ]

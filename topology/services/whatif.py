"""What would be left if these things failed, on top of what is broken now."""

import math
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from topology.core.blast_radius import BlastRadius, blast_radius
from topology.core.capacity.engine import Engine, Explanation
from topology.core.failures import Scenario
from topology.core.figures import Figures
from topology.core.jobs import Job, JobImpact, job_impacts
from topology.core.management import surviving_instances
from topology.core.targets import expand_targets
from topology.core.verdict import Impact, Shares, notes, shares_of_now
from topology.models import Fabric
from topology.services.engines import engine_by_digest, engine_of
from topology.services.faults import present_faults
from topology.services.jobs import running_jobs


class ServiceLeft(msgspec.Struct, frozen=True):
    service: str
    # The devices of the instances that still count, the highest priority first.
    left: list[str]
    lost: list[str]


class WhatIf(msgspec.Struct, frozen=True):
    failed: list[str]
    present_faults: Scenario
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


class Question(msgspec.Struct, frozen=True):
    """All that an answer depends on, so that it can be remembered."""

    digest: str
    floor: float
    doubt: str
    present: Scenario
    jobs: tuple[Job, ...]
    failed: list[str]
    slow_gbps: dict[str, float | None]
    outage_s: float | None = None
    emptied: frozenset[str] = frozenset()

    @property
    def scenario(self) -> Scenario:
        """A typed rate never mends a link that is slower now, or whose rate is not known."""
        rates = dict(self.present.slow_gbps)
        for name, gbps in self.slow_gbps.items():
            rates[name] = min(rates.get(name, gbps), gbps, key=lambda rate: -math.inf if rate is None else rate)
        return Scenario(self.present.failed.union(self.failed), rates, self.emptied)

    def __hash__(self) -> int:
        return hash((self.digest, self.present.failed, *self.failed))


def what_if(fabric: Fabric, fail: Sequence[str], slow: Sequence[str] = (), outage_s: float | None = None) -> WhatIf:
    return answer(question_about(fabric, fail, slow, outage_s))


def question_about(
    fabric: Fabric, fail: Sequence[str], slow: Sequence[str] = (), outage_s: float | None = None
) -> Question:
    """`fail` takes names and patterns; `slow` takes `link:DEVICE:PORT=GBPS`."""
    engine = engine_of(fabric.revision)
    return Question(
        digest=fabric.revision.snapshot_id,
        floor=fabric.floor,
        doubt=fabric.caveat,
        present=present_faults(fabric, engine.failures),
        jobs=running_jobs(fabric),
        failed=expand_targets(engine.failures, fail) if fail else [],
        slow_gbps=engine.failures.slow_rates(slow),
        outage_s=outage_s,
    )


@lru_cache(64)
def answer(question: Question) -> WhatIf:
    engine, present, scenario = engine_by_digest(question.digest), question.present, question.scenario
    impact = engine.impact(scenario, question.floor, thorough=True)
    now = engine.evaluate(present, thorough=True)
    shares = shares_of_now(impact, now, engine.healthy, engine.fabric.routing)
    if scenario == present:
        shares = Shares(*(None if share is None else 1.0 for share in msgspec.structs.astuple(shares)))
    return WhatIf(
        failed=question.failed,
        present_faults=present,
        designed=engine.healthy,
        now=now,
        impact=impact,
        shares_of_now=shares,
        blast_radius=blast_radius(engine, scenario),
        explanation=engine.explain(scenario),
        services=_services_left(engine, scenario),
        jobs=job_impacts(engine, question.jobs, scenario, present=present, outage_s=question.outage_s),
        warnings=[*filter(None, [question.doubt]), *notes(engine.fabric, engine.healthy)],
    )


def _services_left(engine: Engine, scenario: Scenario) -> list[ServiceLeft]:
    surviving = surviving_instances(engine, scenario)
    return [
        ServiceLeft(
            service.name,
            left=[instance.device for instance in surviving[service.name]],
            lost=[instance.device for instance in service.instances if instance not in surviving[service.name]],
        )
        for service in engine.fabric.services
    ]

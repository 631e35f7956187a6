"""A fabric's state, as the API gives it."""

from datetime import datetime

import msgspec

from topology.core.failures import Scenario
from topology.core.state import Doubt, JobSource, PlannedWork, RunOutage
from topology.services.state import FabricState


class FaultSeen(msgspec.Struct):
    id: int
    name: str
    gbps: float | None
    rate_unknown: bool
    origin: str
    seen_by: str
    opened_at: datetime


class SourceSeen(msgspec.Struct):
    id: int
    name: str
    kind: str
    read_at: datetime | None
    error: str
    paused: bool


class JobSeen(msgspec.Struct):
    id: int
    name: str
    hosts: tuple[str, ...]
    unmatched: tuple[str, ...]


class State(msgspec.Struct):
    """`design` is a revision's id. `present` is what the faults and the outages add up to."""

    design: int
    verified_at: datetime
    doubts: list[Doubt]
    sources: list[SourceSeen]
    faults: list[FaultSeen]
    outages: list[RunOutage]
    present: Scenario
    planned: list[PlannedWork]
    jobs: list[JobSeen]
    job_sources: list[JobSource]
    jobs_listed_at: datetime | None
    job_doubts: list[Doubt]


def as_document(state: FabricState) -> State:
    return State(
        design=state.revision.pk,
        verified_at=state.fabric.verified_at,
        doubts=state.doubts,
        sources=msgspec.convert(state.sources, list[SourceSeen], from_attributes=True),
        faults=msgspec.convert(state.faults, list[FaultSeen], from_attributes=True),
        outages=state.outages,
        present=state.present,
        planned=state.planned,
        jobs=[
            JobSeen(job.record.pk, job.record.name, job.hosts, job.unmatched)
            for job in state.running
        ],
        job_sources=state.job_sources,
        jobs_listed_at=state.fabric.jobs_listed_at,
        job_doubts=state.job_doubts,
    )

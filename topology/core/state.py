"""The parts of a fabric's state that are not faults or jobs, and what a doubt does to an answer."""

from datetime import datetime
from typing import Literal

import msgspec

from fabricops.common import clock
from topology.core.failures import Scenario
from topology.core.jobs import JobImpact
from topology.core.refs import device_ref
from topology.core.verdict import Impact, Verdict

MAX_SCHEDULER_AGE_S = 300


class Doubt(msgspec.Struct, frozen=True):
    """Why a part of the state is not known to be true, and what ends that."""

    code: Literal[
        "archived",
        "capture",
        "stale",
        "source",
        "unmatched-fault",
        "no-job-list",
        "old-job-list",
        "scheduler",
        "unmatched-host",
    ]
    reason: str
    remedy: str
    # What it is about, apart from the wording. An override of it lapses when these change.
    facts: tuple[str, ...] = ()


class RunOutage(msgspec.Struct, frozen=True):
    """What one run has out, or may have out."""

    run: int
    failed: tuple[str, ...]
    cordoned: tuple[str, ...]
    # The run could not bring it back.
    is_stuck: bool
    since: datetime

    @property
    def targets(self) -> tuple[str, ...]:
        return (*self.failed, *map(device_ref, self.cordoned))


class PlannedWork(msgspec.Struct, frozen=True):
    """An approved or running change, in one of its windows."""

    change: int
    label: str
    run: int | None
    starts_at: datetime
    ends_at: datetime
    simulated: bool
    # Any one of these may be out at a time.
    waves: tuple[Scenario, ...]


class JobSource(msgspec.Struct, frozen=True):
    """A scheduler that keeps the job list."""

    name: str
    read_at: datetime | None
    error: str

    @property
    def is_stale(self) -> bool:
        return self.read_at is None or clock.seconds_since(self.read_at) > MAX_SCHEDULER_AGE_S


def doubted_verdict(verdict: Verdict) -> Verdict:
    """Harm that is known stands. That nothing worse happens is what nobody knows."""
    return "unknown" if verdict in ("healthy", "degraded") else verdict


def doubted_impact(impact: Impact) -> Impact:
    return msgspec.structs.replace(impact, verdict=doubted_verdict(impact.verdict))


def doubted_fate(fate: JobImpact, reason: str) -> JobImpact:
    if fate.status in ("killed", "unknown"):
        return fate
    return msgspec.structs.replace(
        fate, status="unknown", reason=f"{reason} By the model: {fate.reason}"
    )

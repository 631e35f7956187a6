"""Who is sick: hosts in order of distress, with their jobs."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from drills.triage.core.observations import Observations
from drills.triage.core.signals import SIGNALS, STUCK, shown

HostState = Literal["sustained", "spike", "stuck", "unknown", "port-down", "quiet"]
JobHealth = Literal["failing", "healthy", "unknown"]
STATES: tuple[HostState, ...] = ("sustained", "spike", "stuck", "unknown", "port-down", "quiet")
# A rise is extrapolated to the ends of its window, so one event can read as a little under one.
ROUNDING = 0.95


class JobState(Struct, frozen=True):
    name: str
    health: JobHealth
    level: float | None
    host_count: int


class Symptom(Struct, frozen=True):
    signal: str
    # For each five minutes, oldest first.
    values: list[float | None]
    # Its peak, as a multiple of its limit. Only this is compared: bytes, packets and events are never added.
    times_limit: float
    sustained: bool

    def __str__(self) -> str:
        signal = SIGNALS[self.signal]
        values = " → ".join(shown(self.signal, value) for value in self.values)
        return (
            f"{signal.family} {signal.title}: {values} (limit {shown(self.signal, signal.limit)})"
        )


class RankedHost(Struct, frozen=True):
    host: str
    state: HostState
    symptoms: list[Symptom]
    jobs: list[JobState]


def rank(
    hosts: Sequence[str],
    seen: Observations,
    jobs: Mapping[str, Sequence[str]],
    failing_below: float,
    with_port_down: Collection[str] = (),
) -> list[RankedHost]:
    """Every host, worst first. `jobs` gives each running job's hosts."""
    jobs_on: dict[str, list[JobState]] = {}
    for name, job_hosts in jobs.items():
        # Slurm's jobs are named by their id and then their name; metrics often carry only the id.
        job_id = re.split(r"[ :]", name)[0]
        level = seen.job_levels.get(name, seen.job_levels.get(job_id))
        health: JobHealth = "unknown"
        if level is not None:
            health = "failing" if level < failing_below else "healthy"
        for host in job_hosts:
            jobs_on.setdefault(host, []).append(JobState(name, health, level, len(job_hosts)))
    ranked = []
    for host in hosts:
        symptoms = _symptoms(seen.counters.get(host, {}))
        state = _state(host, symptoms, seen)
        # A port that is down counts no errors.
        if state == "quiet" and host in with_port_down:
            state = "port-down"
        ranked.append(RankedHost(host, state, symptoms, jobs_on.get(host, [])))
    return sorted(ranked, key=lambda row: (STATES.index(row.state), -_worst(row), row.host))


def _worst(row: RankedHost) -> float:
    return row.symptoms[0].times_limit if row.symptoms else 0


def _symptoms(counters: dict[str, list[float | None]]) -> list[Symptom]:
    symptoms = []
    for name, values in counters.items():
        multiples = [(value or 0) / SIGNALS[name].limit for value in values]
        if max(multiples) >= ROUNDING:
            symptoms.append(
                Symptom(name, values, max(multiples), min(multiples) >= ROUNDING and name != STUCK)
            )
    return sorted(symptoms, key=lambda symptom: -symptom.times_limit)


def _state(host: str, symptoms: list[Symptom], seen: Observations) -> HostState:
    has_latest = any(values[-1] is not None for values in seen.counters.get(host, {}).values())
    if host not in seen.reporting or not has_latest:
        return "unknown"
    if any(symptom.sustained for symptom in symptoms):
        return "sustained"
    if any(symptom.signal == STUCK for symptom in symptoms):
        return "stuck"
    return "spike" if symptoms else "quiet"

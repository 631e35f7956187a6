"""Emptying hosts costs their jobs' time: do it once for each, and know how long it takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from drills.changes.core.waves import PlannedWave
from topology.core.fabric import Topology

Hosts = tuple[str, ...]


class Occupant(NamedTuple):
    """A job that must end before its hosts are empty."""

    name: str
    hosts: Hosts
    # When its time limit runs out, if it has one.
    ends_at: datetime | None


class Wait(NamedTuple):
    wave: int
    job: str
    until: datetime | None


def racks_of(fabric: Topology) -> list[Hosts]:
    racks = defaultdict(list)
    for device in fabric.devices:
        for rack in () if device.is_switch else device.needs.get("rack", ()):
            racks[rack].append(device.name)
    return [tuple(hosts) for hosts in racks.values()]


def repeats(waves: Sequence[PlannedWave], units: Sequence[Hosts]) -> int:
    """How often a host, or one of these sets of hosts, is emptied again."""
    waves_of = defaultdict(set)
    for number, wave in enumerate(waves):
        for host in wave.hosts:
            waves_of[host].add(number)
    of_units = (set().union(*(waves_of.get(host, ()) for host in unit)) for unit in units)
    return sum(max(0, len(numbers) - 1) for numbers in (*waves_of.values(), *of_units))


def sharing_hosts(alone: Sequence[PlannedWave], units: Sequence[Hosts]) -> list[tuple[str, ...]]:
    """Of targets that each have a wave to themselves, those that empty the same host or the same set."""
    targets_of: dict[str, list[str]] = defaultdict(list)
    for wave in alone:
        for host in wave.hosts:
            targets_of[host] += wave.targets
    of_units = ([name for host in unit for name in targets_of.get(host, ())] for unit in units)
    groups = {tuple(sorted(set(names))) for names in (*targets_of.values(), *of_units)}
    return sorted(group for group in groups if len(group) > 1)


def soonest_first(
    waves: Sequence[PlannedWave], jobs: Sequence[Occupant], start: datetime
) -> list[PlannedWave]:
    def free_at(wave: PlannedWave) -> float:
        ends = (job.ends_at.timestamp() if job.ends_at else float("inf") for job in _on(wave, jobs))
        return max([start.timestamp(), *ends])

    return sorted(waves, key=free_at)


def timetable(
    waves: Sequence[tuple[int, PlannedWave]],
    jobs: Sequence[Occupant],
    start: datetime,
    each: timedelta,
) -> tuple[datetime, list[Wait]]:
    """When the last wave is done, and which job each waits for. A job with no end adds no time."""
    at, waits = start, []
    for number, wave in waves:
        there = list(_on(wave, jobs))
        waits += [Wait(number, job.name, None) for job in there if job.ends_at is None]
        until, name = max(
            ((job.ends_at, job.name) for job in there if job.ends_at), default=(at, "")
        )
        if until > at:
            waits.append(Wait(number, name, until))
        at = max(at, until) + each
    return at, waits


def _on(wave: PlannedWave, jobs: Sequence[Occupant]) -> Iterator[Occupant]:
    hosts = set(wave.hosts)
    return (job for job in jobs if not hosts.isdisjoint(job.hosts))

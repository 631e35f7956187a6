"""Real collectives through failures, beside what the job model predicts for them."""

import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from lab.clos.mpi import Launcher, RunningJob, steps_per_s
from lab.clos.network import (
    HOSTS,
    LEAVES,
    UPLINK_MBPS,
    UPLINKS,
    End,
    Network,
    ends_at,
    fabric_file,
    network,
    uplink,
)
from lab.clos.routers import ALL_NEXT_HOPS, next_hops, routers
from lab.processes import wait_for
from topology.core.capacity.engine import Engine
from topology.core.failures import Scenario
from topology.core.formats import read_bytes
from topology.core.jobs import PlacedJob, job_impacts

# Each launch opens new connections, which the hash places afresh.
LAUNCHES = 4
SETTLE_S = 4
# Enough for all that two jobs have under way.
QUEUE_MS = 1200
MOST_TOO_HOPEFUL = 0.05
WORKLOADS = {"one job": {"whole": HOSTS}, "two jobs": {"first": HOSTS[:3], "second": HOSTS[1:]}}


class Fault(NamedTuple):
    scenario: Scenario
    ports_down: tuple[End, ...] = ()
    ports_halved: tuple[End, ...] = ()


FAULTS = {
    "spine down": Fault(
        Scenario(frozenset({"device:spine1"})), tuple(near for near, _ in ends_at("spine1"))
    ),
    "link down": Fault(Scenario(frozenset({"link:leaf1:swp1"})), uplink(1, 1)[:1]),
    "half-speed link": Fault(
        Scenario(slow_gbps={"link:leaf1:swp1": UPLINK_MBPS / 2000}), ports_halved=uplink(1, 1)
    ),
}


class Comparison(NamedTuple):
    """Shares of the job's speed on the healthy fabric."""

    workload: str
    fault: str
    job: str
    predicted: float
    launches: list[float]

    @property
    def measured(self) -> float:
        return statistics.mean(self.launches)

    @property
    def is_too_hopeful(self) -> bool:
        return self.predicted - self.measured > MOST_TOO_HOPEFUL

    def __str__(self) -> str:
        spread = f"{min(self.launches):.2f} to {max(self.launches):.2f}"
        figures = f"predicted {self.predicted:.2f}, measured {self.measured:.2f} ({spread})"
        return f"{self.workload:10}{self.fault:17}{self.job:8}{figures}"


def compare(folder: Path) -> Iterator[Comparison]:
    engine = Engine(read_bytes(json.dumps(fabric_file()).encode(), "fabric.json").fabric)
    with network() as built:
        launcher = Launcher(built, folder)
        for end in (end for ends in UPLINKS for end in ends):
            built.shape(end, UPLINK_MBPS, QUEUE_MS)
        with routers(built, folder / "frr.log"):
            for workload, hosts_by_job in WORKLOADS.items():
                jobs = [
                    PlacedJob(
                        name=name, hosts=tuple(hosts), pattern="alltoall", communication_share=1
                    )
                    for name, hosts in hosts_by_job.items()
                ]
                measured = _measure(built, launcher, jobs)
                for label, fault in FAULTS.items():
                    for impact in job_impacts(engine, jobs, fault.scenario):
                        predicted = impact.bandwidth_share or 0
                        yield Comparison(
                            workload, label, impact.job, predicted, measured[label, impact.job]
                        )


def _measure(
    built: Network, launcher: Launcher, jobs: list[PlacedJob]
) -> dict[tuple[str, str], list[float]]:
    """By fault and job, the share that was left in each launch."""
    shares = defaultdict(list)
    for _ in range(LAUNCHES):
        with ExitStack() as stack:
            running = [stack.enter_context(launcher.running(job.name, job.hosts)) for job in jobs]
            healthy = _settled_speeds(running)
            for label, fault in FAULTS.items():
                with _suffering(built, fault):
                    speeds = _settled_speeds(running)
                for job, speed, before in zip(jobs, speeds, healthy, strict=True):
                    shares[label, job.name].append(speed / before)
    return shares


def _settled_speeds(jobs: list[RunningJob]) -> list[float]:
    time.sleep(SETTLE_S)
    return steps_per_s(jobs)


@contextmanager
def _suffering(built: Network, fault: Fault) -> Iterator[None]:
    for end in fault.ports_down:
        built.ip(end.device, f"link set {end.port} down")
    for end in fault.ports_halved:
        built.shape(end, UPLINK_MBPS // 2, 2 * QUEUE_MS)
    yield
    for end in fault.ports_down:
        built.ip(end.device, f"link set {end.port} up")
    for end in fault.ports_halved:
        built.shape(end, UPLINK_MBPS, QUEUE_MS)
    wait_for(lambda: all(next_hops(built, leaf) == ALL_NEXT_HOPS for leaf in LEAVES), pause_s=0.5)

"""Made-up series for the demo's dashboards. They tell the story of its triage cases, and are never stored."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence

from topology.core.fabric import Topology

Series = Iterator[tuple[dict[str, str], float]]

SILENT_HOSTS = ("gpu052", "gpu077")
SICK_HOST, SICK_PORT = "gpu104", "3"
# A job on the sick host runs at this share of its normal speed.
SICK_LEVEL = 0.41
SICK_FOR_S = 1200
# By metric, what an ordinary port reads.
USUAL = {"traffic": 280, "transmit-wait": 9000, "light": -1.5}
UNUSUAL = {
    (SICK_HOST, SICK_PORT): {
        "receive-errors": 820,
        "recoveries": 9,
        "traffic": 61,
        "transmit-wait": 410_000,
        "light": -9.8,
    },
    ("gpu118", "3"): {"light": -6.4},
    ("spine07", "12"): {"symbol-errors": 13, "light": -7.9},
}
# What the leaf above the sick port reads at its own end.
BACKED_UP = {"drops": 37}
STEP_TIME_S = 2.5
JOB_LEVELS = {"mfu": 0.44, "bus-bandwidth": 47.0}


def series_of(
    metric: str, fabric: Topology, jobs: Mapping[str, Sequence[str]], *, is_sick: bool = True
) -> Series:
    """`jobs` gives each running job's hosts. Without `is_sick`, jobs are as they were before the trouble began."""
    if metric in JOB_LEVELS:
        levels = {
            job: JOB_LEVELS[metric] * (_level(hosts) if is_sick else 1)
            for job, hosts in jobs.items()
        }
        return (
            ({"job_name": job, "instance": host}, levels[job])
            for job, hosts in jobs.items()
            for host in hosts
        )
    if metric in ("step-time", "gpu-activity"):
        return _of_gpus(metric, fabric, jobs)
    return _of_ports(metric, fabric, jobs)


def drift(metric: str, at: float) -> float:
    """A factor near 1, so that a trend is not a ruled line."""
    return (
        1 + 0.012 * math.sin(at / 2300) + random.Random(f"{metric}:{at:.0f}").uniform(-0.008, 0.008)
    )


def _level(hosts: Sequence[str]) -> float:
    return SICK_LEVEL if SICK_HOST in hosts else 0.99


def _of_gpus(metric: str, fabric: Topology, jobs: Mapping[str, Sequence[str]]) -> Series:
    noise = random.Random(metric)
    busy = {
        host: (job, place, _level(hosts))
        for job, hosts in jobs.items()
        for place, host in enumerate(hosts)
    }
    for host in fabric.hosts:
        gpus = fabric.devices_by_name[host].gpus or 1
        job, place, level = busy.get(host, ("", 0, 0))
        for gpu in range(gpus):
            if host != SICK_HOST:
                lag = noise.uniform(0.985, 1.015)
            elif str(gpu + 1) == SICK_PORT:
                lag = 1.32
            else:
                lag = 1.08
            if metric == "step-time" and job:
                yield (
                    {"instance": host, "job_name": job, "rank": str(place * gpus + gpu)},
                    STEP_TIME_S / level * lag,
                )
            elif metric == "gpu-activity" and host not in SILENT_HOSTS:
                yield {"instance": host, "gpu": str(gpu)}, 0.88 * level / lag


def _of_ports(metric: str, fabric: Topology, jobs: Mapping[str, Sequence[str]]) -> Series:
    noise = random.Random(metric)
    spread = 0.06 if metric in ("traffic", "light") else 0.45
    levels = {host: level for hosts in jobs.values() for level in [_level(hosts)] for host in hosts}
    for link in fabric.links:
        ends = [(link.a, link.a_port), (link.b, link.b_port)]
        hosts = [name for name, _ in ends if not fabric.devices_by_name[name].is_switch]
        load = levels.get(hosts[0], 0) if hosts else 0.6
        if metric == "light":
            load = 1
        for name, port in ends:
            is_switch = name not in hosts
            if name in SILENT_HOSTS:
                continue
            unusual = UNUSUAL.get((name, port), BACKED_UP if (SICK_HOST, SICK_PORT) in ends else {})
            value = unusual.get(
                metric, USUAL.get(metric, 0) * load * noise.lognormvariate(0, spread)
            )
            yield {"instance": name, "port" if is_switch else "device": port}, value

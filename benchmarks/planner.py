"""The cost of planning all 512 spines of a 16,384-GPU fabric, in networkx max-flows on the same fabric.

`python -m benchmarks.planner FILE...` plans the spines of your own fabrics, with a reserve, under each routing.
"""

import statistics
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path

import networkx as nx
from msgspec.structs import replace

from topology.core.capacity.engine import Engine
from topology.core.fabric import Routing, Topology
from topology.core.formats import read_path
from topology.core.generate import Design, generate, wear
from topology.core.planner import ImpossiblePlanError, plan_waves

TARGET_MAX_FLOWS = 30
TARGET_MAX_FLOWS_WITH_RESERVE = 60
ROUTINGS: tuple[Routing, ...] = ("not-stated", "adaptive", "ecmp")


def max_flow_cpu_s(fabric: Topology) -> float:
    """Between two fixed halves of the hosts, on a graph that is already built: the median of three."""
    mbps: Counter[tuple[str, str]] = Counter()
    for link in fabric.links:
        mbps[link.a, link.b] += round((link.gbps or 0) * 1000)
    graph = nx.Graph((a, b, {"capacity": capacity}) for (a, b), capacity in mbps.items())
    half = len(fabric.hosts) // 2
    graph.add_edges_from(
        ("source" if index < half else "sink", host) for index, host in enumerate(fabric.hosts)
    )
    times = []
    for _ in range(3):
        started = time.process_time()
        nx.maximum_flow_value(graph, "source", "sink")
        times.append(time.process_time() - started)
    return statistics.median(times)


def measure(fabric: Topology, note: str, reserve: str | None = None) -> None:
    peer_s = max_flow_cpu_s(fabric)
    spines = [device.failure_name for device in fabric.devices if device.role == "spine"]
    started = time.process_time()
    try:
        plan = plan_waves(Engine(fabric), spines, floor=0.75, reserve=reserve)
        result = f"{len(plan.waves)} waves, at least {plan.lower_bound}"
    except ImpossiblePlanError as refusal:
        result = str(refusal)
    spent_s = time.process_time() - started
    print(
        f"Plan {len(spines)} spines at 75%, {fabric.name}, {fabric.routing}, reserve {reserve or 'none'}: "
        f"{spent_s / peer_s:.1f} networkx max-flows ({note}); {spent_s:.2f} s against {peer_s:.2f} s of CPU; {result}",
        flush=True,
    )


def with_reserve(fabric: Topology) -> None:
    measure(fabric, f"target: at most {TARGET_MAX_FLOWS_WITH_RESERVE}", "spine")


def main() -> None:
    fabric = generate(Design("rail-optimised", nodes=2048))
    measure(fabric, f"target: at most {TARGET_MAX_FLOWS}")
    measure(wear(fabric, seed=1), "no target")
    with_reserve(wear(fabric, seed=1))


if __name__ == "__main__":
    for argument, routing in product(sys.argv[1:], ROUTINGS):
        with_reserve(replace(read_path(Path(argument)).fabric, routing=routing))
    if not sys.argv[1:]:
        main()

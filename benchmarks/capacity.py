"""Sweeps against NetGraph, a what-if against networkx, and how time and memory grow.

`python -m benchmarks.capacity NAME...` runs only some sweeps. A name is a key of `SWEEPS`, or a file of your own.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.planner import max_flow_cpu_s
from topology.core.capacity.engine import Engine
from topology.core.capacity.sharing import Pattern
from topology.core.fabric import Topology
from topology.core.failures import INTACT, FailureIndex
from topology.core.figures import Figures
from topology.core.formats import read_path
from topology.core.formats.writers import write_json
from topology.core.generate import Design, generate, wear
from topology.core.generate.build import with_twin_port_optics
from topology.core.jobs import PlacedJob, job_impacts

SAMPLED_DOMAINS = 200
JOB_SHAPES: list[tuple[int, Pattern]] = [(2, "ring"), (4, "ring"), (8, "ring"), (4, "alltoall")]


class Case(NamedTuple):
    gpus: int
    # Times the speed of NetGraph.
    target: int
    is_worn: bool = True
    has_optics: bool = False


SWEEPS = {
    "new-16384": Case(16384, 100, is_worn=False),
    "worn-4096": Case(4096, 12),
    "worn-4096-optics": Case(4096, 10, has_optics=True),
    "worn-16384": Case(16384, 40),
    "worn-16384-optics": Case(16384, 25, has_optics=True),
}


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float


class Run(NamedTuple):
    cost: Cost
    peak_gb: float
    domains: list[Figures]


class Output(msgspec.Struct):
    domains: list[Figures]


def cost_of(work: Callable[[], object]) -> Cost:
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return Cost(time.process_time() - cpu, time.perf_counter() - wall)


def analyze(path: Path) -> Run:
    """The whole process, from start-up to the last byte of JSON."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "fabricops", "analyze", str(path), "--json"], stdout=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        cost = Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"fabricops analyze failed on {path}")
        output.seek(0)
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(cost, peak_bytes / 1e9, msgspec.json.decode(output.read(), type=Output).domains)


def netgraph_sweep(fabric: Topology) -> Cost:
    """One max-flow between two fixed halves for each domain, on a prepared context, scaled up from a sample."""
    import ngraph

    halves = {host: "AB"[2 * index // len(fabric.hosts)] for index, host in enumerate(fabric.hosts)}
    nodes = {
        device.name: f"{halves.get(device.name, 'other')}/{device.name}"
        for device in fabric.devices
    }
    links = [
        ngraph.Link(nodes[link.a], nodes[link.b], capacity=link.gbps or 0) for link in fabric.links
    ]
    network = ngraph.Network()
    for name in nodes.values():
        network.add_node(ngraph.Node(name))
    for link in links:
        network.add_link(link)
    context = ngraph.analyze(network, source="^A/", sink="^B/")
    context.max_flow()
    failures = FailureIndex(fabric)
    names = failures.names()
    sample = [failures.down([name]) for name in random.Random(0).choices(names, k=SAMPLED_DOMAINS)]
    excluded = [{links[index].id for index in down.links} for down in sample]
    cost = cost_of(lambda: [context.max_flow(excluded_links=ids) for ids in excluded])
    return Cost(*(seconds * len(names) / len(sample) for seconds in cost))


def compare(label: str, path: Path, target: str = "") -> Run:
    peer, run = netgraph_sweep(read_path(path).fabric), analyze(path)
    print(
        f"{label}: {len(run.domains):,} domains in {run.cost.cpu_s:.1f} s CPU, {run.cost.wall_s:.1f} s wall, "
        f"{run.peak_gb:.2f} GB; NetGraph {peer.cpu_s:.0f} s CPU. "
        f"{peer.cpu_s / run.cost.cpu_s:.1f}× by CPU, {peer.wall_s / run.cost.wall_s:.1f}× by wall{target}. "
        f"Widest bisection bracket {widest(run):.2%}.",
        flush=True,
    )
    return run


@contextmanager
def saved(fabric: Topology) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fabric.json")
        path.write_text(write_json(fabric))
        yield path


def sweep(name: str) -> Run:
    case = SWEEPS[name]
    fabric = generate(Design("rail-optimised", nodes=case.gpus // 8))
    fabric = wear(fabric, seed=1) if case.is_worn else fabric
    with saved(with_twin_port_optics(fabric) if case.has_optics else fabric) as path:
        run = compare(name, path, f" (target {case.target}×)")
    if case.is_worn and not case.has_optics:
        with saved(msgspec.structs.replace(fabric, routing="static")) as path:
            static_s = analyze(path).cost.cpu_s
        ratio = static_s / run.cost.cpu_s
        print(
            f"{name}, static routing: {static_s:.1f} s CPU, {ratio:.1f} times ECMP (target: at most 3).",
            flush=True,
        )
    return run


def widest(run: Run) -> float:
    brackets = [figures.bisection_gbps for figures in run.domains]
    return max(
        (bracket.high / bracket.low - 1 for bracket in brackets if bracket and bracket.low),
        default=0,
    )


def what_if(label: str, fabric: Topology) -> None:
    engine = Engine(fabric)
    first = cost_of(lambda: engine.healthy)
    kinds = {engine.failures.kind_of(name): name for name in engine.failures.names()}
    slowest = max(
        cost_of(lambda name=name: engine.impact(INTACT.failing([name]), thorough=True))  # type: ignore[misc]
        for name in kinds.values()
    )
    peer_s = max_flow_cpu_s(fabric)
    print(
        f"What-if, {label}: {slowest.cpu_s:.2f} s CPU for the slowest kind of failure, after {first.cpu_s:.2f} s for "
        f"the healthy figures; one networkx max-flow {peer_s:.2f} s. {peer_s / slowest.cpu_s:.1f}× (target 1×).",
        flush=True,
    )


def jobs(label: str, fabric: Topology) -> None:
    """Far more jobs cross the fabric than would in practice: all have several hosts, drawn at random."""
    engine, rng = Engine(fabric), random.Random(1)
    running = [
        PlacedJob(
            name=str(number),
            hosts=tuple(rng.sample(fabric.hosts, size)),
            pattern=pattern,
            communication_share=0.3,
        )
        for number in range(2000)
        for size, pattern in [rng.choice(JOB_SHAPES)]
    ]
    one, other = [device.failure_name for device in fabric.devices if device.role == "spine"][:2]
    first = cost_of(lambda: job_impacts(engine, running, INTACT.failing([one])))
    later = cost_of(lambda: job_impacts(engine, running, INTACT.failing([other])))
    print(
        f"2,000 jobs, {label}: {later.cpu_s:.2f} s CPU for a spine, and {first.cpu_s:.2f} s at first.",
        flush=True,
    )


def main() -> None:
    base = {name: sweep(name).cost for name in SWEEPS}["new-16384"]
    large = generate(Design("rail-optimised", nodes=16384 // 8))
    what_if("16,384 GPUs, new", large)
    what_if("16,384 GPUs, worn", wear(large, seed=1))
    jobs("16,384 GPUs, new", large)
    jobs("16,384 GPUs, worn", wear(large, seed=1))
    huge = generate(Design("rail-optimised", nodes=131072 // 8, radix=128))
    with saved(huge) as path:
        run = analyze(path)
    print(
        f"131,072 GPUs, new: {len(run.domains):,} domains in {run.cost.cpu_s:.1f} s CPU, {run.peak_gb:.2f} GB "
        f"(target 4). {run.cost.cpu_s / base.cpu_s:.1f}× the time of 16,384 GPUs, for "
        f"{len(huge.links) / len(large.links):.0f}× the links. Widest bisection bracket {widest(run):.2%}."
    )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        if argument in SWEEPS:
            sweep(argument)
        else:
            compare(Path(argument).name, Path(argument))

"""The static model beside the tables of a real OpenSM: `python -m lab.infiniband.routing [storage]`."""

import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from fabricops.common.errors import InputError
from fabricops.common.terminal import print_table
from fabricops.common.units import format_gbps
from lab.infiniband.subnet import Subnet, simulator
from lab.processes import find_program, process, wait_for
from topology.core.capacity.engine import Engine
from topology.core.fabric import Topology
from topology.core.failures import INTACT, Scenario
from topology.core.formats import read_bytes
from topology.core.formats.infiniband.forwarding import Tables, read_tables
from topology.core.formats.reading import InputFile
from topology.core.generate import Design, generate

ENGINES = ("ftree", "updn", "minhop")
# What ibsim's links run at: four lanes of SDR.
LINK_GBPS = 8
DESIGNS = {
    "Two tiers": Design("leaf-spine", 128, radix=16, gpus_per_node=1),
    "Two tiers, 3:1, cables in pairs": Design(
        "leaf-spine", 72, radix=16, gpus_per_node=1, oversubscription=3
    ),
    "Rails, two tiers": Design("rail-optimised", 18, radix=12, gpus_per_node=4),
    "Three tiers": Design("fat-tree", 128, radix=8, gpus_per_node=1),
    "Two pods": Design("fat-tree", 32, radix=8, gpus_per_node=1, nodes_per_pod=16),
    "Rails, three tiers": Design("rail-optimised", 32, radix=8, gpus_per_node=2),
    "Rails, three tiers, cables in pairs": Design("rail-optimised", 24, radix=12, gpus_per_node=4),
}


class Comparison(NamedTuple):
    """All-to-all rates, as shares of what a host's ports can carry."""

    # By engine: from an OpenSM that starts on the damaged fabric, and from one that was running when the damage came.
    afresh: dict[str, float]
    running: dict[str, float]
    low: float
    high: float
    kept_routes: float
    # The `low` of a sweep.
    low_in_any_order: float


class Simulated:
    """A fabric on ibsim. The model knows the GUIDs that ibsim gave its switches, as it would from a capture."""

    def __init__(self, subnet: Subnet, fabric: Topology) -> None:
        self.subnet, self.adapter = subnet, next(_adapters(fabric))[0]
        self.home = subnet.folder / self.adapter
        self.home.mkdir()
        captured = read_bytes(self._run("ibnetdiscover"), "capture").fabric.devices_by_name
        devices = [
            replace(each, guids=captured[each.name].guids) if each.is_switch else each
            for each in fabric.devices
        ]
        self.engine = Engine(replace(fabric, devices=tuple(devices), routing="static"))

    def compare(self, scenario: Scenario) -> Comparison:
        fabric = self.engine.fabric
        whole_gbps = LINK_GBPS * len(fabric.ports_of(fabric.hosts[0]))
        afresh, running = {}, {}
        for name in ENGINES:
            with self._manager(name) as pid:
                self._routed_gbps(INTACT)
                # Paused, it meets all of the damage in one sweep.
                os.kill(pid, signal.SIGSTOP)
                try:
                    self._at_console("Unlink", scenario)
                finally:
                    os.kill(pid, signal.SIGCONT)
                running[name] = self._routed_gbps(scenario) / whole_gbps
            with self._manager(name):
                afresh[name] = self._routed_gbps(scenario) / whole_gbps
            self._at_console("ReLink", scenario)
        figures = self.engine.evaluate(scenario)
        static, kept_gbps = figures.alltoall_static_gbps, figures.alltoall_kept_routes_gbps
        any_order = self.engine.evaluate(scenario, any_order=True).alltoall_static_gbps
        assert static and kept_gbps and any_order
        model_gbps = static.low, static.high, kept_gbps, any_order.low
        return Comparison(afresh, running, *(gbps / whole_gbps for gbps in model_gbps))

    def storage_gbps(self, scenario: Scenario) -> dict[str, float]:
        """By engine, started afresh: what the compute hosts together exchange with storage. Each host has one port."""
        found = {}
        self._at_console("Unlink", scenario)
        for name in ENGINES:
            with self._manager(name):
                self._routed_gbps(scenario)
                found[name] = wait_for(self._to_storage_gbps, pause_s=0.3)
        self._at_console("ReLink", scenario)
        return found

    def _to_storage_gbps(self) -> float | None:
        """The lower of writing and reading, when each host spreads its share evenly over the storage."""
        fabric, tables = self.engine.fabric, self._tables()
        if tables is None:
            return None

        def table_of(switch: str) -> dict[int, int]:
            return tables.ports[fabric.devices_by_name[switch].guids[0]]

        def way(source: str, target: str) -> Iterator[tuple[str, str]]:
            [first], [last] = fabric.cables_of(source), fabric.cables_of(target)
            leaf, here = last.peer_of(target), first.peer_of(source)
            lid = min(
                lid for lid, port in table_of(leaf).items() if str(port) == last.port_on(leaf)
            )
            yield source, first.port_on(source)
            while here != target:
                yield here, (port := str(table_of(here)[lid]))
                here = fabric.links[fabric.ports_of(here)[port]].peer_of(here)

        stores = [device.name for device in fabric.devices if device.role == "storage"]
        busiest = max(
            max(Counter(hop for pair in product(*ends) for hop in way(*pair)).values())
            for ends in ((fabric.hosts, stores), (stores, fabric.hosts))
        )
        return LINK_GBPS * len(fabric.hosts) * len(stores) / busiest

    def _tables(self) -> Tables | None:
        with suppress(FileNotFoundError, InputError):
            dump = self.home / "opensm-lfts.dump"
            return read_tables([InputFile(dump.read_bytes(), dump.name)])
        return None

    @contextmanager
    def _manager(self, engine: str) -> Iterator[int]:
        (self.home / "opensm-lfts.dump").unlink(missing_ok=True)
        # Log flag 0x40 has it write its tables.
        options = ["-R", engine, "-D", "0x43", "-s", "1", f"--log_file={self.home}/log"]
        command = [
            *self.subnet.on(self.adapter),
            find_program("opensm"),
            *options,
            f"--dump_files_dir={self.home}",
        ]
        with process(command, self.home / "output") as manager:
            yield manager.pid

    def _routed_gbps(self, scenario: Scenario) -> float:
        """Waits for whole tables that use nothing which is out."""

        def rate() -> float | None:
            tables = self._tables()
            with suppress(InputError):
                return self.engine.follow(tables, scenario).gbps if tables else None
            return None

        return wait_for(rate, pause_s=0.3)

    def _at_console(self, verb: str, scenario: Scenario) -> None:
        fabric = self.engine.fabric
        for index in sorted(self.engine.failures.down(scenario.failed).links):
            link = fabric.links[index]
            switch = link.a if fabric.devices_by_name[link.a].is_switch else link.b
            self.subnet.console.write_text(f'{verb} "{switch}"[{link.port_on(switch)}]\n')
            # ibsim has read the line by the time that it answers a query.
            self._run("smpquery", "-D", "nodedesc", "0")

    def _run(self, program: str, *arguments: str) -> bytes:
        command = [*self.subnet.on(self.adapter), find_program(program), *arguments]
        return subprocess.run(command, capture_output=True, timeout=120, check=True).stdout


@contextmanager
def simulated(fabric: Topology) -> Iterator[Simulated]:
    with (
        tempfile.TemporaryDirectory() as folder,
        simulator(Path(folder), _net_file(fabric)) as subnet,
    ):
        yield Simulated(subnet, fabric)


def _adapters(fabric: Topology) -> Iterator[tuple[str, str, str]]:
    """The name of each in the simulator, its host, and its port's name there."""
    for host in (device.name for device in fabric.devices if not device.is_switch):
        for number, port in enumerate(fabric.ports_of(host)):
            yield f"{host} mlx5_{number}", host, port


def _net_file(fabric: Topology) -> str:
    ends = {(host, port): (name, 1) for name, host, port in _adapters(fabric)}
    switches = [device.name for device in fabric.devices if device.is_switch]
    for switch in switches:
        ends |= {(switch, port): (switch, int(port)) for port in fabric.ports_of(switch)}
    cables: dict[str, list[str]] = {name: [] for name, _ in ends.values()}
    for link in fabric.links:
        a, b = ends[link.a, link.a_port], ends[link.b, link.b_port]
        for (name, port), (far, far_port) in ((a, b), (b, a)):
            cables[name].append(f'[{port}] "{far}"[{far_port}]\n')
    kinds = dict.fromkeys(switches, "Switch 64")
    return "\n".join(
        f'{kinds.get(name, "Hca 1")} "{name}"\n{"".join(lines)}' for name, lines in cables.items()
    )


def _states(fabric: Topology) -> Iterator[tuple[str, Scenario]]:
    def failing(names: Sequence[str]) -> Scenario:
        return Scenario(frozenset(names))

    yield "nothing", INTACT
    roles = {device.name: device.role for device in fabric.devices}
    for role in ("spine", "core"):
        if switch := next((device for device in fabric.devices if device.role == role), None):
            yield f"a {role}", failing([switch.failure_name])
            cables = fabric.cables_of(switch.name)
            below = [
                each.failure_name for each in cables if roles[each.peer_of(switch.name)] != "core"
            ]
            yield f"a cable under a {role}", failing(below[:1])
            yield f"two cables under a {role}", failing([below[0], below[-1]])
    spine = next(device for device in fabric.devices if device.role == "spine")
    yield (
        "a spine; every third host emptied",
        failing([spine.failure_name]).emptying(fabric.hosts[1::3]),
    )


def with_storage(fabric: Topology, hosts: Sequence[str]) -> Topology:
    devices = (
        replace(each, role="storage") if each.name in hosts else each for each in fabric.devices
    )
    return replace(fabric, devices=tuple(devices))


def compare_storage() -> None:
    rows = []
    for name in ("Two tiers", "Two pods"):
        fabric = generate(replace(DESIGNS[name], gbps=LINK_GBPS))
        hosts, states = fabric.hosts, list(islice(_states(fabric), 2))
        places = {"the last quarter": hosts[-len(hosts) // 4 :], "every fourth": hosts[3::4]}
        for place, stores in places.items():
            with simulated(with_storage(fabric, stores)) as lab:
                for label, scenario in states:
                    figures, real = lab.engine.evaluate(scenario), lab.storage_gbps(scenario)
                    model = figures.storage_gbps, figures.storage_tables_gbps
                    rows.append([name, place, label, *map(format_gbps, (*real.values(), *model))])
    print_table(rows, ["Fabric", "Storage hosts", "Out", *ENGINES, "whole ports", "by tables"])


def main() -> None:
    rows = []
    for name, design in DESIGNS.items():
        fabric = generate(replace(design, gbps=LINK_GBPS))
        with simulated(fabric) as lab:
            for label, scenario in _states(fabric):
                found = lab.compare(scenario)
                real = [
                    f"{found.afresh[engine]:.0%} / {found.running[engine]:.0%}"
                    for engine in ENGINES
                ]
                model = [
                    f"{share:.0%}"
                    for share in (found.low, found.high, found.kept_routes, found.low_in_any_order)
                ]
                rows.append([name, label, *real, *model])
    print("Each engine: started afresh / already running")
    print_table(rows, ["Fabric", "Out", *ENGINES, "low", "high", "routes kept", "low in any order"])


if __name__ == "__main__":
    compare_storage() if sys.argv[1:] == ["storage"] else main()

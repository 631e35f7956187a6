"""The real InfiniBand tools, run against ibsim and OpenSM."""

import os
import subprocess
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.programs import require, unavailable
from tests.topology.core.formats.captures import cables, rail_lab
from topology.core.drift import compare
from topology.core.formats import read_bytes

TOOLS = (["ibnetdiscover"], ["ibnetdiscover", "-p"], ["iblinkinfo"], ["iblinkinfo", "-l"])
DEADLINE_S = 30


class Simulator:
    def __init__(self, lab, folder, stack):
        self.folder, self.stack = folder, stack
        library = next(Path("/usr/lib").glob("**/umad2sim/libumad2sim.so"), None) or unavailable(
            "umad2sim is not installed"
        )
        (folder / "fabric.net").write_text(lab.ibnetdiscover())
        # A socket name of its own keeps this simulator apart from any other on the machine.
        own = os.environ | {"IBSIM_SOCKNAME": f"sim{uuid.uuid4().hex[:12]}"}
        self.environment = own | {"LD_PRELOAD": str(library), "SIM_HOST": lab["gpu01 mlx5_0"].label}
        self.environment |= {"OSM_CACHE_DIR": str(folder), "OSM_TMP_DIR": str(folder)}
        self.console = self.start([require("ibsim"), "-s", "fabric.net"], own).stdin
        eventually(lambda: own["IBSIM_SOCKNAME"] in Path("/proc/net/unix").read_text())
        self.start([require("opensm"), "-f", str(folder / "opensm.log")], self.environment)
        eventually(lambda: self.output(["iblinkinfo"]).count(b"Active") == len(lab.each_port()))

    def start(self, command, environment):
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def type(self, line):
        self.console.write(f"{line}\n".encode())
        self.console.flush()

    def output(self, tool):
        command = [require(tool[0]), *tool[1:]]
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, timeout=DEADLINE_S
        ).stdout

    def capture(self, tool):
        return read_bytes(self.output(tool), "live.txt")


def eventually(condition):
    ends_at = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < ends_at, "the simulator did not get there in time"
        time.sleep(0.1)


@pytest.fixture
def lab():
    return rail_lab(first_guid=0x0002C90300100000)


@pytest.fixture
def simulator(lab, tmp_path):
    with ExitStack() as stack:
        yield Simulator(lab, tmp_path, stack)


def test_every_tool_shows_the_same_fabric_and_the_same_drift_after_an_unlink(lab, simulator):
    before = [simulator.capture(tool) for tool in TOOLS]
    assert [(cables(reading.fabric), reading.warnings) for reading in before] == [
        (cables(lab.read().fabric), ())
    ] * len(TOOLS)
    design = before[0].fabric

    simulator.type(f'Unlink "{lab["leaf2-1"].label}"[5]')
    eventually(lambda: len(simulator.capture(TOOLS[0]).fabric.links) < len(design.links))
    for tool in TOOLS:
        drift = compare(design, simulator.capture(tool).fabric)
        assert (drift.counts, drift.failed) == ({"missing-link": 1}, ("link:leaf2-1:5",))

    simulator.type(f'Unlink "{lab["spine1"].label}"')
    eventually(lambda: "spine1" not in simulator.capture(TOOLS[0]).fabric.devices_by_name)
    assert compare(design, simulator.capture(TOOLS[2]).fabric).failed == ("device:spine1",)

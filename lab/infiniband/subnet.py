"""The simulated subnet and its managers."""

import os
import re
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from lab.processes import URGENTLY, UnavailableError, find_program, output_of, process, wait_for

SPINES = [f"spine{number}" for number in range(1, 5)]
LEAVES = [f"leaf{number}" for number in range(1, 5)]
HOSTS = [f"gpu{number}" for number in range(1, 5)]
# The first has the higher priority, and is the master.
MANAGERS = ["sm1", "sm2"]
# With OpenSM's defaults a failover takes about a minute.
MANAGER_CONFIG = "sminfo_polling_timeout 1000\npolling_retry_number 2\nsweep_interval 2\n"
STANDBY, MASTER = "2", "3"
# From gpu1, through leaf1, spine1 and leaf2.
ROUTE_TO_STANDBY = "0,1,1,2,6"

CABLES = [
    *(
        (leaf, up, spine, down)
        for down, leaf in enumerate(LEAVES, 1)
        for up, spine in enumerate(SPINES, 1)
    ),
    *((leaf, 5, host, 1) for leaf, host in zip(LEAVES, HOSTS, strict=True)),
    *((leaf, 6, manager, 1) for leaf, manager in zip(LEAVES, MANAGERS, strict=False)),
]


class Subnet(NamedTuple):
    folder: Path
    socket_name: str
    library: Path

    @property
    def console(self) -> Path:
        return self.folder / "console"

    def on(self, host: str) -> list[str]:
        """The words that run an InfiniBand program on a host of this simulator, and never on a real adapter."""
        variables = {
            "IBSIM_SOCKNAME": self.socket_name,
            "LD_PRELOAD": self.library,
            "SIM_HOST": host,
        }
        variables |= dict.fromkeys(("OSM_CACHE_DIR", "OSM_TMP_DIR"), self.folder / host)
        return [
            find_program("env"),
            f"--chdir={self.folder / host}",
            *(f"{k}={v}" for k, v in variables.items()),
        ]

    def tool(self, program: str, *arguments: str) -> str:
        """Its output, whether or not it succeeded."""
        command = [*URGENTLY, *self.on(HOSTS[0]), find_program(program), *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout

    def wait_until_healthy(self) -> None:
        """Every link is active, and one manager stands by for the master."""
        wait_for(
            lambda: (
                self.active_links() == len(CABLES) and self.manager_states() == [STANDBY, MASTER]
            )
        )

    def start_managers(self) -> None:
        master, standby = MANAGERS
        output_of(*self.manager_command("start", master))
        wait_for(lambda: self.active_links() == len(CABLES))
        # A manager that has only just started drops the master's question. ibsim times nothing out,
        # so the master would wait for ever.
        output_of(*self.manager_command("pause", master))
        output_of(*self.manager_command("start", standby))
        wait_for(lambda: "SMINFO_" in self.tool("sminfo", "--Direct", ROUTE_TO_STANDBY))
        output_of(*self.manager_command("resume", master))

    def active_links(self) -> int:
        return self.tool("iblinkinfo").count("Active") // 2

    def manager_states(self) -> list[str]:
        return sorted(re.findall(r"SMState\.+(\d)", self.tool("saquery", "SMIR")))

    def manager_command(self, verb: str, host: str) -> list[str]:
        """`start`, `stop`, `status`, `pause` or `resume`, as a service manager would."""
        home, opensm = self.folder / host, find_program("opensm")
        launcher, *words = [
            *self.on(host),
            opensm,
            "--config=opensm.conf",
            f"--log_file={home}/opensm.log",
        ]
        options = {
            "status": ["--status"],
            "pause": ["--stop", "--signal=STOP"],
            "resume": ["--stop", "--signal=CONT"],
            "stop": ["--stop", "--oknodo", "--retry=KILL/5", "--remove-pidfile"],
            "start": [
                "--start",
                "--oknodo",
                "--background",
                "--make-pidfile",
                f"--startas={launcher}",
                "--",
                *words,
            ],
        }
        return [
            "start-stop-daemon",
            f"--pidfile={home}/pid",
            f"--exec={opensm}",
            *options[verb],
        ]


@contextmanager
def simulator(folder: Path, net_file: str, launcher: Sequence[str] = ()) -> Iterator[Subnet]:
    """ibsim, with no subnet manager yet."""
    library = next(Path("/usr/lib").glob("*/umad2sim/libumad2sim.so"), None)
    if library is None:
        raise UnavailableError("umad2sim is not installed")
    built = Subnet(folder, f"fabricops-{secrets.token_hex(4)}", library)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "fabric.net").write_text(net_file)
    os.mkfifo(built.console)
    command = [
        *launcher,
        "env",
        f"IBSIM_SOCKNAME={built.socket_name}",
        find_program("ibsim"),
        "-s",
        "fabric.net",
    ]
    # Open for writing too, so that the console never ends.
    with (
        built.console.open("r+b", buffering=0) as console,
        process(command, folder / "ibsim.log", cwd=folder, stdin=console),
    ):
        wait_for(lambda: built.socket_name in Path("/proc/net/unix").read_text())
        yield built


@contextmanager
def subnet(folder: Path) -> Iterator[Subnet]:
    with simulator(folder, _net_file(), URGENTLY) as built, ExitStack() as stack:
        for host in (HOSTS[0], *MANAGERS):
            (folder / host).mkdir()
        for priority, name in zip((10, 5), MANAGERS, strict=True):
            (folder / name / "opensm.conf").write_text(f"{MANAGER_CONFIG}sm_priority {priority}\n")
            stack.callback(output_of, *built.manager_command("stop", name))
        built.start_managers()
        built.wait_until_healthy()
        yield built


def _net_file() -> str:
    ends = [*CABLES, *((b, b_port, a, a_port) for a, a_port, b, b_port in CABLES)]
    nodes = []
    for kind, names in (("Hca 1", HOSTS + MANAGERS), ("Switch 8", SPINES + LEAVES)):
        for name in names:
            ports = [
                f'[{port}] "{far}"[{far_port}]\n'
                for near, port, far, far_port in ends
                if near == name
            ]
            nodes.append(f'{kind} "{name}"\n{"".join(ports)}')
    return "\n".join(nodes)

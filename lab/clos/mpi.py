"""Open MPI jobs on the lab's hosts."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lab.clos.network import HOST_LINKS, Network
from lab.processes import URGENTLY, find_program, output_of, process, wait_for

# ECMP places whole connections, so few of them would load the spines very unevenly.
# The count is odd because small messages take every second connection, and must open them all.
CONNECTIONS = 255
BYTES_PER_PEER = CONNECTIONS * 4 * 1024
LEAST_STEPS = 14
SETTINGS = {
    "pml": "ob1",
    "btl": "tcp,self",
    "btl_tcp_if_include": "eth0",
    "oob_tcp_if_include": "eth0",
    "plm_rsh_no_tree_spawn": 1,
    "mpi_yield_when_idle": 1,
    "btl_tcp_links": CONNECTIONS,
    # The rest spread each message evenly over all the connections.
    "btl_tcp_flags": "send",
    "btl_tcp_eager_limit": 1024,
    "btl_tcp_rndv_eager_limit": 1024,
    "pml_ob1_max_send_per_range": CONNECTIONS,
    **{
        f"btl_tcp_{figure}_eth0:{number}": 100
        for figure in ("bandwidth", "latency")
        for number in range(CONNECTIONS)
    },
}
ADDRESSES = {host.device: host.address for host, _ in HOST_LINKS}


class RunningJob(NamedTuple):
    steps_file: Path

    def steps_since(self, moment: float) -> list[float]:
        """When each ended, by `time.monotonic`."""
        return [end for end in map(float, self.steps_file.read_text().split()) if end > moment]


def steps_per_s(jobs: Sequence[RunningJob]) -> list[float]:
    """From now on, until each has taken enough steps."""
    began = time.monotonic()
    wait_for(lambda: all(len(job.steps_since(began)) > LEAST_STEPS for job in jobs))
    ends = [job.steps_since(began) for job in jobs]
    return [(len(each) - 1) / (each[-1] - each[0]) for each in ends]


class Launcher:
    def __init__(self, network: Network, folder: Path) -> None:
        self.folder, self.program, self.enter = folder, folder / "alltoall", folder / "enter"
        output_of("mpicc", "-o", str(self.program), str(Path(__file__).with_name("alltoall.c")))
        for host, leaf in HOST_LINKS:
            # TCP would take the wait in a deep queue for loss, and send much of the data twice.
            network.ip(
                host.device, f"route replace default via {leaf.address} rto_min 2s congctl reno"
            )
            output_of("ip", *network.inside(host.device), "sysctl", "net.ipv4.tcp_early_retrans=0")
        # In place of ssh. Open MPI tells machines apart by their names, so each namespace gets its own.
        hosts = "".join(f"{address}) host={host};; " for host, address in ADDRESSES.items())
        inside = (
            f"{find_program('ip')} netns exec {network.prefix}$host {find_program('unshare')} --uts"
        )
        self.enter.write_text(
            f'#!/bin/sh\ncase $1 in {hosts}*) exit 1;; esac\nshift\nexec {inside} sh -c "hostname $host; $*"\n'
        )
        self.enter.chmod(0o755)

    @contextmanager
    def running(self, name: str, hosts: Sequence[str]) -> Iterator[RunningJob]:
        job = RunningJob(self.folder / f"{name}.steps")
        job.steps_file.write_text("")
        addresses = [ADDRESSES[host] for host in hosts]
        settings = SETTINGS | {"plm_rsh_agent": self.enter, "orte_tmpdir_base": self.folder / name}
        options = [word for key, value in settings.items() for word in ("--mca", key, str(value))]
        mpirun = [
            find_program("mpirun"),
            "--allow-run-as-root",
            "--bind-to",
            "none",
            "--host",
            ",".join(addresses),
        ]
        rank = [str(self.program), str(BYTES_PER_PEER), str(job.steps_file), str(CONNECTIONS)]
        # Daemons and ranks leave mpirun's process group. They cannot leave its namespace, which ends with it.
        contained = [
            *URGENTLY,
            find_program("unshare"),
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
        ]
        command = [*contained, str(self.enter), addresses[0], "exec", *mpirun, *options, *rank]
        with process(command, self.folder / f"{name}.log"):
            wait_for(lambda: len(job.steps_since(0)) > 2, seconds=90)
            yield job

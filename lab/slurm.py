"""A real Slurm cluster that runs jobs, in network and process namespaces of its own."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lab.processes import LabError, UnavailableError, find_program, output_of, process, wait_for

# Only this machine's root can enter the namespace, so the cluster needs no munge.
CONFIGURATION = """\
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/%n
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
PartitionName=all Nodes=ALL Default=YES
"""
# Slurm resolves no address until the namespace has one beside 127.0.0.1. Every process ends with this shell.
START = """
ip link set lo up && ip address add 192.0.2.1/32 dev lo || exit 1
slurmctld -D &
until ss -Hltn | grep -q :6817; do sleep 0.05; done
for node; do slurmd -D -N "$node" & done
touch started
wait
"""


class Cluster(NamedTuple):
    # For a connector with the `slurm` driver.
    settings: dict[str, Any]

    def command(self, *words: str) -> str:
        """Run one of Slurm's commands, as an operator would."""
        return output_of(
            *self.settings["prefix"], *words, env=os.environ | self.settings["environment"]
        )

    def nodes(self) -> dict[str, tuple[str, str]]:
        """Each node's state and reason."""
        rows = (
            line.split("|", 2)
            for line in self.command("sinfo", "-h", "-N", "-o", "%N|%T|%E").splitlines()
        )
        return {name: (state, reason) for name, state, reason in rows}


@contextmanager
def slurm(nodes: Sequence[str]) -> Iterator[Cluster]:
    """Yields once every node is idle."""
    if os.geteuid() != 0:
        raise UnavailableError("Slurm runs in a network namespace, which needs root")
    folders = [
        str(Path(find_program(name)).parent)
        for name in ("slurmctld", "slurmd", "scontrol", "ip", "ss")
    ]
    # A short path, because Slurm keeps sockets in it.
    with tempfile.TemporaryDirectory(prefix="slurm") as name:
        folder = Path(name)
        lines = [
            f"NodeName={node} NodeAddr=127.0.0.1 Port={7000 + place}\n"
            for place, node in enumerate(nodes)
        ]
        (folder / "slurm.conf").write_text("".join(lines) + CONFIGURATION.format(folder=folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        variables = {"SLURM_CONF": str(folder / "slurm.conf")}
        environment = variables | {"PATH": os.pathsep.join([*folders, os.defpath])}
        isolated = [find_program("unshare"), "--net", "--pid", "--mount-proc", "--kill-child"]
        with process(
            [*isolated, "sh", "-c", START, "sh", *nodes],
            folder / "log",
            env=environment,
            cwd=folder,
        ) as child:
            wait_for(lambda: (folder / "started").exists() or child.poll() is not None, 60, 0.05)
            if child.poll() is not None:
                raise LabError(f"Slurm did not start: {(folder / 'log').read_text()}")
            cluster = Cluster(
                {"prefix": ["nsenter", f"--net=/proc/{child.pid}/ns/net"], "environment": variables}
            )
            wait_for(lambda: {state for state, _ in cluster.nodes().values()} == {"idle"}, 60)
            yield cluster

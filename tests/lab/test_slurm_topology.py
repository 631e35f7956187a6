"""A real slurmctld loads the topology.conf that FabricOps writes, in a network namespace of its own."""

import os
import subprocess

import pytest

from fabricops.common.hostlists import expand_hosts
from tests.programs import require, require_root
from tests.topology.core.formats.captures import rail_lab, read_text
from topology.core.formats.writers import WRITERS

SETTINGS = """\
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation={folder}
SlurmctldPidFile={folder}/pid
TopologyPlugin=topology/tree
PartitionName=all Nodes=ALL
"""
# Slurm resolves no address until the namespace has one beside 127.0.0.1. Every process ends with the namespace.
SCRIPT = """
ip link set lo up && ip address add 192.0.2.1/32 dev lo || exit 1
"$1" -D >slurmctld.log 2>&1 &
for attempt in $(seq 100); do
    kill -0 $! || exit 1
    ss -Hltn | grep -q :6817 && exec "$2" show topology
    sleep 0.2
done
exit 1
"""


def shown_by_slurm(topology, nodes, folder):
    require_root()
    require("ip")
    lines = "".join(
        f"NodeName={node} NodeAddr=127.0.0.1 Port={7000 + place}\n"
        for place, node in enumerate(nodes)
    )
    (folder / "slurm.conf").write_text(lines + SETTINGS.format(folder=folder))
    (folder / "topology.conf").write_text(topology)
    command = [
        require("unshare"),
        "--net",
        "--pid",
        "--kill-child",
        "sh",
        "-c",
        SCRIPT,
        "sh",
        require("slurmctld"),
        require("scontrol"),
    ]
    environment = os.environ | {
        "SLURM_CONF": str(folder / "slurm.conf"),
        "PATH": os.environ["PATH"] + ":/usr/sbin",
    }
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60
    )
    return done.stdout, (folder / "slurmctld.log").read_text()


@pytest.fixture
def fabric():
    lab = rail_lab(units=3)
    text = (
        lab.ibnetdiscover()
        .replace("gpu01", "r1n1-ib")
        .replace("gpu02", "r1n2-ib")
        .replace("gpu03", "gpu3")
    )
    return read_text(text.replace('"leaf2-1"', '"MF0;big:MCS8500/L01/U1"')).fabric


def test_slurm_loads_the_tree_and_shows_it_back(fabric, tmp_path):
    topology = WRITERS["slurm"].write(fabric)
    shown, log = shown_by_slurm(topology, fabric.hosts, tmp_path)
    assert shown, log
    assert not [
        line
        for line in log.splitlines()
        if "topology" in line.lower() and ("error" in line or "warn" in line.lower())
    ]
    assert read_text(shown).fabric == read_text(topology).fabric
    assert sorted(expand_hosts(shown.splitlines()[-1].split("Nodes=")[1].split()[0])) == sorted(
        fabric.hosts
    )


def test_slurm_would_refuse_a_broken_tree(fabric, tmp_path):
    topology = WRITERS["slurm"].write(fabric).replace("Switches=", "Switches=absent,")
    shown, log = shown_by_slurm(topology, fabric.hosts, tmp_path)
    assert not shown
    assert "absent" in log

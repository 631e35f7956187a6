"""The demo's cases, one of each kind that InfiniBand has.

Made-up counters and tool outputs go through the real triage, as simulated.
"""

from datetime import timedelta

from drills.simulator.demo_telemetry import write_bandwidth_report
from drills.telemetry.models import Provenance
from drills.telemetry.services.outputs import store_output
from drills.triage.core.host_pairs import HostPair, rack_matrix, racks_of
from drills.triage.core.observations import Observations
from drills.triage.models import Monitoring, Probe, ProbeRound
from drills.triage.services.assessing import assess
from drills.triage.services.probes import add_pairs
from drills.triage.services.rounds import finish_round, note_output
from fabricops.accounts.models import User
from fabricops.audit.services import save_audited
from fabricops.common import clock
from fabricops.common.hostlists import expand_hosts
from topology.models import Fabric
from topology.services.engines import engine_of

NODE_LABEL = "nvsentinel.dgxc.nvidia.com/driver.installed"
NEW_HOSTS = "gpu[113-128]"
SLOW_HOST, SLOW_RAIL = "gpu118", "3"


def add(admin: User, author: User, fabric: Fabric) -> None:
    """It needs the demo's jobs, pretrain and finetune."""
    _add_outputs(fabric)
    _add_acceptance(author, fabric)
    assess(author, fabric, simulated=(Monitoring(node_label=NODE_LABEL), _observations(fabric)))


def _observations(fabric: Fabric) -> Observations:
    hosts = engine_of(fabric.revision).fabric.hosts
    seen = Observations(
        counters={host: {"symbol-errors": [0, 0, 0]} for host in hosts},
        exporters={host: {"node-exporter": host != "gpu052"} for host in hosts if host != "gpu077"},
        reporting=set(hosts) - {"gpu052", "gpu077"},
        job_levels={"pretrain": 0.99, "finetune": 0.41},
        labelled={host: host != "gpu077" for host in hosts},
    )
    seen.counters["gpu023"] = {"symbol-errors": [0, 46, 0]}
    seen.counters["gpu104"] = {"receive-errors": [310, 540, 820], "recoveries": [2, 5, 9]}
    return seen


def _add_outputs(fabric: Fabric) -> None:
    def store(host: str, name: str, text: str, days_ago: float = 0) -> None:
        at = clock.now() - timedelta(days=days_ago)
        store_output(
            None,
            fabric,
            text.encode(),
            name,
            host=host,
            provenance=Provenance.SIMULATED,
            captured_at=at,
        )

    for days_ago, errors in ((2, 14), (1, 260), (0, 3912)):
        store("sm1", "ibqueryerrors", _ibqueryerrors(errors), days_ago)
    store(
        "gpu121", "job log", "NCCL INFO NET/IB : No device found.\nNCCL INFO Using network Socket\n"
    )
    store(
        "gpu121",
        "ucx_info -d",
        "# Transport: tcp\nlibibverbs: Warning: RLIMIT_MEMLOCK is 65536 bytes.\n",
    )
    for lid, host in enumerate(("sm1", "sm2"), 1):
        answer = f"sm lid {lid} sm guid 0x5100{lid}, activity count 912 priority {16 - lid} state 3 SMINFO_MASTER"
        store(host, "sminfo", f"sminfo: {answer}\n")


def _ibqueryerrors(errors: int) -> str:
    return (
        f'Errors for 0x52007 "spine07"\n   GUID 0x52007 port 12: [SymbolErrorCounter == {errors}]\n\n'
        "## Summary: 1074 nodes checked, 1 bad nodes found\n##          4100 ports checked, 1 ports have errors\n"
        "## Thresholds:\n## Suppressed:\n"
    )


def _add_acceptance(author: User, fabric: Fabric) -> None:
    """A round that is written and not run: the simulator runs no benchmark."""
    topology, hosts = engine_of(fabric.revision).fabric, expand_hosts(NEW_HOSTS)
    values = {"name": "Accept the new racks (simulated)", "pattern": "racks", "hosts": NEW_HOSTS}
    values |= {"connector": "simulator", "reading": "write-bandwidth"}
    probe = save_audited(author, Probe(fabric=fabric, specification_gbps=360), values)
    probe_round = ProbeRound.objects.create(
        probe=probe,
        fabric=fabric,
        started_by=author,
        simulated=True,
        racks=racks_of(topology, hosts),
        specification_gbps=probe.specification_gbps,
    )
    pairs = [*rack_matrix(topology, hosts), HostPair(SLOW_HOST, "gpu113")]
    add_pairs(probe_round, [pair._replace(rail=SLOW_RAIL) for pair in pairs])
    for result in probe_round.results.all():
        gbps = (388 + result.pk % 5) / (2 if SLOW_HOST in (result.host, result.peer) else 1)
        result.started_at = clock.now()
        note_output(result, write_bandwidth_report(f"mlx5_{SLOW_RAIL}", gbps))
        result.save()
    finish_round(None, probe_round)

"""Several records, of which the last shows a fault, cut at every line."""

import random

import pytest

from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import read_or_none

UP = ("Active", 400, "InfiniBand")
ADAPTER = samples.ibstat(UP)
TWO_PORTS = ADAPTER.replace("ports: 1", "ports: 2") + (
    "\tPort 2:\n\t\tState: Active\n\t\tPhysical state: LinkUp\n\t\tLink layer: InfiniBand\n"
)
DEVINFO = samples.IBV_DEVINFO.replace("\tphys_port", "\tmax_mr_size:\t0xff\n\tphys_port") + (
    "\t\t\tphys_state:\t\tLINK_UP (5)\n"
)
PERFQUERY = "# Port counters: Lid 9 port 2\n" + "".join(
    f"{name}:......0\n"
    for name in (
        *("SymbolErrorCounter", "LinkErrorRecoveryCounter", "PortRcvErrors"),
        *("PortRcvConstraintErrors", "LocalLinkIntegrityErrors", "VL15Dropped"),
    )
)
PM = "------\nPort=4 Lid=0x0002 GUID=0xa1 Port Name=leaf1/U1/P4\n------\n" + "".join(
    f"{name}=0x00\n"
    for name in (
        *("link_error_recovery_counter", "symbol_error_counter", "port_rcv_errors"),
        *("port_rcv_switch_relay_errors", "local_link_integrity_errors", "vl15_dropped"),
    )
)
MLXLINK = (
    samples.MLXLINK.replace("Symbol Errors", "Time Since Last Clear [Min] : 9.1\nSymbol Errors")
    + "Link Error Recovery Counter : 0\n"
)
ETHTOOL = (
    "NIC statistics:\n tx_packets_phy: 9\n rx_crc_errors_phy: 0\n"
    " rx_symbol_err_phy: 0\n link_down_events_phy: 0\n"
)
RDMA = "link mlx5_0/1\n duplicate_request 0\n packet_seq_err 0\n req_cqe_error 0\n"
PORT_INFO = samples.IBPORTSTATE.partition("CA/RT PortInfo:\n")[2].partition("# MLNX")[0] + (
    "LinkSpeedExtSupported:...25.78125 Gbps\nLinkSpeedExtActive:...25.78125 Gbps\n"
)
SERVER = f"{'*' * 36}\n* Waiting for client to connect... *\n{'*' * 36}\n{samples.perftest()}"
DB_CSV = (
    "# INDEX_TABLE offset: 900, line: 12\nSTART_PM_INFO\nPortGUID,PortNumber,SymbolErrorCounter,"
    "LinkErrorRecoveryCounter,PortRcvErrors,LocalLinkIntegrityErrors\n0xa1,1,0,0,0,0\nEND_PM_INFO\n"
    "START_INDEX_TABLE\nEND_INDEX_TABLE\n"
)
STAGES = samples.IBDIAGNET_LOG.replace("-I- You", "-I- Partition Keys        0          0\n-I- You")
# A healthy record, and the edit that makes it sick as late as its tool could show that.
RECORDS = {
    "ibstat": (TWO_PORTS, "2:\n\t\tState: Active", "2:\n\t\tState: Down"),
    "ibstatus": (samples.IBSTATUS.rstrip() + "\n", "4: ACTIVE", "1: DOWN"),
    "ibv_devinfo": (DEVINFO, "LINK_UP", "POLLING"),
    "perfquery": (PERFQUERY, "Dropped:......0", "Dropped:......65535"),
    "ibdiagnet.pm": (PM, "dropped=0x00", "dropped=0xffff"),
    "ibdiagnet.db_csv": (
        DB_CSV,
        "START_INDEX",
        "START_ERRORS_LINKS\nSummary\nBad link\nEND_ERRORS_LINKS\nSTART_INDEX",
    ),
    "ibdiagnet-log": (STAGES, "Keys        0          0", "Keys        0          4"),
    "ibqueryerrors": (samples.CLEAN_SWEEP.lstrip(), "Suppressed:", "Suppressed: PortRcvErrors"),
    "ibportstate": (PORT_INFO, "...4X", "...1X"),
    "mlxlink": (MLXLINK, "Counter : 0", "Counter : 40"),
    "ethtool": (ETHTOOL, "err_phy: 0", "err_phy: 120"),
    "ethtool, named": (f"ethtool -S eth0\n{ETHTOOL}", "err_phy: 0", "err_phy: 120"),
    "rdma-statistic": (RDMA, "error 0", "error 120"),
    "perftest": (SERVER, "390.00", "0.00"),
    "nccl-tests": (samples.NCCL, "17.4", "17.4 FAILED"),
    "osu": (samples.osu(), "1022.00", "0.00"),
    "sminfo": (samples.sminfo("0xa1"), "0xa1", "0x0"),
}
GATHERINGS = {
    "alone": lambda number, text: text,
    "prompt": lambda number, text: f"$ sudo tool {number}\n{text}",
    "pdsh": lambda number, text: "".join(f"gpu{number}: {line}\n" for line in text.splitlines()),
    "clush -b": lambda number, text: f"{'-' * 15}\ngpu{number}\n{'-' * 15}\n{text}",
    "ansible": lambda number, text: f"gpu{number} | CHANGED | rc=0 >>\n{text}",
}


def is_healthy(text):
    report = read_or_none(text)
    return report is not None and report.health == "healthy"


@pytest.mark.parametrize("tool", RECORDS)
def test_a_cut_reads_healthy_only_if_it_leaves_nothing_of_the_next_record(tool):
    well, *edit = RECORDS[tool]
    dice = random.Random(tool)
    for name, gathered in GATHERINGS.items():
        # One file of ibdiagnet holds one run.
        for count in (0,) if tool == "ibdiagnet.db_csv" else (0, dice.randint(1, 2)):
            before = "".join(gathered(number, well) for number in range(count))
            # Another connection, as perftest's client and server print the same one.
            lines = gathered(count, well.replace(*edit).replace("0x0011", "0x0021")).splitlines(
                True
            )
            assert is_healthy(before or gathered(0, well)), name
            cuts = (before + "".join(lines[:kept]) for kept in range(1, len(lines) + 1))
            assert [cut[len(before) :] for cut in cuts if is_healthy(cut)] == [], name

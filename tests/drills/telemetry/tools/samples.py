"""Made-up outputs, with the quirks of real ones."""

import json

from drills.telemetry.core.tools import read_tool_output
from fabricops.common.errors import InputError

RULE = "-" * 60


def read(text, format=None, time_zone="UTC"):
    return read_tool_output(text.encode(), "output.txt", format, time_zone)


def codes(report):
    return {finding.code for finding in report.findings}


def values(report, metric):
    return [one.value for one in report.measurements if one.metric == metric]


NCCL_HEAD = """\
# nccl-tests version 2.17.1 nccl-headers=22705 nccl-library=22705
# Collective test starting: all_reduce_perf
# nThread 1 nGpus 1 minBytes 0 maxBytes 2048 step: 2(factor)
#  Rank  0 Group  0 Pid 11 on   gpu01 device  0 [0x1b] H100
#  Rank  1 Group  0 Pid 12 on   gpu02 device  0 [0x1b] H100
#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong
"""
NCCL_ROWS = """\
      0      0  float  sum  -1     20.1   0.00   0.00  0   20.3   0.00   0.00  0
   1024    256  float  sum  -1     30.5  11.00  11.00  0   30.1  12.50  12.50  0
   2048    512  float  sum  -1  1.2e+07  40.00  40.00  0   50.9  41.25  41.25  N/A
"""
NCCL = NCCL_HEAD + NCCL_ROWS + "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 17.4\n"
NCCL_JSON = json.dumps(
    {
        "args": ["/opt/tests/all_gather_perf", "-b", "8"],
        "env": ["HOME=/home/a", 'STORE_LOGIN=hunter2 ]"'],
        "nccl_version": 22803,
        "devices": [{"hostname": "gpu01"}, {"hostname": "gpu01"}, {"hostname": "gpu02"}],
        "results": [
            {
                "size": 8,
                "out_of_place": None,
                "in_place": {"time": 9, "bus_bw": 3.5, "nwrong": None},
            }
        ],
        "out_of_bounds": {"count": 0, "okay": "true"},
        "average_bus_bandwidth": {"bandwidth": 3.5, "okay": "unchecked"},
        "errors": [""],
    },
    indent=1,
)


def perftest(average=390, unit="Gb/sec", device="mlx5_0"):
    return f"""\
{RULE}
          RDMA_Write BW Test
 Dual-port       : OFF\t\tDevice         : {device}
 Link type       : IB
{RULE}
 local address: LID 0x03 QPN 0x0011 PSN 0x000aaa
 remote address: LID 0x04 QPN 0x0012 PSN 0x000bbb
{RULE}
 #bytes     #iterations    BW peak[{unit}]    BW average[{unit}]   MsgRate[Mpps]
Conflicting CPU frequency values detected: 1000.0 != 2000.0
 65536      5000             0.00            {average:.2f}\t\t   0.7
{RULE}
"""


def osu(last=22, title="MPI Bandwidth", heading="Bandwidth (MB/s)"):
    rows = "".join(f"{2**power}    {1000 + power}.00\n" for power in range(last + 1))
    return f"# OSU {title} Test v7.3\n# Datatype: MPI_CHAR.\n# Size    {heading}\n{rows}"


def ibstat(*ports):
    """Each port is a state, a rate and a link layer."""
    return "".join(
        f"CA 'mlx5_{index}'\n\tNumber of ports: 1\n\tFirmware version: 28.1.1\n\tPort 1:\n\t\tState: {state}\n"
        f"\t\tPhysical state: LinkUp\n\t\tRate: {rate}\n\t\tPort GUID: 0xab{index}\n\t\tLink layer: {layer}\n"
        for index, (state, rate, layer) in enumerate(ports)
    )


def ibqueryerrors(counters="[SymbolErrorCounter == 40]", node="leaf1", port=3):
    return (
        f'Errors for 0xa1 "{node}"\n   GUID 0xa1 port ALL: {counters}\n   GUID 0xa1 port {port}: {counters}\n\n'
        "## Summary: 9 nodes checked, 1 bad nodes found\n##          30 ports checked, 1 ports have errors\n"
        "## Thresholds:\n## Suppressed:\n"
    )


def sminfo(guid, state=3):
    return f"sminfo: sm lid 1 sm guid {guid}, activity count 7 priority 14 state {state} SMINFO_X\n"


def mlnx_qos(*lossless, trust="dscp"):
    flags = "   ".join(str(int(priority in lossless)) for priority in range(8))
    return (
        f"Priority trust state: {trust}\ndscp2prio mapping:\n\tprio:3 dscp:31,30,\n\tprio:3 dscp:26,\n"
        f"PFC configuration:\n\tpriority    0   1   2   3   4   5   6   7\n\tenabled     {flags}\n"
    )


def ecn(*enabled):
    return "".join(
        f"/sys/class/net/eth2/ecn/roce_{side}/enable/{priority}:{int(priority in enabled)}\n"
        for side in ("np", "rp")
        for priority in range(8)
    )


def megatron(*seconds, total=3):
    return "".join(
        f"[default3]: [2026-03-01 10:00:0{step}] iteration {step}/  {total} | consumed samples: 8 | elapsed time per "
        f"iteration (ms): {time * 1000}/9.9 | learning\n rate: 1E-05 | TFLOPs: 140.5 |\n"
        for step, time in enumerate(seconds, 1)
    )


TORCHTITAN = "".join(
    f"{rank}: 2026-03-01 10:00:{second},500 - root - INFO - \x1b[36mstep: {step}  "
    "\x1b[32mloss: 3.1  tps: 6,100  mfu: 38.5%\n"
    for step, second in ((10, 10), (20, 25), (30, 40))
    for rank in range(2)
)
IBV_DEVINFO = """\
hca_id:\tmlx5_0
\tphys_port_cnt:\t1
\tdevice_cap_flags:\tPORT_ACTIVE_EVENT
\t\tport:\t1
\t\t\tstate:\t\tPORT_ACTIVE (4)
\t\t\tlink_layer:\tInfiniBand
\t\t\tactive_width:\t2X (16)
\t\t\tactive_speed:\t100.0 Gbps (128)
"""
PERFQUERY = """\
# Port counters: Lid 9 port 2 (CapMask: 0x5A00)
CounterSelect:......0x0000
SymbolErrorCounter:......0
LinkErrorRecoveryCounter:......0
PortRcvErrors:......0
LocalLinkIntegrityErrors:......0
PortXmitData:......4294967295
PortRcvData:......100
"""
ETHTOOL = (
    "NIC statistics:\n  rx0_packets: 9\n  rx_crc_errors_phy: "
    "0\n  rx_prio3_pause: 70\n  rx_prio3_pause_duration: 5\n"
)
RDMA_STATISTIC = "link rdmap1s0/1 tx_pkts 900 rx_drops 0\n"
UCX = "#      Transport: tcp\n#         Device: lo\n#      Transport: rc_mlx5\n"
DB_CSV = """\
START_NODES
NodeDesc,NodeGUID
"MF0;leaf1:MQM9700/U1",0xa1
END_NODES
START_PORTS
NodeGuid,PortNum,MKey,LID
0xa1,0,0x5ec2e75ec2e7,4
END_PORTS
START_SM_INFO
NodeGUID,PortGUID,Sm_Key,SmState,Priority
0xa1,0xa1,0x5ec2e7000001,3,12
END_SM_INFO
START_PM_INFO
NodeGUID,PortGUID,PortNumber,SymbolErrorCounter,LinkErrorRecoveryCounter,PortRcvErrors,LocalLinkIntegrityErrors,SymbolErrorCounterExt
0xa1,0xa1,1,65535,0,0,0,70000
0xa1,0xa1,2,65535,0,0,0,N/A
0xa1,0xa1,3,N/A,0,0,0,0xfffffffffffffffe
END_PM_INFO
START_PHY_DB16
NodeGuid,PortGuid,PortNum,field12,field13,field14,field15,field16,field17
0xa1,0xa1,1,2,6,15,255,15,255
0xa1,0xa1,2,4,4,3,9,5,10
END_PHY_DB16
START_CABLE_INFO
NodeGuid,PortGuid,PortNum,Vendor,PN,SN,Temperature,RX1Power,RX2Power
0xa1,0xa1,2,"Acme","P-1","S77","74C",-1.2,-11.5
0xa1,0xa1,3,"Acme","P-2","S78","N/A",0,0
END_CABLE_INFO
"""
PM_DUMP = "Port=4 Lid=0x0002 GUID=0xa1 Device=4119 Port Name=leaf1/U1/P4\n----\nsymbol_error_counter=0x00000020\n"
NET_DUMP = """\
Ty : # : #IB : GUID : Raw BER : Effective BER : Symbol BER : Node Desc
SW : 1/3/1 : 5 : 0xa1 : 1e-6 : 2e-11 : N/A : "MF0;leaf1:MQM9700/U1"
"""
GRAFANA = '"Time","busbw ","pauses"\r\n1772359200000,391.5,undefined\r\n1772359230000,1388,2'
CLEAN_SWEEP = (
    "\n## Summary: 9 nodes checked, 0 bad nodes found\n##          30 ports checked, 0 ports have errors beyond "
    "threshold\n## Thresholds: \n## Suppressed:\n"
)
JOB_LOG = "gpu01:7:7 [0] NCCL INFO Using network IB\ngpu01:7:7 [0] NCCL INFO comm 0x1 rank 0 - Destroy COMPLETE\n"
IBSTATUS = (
    "Infiniband device 'mlx5_4' port 1 status:\n\tstate:\t\t 4: ACTIVE\n\tphys state:\t 5: LinkUp\n"
    "\trate:\t\t 400 Gb/sec (4X NDR)\n\tlink_layer:\t InfiniBand\n\n"
)
MLXLINK = """\
$ mlxlink -d mlx5_1 -m -c
Operational Info
----------------
State                   : Active
Physical state          : LinkUp
Speed                   : IB-HDR
Width                   : 2x
Status Opcode           : 0
Recommendation          : No issue was observed.
Temperature [C]         : 48 [-5..75]
Rx Power Current [dBm]  : 1.2,-0.4 [-10.4..6]
Symbol Errors           : 0
Symbol BER              : 15E-255
Effective Physical BER  : 15E-255
Raw Physical BER        : 3E-8
"""
IBPORTSTATE = """\
CA/RT PortInfo:
# Port info: Lid 12 port 1
LinkState:.........Active
PhysLinkState:.....LinkUp
LinkWidthEnabled:..1X or 4X
LinkWidthActive:...4X
LinkSpeedEnabled:..2.5 Gbps or 10.0 Gbps
LinkSpeedActive:...10.0 Gbps
# MLNX ext Port info: Lid 12 port 1
LinkSpeedActive:...0x00
"""
IBDIAGNET_LOG = """\
-I- Discovering ... 9 nodes (3 Switches & 6 CA-s) discovered.
-I- Stage                 Warnings   Errors     Comment
-I- Discovery             0          0
-I- Links Check           0          0
-I- Port Counters         0          0
-I- Speed / Width checks  0          0
-I- You can find detailed errors/warnings in: ibdiagnet2.log
"""
PERFTEST_JSON = json.dumps(
    {
        "test_info": {"test": "RDMA_Read_BW_Test", "Device": "mlx5_3", "Mtu": 4096},
        "results": {"MsgSize": 1000000, "BW_average": 200.0, "MsgRate": 0.025},
    },
    indent=0,
)
BY_FORMAT = [
    ("ibqueryerrors", CLEAN_SWEEP),
    ("transport-log", JOB_LOG),
    ("ibstatus", IBSTATUS),
    ("mlxlink", MLXLINK),
    ("ibportstate", IBPORTSTATE),
    ("ibdiagnet-log", IBDIAGNET_LOG),
    ("perftest-json", PERFTEST_JSON),
    ("nccl-tests", NCCL),
    ("nccl-tests-json", NCCL_JSON),
    ("perftest", perftest()),
    ("osu", osu()),
    ("training-log", megatron(3, 2, 2)),
    ("training-log", TORCHTITAN),
    ("grafana-csv", GRAFANA),
    ("ibstat", ibstat(("Active", 400, "InfiniBand"))),
    ("ibv_devinfo", IBV_DEVINFO),
    ("ibqueryerrors", ibqueryerrors()),
    ("perfquery", PERFQUERY),
    ("ibdiagnet", DB_CSV),
    ("ibdiagnet", PM_DUMP),
    ("ibdiagnet", NET_DUMP),
    ("sminfo", sminfo("0xa1")),
    ("mlnx_qos", mlnx_qos(3)),
    ("ecn", ecn(3)),
    ("ethtool", ETHTOOL),
    ("rdma-statistic", RDMA_STATISTIC),
    ("ucx_info", UCX),
    ("transport-log", "max locked memory       (kbytes, -l) 64\n"),
]


def read_or_none(text, format=None):
    try:
        return read(text, format)
    except InputError:
        return None

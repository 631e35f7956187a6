import pytest

from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import codes, read, values

UP = ("Active", 400, "InfiniBand")
RAIL, DEAD_RAIL, INNER = (
    ("Active", 400, "Ethernet"),
    ("Down", 40, "Ethernet"),
    ("Active", 100, "InfiniBand"),
)
SWEEP = samples.CLEAN_SWEEP
ROCE = "link mlx5_0/1 packet_seq_err 0"


@pytest.mark.parametrize(
    ("text", "health", "found"),
    [
        (samples.ibstat(UP, ("Down", 40, "Ethernet")), "healthy", {"ethernet-port-down"}),
        (samples.ibstat(("Down", 40, "Ethernet")), "sick", {"port-down"}),
        (samples.ibstat(UP, ("Down", 10, "InfiniBand")), "sick", {"port-down"}),
        (samples.ibstat(("Initializing", 400, "InfiniBand")), "sick", {"port-without-sm"}),
        (samples.ibstat(UP, ("Active", 200, "InfiniBand")), "healthy", {"port-slower-than-peers"}),
        (
            samples.ibstat(UP) + "ibpanic: [7] main: stat of IB device 'mlx5_1' failed",
            "sick",
            {"adapter-missing"},
        ),
        (samples.ibqueryerrors("[PortXmitWait == 900]"), "healthy", set()),
        (
            samples.ibqueryerrors("[LinkDownedCounter == 255]"),
            "sick",
            {"counter-saturated", "port-errors"},
        ),
        (samples.ibqueryerrors("[LinkDownedCounter == 255 (255.000)]"), "healthy", {"port-errors"}),
        (
            samples.ibqueryerrors("") + "## Suppressed: SymbolErrorCounter",
            "unknown",
            {"counters-suppressed"},
        ),
        (samples.ibqueryerrors().partition("\n\n")[2], "unknown", {"output-cut-off"}),
        ("GUID 0xa1 port ALL: [PortXmitWait == 5]", "unknown", {"output-cut-off"}),
        (
            samples.PERFQUERY.replace("SymbolError", "Other"),
            "unknown",
            {"counter-absent", "traffic-counter-saturated"},
        ),
        (samples.sminfo("0xa1") * 2 + samples.sminfo("0xa2", 2), "healthy", set()),
        (samples.sminfo("0xa1") + samples.sminfo("0xa2"), "sick", {"sm-several-masters"}),
        (samples.sminfo("0xa2", 2), "unknown", {"sm-master-not-seen"}),
        (samples.sminfo("0x0", 2), "sick", {"sm-unreachable", "sm-master-not-seen"}),
        (samples.mlnx_qos(4), "healthy", {"pfc-wrong-priority"}),
        (samples.mlnx_qos(trust="pcp"), "healthy", {"pfc-off", "trust-pcp"}),
        (samples.ecn(), "healthy", {"ecn-off"}),
        (samples.ETHTOOL, "healthy", set()),
        (samples.ETHTOOL.replace("phy: 0", "phy: 99"), "sick", {"link-errors"}),
        ("rx_packets: 4\n", "unknown", {"counter-absent", "pfc-counters-absent"}),
        (samples.RDMA_STATISTIC, "unknown", {"counter-absent"}),
        (samples.UCX, "healthy", set()),
        (samples.UCX.replace("rc_mlx5", "cuda_ipc"), "sick", {"no-rdma-transport"}),
        ("UCX_TLS=rc,tcp\n", "unknown", {"transport-not-shown"}),
        ("UCX_TLS=sm,tcp\n", "unknown", {"transport-not-shown", "transport-setting"}),
        (samples.ibstat(*[RAIL] * 3, DEAD_RAIL, *[INNER] * 4), "sick", {"port-down"}),
        (samples.ibstat(DEAD_RAIL, *[INNER] * 4), "sick", {"port-down"}),
        (samples.ibstat(RAIL, RAIL, DEAD_RAIL, UP, UP), "sick", {"port-down"}),
        (samples.ibstat(UP, UP, DEAD_RAIL, *[INNER] * 4), "healthy", {"ethernet-port-down"}),
        (samples.ibstat(UP).replace("LinkUp", "LinkErrorRecovery"), "sick", {"port-down"}),
        (samples.IBSTATUS, "healthy", set()),
        (samples.IBSTATUS.replace("4: ACTIVE", "2: INIT"), "sick", {"port-without-sm"}),
        (SWEEP, "healthy", set()),
        (
            SWEEP.replace("Thresholds: ", "Thresholds: [PortXmitWait = 100][PortRcvErrors = 0]"),
            "healthy",
            set(),
        ),
        (
            SWEEP.replace("Thresholds: ", "Thresholds: [PortRcvErrors = 90]"),
            "unknown",
            {"counters-suppressed"},
        ),
        (
            SWEEP.replace("## Supp", "##    2 PMA query failures\n## Supp"),
            "unknown",
            {"query-failed"},
        ),
        (
            "   GUID 0xa1 port 1: [PortRcvData == 80 (320.000B)]\n" + SWEEP,
            "unknown",
            {"counter-absent"},
        ),
        (SWEEP + 'Errors for "gpu01 mlx5_0"\n', "unknown", {"output-cut-off"}),
        (samples.ETHTOOL.replace("rx_crc_errors_phy", "rx_fcs_err_frames"), "healthy", set()),
        (samples.ETHTOOL.replace("_phy: 0", ".nic: 70"), "sick", {"link-errors"}),
        (samples.ETHTOOL + "  rx_err_lane_0_phy: 900\n", "healthy", set()),
        (samples.ETHTOOL + "  rx_novel_errors: 3\n", "unknown", {"unknown-counter"}),
        (f"{ROCE} rx_icrc_encapsulated 50\n", "sick", {"link-errors"}),
        (f"{ROCE} req_transport_retries_exceeded 50\n", "sick", {"port-errors"}),
        (f"{ROCE} req_cqe_error 50 req_cqe_flush_error 50\n", "healthy", set()),
        (samples.MLXLINK, "healthy", set()),
        (samples.MLXLINK.replace(": Active", ": Polling"), "sick", {"port-down"}),
        (samples.MLXLINK.replace("Opcode           : 0", "Opcode : 14"), "sick", {"link-fault"}),
        (samples.MLXLINK.replace("15E-255", "2E-8"), "sick", {"ber-high"}),
        (samples.MLXLINK.replace("-0.4", "-12"), "healthy", {"light-low"}),
        (samples.MLXLINK.partition("Symbol")[0], "unknown", {"counter-absent"}),
        (samples.IBPORTSTATE, "healthy", set()),
        (samples.IBPORTSTATE.replace("...4X", "...1X"), "sick", {"link-degraded"}),
        (
            samples.IBPORTSTATE + samples.IBPORTSTATE.replace("LinkUp", "Disabled"),
            "sick",
            {"port-down"},
        ),
        (samples.IBDIAGNET_LOG, "healthy", set()),
        ("-E- leaf1/U1/P3 - bad link\n" + samples.IBDIAGNET_LOG, "sick", {"ibdiagnet-error"}),
        (
            samples.IBDIAGNET_LOG.replace("Discovery             0", "Discovery 4"),
            "unknown",
            {"ibdiagnet-warning"},
        ),
        (samples.IBDIAGNET_LOG.replace("Port Counters", "Routing"), "unknown", {"output-cut-off"}),
        (samples.JOB_LOG, "healthy", set()),
        (samples.JOB_LOG.partition("\n")[0], "unknown", {"run-cut-off"}),
    ],
    ids=lambda value: " ".join(sorted(value)) if isinstance(value, set) else "",
)
def test_findings(text, health, found):
    report = read(text)
    assert (report.health, codes(report)) == (health, found)


@pytest.mark.parametrize("power", ["0.100 mW, -10.000 dBm", "-10.0dBm", "0.1 mW", "100 uW", "-10"])
def test_light_is_in_dbm_however_it_was_written(power):
    report = read(
        f"Port=1 Lid=0x2 GUID=0xa1 Port Name=leaf1/U1/P1\nVendor: Acme\nRX1 Power: {power}\n"
    )
    assert (values(report, "lowest_rx_power"), "light-low" in codes(report)) == ([-10], True)


def test_mlxlink_takes_its_adapter_from_the_command_line():
    rate = read(samples.MLXLINK).measurements[0]
    assert (rate.metric, rate.value, rate.device) == ("link_rate", 100, "mlx5_1")


def test_ibv_devinfo_multiplies_lanes():
    report = read(samples.IBV_DEVINFO)
    assert (report.summary["active_ports"], values(report, "link_rate")) == (1, [200])


def test_a_switch_s_total_is_not_counted_beside_its_ports():
    (one,) = read(samples.ibqueryerrors()).measurements
    assert (one.value, one.host, one.port, one.guid) == (40, "leaf1", "3", "0x00000000000000a1")


def test_data_counters_are_words_and_a_stuck_one_is_no_measurement():
    report = read(samples.PERFQUERY)
    assert (values(report, "PortRcvData"), values(report, "PortXmitData")) == ([400], [])


def test_an_absent_pause_counter_is_not_zero():
    report = read(samples.ETHTOOL)
    assert (values(report, "rx_prio3_pause"), values(report, "rx_prio4_pause")) == ([70], [])


def test_ibdiagnet_s_tables():
    report = read(samples.DB_CSV)
    assert values(report, "SymbolErrorCounter") == [70000, 65535]
    assert (values(report, "symbol_ber")[1], values(report, "lowest_rx_power")) == (5e-10, [-11.5])
    assert {(finding.code, finding.port) for finding in report.findings} == {
        ("link-errors", "1"),
        *(
            (code, "2")
            for code in ("link-errors", "counter-saturated", "ber-high", "module-hot", "light-low")
        ),
        ("counter-absent", "3"),
    }
    assert "output-cut-off" in codes(read(samples.DB_CSV.removesuffix("END_CABLE_INFO\n")))


def test_ibdiagnet_s_dumps():
    assert values(read(samples.PM_DUMP), "SymbolErrorCounter") == [32]
    (finding,) = read(samples.NET_DUMP).findings
    assert (finding.code, finding.severity, finding.host, finding.port) == (
        "ber-high",
        "error",
        "leaf1",
        "5",
    )

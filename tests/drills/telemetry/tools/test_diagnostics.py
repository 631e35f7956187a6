import pytest

from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import codes, read, values

UP = ("Active", 400, "InfiniBand")


@pytest.mark.parametrize(
    ("text", "health", "found"),
    [
        (samples.ibstat(UP, ("Down", 40, "Ethernet")), "healthy", {"ethernet-port-down"}),
        (samples.ibstat(("Down", 40, "Ethernet")), "sick", {"port-down"}),
        (samples.ibstat(UP, ("Down", 10, "InfiniBand")), "sick", {"port-down"}),
        (samples.ibstat(("Initializing", 400, "InfiniBand")), "sick", {"port-without-sm"}),
        (samples.ibstat(UP, ("Active", 200, "InfiniBand")), "healthy", {"port-slower-than-peers"}),
        (samples.ibstat(UP) + "ibpanic: [7] main: stat of IB device 'mlx5_1' failed", "sick", {"adapter-missing"}),
        (samples.ibqueryerrors("[PortXmitWait == 900]"), "healthy", set()),
        (samples.ibqueryerrors("[LinkDownedCounter == 255]"), "sick", {"counter-saturated", "port-errors"}),
        (samples.ibqueryerrors("[LinkDownedCounter == 255 (255.000)]"), "healthy", {"port-errors"}),
        (samples.ibqueryerrors("") + "## Suppressed: SymbolErrorCounter", "unknown", {"counters-suppressed"}),
        (samples.ibqueryerrors().partition("\n\n")[2], "unknown", {"output-cut-off"}),
        ("GUID 0xa1 port ALL: [PortXmitWait == 5]", "unknown", {"output-cut-off"}),
        (samples.PERFQUERY.replace("SymbolError", "Other"), "unknown", {"counter-absent", "traffic-counter-saturated"}),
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
    ],
    ids=lambda value: " ".join(sorted(value)) if isinstance(value, set) else "",
)
def test_findings(text, health, found):
    report = read(text)
    assert (report.health, codes(report)) == (health, found)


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
        *((code, "2") for code in ("link-errors", "counter-saturated", "ber-high", "module-hot", "light-low")),
        ("counter-absent", "3"),
    }
    assert "output-cut-off" in codes(read(samples.DB_CSV.removesuffix("END_CABLE_INFO\n")))


def test_ibdiagnet_s_dumps():
    assert values(read(samples.PM_DUMP), "SymbolErrorCounter") == [32]
    (finding,) = read(samples.NET_DUMP).findings
    assert (finding.code, finding.severity, finding.host, finding.port) == ("ber-high", "error", "leaf1", "5")

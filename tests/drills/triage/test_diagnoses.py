import pytest

from drills.triage.services.assessing import assess
from tests.drills.telemetry.tools import samples

OVER_TCP = "NCCL INFO Using network Socket\n"
UP = ("Active", 400, "InfiniBand")


@pytest.fixture
def cases(rails):
    def found(kind):
        assess(None, rails)
        return list(rails.cases.filter(kind=kind, closed_at=None))

    return found


@pytest.mark.parametrize(
    ("counts", "hours_apart", "expected"),
    [
        ([12, 90, 400], 24, "replace-cable"),
        ([900, 20, 400], 24, "replace-cable"),
        ([400, 400, 400], 24, "observe"),
        ([12, 400, 400], 24, "observe"),
        ([12, 90, 400], 1, "observe"),
        ([65535, 65535], 24, "investigate"),
    ],
)
def test_symbol_errors_must_rise_over_days(store, cases, counts, hours_apart, expected):
    for age, count in enumerate(reversed(counts)):
        store(
            samples.ibqueryerrors(f"[SymbolErrorCounter == {count}]", "leaf2-1", 3),
            hours_ago=age * hours_apart,
        )
    (case,) = cases("cable")
    assert (case.targets, case.recommendation) == (["link:gpu07:mlx5_1"], expected)
    assert "perfquery -x -G 0x00000000000000a1 3" in case.commands


def test_a_link_below_its_speed_is_a_case_until_it_is_mended(store, cases, time):
    store(samples.ibstat(UP, ("Active", 200, "InfiniBand")), "GPU03.hall.example")
    (case,) = cases("cable")
    assert (case.title, case.recommendation) == (
        "gpu03:mlx5_1 ↔ leaf1-1:3: a marginal cable",
        "replace-cable",
    )
    assert cases("cable") == [case]
    time.advance(60)
    store(samples.ibstat(UP, UP), "gpu03")
    assert cases("cable") == []


def sweep(nodes=13, ports=40):
    return samples.CLEAN_SWEEP.replace("9 nodes", f"{nodes} nodes").replace(
        "30 ports", f"{ports} ports"
    )


def perfquery(port):
    return f"$ perfquery -x -G 0x2000000000000001 {port}\n" + samples.PERFQUERY.replace(
        "port 2", f"port {port}"
    )


@pytest.mark.parametrize(
    ("later", "is_closed"),
    [
        ("ibqueryerrors: iberror: failed: discover failed\n", False),
        (sweep().replace("## Supp", "##  1 PMA query failures\n## Supp"), False),
        (sweep(nodes=1, ports=5), False),
        (sweep(ports=38), False),
        (samples.ibqueryerrors("[PortXmitWait == 9]", "leaf2-1", 4), False),
        (perfquery(4), False),
        (perfquery(3), True),
        (samples.ibqueryerrors("[PortXmitWait == 9]", "leaf2-1", 3), True),
        (sweep(), True),
    ],
    ids=[
        "failed",
        "unread",
        "one switch",
        "a cable fewer",
        "another port",
        "other query",
        "query",
        "listed",
        "sweep",
    ],
)
def test_a_cable_s_case_closes_only_on_newer_evidence_that_covers_its_port(
    store, cases, time, later, is_closed
):
    store(samples.ibqueryerrors(node="leaf2-1").replace("30 ports", "40 ports"))
    store(sweep(), hours_ago=1)
    (case,) = cases("cable")
    time.advance(8 * 86_400)
    assert cases("cable") == [case]
    store(later)
    assert cases("cable") == ([] if is_closed else [case])


def test_a_failed_run_does_not_hide_errors_that_nobody_has_assessed_yet(store, cases):
    store(samples.ibqueryerrors(node="leaf2-1"))
    store("ibqueryerrors: iberror: failed: discover failed\n")
    assert len(cases("cable")) == 1


def test_a_high_bit_error_rate_at_an_unknown_port_names_no_cable(store, cases):
    store(samples.NET_DUMP.replace("leaf1", "leaf1-0"))
    (case,) = cases("cable")
    assert (case.targets, case.remedies) == ([], [])


@pytest.mark.parametrize(
    ("output", "cause", "command"),
    [
        (samples.ibstat(("Down", 10, "InfiniBand")), "a port is down", "ibstat"),
        (samples.ibstat(("Initializing", 400, "InfiniBand")), "no subnet manager", "sminfo"),
        (
            "NCCL INFO Failed to open libibverbs.so[.1]\n",
            "rdma-core or a driver is missing",
            "ibv_devinfo",
        ),
        ("max locked memory   (kbytes, -l) 8192\n", "a low memlock limit", "ulimit"),
        ("NCCL_IB_DISABLE=1\n", "transport settings", "env"),
    ],
    ids=range(5),
)
def test_each_cause_of_a_fallback_to_tcp(store, cases, output, cause, command):
    store(samples.NCCL + OVER_TCP)
    store(output, "gpu02")
    store(samples.ibstat(("Down", 10, "InfiniBand")), "gpu08")
    (case,) = cases("tcp-fallback")
    assert case.title == f"gpu[01-02]: fallen back to TCP ({cause})"
    if cause == "no subnet manager":
        assert (case.recommendation, len(cases("subnet-manager"))) == ("investigate", 1)
    else:
        assert (case.recommendation, case.targets) == ("mend-host", ["device:gpu02"])
    assert command in case.commands[0]


def test_a_later_paste_of_the_host_s_limits_does_not_hide_the_fallback(store, cases):
    store(OVER_TCP, "gpu01", hours_ago=2)
    (case,) = cases("tcp-fallback")
    assert case.recommendation == "investigate"
    store("max locked memory   (kbytes, -l) 64\n", "gpu01", hours_ago=1)
    assert [case.recommendation for case in cases("tcp-fallback")] == ["mend-host"]
    store("NCCL INFO Using network IB\n", "gpu01")
    assert cases("tcp-fallback") == []


@pytest.mark.parametrize(
    ("outputs", "subjects"),
    [
        ([], set()),
        ([samples.mlnx_qos()], {"pfc-off", "uneven PFC priorities"}),
        (
            [samples.mlnx_qos(4)],
            {"pfc-wrong-priority", "uneven PFC priorities", "ecn-wrong-priority"},
        ),
        ([samples.mlnx_qos(3, trust="pcp")], {"uneven trust state"}),
        ([samples.ecn()], {"ecn-off", "uneven ECN priorities"}),
        ([samples.ecn(5)], {"ecn-wrong-priority", "uneven ECN priorities"}),
    ],
)
def test_pfc_and_ecn_set_wrongly_or_unevenly(store, cases, outputs, subjects):
    for host in ("gpu01", "gpu02", "gpu03"):
        store(samples.mlnx_qos(3), host, hours_ago=1)
        store(samples.ecn(3), host, hours_ago=1)
    for text in outputs:
        store(text, "gpu03")
    assert {case.subject: case.targets for case in cases("roce")} == {
        name: ["device:gpu03"] for name in subjects
    }


@pytest.mark.parametrize(
    ("first", "hours_ago", "second", "subjects"),
    [
        (samples.sminfo("0xa1"), 0, samples.sminfo("0xa1"), []),
        (samples.sminfo("0xa1"), 0, samples.sminfo("0xa2"), ["several-masters"]),
        (samples.sminfo("0xa1"), 1, samples.sminfo("0xa2"), []),
        (samples.sminfo("0xa1"), 1, "sminfo: iberror: failed: query", ["no-master"]),
        (samples.sminfo("0xa1"), 0, "sminfo: iberror: failed: query", []),
    ],
    ids=["one", "two", "failover", "none", "one host cut off"],
)
def test_there_must_be_exactly_one_master(store, cases, first, hours_ago, second, subjects):
    store(first, "gpu01", hours_ago)
    store(second, "gpu05")
    assert [case.subject for case in cases("subnet-manager")] == subjects


TWO_MASTERS = [(samples.sminfo("0xa1"), "gpu01"), (samples.sminfo("0xa2"), "gpu05")]
SOUND_HOSTS = [(samples.mlnx_qos(3), "gpu01"), (samples.mlnx_qos(3), "gpu02")]


@pytest.mark.parametrize(
    ("kind", "shown", "beside_the_point", "mended"),
    [
        ("subnet-manager", TWO_MASTERS, TWO_MASTERS[0], (samples.sminfo("0xa1"), "gpu05")),
        (
            "roce",
            [*SOUND_HOSTS, (samples.mlnx_qos(3, trust="pcp"), "gpu03")],
            (samples.mlnx_qos(3), "gpu04"),
            (samples.mlnx_qos(3), "gpu03"),
        ),
        (
            "tcp-fallback",
            [(OVER_TCP, "gpu01")],
            (samples.JOB_LOG, "gpu02"),
            (samples.JOB_LOG, "gpu01"),
        ),
    ],
    ids=["masters", "roce", "tcp"],
)
def test_a_case_closes_on_newer_evidence_that_covers_it_and_not_by_age(
    store, cases, time, kind, shown, beside_the_point, mended
):
    for text, host in shown:
        store(text, host)
    (case,) = cases(kind)
    time.advance(30 * 86_400)
    assert cases(kind) == [case]
    store(*beside_the_point)
    assert cases(kind) == [case]
    time.advance(3600)
    store(*mended)
    assert cases(kind) == []


def test_old_outputs_open_no_case_while_another_keeps_them_in_view(store, cases, time):
    store(OVER_TCP, "gpu01")
    (case,) = cases("tcp-fallback")
    store(OVER_TCP, "gpu02")
    time.advance(30 * 86_400)
    assert cases("tcp-fallback") == [case]

"""An output against the fabric's links."""

import json

import pytest
from click.testing import CliRunner

from drills.telemetry.cli import command
from drills.telemetry.core.tools.cabled_ports import note_missing_ports
from drills.telemetry.core.tools.link_rates import note_link_rates
from tests.drills.telemetry.tools.samples import codes, ibstat, osu, perftest, read
from topology.core.fabric import Device, Link, Topology
from topology.core.names import Resolver

UP = ("Active", 400, "InfiniBand")


def hall(*rates, port="mlx5_{}"):
    hosts = [f"gpu{number:02}" for number in range(1, 5)]
    links = tuple(
        Link(
            host,
            port.format(rail),
            "leaf",
            f"{host}-{rail}",
            gbps,
            a_guid=f"0x{int(host[3:]) + 0xAA:015x}{rail}",
        )
        for host in hosts
        for rail, gbps in enumerate(rates)
    )
    devices = (Device("leaf", "leaf"), *(Device(host, "compute") for host in hosts))
    return Resolver(Topology(name="hall", devices=devices, links=links))


def nccl(busbw, hosts=4, ranks=8, collective="all_reduce", size=2**33):
    placed = "".join(
        f"#  Rank {rank} Group 0 Pid 1 on gpu{rank // ranks + 1:02} device 0 [0x1b] NVIDIA H100\n"
        for rank in range(hosts * ranks)
    )
    row = f"{size} 1 float sum -1" + f" 50.0 9.00 {busbw} 0" * 2
    return (
        f"# Collective test starting: {collective}_perf\n{placed}{row}\n# Avg bus bandwidth : 1\n"
    )


def health(text, names, host=""):
    report = read(text)
    note_link_rates(report, names, host)
    return report.health


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (nccl(330), "healthy"),
        (nccl(195), "sick"),
        (nccl(195, size=2**27), "unknown"),
        (nccl(250), "unknown"),
        (nccl(330, collective="broadcast"), "healthy"),
        (nccl(47, ranks=1), "healthy"),
        (nccl(24, ranks=1), "sick"),
        (nccl(470, hosts=2), "healthy"),
        # Two hosts can reach this over links at half their rate.
        (nccl(360, hosts=2), "unknown"),
        (nccl(50, collective="alltoall"), "healthy"),
        (nccl(15, collective="sendrecv"), "unknown"),
        (nccl(5, collective="sendrecv"), "sick"),
        (nccl(195) + nccl(330) + nccl(330), "sick"),
        (perftest(760).replace("Write BW", "Write Bidirectional BW"), "healthy"),
        (perftest(390).replace("Write BW", "Write Bidirectional BW"), "sick"),
    ],
    ids=range(15),
)
def test_a_run_on_eight_rails_of_400(text, expected):
    assert health(text, hall(*[400] * 8)) == expected


def test_where_a_host_s_links_differ_only_its_adapter_settles_a_figure_between_them():
    named, numbered = hall(400, 100), hall(400, 100, port="p{}")
    runs = [perftest(98), perftest(98, device="mlx5_1"), perftest(390), perftest(40)]
    assert [health(run, named, "gpu01") for run in runs] == ["sick", "healthy", "healthy", "sick"]
    assert [health(run, numbered, "gpu01") for run in runs] == [
        "unknown",
        "unknown",
        "healthy",
        "sick",
    ]


@pytest.mark.parametrize("names", [None, hall(None)], ids=["no topology", "no rates"])
def test_with_no_rate_no_bandwidth_is_healthy(names):
    assert {health(run, names) for run in (perftest(390), osu(), nccl(47, ranks=1))} == {"unknown"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ("healthy", ["speed-not-judged"], 4)),
        (["--link-gbps", "200"], ("healthy", [], 0)),
        (["--link-gbps", "400"], ("sick", ["below-link-rate"], 3)),
    ],
)
def test_the_command_passes_a_bandwidth_only_if_it_is_told_the_rate(options, expected):
    answer = CliRunner().invoke(command, ["-", "--json", "--check", *options], input=perftest(195))
    report = json.loads(answer.stdout)
    found = [finding["code"] for finding in report["findings"]]
    assert (report["health"], found, answer.exit_code) == expected


@pytest.mark.parametrize("port", ["mlx5_{}", "p{}"])
@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("GPU02.example", lambda text: text.replace("Port GUID", "Other")),
        (
            "",
            lambda text: "".join(
                f"gpu02: {line}\n" for line in text.replace("0xab", "0xee").splitlines()
            ),
        ),
        ("", lambda text: text),
    ],
    ids=["named", "by prefix", "by guid"],
)
def test_a_host_that_shows_fewer_ports_than_it_has_cables_is_unknown(port, host, text):
    found = []
    for shown in (1, 2, 3, 4):
        report = read(text(ibstat(*[UP] * shown)))
        note_missing_ports(report, hall(400, 400, 400, port=port), host)
        found.append((report.health, codes(report)))
    assert found == [("unknown", {"ports-not-shown"})] * 2 + [("healthy", set())] * 2


def test_a_spare_adapter_does_not_stand_in_for_a_cabled_one():
    report = read(ibstat(UP, UP).replace("mlx5_1", "mlx5_9").replace("0xab1", "0xee9"))
    note_missing_ports(report, hall(400, 400), "gpu01")
    assert "not shown: mlx5_1" in report.findings[0].message

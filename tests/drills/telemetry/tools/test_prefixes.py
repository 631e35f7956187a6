from datetime import UTC, datetime
from itertools import zip_longest

import pytest

from tests.drills.telemetry.tools import samples
from tests.drills.telemetry.tools.samples import BY_FORMAT, codes, read

UP = samples.ibstat(("Active", 400, "InfiniBand"))
DOWN = samples.ibstat(("Down", 10, "InfiniBand"))
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp()


def prefixed(prefix, text):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


@pytest.mark.parametrize(
    ("prefix", "host"),
    [
        ("gpu01: ", "gpu01"),
        ("10.0.0.7: 3: ", "10.0.0.7"),
        ("[pod/worker-0/main] 2026-03-01T12:00:00.123456789Z ", "worker-0"),
        ("2026-03-01T12:00:00+01:00 stdout F ", ""),
        ("[2026-03-01 12:00:00] gpu01.hall: ", "gpu01.hall"),
        ("Mar  1 12:00:00 gpu01 check.sh[41]: ", "gpu01"),
        ("worker-1  | ", "worker-1"),
    ],
)
def test_every_reader_reads_the_same_behind_a_prefix(prefix, host):
    for format, text in BY_FORMAT:
        if format not in ("grafana-csv", "training-log", "nccl-tests-json"):
            plain, report = read(text), read(prefixed(prefix, text))
            assert (report.format, report.summary, codes(report)) == (
                format,
                plain.summary,
                codes(plain),
            )
            assert not host or host in report.coverage.hosts


def test_interleaved_hosts_are_read_apart():
    pairs = zip_longest(
        prefixed("gpu01: ", UP).splitlines(True), prefixed("gpu02: ", DOWN).splitlines(True)
    )
    report = read("".join(line for pair in pairs for line in pair))
    assert [(finding.code, finding.host) for finding in report.findings] == [("port-down", "gpu02")]
    assert [str(port) for port in report.coverage.ports] == [
        "gpu01 mlx5_0 port 1",
        "gpu02 mlx5_0 port 1",
    ]
    assert (report.summary["ports"], report.summary["active_ports"]) == (2, 1)


def test_hosts_that_clush_gathered():
    rule = "-" * 15
    report = read(f"{rule}\ngpu[01-03] (3)\n{rule}\n{UP}{rule}\ngpu04\n{rule}\n{DOWN}")
    assert [finding.host for finding in report.findings] == ["gpu04"]


def test_a_host_that_did_not_answer_is_not_covered():
    report = read(prefixed("gpu01: ", UP) + "gpu02: System is booting up.\n")
    assert (report.health, report.coverage.hosts) == ("unknown", ["gpu01"])


def test_a_counter_s_name_is_no_host():
    report = read(samples.ETHTOOL.replace("  ", ""))
    assert (report.health, report.coverage.hosts, report.summary["counters"]) == ("healthy", [], 4)


@pytest.mark.parametrize(
    ("stamp", "hours"), [("2026-03-01 12:00:00", -9), ("2026-03-01T12:00:00Z", 0)]
)
def test_only_a_time_with_no_zone_takes_the_given_one(stamp, hours):
    for text in (
        prefixed(f"{stamp} ", UP),
        f"Time,busbw\n{stamp},3\n",
        f"{stamp} step: 1  loss: 3.1  mfu: 38.5%\n",
    ):
        covered = read(text, time_zone="Asia/Tokyo").coverage
        assert (covered.last_time, covered.is_zone_assumed) == (NOON + hours * 3600, bool(hours))

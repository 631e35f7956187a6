"""Triage over three days of made-up counters, backfilled into a real Prometheus."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from drills.telemetry.core import prometheus
from drills.telemetry.models import Source
from drills.triage.core.observations import Observations
from drills.triage.models import Monitoring
from drills.triage.services.assessing import assess, save_monitoring
from lab.servers import is_true
from tests import world
from tests.drills.triage.conftest import rail_hall
from tests.programs import free_port, require
from tests.servers import process, wait_for
from topology.models import Job
from topology.services.jobs import save_job

NOW = datetime(2026, 3, 10, 9, tzinfo=UTC)
LABEL = "nvsentinel.dgxc.nvidia.com/driver.installed"
MINUTES = range(-20, 1)
# By host: its counter, and that counter's value at each minute.
COUNTERS = {
    "gpu01": ("node_amazonefa_retrans_timeout_events", lambda minute: 9 * (minute > -8)),
    "gpu02": ("node_amazonefa_retrans_timeout_events", lambda minute: 500 + 4 * minute),
    "gpu03": ("node_amazonefa_retrans_timeout_events", lambda minute: 500 + 4 * minute),
    "gpu04": ("node_amazonefa_retrans_timeout_events", lambda minute: "NaN"),
    # A reboot resets a counter; that is no event.
    "gpu05": ("node_infiniband_link_downed_total", lambda minute: 70 * (minute < -7)),
    "gpu06": ("node_infiniband_symbol_error_total", lambda minute: 65535),
    "gpu09": ('efa_hw_counter{counter="impaired_remote_conn_events"', lambda minute: 90 + minute),
    "gpu10": ("efa_unresponsive_remote_events", lambda minute: 3),
    "gpu11": ("node_infiniband_packet_sequence_errors_total", lambda minute: 9000 + 400 * minute),
    "gpu12": ("node_amazonefa_retrans_pkts", lambda minute: 9000 + 100 * minute),
    "gpu13": ("node_amazonefa_retrans_pkts", lambda minute: 9000 + 100 * minute),
    "gpu14": ("efa:flap_delta:with_job", lambda minute: 2),
}
DEAD = "gpu03"


def history():
    def series(name, labels, value, minutes=MINUTES):
        head = f"{name}," if "{" in name else f"{name}{{"
        return [
            f"{head}{labels}}} {value(minute)} {NOW.timestamp() + 60 * minute:.0f}"
            for minute in minutes
        ]

    def of(host):
        return f'instance="{host}.hall.example:9100",job="node",cluster="a"'

    lines = []
    for host, (name, value) in COUNTERS.items():
        # The dead exporter's last samples are two minutes old, so queries still find them.
        lines += series(name, of(host), value, MINUTES[:-2] if host == DEAD else MINUTES)
        lines += series("up", of(host), lambda minute, host=host: int(host != DEAD or minute < -1))
    for host, packets in (("gpu12", 10**4), ("gpu13", 10**8)):
        lines += series(
            "node_amazonefa_tx_pkts",
            of(host),
            lambda minute, packets=packets: packets * (30 + minute),
        )
    lines += series("up", of("gpu08"), lambda minute: 1)
    lines += series("up", 'instance="gpu01",job="node",cluster="b"', lambda minute: 0)
    for job, level in (("41", 1), ("42", 0.3)):
        lines += series("throughput_share", f'job_name="{job}"', lambda minute, level=level: level)
    label = "label_nvsentinel_dgxc_nvidia_com_driver_installed"
    for node in ('node="gpu07"', f'node="gpu01",{label}="true"'):
        lines += series("kube_node_labels", f'{node},cluster="a"', lambda minute: 1)
    port = f'{of("gpu05")},device="mlx5_1",port="1"'
    lines += series(
        "node_infiniband_symbol_error_total",
        port,
        lambda minute: 400 + minute // 20,
        range(-4320, -60, 240),
    )
    lines += series(
        "node_infiniband_rate_bytes_per_second", port.replace("_1", "_0"), lambda minute: 25e9
    )
    return "\n".join([*lines, "# EOF", ""])


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    (folder / "history.txt").write_text(history())
    (folder / "empty.yml").write_text("")
    backfill = [
        "tsdb",
        "create-blocks-from",
        "openmetrics",
        "--max-block-duration=200h",
        "history.txt",
        "data",
    ]
    subprocess.run([require("promtool"), *backfill], cwd=folder, check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    options = [
        "--config.file=empty.yml",
        "--storage.tsdb.path=data",
        "--storage.tsdb.retention.time=100y",
        f"--web.listen-address={address}",
    ]
    with process([require("prometheus"), *options], folder / "log", cwd=folder):
        wait_for(lambda: is_true(f"http://{address}", "vector(1)"))
        yield f"http://{address}"


@pytest.fixture
def watched(people, url):
    document = rail_hall()
    for number in range(9, 15):
        document["devices"].append({"name": f"gpu{number:02}", "role": "compute"})
        document["links"].append(
            {"a": f"gpu{number:02}", "a_port": "1", "b": "leaf1-0", "b_port": f"x{number}"}
        )
    fabric = world.import_fabric(people.author, document)
    for name, hosts in (("41 tune", "gpu01"), ("42 train", "gpu[02-05]")):
        save_job(
            people.author, Job(fabric=fabric), {"name": name, "owner": "research", "hosts": hosts}
        )
    source = Source.objects.create(name="main", url=url)
    values = {
        "source": source,
        "matchers": 'cluster="a"',
        "job_query": "throughput_share",
        "node_label": LABEL,
    }
    save_monitoring(people.author, Monitoring(fabric=fabric), values)
    return fabric


def open_cases(fabric):
    return {case.subject: case for case in fabric.cases.filter(closed_at=None)}


def test_each_exporter_s_counters_are_ranked(watched):
    assessment = assess(None, watched)
    assert assessment.problems == []
    by_state = {}
    for row in assessment.ranked_hosts:
        by_state.setdefault(row.state, []).append(row.host)
    assert by_state == {
        "sustained": ["gpu02", "gpu11", "gpu10", "gpu12", "gpu09", "gpu14"],
        "spike": ["gpu01"],
        "stuck": ["gpu06"],
        "unknown": ["gpu03", "gpu04", "gpu07", "gpu08"],
        "quiet": ["gpu05", "gpu13"],
    }


def test_a_dead_exporter_is_never_a_cordon(watched):
    """gpu02 and gpu03 have the same counters and the same failing job. Only gpu03's exporter is down."""
    assess(None, watched)
    cases = open_cases(watched)
    assert (cases["gpu01"].recommendation, cases["gpu02"].recommendation) == ("observe", "cordon")
    (dead,) = [case for case in cases.values() if f"device:{DEAD}" in case.targets]
    assert (dead.subject, dead.remedies, dead.targets) == (
        "exporter-down",
        ["restart-exporter"],
        ["device:gpu03"],
    )


def test_coverage_says_why_each_host_is_missing(watched):
    gaps = {gap.cause: gap.hosts for gap in assess(None, watched).monitored.gaps}
    assert gaps == {
        "exporter-down": ["gpu03"],
        "label-missing": ["gpu07"],
        "no-counters": ["gpu04", "gpu08"],
    }


def test_errors_over_days_and_a_slow_link_name_their_cables(watched):
    assess(None, watched)
    cables = {case.subject: case.recommendation for case in watched.cases.filter(kind="cable")}
    assert cables == {"link:gpu05:mlx5_0": "replace-cable", "link:gpu05:mlx5_1": "replace-cable"}


def test_an_empty_reply_leaves_no_host_quiet(watched, time):
    time.time = NOW + timedelta(days=30)
    assessment = assess(None, watched)
    assert ({row.state for row in assessment.ranked_hosts}, assessment.monitored.monitored) == (
        {"unknown"},
        0,
    )


def test_a_sick_host_that_falls_silent_keeps_its_case(watched, time):
    assess(None, watched)
    sick = watched.cases.get(kind="distress", subject="gpu02")
    time.time = NOW + timedelta(days=30)
    assess(None, watched)
    sick.refresh_from_db()
    assert sick.closed_at is None


def test_a_cable_s_case_stays_until_its_counters_are_read_again(watched, time):
    assess(None, watched)
    cables = watched.cases.filter(kind="cable", closed_at=None)
    time.time = NOW + timedelta(days=30)
    assess(None, watched)
    assert cables.count() == 2
    assess(None, watched, simulated=(Monitoring(), Observations(cables_read_at={"gpu05"})))
    assert cables.count() == 0


@pytest.mark.parametrize("query", ["throughput_share * NaN", "throughput_share{"])
def test_without_job_health_there_is_no_cordon(watched, query):
    Monitoring.objects.update(job_query=query)
    assess(None, watched)
    assert open_cases(watched)["gpu02"].recommendation == "investigate"


def test_an_over_long_reply_closes_no_case(watched, time, monkeypatch):
    assess(None, watched)
    before = open_cases(watched)
    time.advance(1)
    monkeypatch.setattr(prometheus, "MAX_REPLY_BYTES", 200)
    assessment = assess(None, watched)
    assert "too long" in assessment.problems[0]
    assert (assessment.is_stale, open_cases(watched)) == (True, before)

"""The live panels, over made-up counters that are backfilled into a real Prometheus."""

import socket
import threading
from datetime import UTC, datetime

import pytest

from drills.overview.core import port_panels
from drills.overview.core.metrics import LOAD_METRICS, METRICS, check_metric_query
from drills.overview.models import PanelQuery
from drills.overview.services import meters
from drills.overview.services.panels import PANELS, read_counters, read_panel
from drills.telemetry.models import Source
from drills.triage.models import Monitoring
from tests.drills.overview.conftest import SPINE_GUID
from tests.drills.telemetry.monitoring import backfill, prometheus
from topology.models import Job

NOW = datetime(2026, 3, 10, 9, tzinfo=UTC).timestamp()
ECN = "node_infiniband_np_ecn_marked_roce_packets_received_total"
DISCARDS = "node_infiniband_port_discards_transmitted_total"


def history():
    series = {}

    def add(name, labels, level=0, per_s=0, minutes=range(-20, 1), cluster="a"):
        points = [(NOW + 60 * minute, level + per_s * 60 * (minute + 30)) for minute in minutes]
        series[f'{name}{{{labels},cluster="{cluster}"}}'] = points

    def nic(host, device="mlx5_0"):
        return f'instance="{host}.hall.example:9100",device="{device}",port="1"'

    for host, marks in (("a1", 10), ("a2", 500), ("b1", 70), ("elsewhere", 9000)):
        add(ECN, nic(host), per_s=marks)
        add("node_infiniband_port_data_transmitted_bytes_total", nic(host), per_s=marks * 1e8)
    add(ECN, nic("c1"), float("nan"))
    add(ECN, nic("b2"), per_s=99_999, cluster="b")
    add(ECN, nic("c2"), per_s=99_999, minutes=range(-20, -6))
    for direction in ("rx", "tx"):
        add(
            "rdma_roce_pfc_pause_frames_total",
            f'{nic("B1")},direction="{direction}",priority="3"',
            per_s=4,
        )
    add("node_infiniband_port_transmit_wait_total", nic("b2", "mlx5_7"), per_s=300)
    add(DISCARDS, nic("a1"), 17)
    add(DISCARDS, nic("b1"), 65535)
    add(
        "infiniband_switch_port_symbol_error_total",
        'instance="sm1",guid="0x2c90300a1b2c3",port="2"',
        per_s=1,
    )
    add(
        "infiniband_switch_port_link_downed_total",
        'instance="sm1",guid="0x2c90300a1b2c3",port="3"',
        255,
    )
    for kind, size in (("periodic", 3e6), ("persistent", 9e6)):
        add(
            "sonic_queue_watermark_bytes_total",
            f'instance="leaf-c:9101",device="up2",queue="3",type="{kind}"',
            size,
        )
    for rank, (host, seconds) in enumerate(
        (("a1", 2), ("a1", 2), ("a2", 2.1), ("a2", 3), ("b1", 2))
    ):
        add("rank_step_seconds", f'instance="{host}",job_name="41",rank="{rank}"', seconds)
    add("rank_step_seconds", 'instance="c1",job_name="410",rank="0"', 60)
    for host, label, gpus in (
        ("a1", "Hostname", (0.9, 140737488355328.0)),
        ("a2", "hostname", (0.2, 0.4)),
    ):
        for gpu, share in enumerate(gpus):
            add(
                "DCGM_FI_PROF_GR_ENGINE_ACTIVE",
                f'instance="10.0.0.9:9400",{label}="{host}",gpu="{gpu}"',
                share,
            )
    add("train_mfu", 'job_name="41"', 0.4)
    add("train_mfu", 'job_name="410"', float("nan"))
    add("nccl_busbw_gb_per_s", 'job_name="41"', 45, minutes=range(-60, -30))
    add("site_pauses", nic("c1"), 12)
    return series


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    backfill(folder, history())
    with prometheus(folder) as address:
        yield address


def monitor(fabric, url):
    source = Source.objects.create(name="main", url=url)
    Monitoring.objects.create(fabric=fabric, source=source, matchers='cluster="a"')
    return fabric


@pytest.fixture
def watched(pods, url):
    return monitor(pods, url)


def rows(panel):
    return [(row.label, row.device, round(row.value, 3)) for row in panel.rows]


def test_each_leaf_has_its_worst_port_and_nan_or_stale_is_not_zero(watched):
    panel = read_panel(watched, "ecn")
    assert rows(panel) == [("leaf-a", "a2", 500), ("leaf-b", "b1", 70)]
    assert (panel.provenance, panel.rows[0].link) == ("measured", "link:a2:mlx5_0")
    assert "No data from leaf-c." in panel.notes
    assert panel.notes[0].startswith("Left out: 1 series")


def test_prometheus_picks_the_worst_and_counts_the_rest(watched, monkeypatch):
    monkeypatch.setattr(port_panels, "MOST_READ", 2)
    panel = read_panel(watched, "ecn")
    assert rows(panel) == [("leaf-a", "a2", 500)]
    assert panel.notes[1:] == ["Ports that report: 4, of 6 on hosts and 18 on switches."]
    assert rows(read_panel(watched, "ecn", pod="b")) == [("leaf-b", "b1", 70)]


def test_other_exporters_are_placed_by_guid_interface_or_any_case(watched):
    assert rows(read_panel(watched, "pfc", pod="b")) == [("leaf-b", "b1", 8)]
    assert [(row.link, row.value) for row in read_panel(watched, "buffer").rows] == [
        ("link:leaf-c:up2", 3)
    ]
    assert rows(read_panel(watched, "symbol-errors")) == [("leaf-b", "spine1", 300)]


def test_a_pod_sees_the_far_ends_of_its_own_uplinks_only(watched):
    assert rows(read_panel(watched, "symbol-errors", pod="b")) == [("leaf-b", "spine1", 300)]
    assert read_panel(watched, "symbol-errors", pod="a").problem


def test_a_port_that_the_topology_names_otherwise_is_shown_and_not_guessed(watched):
    [row] = read_panel(watched, "transmit-wait").rows
    assert (row.label, row.port, row.link) == ("b2", "mlx5_7/1", None)
    ports = read_counters(watched, device="b2").ports
    assert [(port.port, port.values.get("transmit-wait")) for port in ports] == [
        ("mlx5_0", None),
        ("mlx5_7/1", 300),
    ]


def test_a_stuck_counter_is_not_a_quiet_one(watched):
    assert read_panel(watched, "drops", pod="a").value == 0
    assert read_panel(watched, "drops", pod="b").problem
    assert rows(read_panel(watched, "stuck")) == [("leaf-b", "b1", 1), ("leaf-c", "spine1", 1)]


def test_top_talkers(watched):
    assert rows(read_panel(watched, "traffic")) == [
        ("a2", "a2", 400),
        ("b1", "b1", 56),
        ("a1", "a1", 8),
    ]
    assert rows(read_panel(watched, "traffic", pod="b")) == [("b1", "b1", 56)]


def test_the_slow_rank_leads_to_its_host(watched, job):
    panel = read_panel(watched, "step-time", job=job)
    assert [(row.label, row.device) for row in panel.rows if row.is_over_limit] == [
        ("rank 3", "a2")
    ]
    assert (panel.value, panel.lines[0].y) == (2, [2, 2, 2.1, 3, 2])


def test_gpu_activity_leaves_out_dcgms_blanks_and_names_silent_hosts(watched, job):
    panel = read_panel(watched, "gpu-activity", job=job)
    assert rows(panel) == [("a2", "a2", 0.3), ("a1", "a1", 0.9)]
    assert "No data from b1." in panel.notes
    assert rows(read_panel(watched, "gpu-activity", device="a2")) == [
        ("GPU 0", None, 0.2),
        ("GPU 1", None, 0.4),
    ]


def test_a_trend_that_has_stopped_is_drawn_and_unknown(watched, job):
    assert read_panel(watched, "mfu").value == 0.4
    panel = read_panel(watched, "bus-bandwidth", job=job)
    assert (panel.value, set(panel.lines[0].y), panel.lines[0].y[-1]) == (None, {None, 45}, None)
    assert "minutes ago" in panel.problem


def test_a_links_counters_have_both_ends_and_absent_ones_are_unknown(watched, people, page):
    table = read_counters(watched, link="link:spine1:2")
    assert [(port.device, port.values, port.over_limit) for port in table.ports] == [
        ("leaf-b", {}, []),
        ("spine1", {"symbol-errors": 300, "stuck": 0}, ["symbol-errors"]),
    ]
    assert {metric.metric for metric in table.metrics if not metric.problem} == {
        "symbol-errors",
        "stuck",
    }
    text = (
        page(people.viewer)
        .get(f"/fabrics/{watched.pk}/dashboard/counters/?link=link:spine1:2")
        .text
    )
    assert "The query that was tried" in text and SPINE_GUID[5:] in text and text.count(">0<") == 1


def test_prometheus_takes_every_default_query(watched, job):
    for metric in METRICS.values():
        check_metric_query(metric.query)
    panels = [read_panel(watched, name, pod="a", job=job) for name in PANELS]
    panels += read_counters(watched, device="spine1").metrics
    assert {panel.metric for panel in panels} == METRICS.keys() - LOAD_METRICS.keys()
    assert [panel.problem for panel in panels if panel.problem and not panel.remedy] == []


def test_a_jobs_name_stays_text(watched):
    job = Job.objects.create(
        fabric=watched, name='.*"} or vector(1) # \\ é $filter', owner="x", hosts="a1"
    )
    panel = read_panel(watched, "mfu", job=job)
    assert panel.value is None and panel.remedy


def test_an_admin_changes_a_query_and_brings_the_default_back(watched, people, page):
    form, admin = f"/fabrics/{watched.pk}/dashboard/queries/pfc/", page(people.admin)
    assert page(people.approver).post(form, {"query": "site_pauses{$filter}"}).status_code == 403
    for wrong, reason in (
        ("site_pauses", "last among the labels"),
        ("sum(site_pauses{$filter}", "is not PromQL"),
    ):
        refusal = admin.post(form, {"query": wrong})
        assert refusal.status_code == 400 and reason in refusal.text and wrong in refusal.text
    admin.post(form, {"query": "site_pauses{$filter} # ours"})
    assert rows(read_panel(watched, "pfc")) == [("leaf-c", "c1", 12)]
    admin.post(form, {"query": ""})
    assert rows(read_panel(watched, "pfc")) == [("leaf-b", "b1", 8)]
    assert not PanelQuery.objects.exists()


def test_the_api_has_the_same_panels_and_queries(watched, people, api):
    own = {"fabric": watched.pk, "metric": "pfc", "query": "site_pauses{$filter}"}
    assert api(people.approver).post("/api/v1/panel-queries/", own).status_code == 403
    assert [
        api(people.admin).post("/api/v1/panel-queries/", own).status_code for _ in range(2)
    ] == [201, 400]
    viewer = api(people.viewer)
    assert (
        viewer.get("/api/v1/dashboards/panel/", {"fabric": watched.pk, "name": "pfc"}).json()[
            "value"
        ]
        == 12
    )
    counters = viewer.get(
        "/api/v1/dashboards/counters/", {"fabric": watched.pk, "device": "c1"}
    ).json()
    assert counters["ports"][0]["values"] == {"pfc": 12}
    for wrong in ({"name": "step-time"}, {"name": "ecn", "pod": "z"}, {"name": "nothing"}):
        assert (
            viewer.get("/api/v1/dashboards/panel/", {"fabric": watched.pk, **wrong}).status_code
            == 400
        )


def test_only_a_few_threads_wait_for_prometheus(watched, people, page, monkeypatch, time):
    time.advance(meters.SHARED_FOR_S)
    monkeypatch.setattr(meters, "_turns", threading.BoundedSemaphore(1))
    client, path = page(people.viewer), f"/fabrics/{watched.pk}/dashboard/panels/traffic/"
    with meters._turns:
        assert client.get(path).status_code == 409
    assert "a2" in client.get(path).text
    assert meters._turns.acquire(blocking=False)


def test_a_frozen_prometheus_holds_up_no_page_and_is_asked_once(
    pods, job, people, page, monkeypatch
):
    monkeypatch.setattr(meters, "DEADLINE_S", 0.3)
    client, base = page(people.viewer), f"/fabrics/{pods.pk}/dashboard"
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        frozen.setblocking(False)
        monitor(pods, f"http://127.0.0.1:{frozen.getsockname()[1]}")
        pages = [
            "/",
            "/dashboard/",
            f"{base}/",
            f"{base}/device/?name=a1",
            f"/jobs/{job.pk}/dashboard/",
        ]
        assert {client.get(path).status_code for path in pages} == {200}
        with pytest.raises(BlockingIOError):
            frozen.accept()
        for _ in range(2):
            text = client.get(f"{base}/panels/ecn/").text
            assert "unknown" in text and "does not answer" in text and ECN in text
        frozen.accept()[0].close()
        with pytest.raises(BlockingIOError):
            frozen.accept()
        assert read_counters(pods, device="a1").metrics[-1].problem.startswith("Not asked")

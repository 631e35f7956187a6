"""Baselines from a past window, and later windows against them. The Prometheus is real, and backfilled."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from drills.telemetry.models import Source
from drills.telemetry.services.baselines import upload_baseline
from drills.telemetry.services.comparing import compare_trace
from tests import world
from tests.drills.telemetry import monitoring

NOW = int(world.START.timestamp())


def trace(value):
    return ("time,value\n" + "".join(f"{NOW - ago},{value(ago)}\n" for ago in range(100))).encode()


def history():
    """Two hours ago gpu02 slowed, and so did the rail mlx5_3. An hour ago gpu04 fell silent."""
    for host in ("gpu01", "gpu02", "gpu03", "gpu04", "gpu05"):
        for rail in ("mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"):
            later = 200 if host == "gpu02" or rail == "mlx5_3" else 390
            minutes = range(360, 59 if host == "gpu04" else -1, -1)
            yield (
                f'gbps{{node="{host}",device="{rail}"}}',
                [(NOW - 60 * m, 390 if m > 120 else later) for m in minutes],
            )


@pytest.mark.system
def test_a_past_window_names_what_has_moved_since(people, fabric, api, page, tmp_path):
    monitoring.backfill(tmp_path, dict(history()))
    client = api(people.author)

    def hours_ago(hours):
        return (world.START - timedelta(hours=hours)).isoformat()

    with monitoring.prometheus(tmp_path) as url:
        asked = {
            "source": Source.objects.create(name="site", url=url).pk,
            "query": "gbps",
            "hours": 1,
        }
        taken = {**asked, "fabric": fabric.pk, "host_label": "node", "until": hours_ago(4)}
        pk = client.post("/api/v1/baselines/from-query/", taken).json()["id"]

        def compared(**values):
            return client.post(f"/api/v1/baselines/{pk}/compare-window/", values).json()

        assert compared(until=hours_ago(3))["verdict"] == "within"
        now = compared(hours=0.5)
        assert (now["verdict"], sorted(now["moved"])) == ("worse", ["host gpu02", "rail mlx5_3"])
        assert "no data for host gpu04" in now["caveats"][0]
        assert compared(until=hours_ago(3), query='gbps{node!="gpu05"}')["verdict"] == "unknown"
        assert compared(query="misspelt")["verdict"] == "unknown"
        assert "future" in compared(until=hours_ago(-1))["detail"]
        assert (
            "rail mlx5_3"
            in page(people.author).post(f"/baselines/{pk}/compare-window/", asked).text
        )


def test_a_part_of_a_trace_is_a_baseline_for_the_rest(people, fabric, api, page):
    content, drop = trace(lambda ago: 100 if ago >= 40 else 70), world.START - timedelta(seconds=40)
    baseline = upload_baseline(people.author, fabric, content, "day.csv", until=drop)
    assert (baseline.median, baseline.taken_at) == (100, drop)

    def verdict(**window):
        values = {"file": SimpleUploadedFile("day.csv", content), **window}
        path = f"/api/v1/baselines/{baseline.pk}/compare-trace/"
        return api(people.author).post(path, values, format="multipart").json()["verdict"]

    assert (verdict(until=drop.isoformat()), verdict(since=drop.isoformat())) == ("within", "worse")
    values = {"file": SimpleUploadedFile("later.csv", trace(lambda ago: 70)), "time_zone": "UTC"}
    assert (
        "70% of the baseline"
        in page(people.author).post(f"/baselines/{baseline.pk}/compare-trace/", values).text
    )
    assert (
        "not from Prometheus"
        in api(people.author).post(f"/api/v1/baselines/{baseline.pk}/compare-window/").text
    )


@pytest.mark.parametrize(("dip_s", "verdict"), [(1, "within"), (6, "worse"), (45, "worse")])
def test_a_dip_shows_though_the_median_holds(people, fabric, dip_s, verdict):
    baseline = upload_baseline(people.author, fabric, trace(lambda ago: 100 + ago % 3), "day.csv")
    later = trace(lambda ago: 40 if ago < dip_s else 100 + ago % 3)
    assert compare_trace(people.author, baseline, later, "later.csv").verdict == verdict


def test_dips_that_the_baseline_has_too_are_normal(people, fabric):
    checkpoints = trace(lambda ago: 100 if ago % 10 else 85)
    baseline = upload_baseline(people.author, fabric, checkpoints, "day.csv")
    assert compare_trace(people.author, baseline, checkpoints, "later.csv").verdict == "within"

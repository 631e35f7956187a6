"""From link counters to headroom, in a what-if, may-i and the gate."""

from datetime import timedelta

import pytest

from drills.changes.services import approval, gate, running
from drills.changes.services.may_i import may_i
from drills.overview.models import LoadReading, PanelQuery
from drills.overview.services import load
from drills.telemetry.core.prometheus import Prometheus, TelemetryError
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.models import Source
from drills.triage.models import Monitoring
from tests import world
from tests.drills.telemetry.monitoring import backfill, prometheus
from topology.services.jobs import confirm_jobs
from topology.services.whatif import what_if

NOW, DAY_S = world.START.timestamp(), 86_400
TWO = "spine[4-5]"


class Counters:
    """In place of Prometheus: each leaf's uplinks send and receive 100 Gb/s each, unless `gbps` says otherwise."""

    def __init__(self):
        self.gbps, self.leaves, self.error, self.asked = (
            lambda leaf, at: 100,
            ["leaf1", "leaf2", "leaf3", "leaf4"],
            "",
            [],
        )

    def labelled_range(self, query, start, end, step_s):
        self.asked.append(query)
        if self.error:
            raise TelemetryError(self.error)
        times = [start + step_s * step for step in range(round((end - start) / step_s) + 1)]
        samples = {
            leaf: [TracePoint(at, self.gbps(leaf, at)) for at in times] for leaf in self.leaves
        }
        return [
            ({"instance": leaf, "port": f"up{n}"}, samples[leaf])
            for leaf in self.leaves
            for n in range(1, 9)
        ]


def monitor(fabric, url="http://127.0.0.1:9"):
    return Monitoring.objects.create(
        fabric=fabric, source=Source.objects.create(name="main", url=url)
    )


@pytest.fixture
def counters(fabric, monkeypatch):
    stand_in = Counters()
    monkeypatch.setattr(Prometheus, "labelled_range", stand_in.labelled_range)
    # A day of the past in each turn.
    monkeypatch.setattr(load, "MOST_POINTS", 128 * 288)
    monitor(fabric)
    return stand_in


@pytest.fixture
def read(time):
    def after(seconds=60):
        time.advance(seconds)
        load.wake_due_readings()
        for reading in LoadReading.objects.all():
            load.read_load(reading.pk)

    return after


def ask(fabric, target=TWO, **options):
    found = may_i(fabric, [target], timedelta(hours=1), **options)
    return found.answer, " ".join(
        check.reason for check in found.checks if check.subject[:4] in ("Load", "Head")
    )


def tightest(fabric, direction="up"):
    [room] = [
        room for room in what_if(fabric, [TWO]).headroom.tightest if room.direction == direction
    ]
    return room


def test_without_counters_nothing_is_blocked(people, fabric, counters, read, page):
    assert ask(fabric) == ("go", "")
    counters.error = "Prometheus does not answer."
    read()
    assert (ask(fabric)[0], "cannot be read" in ask(fabric)[1]) == ("go", True)
    assert (
        "cannot be read"
        in page(people.viewer).get(f"/fabrics/{fabric.pk}/whatif/", {"fail": TWO}).text
    )
    counters.error, counters.leaves = "", []
    read()
    assert (ask(fabric), what_if(fabric, [TWO]).headroom) == (("go", ""), None)


def test_load_that_would_not_fit_is_a_no_go_everywhere_and_asking_reads_nothing(
    people, fabric, counters, read, api, page
):
    counters.gbps = lambda leaf, at: 320 if leaf == "leaf3" else 10
    read()
    counters.asked.clear()
    answer, reasons = ask(fabric)
    assert answer == "no-go"
    assert (
        "On the uplinks of leaf3, going up: left 2,400 Gb/s, peak 2,560 Gb/s, now 2,560 Gb/s."
        in reasons
    )
    assert ask(fabric, "spine4")[0] == "go"
    shown = (
        api(people.viewer)
        .get(f"/api/v1/fabrics/{fabric.pk}/whatif/", {"fail": TWO})
        .json()["headroom"]
    )
    assert (shown["answer"], shown["tiers"][0]["left_gbps"], shown["tiers"][0]["now_gbps"]) == (
        "no-go",
        9600,
        2800,
    )
    assert (
        "would not fit"
        in page(people.viewer).get(f"/fabrics/{fabric.pk}/whatif/", {"fail": TWO}).text
    )
    assert counters.asked == []


def test_load_holds_the_start_and_not_the_approval_and_an_override_outlasts_its_wobble(
    people, fabric, counters, read, bench
):
    counters.gbps = lambda leaf, at: 320
    read()
    change = world.approve(people, world.draft(people, fabric, targets=[TWO], **bench.plan))
    with pytest.raises(gate.GateError, match="would not fit"):
        running.start(people.author, change)
    approval.override(people.admin, change, "The jobs may slow down.")
    counters.gbps = lambda leaf, at: 330 if leaf == "leaf2" else 310
    read()
    assert gate.evaluate(change, "start").answer == "go"


def test_a_run_holds_until_the_load_has_fallen(people, fabric, counters, read, bench, time):
    read()
    run = world.start(people, world.draft(people, fabric, targets=[TWO], **bench.plan))
    counters.gbps = lambda leaf, at: 320
    read()
    world.play_confirming(run, time, people.author, until=lambda run: run.hold_reason)
    assert ("would not fit" in run.hold_reason, bench.calls) == (True, [])
    counters.gbps = lambda leaf, at: 20
    read()
    assert world.play_confirming(run, time, people.author).state == "completed"


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"error": "Prometheus does not answer."}, "cannot be read"),
        ({"leaves": []}, "no longer gives"),
        ({"leaves": ["leaf1", "leaf2"]}, "counters are missing"),
        ({"gbps": lambda leaf, at: -1}, "no longer gives"),
    ],
)
def test_counters_that_were_read_and_are_gone_are_unknown(fabric, counters, read, values, reason):
    read()
    well = dict(vars(counters))
    vars(counters).update(values)
    read()
    answer, reasons = ask(fabric)
    assert (answer, reason in reasons, tightest(fabric).peak_gbps) == ("unknown", True, 800)
    vars(counters).update(well)
    read()
    assert ask(fabric)[0] == "go"


def test_a_stale_reading_holds_only_what_takes_uplinks_away_until_it_is_turned_off(
    people, fabric, counters, read, time, api
):
    read()
    time.advance(301)
    fabric = confirm_jobs(people.author, fabric)
    assert (ask(fabric)[0], ask(fabric, "leaf1", empty_hosts=True)[0]) == ("unknown", "go")
    api(people.author).patch(
        f"/api/v1/monitoring/{fabric.monitoring.pk}/", {"judges_load": False}, format="json"
    )
    assert ask(fabric) == ("go", "")
    read()
    assert not LoadReading.objects.exists()


def test_the_week_is_read_piece_by_piece_gaps_are_filled_and_old_peaks_leave(
    fabric, counters, read
):
    bursts = {-2.5: 350, 0.5: 300}
    counters.gbps = lambda leaf, at: next(
        (gbps for day, gbps in bursts.items() if abs(at - NOW - day * DAY_S) < 400), 10
    )
    read(0)
    since = what_if(fabric, []).headroom.peaks_since
    assert (tightest(fabric).peak_gbps, round((NOW - since.timestamp()) / DAY_S)) == (80, 1)
    read()
    read()
    assert (tightest(fabric).peak_gbps, ask(fabric)[0], "peak would not fit" in ask(fabric)[1]) == (
        2800,
        "go",
        True,
    )
    read(DAY_S)
    read(5.4 * DAY_S)
    assert tightest(fabric).peak_gbps == 2400


def test_a_sites_own_query_is_used(fabric, counters, read):
    PanelQuery.objects.create(fabric=fabric, metric="traffic", query="site_gbps{$filter}")
    read()
    assert "site_gbps" in counters.asked[0]


def counter(spans):
    """Byte counts once a minute, from each span's first minute, last minute and Gb/s."""
    points, total = [], 0
    for first, last, gbps in spans:
        for minute in range(first, last + 1):
            total += gbps * 60 * 10**9 // 8
            points.append((NOW + 60 * minute, total))
    return points


@pytest.mark.system
def test_a_week_in_a_real_prometheus(people, tmp_path, read):
    """The leaves run node_exporter. The spines have no exporter."""
    fabric = world.import_fabric(people.author, world.hall(spines=4, leaves=2))
    six_days, series = 6 * 1440, {}
    for leaf, port in ((leaf, port) for leaf in (1, 2) for port in (1, 2, 3, 4)):
        # Each uplink is busiest in an hour of its own, but for one time at which all are busy together.
        alone = (-3000 + 60 * port, -2980 + 60 * port, 390)
        sent = [(-six_days, -six_days + 20, 250 * leaf // 2), alone, (-20, 0, 50), (1, 3, 50)]
        # The load down to leaf2 jumps in the minute after the first read.
        received = [(-20, 0, 20), (1, 3, 380 if leaf == 2 else 20)]
        labels = f'{{instance="leaf{leaf}:9100",device="up{port}"}}'
        series[f"node_network_transmit_bytes_total{labels}"] = counter(sent)
        series[f"node_network_receive_bytes_total{labels}"] = counter(received)
    backfill(tmp_path, dict(sorted(series.items())))
    with prometheus(tmp_path) as url:
        monitor(fabric, url)
        read(0)
        found = what_if(fabric, ["spine4"]).headroom
        rooms = [
            (room.where, room.left_gbps, round(room.now_gbps), round(room.peak_gbps))
            for room in found.rooms
        ]
        assert rooms[:3] == [
            ("all leaf uplinks", 2400, 400, 1500),
            ("all leaf uplinks", 2400, 160, 160),
            ("the uplinks of leaf2", 1200, 200, 1000),
        ]
        assert (found.peaks_since, ask(fabric, "spine4")[0]) == (
            world.START - timedelta(days=6, minutes=-5),
            "go",
        )
        read(60)
        answer, reasons = ask(fabric, "spine4")
        assert (answer, "leaf2, going down: left 1,200 Gb/s, peak 1,520 Gb/s" in reasons) == (
            "no-go",
            True,
        )
        # The exporters have been silent for three minutes, and Prometheus still has their series.
        read(300)
        assert ask(fabric, "spine4")[0] == "unknown"

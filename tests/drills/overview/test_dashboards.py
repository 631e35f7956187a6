"""What the dashboards show without a Prometheus."""

from datetime import timedelta

import pytest

from drills.changes.models import Change
from drills.exercises.models import Drill
from drills.exercises.services.coverage import coverage_of
from drills.overview.models import PanelQuery
from drills.overview.services.capacity import capacity_now
from drills.overview.services.fleet import change_outcomes, fabric_standings
from drills.overview.services.panels import PANELS, read_panel
from drills.overview.services.part_details import describe_device, describe_link
from drills.runbooks.models import Run
from drills.simulator.playback import play
from fabricops.accounts.models import User
from fabricops.common import clock
from tests import world
from topology.models import Fabric
from topology.services.faults import report_fault
from topology.services.jobs import end_job
from topology.services.whatif import what_if


def test_capacity_counts_faults_and_what_a_real_run_has_out(people, fabric, bench, time):
    assert (capacity_now(fabric).impact.share, capacity_now(fabric).impact.verdict) == (
        1,
        "healthy",
    )
    report_fault(people.author, fabric, "device:spine8")
    run = world.start(people, world.draft(people, fabric, **bench.plan))
    world.play_confirming(run, time, people.author, until=world.is_out)
    now = capacity_now(fabric)
    assert (now.impact.share, now.faults, now.out) == (0.75, 1, ["device:spine4"])
    assert now.impact == what_if(fabric, ["spine4"]).impact
    world.play_confirming(
        run, time, people.author, until=lambda run: not run.actions.out().exists()
    )
    assert capacity_now(fabric).impact.share == 0.875


def test_a_rehearsal_is_work_in_progress_and_takes_nothing_out(people, fabric, time, api):
    run = play(world.start(people, world.draft(people, fabric)), time, until=world.is_out)
    assert world.is_out(run)
    shown = api(people.viewer).get("/api/v1/dashboards/fabric/", {"fabric": fabric.pk}).json()
    assert ([each["id"] for each in shown["runs"]], shown["capacity"]["out"]) == ([run.pk], [])


def test_a_doubted_topology_is_not_healthy(people, fabric, page):
    client, path = page(people.viewer), f"/fabrics/{fabric.pk}/dashboard/capacity/"
    assert "status-good" in client.get(path).text
    fabric.doubt = "The capture is partial."
    fabric.save()
    assert "status-good" not in client.get(path).text


def test_an_old_topology_is_not_healthy(people, fabric, page, time):
    time.advance(31 * 24 * 3600)
    assert (
        "status-good"
        not in page(people.viewer).get(f"/fabrics/{fabric.pk}/dashboard/capacity/").text
    )


def test_the_worst_pod_comes_first_and_a_pod_shows_only_its_own(people, pods, job, api):
    report_fault(people.author, pods, "rack:rack-c")
    worst = capacity_now(pods).pods[0]
    assert (worst.name, worst.hosts_lost, worst.switches_down, worst.links_down) == ("c", 2, 1, 4)

    def around(pod):
        found = (
            api(people.viewer)
            .get("/api/v1/dashboards/fabric/", {"fabric": pods.pk, "pod": pod})
            .json()["around"]
        )
        return found["job_count"], found["faults"]

    assert (around("a"), around("c")) == ((1, []), (0, ["rack:rack-c down"]))


def test_a_link_is_found_by_either_end_with_what_shares_it(people, pods, job):
    report_fault(people.author, pods, "link:spine1:1", gbps=100)
    link = describe_link(pods, "link:spine1:1")
    assert (link.name, link.hosts, link.ends[0].domains) == (
        "link:leaf-a:up1",
        "a[1-2]",
        ["rack:rack-a"],
    )
    assert ([each.name for each in link.around.jobs], link.around.fault_count) == (["41 train"], 1)
    assert describe_link(pods, "link:spine1:3").around.jobs == []
    assert describe_device(pods, "spine1").around.faults == ["link:leaf-a:up1 at 100 Gb/s"]


def test_without_a_source_every_panel_is_unknown(people, pods, job, page):
    for name in PANELS:
        panel = read_panel(pods, name, job=job)
        assert (panel.provenance, panel.value, panel.rows, bool(panel.problem)) == (
            "none",
            None,
            [],
            True,
        )
    assert (
        f"/fabrics/{pods.pk}/monitoring/"
        in page(people.author).get(f"/fabrics/{pods.pk}/dashboard/panels/ecn/").text
    )


@pytest.mark.parametrize(
    "path", ["?pod=z", "device/?name=z", "link/?name=a1", "counters/", "panels/z/"]
)
def test_a_wrong_name_is_refused_in_words(people, pods, page, path):
    assert page(people.viewer).get(f"/fabrics/{pods.pk}/dashboard/{path}").status_code == 400


def test_an_ended_job_has_no_live_figures(people, job, page):
    end_job(people.author, job)
    assert "hx-get" not in page(people.viewer).get(f"/jobs/{job.pk}/dashboard/").text


def test_the_fleets_coverage_is_the_coverage_pages(people, fabric, time):
    def statuses():
        drills = fabric_standings()[0].drills
        summary = {
            kind: status for status in drills.__struct_fields__ for kind in getattr(drills, status)
        }
        assert summary == {each.kind: each.status for each in coverage_of(fabric).kinds}
        return summary["spine"]

    play(world.start(people, world.draft_drill(people, fabric)), time)
    assert statuses() == "never"
    Run.objects.update(simulated=False)
    assert statuses() == "proven"
    time.advance(93 * 86_400)
    assert statuses() == "stale"
    Drill.objects.update(verdict="failed")
    assert statuses() == "failed"


def test_the_fleet_names_the_worst_failure_and_keeps_rehearsals_apart(people, fabric, pods, api):
    for driver, outcome, days in (
        ("manual", "failure", 1),
        ("simulator", "success", 1),
        ("manual", "success", 91),
    ):
        closed = {
            "driver": driver,
            "outcome": outcome,
            "closed_at": clock.now() - timedelta(days=days),
        }
        Change.objects.filter(pk=world.draft(people, fabric).pk).update(**closed)
    outcomes = change_outcomes()
    assert (outcomes.real["failure"], outcomes.real["success"], outcomes.rehearsed["success"]) == (
        1,
        0,
        1,
    )
    shown = api(people.viewer).get("/api/v1/dashboards/fleet/").json()["fabrics"]
    assert [(each["name"], each["worst"]["hosts_lost"], each["cases"]) for each in shown] == [
        ("hall", 8, None),
        ("pods", 2, None),
    ]


def test_an_infiniband_fabric_shows_no_roce_panel_unless_it_has_a_query_for_it(people, pods, page):
    def shown(technology):
        Fabric.objects.update(technology=technology)
        base, browser = f"/fabrics/{pods.pk}/dashboard/", page(people.viewer)
        counters = browser.get(f"{base}counters/?device=a1").context["unknown"]
        return set(browser.get(base).context["congestion"]), {panel.metric for panel in counters}

    panels, counters = shown("infiniband")
    assert panels == {"transmit-wait", "drops"}
    assert "symbol-errors" in counters and not {"ecn", "pfc"} & counters
    assert shown("roce")[0] == {"ecn", "pfc", "buffer", "drops"}
    PanelQuery.objects.create(fabric=pods, metric="buffer", query="ib_buffer{$filter}")
    assert "buffer" in shown("infiniband")[0]


def test_the_demo_is_infiniband_and_shows_nothing_of_roce(demo, page):
    fabric, browser = Fabric.objects.get(), page(User.objects.get(username="author"))
    assert (fabric.technology, fabric.routing) == ("infiniband", "adaptive")
    base = f"/fabrics/{fabric.pk}"
    for url in (
        f"{base}/dashboard/",
        f"{base}/dashboard/counters/?device=gpu104",
        f"{base}/triage/",
    ):
        shown = browser.get(url)
        assert shown.status_code == 200
        assert not any(word in shown.text for word in ("PFC", "ECN", "RoCE:")), url

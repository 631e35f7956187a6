"""Every answer rests on the same faults, outages, jobs and doubts."""

from datetime import timedelta

import pytest

from drills.changes.services import gate
from drills.changes.services.may_i import may_i
from drills.overview.services.capacity import capacity_now
from drills.runbooks.models import Connector
from drills.runbooks.services import control, outages
from drills.simulator.playback import play
from tests import world
from tests.topology.steps import capture, hall_without, open_faults
from topology.core.scheduled_job import ScheduledJob
from topology.models import Job
from topology.services import faults, jobs
from topology.services.settings import save_settings
from topology.services.state import state_of
from topology.services.whatif import what_if

THREE = ["spine1", "spine2", "spine3"]


@pytest.fixture
def fabric(people):
    return world.import_fabric(people.author, world.hall("wide", spines=12, leaves=2))


def ask(fabric, *targets, **options):
    fabric.refresh_from_db()
    return may_i(fabric, targets, timedelta(hours=2), **options)


def take_out(people, fabric, bench, time, **values):
    change = world.draft(people, fabric, **{"targets": THREE, **bench.plan, **values})
    return world.play_confirming(
        world.start(people, change), time, people.author, until=world.is_out
    )


def test_what_a_run_has_out_counts_everywhere_until_it_is_back(
    people, fabric, bench, time, api, page
):
    run = take_out(people, fabric, bench, time)
    assert what_if(fabric, ["spine4"]).impact.share == pytest.approx(8 / 12)
    drawn = api(people.viewer).get(f"/api/v1/fabrics/{fabric.pk}/map/").json()
    assert (drawn["impact"]["verdict"], drawn["outages"][0]["run"]) == ("degraded", run.pk)
    assert (
        f"Run {run.pk}</a> has spine[1-3] out"
        in page(people.viewer).get(f"/fabrics/{fabric.pk}/map/").text
    )
    assert (capacity_now(fabric).impact.share, ask(fabric, "spine4").answer) == (0.75, "no-go")
    assert "counts spine[1-3]" in ask(fabric, "spine4").checks[1].reason
    control.abort(people.author, run)
    play(run, time)
    assert (what_if(fabric, []).impact.verdict, ask(fabric, "spine4").answer) == ("healthy", "go")


def test_a_rehearsal_takes_nothing_out(people, fabric, time):
    world.play_confirming(
        world.start(people, world.draft(people, fabric, targets=THREE)),
        time,
        people.author,
        until=world.is_out,
    )
    assert (state_of(fabric).outages, ask(fabric, "spine4").answer) == ([], "go")


def test_what_could_not_be_brought_back_counts_for_later_windows_too(people, fabric, bench, time):
    run = take_out(people, fabric, bench, time)
    bench.undo_works = False
    control.abort(people.author, run)
    play(run, time, until=lambda run: run.state == "rollback-failed")
    next_week = world.draft(people, fabric, **bench.plan, **world.window(start_h=168))
    assert gate.evaluate(next_week, "submit").answer == "no-go"


def test_spines_that_go_one_capture_at_a_time_are_not_forgotten(people, fabric, bench):
    for count in range(1, 5):
        gone = [f"spine{number}" for number in range(1, count + 1)]
        fabric = capture(people.author, hall_without(*gone, spines=12, leaves=2), fabric)
    assert (len(open_faults(fabric)), fabric.doubt, ask(fabric, "spine5").answer) == (
        4,
        "",
        "no-go",
    )
    assert (
        gate.evaluate(
            world.draft(people, fabric, targets=["spine5"], **bench.plan), "submit"
        ).answer
        == "no-go"
    )


def test_ports_that_a_connector_reports_down_hold_the_run_until_they_are_up(
    people, fabric, bench, time
):
    bench.down_ports = {
        (f"SPINE{spine}.site.example", port) for spine in (4, 5, 6) for port in ("1", "2", "9")
    }
    change = world.draft(people, fabric, targets=THREE, **bench.plan)
    run = world.play_confirming(
        world.start(people, change), time, people.author, until=lambda run: run.state == "holding"
    )
    assert (bench.calls, len(open_faults(fabric)), "under the floor" in run.hold_reason) == (
        [],
        6,
        True,
    )
    assert what_if(fabric, []).impact.share == 0.75
    bench.down_ports = set()
    play(run, time, until=world.is_out)
    assert (bench.calls, open_faults(fabric)) == (["isolate"], [])


def test_links_that_stay_down_after_their_wave_count_for_the_next(people, fabric, bench, time):
    def take_links_down():
        bench.down_ports |= {(spine, port) for spine in THREE for port in ("1", "2")}

    bench.after_apply = take_links_down
    change = world.draft(people, fabric, targets=["spine[1-6]"], decisions="never", **bench.plan)
    assert set(change.wave_list[0].targets) == {f"device:{spine}" for spine in THREE}
    run = world.play_confirming(
        world.start(people, change), time, people.author, until=lambda run: run.hold_reason
    )
    assert (bench.calls, "under the floor" in run.hold_reason) == (
        ["isolate", "undo isolate"],
        True,
    )


def test_a_connector_is_read_again_while_it_has_faults_and_a_failed_read_clears_none(
    fabric, bench, time, monkeypatch
):
    Connector.objects.create(name="bench", driver="command")
    outages.report_ports_down(fabric.pk, "bench", [("spine1", "1"), ("elsewhere", "1")])
    assert (len(open_faults(fabric)), ask(fabric, "spine4").answer) == (2, "unknown")
    with monkeypatch.context() as patch:
        patch.setattr("tests.drills.bench.BenchDriver.ports_down", lambda driver: 1 / 0)
        time.advance(30)
        outages.read_ports_again()
    assert len(open_faults(fabric)) == 2
    time.advance(30)
    outages.read_ports_again()
    assert open_faults(fabric) == []


@pytest.mark.parametrize("hosts", ["gpu[01-02].site.example", "GPU[01-02]"])
def test_a_scheduler_may_spell_its_hosts_otherwise(people, fabric, hosts):
    jobs.confirm_jobs(people.author, fabric)
    assert ask(fabric, "leaf1", empty_hosts=True).answer == "go"
    jobs.replace_scheduled_jobs(fabric, "slurm", [ScheduledJob("7 train", "ada", hosts)])
    assert ask(fabric, "leaf1", empty_hosts=True).answer == "no-go"


def test_a_job_on_hosts_that_match_nothing_is_shown_and_holds_only_work_on_hosts(
    people, fabric, page
):
    jobs.confirm_jobs(people.author, fabric)
    jobs.replace_scheduled_jobs(fabric, "slurm", [ScheduledJob("7 train", "ada", "cn[501-502]")])
    assert (
        "Jobs run on cn501 and cn502" in page(people.viewer).get(f"/fabrics/{fabric.pk}/jobs/").text
    )
    assert [fate.status for fate in what_if(fabric, ["leaf1"]).jobs] == ["unknown"]
    assert (ask(fabric, "leaf1", empty_hosts=True).answer, ask(fabric, "spine1").answer) == (
        "unknown",
        "go",
    )
    save_settings(people.admin, fabric, {"outside_hosts": "cn*"})
    assert ask(fabric, "leaf1", empty_hosts=True).answer == "go"


@pytest.mark.parametrize("hosts", ["empty", "expose"])
def test_work_on_hosts_needs_a_job_list_that_is_fresh_at_the_start(
    people, fabric, bench, time, api, hosts
):
    change = world.draft(
        people, fabric, targets=["leaf1"], affected_hosts=hosts, **bench.plan, **world.window(0, 48)
    )
    assert gate.evaluate(change, "submit").answer == "unknown"
    api(people.author).post(f"/api/v1/fabrics/{fabric.pk}/confirm-jobs/")
    time.advance(25 * 3600)
    change.fabric.refresh_from_db()
    change = world.approve(people, change)
    assert gate.may_go_now(change).answer == "unknown"
    jobs.save_job(
        people.author, Job(fabric=change.fabric), {"name": "a", "owner": "b", "hosts": "gpu[13-14]"}
    )
    assert "unknown" not in {check.status for check in gate.may_go_now(change).checks}


def test_nothing_is_green_on_a_stale_topology(people, fabric, time, api, page):
    jobs.save_job(
        people.author, Job(fabric=fabric), {"name": "train", "owner": "ada", "hosts": "gpu[01-02]"}
    )
    time.advance(31 * 86_400)
    client, url = api(people.viewer), f"/api/v1/fabrics/{fabric.pk}/"
    answer = client.get(f"{url}whatif/?fail=spine1").json()
    assert (answer["impact"]["verdict"], answer["jobs"][0]["status"]) == ("unknown", "unknown")
    assert client.get(f"{url}map/").json()["impact"]["verdict"] == "unknown"
    assert client.get(f"{url}whatif/?fail=leaf1").json()["impact"]["verdict"] == "outage"
    rows = client.get(f"{url}domains/?kind=spine").json()["results"]
    assert {row["verdict"] for row in rows} | {row["impact"]["verdict"] for row in rows} == {
        "unknown"
    }
    assert client.get(f"{url}domains/?verdict=degraded").json()["count"] == 0
    assert (
        capacity_now(fabric).impact.verdict,
        client.get(f"{url}state/").json()["doubts"][0]["code"],
    ) == (
        "unknown",
        "stale",
    )
    for route in ("", "map/", "whatif/?fail=spine1", "domain/?name=power:a1", "jobs/"):
        assert "status-good" not in page(people.viewer).get(f"/fabrics/{fabric.pk}/{route}").text


@pytest.mark.parametrize("typed", ["spine1", "SPINE1.site.example", "device:spine1"])
def test_the_fault_form_takes_what_the_what_if_takes(people, fabric, page, typed):
    page(people.author).post(f"/fabrics/{fabric.pk}/faults/new/", {"name": typed})
    assert (open_faults(fabric), fabric.faults.get().seen_by) == (["device:spine1 down"], "author")
    faults.clear_fault(people.author, fabric.faults.get())

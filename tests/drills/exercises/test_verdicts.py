import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from drills.exercises.models import Drill
from drills.exercises.services.planning import plan_drill, suggest
from drills.runbooks.services import control
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from drills.telemetry.core.recovery import TracePoint
from drills.telemetry.core.times import iso_time
from tests import world
from tests.drills import bench as bench_module
from topology.models import Job
from topology.services.jobs import save_job

ALL = ["counters", "routing", "affinity"]


def drill_of(run):
    return Drill.objects.get(change__run=run)


@pytest.fixture
def start(people, fabric, bench):
    plan = {"runbook": find_runbook("lose-spine"), **bench.plan}
    return lambda **values: world.start(people, world.draft_drill(people, fabric, **plan, **values))


def test_a_rehearsal_follows_the_model_and_is_marked_everywhere(people, fabric, time, api, page):
    drill = drill_of(play(world.start(people, world.draft_drill(people, fabric)), time))
    report = api(people.viewer).get(f"/api/v1/drills/{drill.pk}/").json()
    assert (report["verdict"], report["simulated"], report["provenance"]) == (
        "passed",
        True,
        "simulated",
    )
    assert report["predicted_level"] == pytest.approx(31 / 32)
    assert report["recovery"]["degraded"]["level"] == pytest.approx(31 / 32, abs=0.01)
    assert (drill.change.state, drill.change.outcome) == ("closed", "success")
    for path in (
        "/drills/",
        "/runs/",
        "/changes/",
        "/baselines/",
        f"/drills/{drill.pk}/",
        f"/drills/{drill.pk}/samples/",
    ):
        assert "simulated" in page(people.viewer).get(path).text.replace('name="simulated"', ""), (
            path
        )


def test_a_real_drill_asks_a_person_about_whatever_no_signal_covers(start, people, bench, time):
    bench.levels["paths"] = (64, 48)
    run = play(start(signals={"routes": "paths"}), time, until=world.open_prompt)
    drill = drill_of(world.play_confirming(run, time, people.author))
    asked = [
        [word for word in ("counter", "route", "rank") if word in prompt.text]
        for prompt in run.prompts.all()
    ]
    assert asked == [["counter"], ["rank"]]
    assert drill.verdict == "passed"
    provenances = {
        result.aspect: {proof.provenance for proof in result.proofs} for result in drill.aspects
    }
    assert (provenances["routing"], provenances["counters"]) == ({"measured"}, {"typed in"})


@pytest.mark.parametrize(("answer", "verdict"), [("failed", "failed"), ("skipped", "inconclusive")])
def test_an_envelope_that_is_not_confirmed_does_not_pass(start, people, time, answer, verdict):
    run = play(start(), time, until=world.open_prompt)
    control.answer_prompt(people.author, world.open_prompt(run), answer, "Port 3 has errors.")
    assert drill_of(world.play_confirming(run, time, people.author)).verdict == verdict


@pytest.mark.parametrize(
    ("paths_after", "verdict"), [(64, "passed"), (63, "failed"), (None, "inconclusive")]
)
def test_routing_must_be_back_though_throughput_is(
    start, bench, time, paths_after, verdict, monkeypatch
):
    bench.levels["paths"] = (64, 48)
    run = start(signals={"routes": "paths"}, unchecked=ALL)
    follow_device = bench_module.read

    def read(series, begin, end):
        if series.query != "paths":
            return follow_device(series, begin, end)
        fault = run.actions.get()
        out, back = fault.applied_at.timestamp() + 3, fault.undone_at.timestamp()
        values = (
            (at, 64 if at < out else 48 if at < back else paths_after)
            for at in range(int(begin), int(end))
        )
        return [TracePoint(at, value) for at, value in values if value is not None]

    monkeypatch.setattr("drills.telemetry.services.series.read_prometheus", read)
    assert drill_of(play(run, time)).verdict == verdict


def test_the_link_came_back_and_the_bandwidth_did_not(start, people, bench, time, page):
    run = play(start(unchecked=ALL), time, until=world.is_out)
    bench.levels["throughput"] = (80, 80)
    drill = drill_of(play(run, time))
    assert (drill.verdict, drill.change.outcome) == ("failed", "failure")
    assert drill.reasons[0] == "The component is back and the workload is not."
    assert "Add the runbook step" in drill.follow_ups.get(owner=people.author).text
    assert "has not changed since" in page(people.viewer).get(drill.get_absolute_url()).text


def test_a_link_that_stays_down_fails_the_drill(start, bench, time):
    run = play(start(unchecked=ALL), time, until=world.is_out)
    bench.down_ports.add(("spine4", "2"))
    assert "Still down: spine4:2." in drill_of(play(run, time)).reasons[0]


def test_the_timeline_and_the_penalty(start, people, time, api):
    run = play(start(unchecked=ALL), time, until=world.is_out)
    play(run, time, most_s=4)
    api(people.author).post(f"/api/v1/runs/{run.pk}/acknowledge/")
    report = api(people.viewer).get(f"/api/v1/drills/{drill_of(play(run, time)).pk}/").json()
    timeline = {each["name"]: each["after_onset_s"] for each in report["timeline"]}
    assert (
        timeline["Fault onset"],
        timeline["Alarm"],
        timeline["Acknowledged"],
        timeline["Repair"],
    ) == (
        0,
        None,
        4,
        20,
    )
    assert timeline["Stable while degraded"] < timeline["Repair"] < timeline["Stable again"]
    # A fifth of the throughput for 20 s, on 256 GPUs.
    assert report["gpu_hours_lost"] == pytest.approx(256 * 4 / 3600)


@pytest.fixture
def awaiting(people, fabric, time):
    run = world.start(people, world.draft_drill(people, fabric, driver="manual"))
    return drill_of(world.play_confirming(run, time, people.author))


def trace(drill, during, after=100):
    marks = drill.marked
    times = range(int(marks.fault_at) - 30, int(marks.repair_at) + 30)
    return "time,value\n" + "".join(
        f"{at},{100 if at < marks.fault_at else during if at < marks.repair_at else after}\n"
        for at in times
    )


@pytest.mark.parametrize(
    ("during", "after", "verdict"), [(80, 100, "passed"), (40, 100, "failed"), (80, 80, "failed")]
)
def test_an_uploaded_trace_judges_a_manual_drill_once(
    awaiting, people, api, during, after, verdict
):
    assert (awaiting.verdict, awaiting.change.state) == ("awaiting-trace", "review")
    url = f"/api/v1/drills/{awaiting.pk}/trace/"
    report = api(people.author).post(url, {"content": trace(awaiting, during, after)}).json()
    assert (report["verdict"], report["provenance"], report["recovery"]["degraded"]["level"]) == (
        verdict,
        "uploaded",
        during / 100,
    )
    assert api(people.author).post(url, {"content": trace(awaiting, 80)}).status_code == 409


def test_a_trace_of_another_time_stores_nothing_even_with_its_times_typed_in(
    awaiting, people, page
):
    def upload(**times):
        text = "time,value\n" + "".join(
            f"2026-01-05 10:{at // 60:02}:{at % 60:02},{70 if 30 <= at < 60 else 100}\n"
            for at in range(90)
        )
        values = {"file": SimpleUploadedFile("old.csv", text.encode()), "time_zone": "UTC", **times}
        return page(people.author).post(f"/drills/{awaiting.pk}/trace/", values, follow=True)

    assert "old.csv runs from 2026-01-05 10:00:00 UTC" in upload().text
    assert (
        "cannot have been at"
        in upload(fault_at="2026-01-05T10:00:30Z", repair_at="2026-01-05T10:01:00Z").text
    )
    assert Drill.objects.get().series is None


def test_typed_times_may_refine_the_run_s_own(awaiting, people, page):
    marks = awaiting.marked
    times = {"fault_at": iso_time(marks.fault_at - 1), "repair_at": iso_time(marks.repair_at - 1)}
    values = {
        "file": SimpleUploadedFile("t.csv", trace(awaiting, 80).encode()),
        "time_zone": "UTC",
        **times,
    }
    assert (
        "were typed in"
        in page(people.author).post(f"/drills/{awaiting.pk}/trace/", values, follow=True).text
    )
    assert Drill.objects.get().verdict == "passed"


@pytest.mark.parametrize("target", ["device:leaf1", "ups:a", "power:b1", "link:gpu01:1"])
def test_the_suggested_drill_of_any_domain_can_be_rehearsed_as_it_is(people, fabric, time, target):
    save_job(
        people.author,
        Job(fabric=fabric),
        {"name": "train", "owner": "research", "hosts": "gpu[01-32]"},
    )
    change = plan_drill(
        people.author, {**suggest(people.author, fabric, [target]), "fabric": fabric}
    ).change
    assert drill_of(play(world.start(people, change), time)).verdict == "passed"


def test_links_that_can_no_longer_be_listed_are_not_back(start, time, monkeypatch):
    run = play(start(unchecked=ALL), time, until=world.is_out)
    monkeypatch.setattr(bench_module.BenchDriver, "ports_down", lambda driver: None)
    run = play(run, time)
    assert "no longer tells which links are down" in run.abort_reason
    assert (run.evidence.get(title="Links that are down").ok, drill_of(run).verdict) == (
        None,
        "aborted",
    )


def test_a_trace_whose_clock_is_behind_cannot_widen_the_band_into_a_pass(awaiting, people, api):
    marks, url = awaiting.marked, f"/api/v1/drills/{awaiting.pk}/trace/"
    fault_at, repair_at = marks.baseline_end - 4, marks.repair_at - 4
    content = "time,value\n" + "".join(
        f"{at},{100 if at < fault_at else 80 if at < repair_at else 88}\n"
        for at in range(int(fault_at) - 30, int(repair_at) + 30)
    )
    refused = api(people.author).post(url, {"content": content})
    assert (refused.status_code, "before the fault" in refused.text) == (400, True)
    times = {"fault_at": iso_time(fault_at), "repair_at": iso_time(repair_at)}
    assert api(people.author).post(url, {"content": content, **times}).json()["verdict"] == "failed"

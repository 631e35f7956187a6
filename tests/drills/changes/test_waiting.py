"""On a large fabric, pages leave the gate and the planner to a worker."""

import pytest
from bs4 import BeautifulSoup

from drills.changes.models import Change
from drills.changes.services import gate, planning
from drills.changes.services.calendar import capacity_over_time
from drills.changes.services.rechecking import recheck_due
from tests import world
from topology.core.planner import search
from topology.core.safety.proof import SafetyProof
from topology.models import Job, StoredAnswer
from topology.services import answers
from topology.services.faults import report_fault
from topology.services.jobs import save_job

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("large")]


def be_the_worker():
    asked = list(StoredAnswer.objects.filter(state="asked").values_list("key", "function"))
    for key, _ in asked:
        answers.work_out(key)
    return {function.rpartition(".")[2] for _, function in asked}


def form_values(response):
    form = BeautifulSoup(response.text, "html.parser").select_one("main form")
    return {
        field["name"]: field.get("value", "") for field in form.select("input:not([type=checkbox])")
    }


def test_the_gate_is_unknown_and_offers_no_move_until_a_worker_has_answered(people, fabric, page):
    change = world.draft(people, fabric, targets=["spine*"])
    waiting = page(people.author).get(change.get_absolute_url())
    assert waiting.context["readiness"].answer == "unknown"
    assert "Capacity in 4 waves" in waiting.text and "Submit for approval" not in waiting.text
    be_the_worker()
    ready = page(people.author).get(change.get_absolute_url())
    assert "Submit for approval" in ready.text and "Being worked out" not in ready.text


def test_with_no_worker_the_page_and_the_api_can_wait(people, fabric, page, api):
    first, second = (world.draft(people, fabric, targets=[name]) for name in ("spine4", "ups:a"))
    assert gate.readiness_of(first, wait=False).overridable == []
    assert "Submit for approval" in page(people.author).get(f"/changes/{first.pk}/?wait=1").text
    assert (
        api(people.author).get(f"/api/v1/changes/{second.pk}/readiness/").json()["gate"]["answer"]
        == "no-go"
    )


def test_a_new_job_asks_only_about_jobs_and_a_new_fault_about_everything(people, fabric):
    change = world.draft(people, fabric)
    assert gate.readiness_of(change).answer == "go"
    save_job(
        people.author, Job(fabric=fabric), {"name": "train", "owner": "lab", "hosts": "gpu[01-16]"}
    )
    assert gate.readiness_of(change, wait=False).answer == "unknown"
    assert be_the_worker() == {"check_jobs"}
    report_fault(people.author, fabric, "ups:a")
    assert gate.readiness_of(change, wait=False).answer == "unknown"
    assert be_the_worker() == {"check_jobs", "check_wave", "removed_by_any_wave"}
    assert gate.readiness_of(change, wait=False).answer == "no-go"


def test_a_recheck_waits_for_the_worker(people, fabric):
    change = world.approve(people, world.draft(people, fabric))
    report_fault(people.author, fabric, "ups:a")
    recheck_due()
    assert Change.objects.get(pk=change.pk).rechecked_answer == ""
    be_the_worker()
    recheck_due()
    assert Change.objects.get(pk=change.pk).rechecked_answer == "no-go"


def test_the_calendar_fills_in(people, fabric, page):
    change = world.approve(people, world.draft(people, fabric))
    assert "being worked out" in page(people.viewer).get("/calendar/").text
    be_the_worker()
    assert "87.5%" in page(people.viewer).get("/calendar/").text
    fabric.doubt = "The capture is cut off."
    assert [
        span.lowest_share
        for span in capacity_over_time(fabric, (change.window_start, change.window_end))
    ] == [None]


def test_a_plan_is_held_until_its_waves_are_planned_and_then_saved_once(people, fabric, page):
    client, address = page(people.author), f"/changes/new/?fabric={fabric.pk}"
    typed = {
        "title": 'A "<b>" plan',
        "targets": "spine*",
        "hypothesis": "One.\r\nTwo.",
        "kind": "normal",
    }
    typed |= {"driver": "simulator", "decisions": "never", "affected_hosts": "protect"}
    waiting = client.post(address, form_values(client.get(address)) | typed)
    poll = BeautifulSoup(waiting.text, "html.parser").select_one("#poll")["hx-get"]
    assert (waiting.status_code, Change.objects.count(), client.get(poll).get("HX-Trigger")) == (
        202,
        0,
        None,
    )
    assert be_the_worker() == {"plan_scope"}
    assert client.get(poll)["HX-Trigger"] == "answered"
    assert client.post(address, form_values(waiting)).status_code == 302
    change = Change.objects.get()
    assert (change.title, change.hypothesis, len(change.waves)) == (typed["title"], "One.\nTwo.", 4)
    assert (
        planning.edit_change(people.author, change, {"title": "No new search"}, wait=False).version
        == 2
    )


def test_a_plan_whose_page_was_closed_can_be_finished_or_discarded(people, fabric, page):
    client, address = page(people.author), f"/changes/new/?fabric={fabric.pk}"
    typed = form_values(client.get(address)) | {
        "targets": "spine*",
        "kind": "normal",
        "driver": "simulator",
    }
    for title in ("Kept", "Dropped"):
        client.post(
            address, typed | {"title": title, "decisions": "never", "affected_hosts": "protect"}
        )
    kept, dropped = BeautifulSoup(client.get("/changes/").text, "html.parser").select("form.alert")
    assert "Kept" not in page(people.viewer).get("/changes/").text
    client.post(dropped["action"])
    resumed = client.get(kept.a["href"])
    action = BeautifulSoup(resumed.text, "html.parser").select_one("#held")["action"]
    assert {client.post(action, form_values(resumed)).status_code for _ in range(2)} == {302}
    assert Change.objects.get().title == "Kept"
    assert "not saved yet" not in client.get("/changes/").text


def test_a_program_can_leave_long_work_to_a_worker(people, fabric, api):
    client, prefer = api(people.author), {"Prefer": "respond-async"}
    plan = {"fabric": fabric.pk, "title": "Flash", "targets": ["spine*"]}
    waiting = client.post("/api/v1/changes/", plan, format="json", headers=prefer)
    assert (waiting.status_code, waiting.json()["code"], Change.objects.count()) == (
        202,
        "planning",
        0,
    )
    may_i = f"/api/v1/fabrics/{fabric.pk}/may-i/?targets=spine4"
    assert client.get(may_i, headers=prefer).json()["answer"] == "unknown"
    be_the_worker()
    assert client.post("/api/v1/changes/", plan, format="json", headers=prefer).status_code == 201
    assert client.get(may_i, headers=prefer).json()["answer"] == "go"


def test_the_api_and_the_page_show_how_far_the_planner_is(people, fabric, api, page, monkeypatch):
    def post():
        plan = {"fabric": fabric.pk, "title": "Flash", "targets": ["spine*"]}
        return api(people.author).post(
            "/api/v1/changes/", plan, format="json", headers={"Prefer": "respond-async"}
        )

    def look_in(*arguments):
        seen.append((post().json()["progress"], page(people.author).get(poll).text))
        return first_wave(*arguments)

    assert post().json()["progress"] == {"stage": "Waiting for a worker", "done": 0, "total": 1}
    seen, first_wave, poll = (
        [],
        search._first_wave,
        f"/answers/{StoredAnswer.objects.get(state='asked').key}/",
    )
    monkeypatch.setattr(search, "_first_wave", look_in)
    monkeypatch.setattr(answers, "PROGRESS_EVERY_S", -1)
    be_the_worker()
    # The canary has a wave already.
    progress, shown = seen[1]
    assert progress == {"stage": "Placing targets in waves", "done": 2, "total": 7}
    assert "Placing targets in waves: 2 of 7." in shown
    assert post().status_code == 201


def test_the_api_and_the_page_show_how_far_the_gate_is(people, fabric, api, page):
    def pending():
        address = f"/api/v1/changes/{change.pk}/readiness/"
        checks = (
            api(people.author)
            .get(address, headers={"Prefer": "respond-async"})
            .json()["gate"]["checks"]
        )
        return {check["code"]: check["progress"] for check in checks if check["progress"]}

    change = world.draft(people, fabric, targets=["spine*"])
    assert pending()["capacity"] == {"stage": "Judging capacity", "done": 0, "total": 4}
    answers.work_out(StoredAnswer.objects.filter(function__endswith="check_wave").first().key)
    assert pending()["capacity"]["done"] == 1
    shown = page(people.author).get(change.get_absolute_url()).text
    assert "Capacity in 3 waves" in shown and "Judging capacity: 1 of 4." in shown
    be_the_worker()
    assert pending() == {}


@pytest.mark.parametrize(
    ("overlapping", "stage"),
    [
        (False, "Judging the states with only some targets out"),
        (True, "Judging it together with overlapping changes"),
    ],
)
def test_may_i_shows_how_far_the_worker_is_with_its_one_wave(
    people, fabric, bench, api, page, monkeypatch, overlapping, stage
):
    def capacity():
        asked = api(people.author).get(f"/api/v1{address}", headers={"Prefer": "respond-async"})
        return next(check for check in asked.json()["checks"] if check["code"] == "capacity")

    def look_in(proof, state):
        seen.append((capacity()["progress"], page(people.author).get(address).text))
        return of_state(proof, state)

    if overlapping:
        world.approve(people, world.draft(people, fabric, targets=["spine8"], **bench.plan))
    address = f"/fabrics/{fabric.pk}/may-i/?targets=link:leaf1:up1,link:leaf2:up2"
    assert capacity()["progress"]["stage"] == "Waiting for a worker"
    seen, of_state = [], SafetyProof.of_state
    monkeypatch.setattr(SafetyProof, "of_state", look_in)
    monkeypatch.setattr(answers, "PROGRESS_EVERY_S", -1)
    be_the_worker()
    assert seen[0][0]["stage"] != "Waiting for a worker"
    progress, shown = seen[-1]
    assert progress == {"stage": stage, "done": 1, "total": 2}
    assert f"{stage}: 1 of 2." in shown
    assert capacity()["progress"] is None


def test_planning_again_waits_too(people, fabric, page):
    change = world.draft(people, fabric, targets=["spine[2-8]"])
    report_fault(people.author, fabric, "device:spine1")
    client, address = page(people.author), f"/changes/{change.pk}/replan/"
    waiting = client.post(address)
    assert waiting.status_code == 202
    client.post(address, form_values(waiting))
    assert len(Change.objects.get().waves) == 7

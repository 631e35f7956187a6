"""On a large fabric, pages leave the gate and the planner to a worker."""

import pytest
from bs4 import BeautifulSoup

from drills.changes.models import Change
from drills.changes.services import gate, planning
from drills.changes.services.calendar import capacity_over_time
from drills.changes.services.rechecking import recheck_due
from tests import world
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
    return {field["name"]: field.get("value", "") for field in form.select("input:not([type=checkbox])")}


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
    assert api(people.author).get(f"/api/v1/changes/{second.pk}/readiness/").json()["gate"]["answer"] == "no-go"


def test_a_new_job_asks_only_about_jobs_and_a_new_fault_about_everything(people, fabric):
    change = world.draft(people, fabric)
    assert gate.readiness_of(change).answer == "go"
    save_job(people.author, Job(fabric=fabric), {"name": "train", "owner": "lab", "hosts": "gpu[01-16]"})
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
    assert [span.lowest_share for span in capacity_over_time(fabric, (change.window_start, change.window_end))] == [
        None
    ]


def test_a_plan_is_held_until_its_waves_are_planned_and_then_saved_once(people, fabric, page):
    client, address = page(people.author), f"/changes/new/?fabric={fabric.pk}"
    typed = {"title": 'A "<b>" plan', "targets": "spine*", "hypothesis": "One.\r\nTwo.", "kind": "normal"}
    typed |= {"driver": "simulator", "decisions": "never", "affected_hosts": "protect"}
    waiting = client.post(address, form_values(client.get(address)) | typed)
    poll = BeautifulSoup(waiting.text, "html.parser").select_one("#poll")["hx-get"]
    assert (waiting.status_code, Change.objects.count(), client.get(poll).get("HX-Trigger")) == (202, 0, None)
    assert be_the_worker() == {"plan_scope"}
    assert client.get(poll)["HX-Trigger"] == "answered"
    assert client.post(address, form_values(waiting)).status_code == 302
    change = Change.objects.get()
    assert (change.title, change.hypothesis, len(change.waves)) == (typed["title"], "One.\nTwo.", 4)
    assert planning.edit_change(people.author, change, {"title": "No new search"}, wait=False).version == 2


def test_planning_again_waits_too(people, fabric, page):
    change = world.draft(people, fabric, targets=["spine[2-8]"])
    report_fault(people.author, fabric, "device:spine1")
    client, address = page(people.author), f"/changes/{change.pk}/replan/"
    waiting = client.post(address)
    assert waiting.status_code == 202
    client.post(address, form_values(waiting))
    assert len(Change.objects.get().waves) == 7

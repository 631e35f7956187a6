"""From a pasted port to an isolated link, a new part, and the morning's review."""

from datetime import timedelta

import pytest

from drills.changes.models import Change
from drills.changes.services import approval, isolating, planning, running, standard
from drills.changes.services.consents import missing_consents
from drills.changes.services.everyday import EVERYDAY_JOBS, plan_job
from drills.changes.services.inbox import changes_to_review
from drills.changes.services.recurring import raise_occurrences, set_recurrence
from fabricops.common.errors import ConflictError
from tests import world
from tests.drills.changes.test_optics import TWINS
from topology.services.faults import report_fault
from topology.services.overlays import add_overlay

NIGHT = timedelta(hours=12)


@pytest.fixture
def make_template(people, fabric, bench):
    def make(**changed):
        values = {"fabric": fabric, "targets": ["link:spine8:1"], "observe_s": 6, **bench.plan}
        model = plan_job(people.author, EVERYDAY_JOBS["cable"], values)
        rules = {
            "name": "Optics",
            "allowed_targets": ["link", "optic"],
            "max_risk": "medium",
            "includes_consents": True,
        }
        proposed = standard.propose_template(people.author, model, rules | changed)
        return standard.approve_template(people.approver, proposed)

    return make


def test_one_press_isolates_and_the_serials_and_the_review_follow(
    people, fabric, make_template, page, api, time
):
    template, client = make_template(), page(people.author)
    shown = client.get(f"/fabrics/{fabric.pk}/optic/", {"port": "Errors on spine4 port 2"}).text
    assert all(words in shown for words in ("leaf2:up4 ↔ spine4:2", "Both ends", "Isolate it now"))
    client.post(f"/templates/{template.pk}/isolate/", {"port": "spine4:2"})
    change = template.changes.get()
    run = world.play_confirming(
        change.run,
        time,
        people.author,
        until=lambda run: getattr(world.open_prompt(run), "to_record", None),
    )
    assert world.is_out(run)

    prompt = world.open_prompt(run)
    assert "Old serial number" in client.get(run.get_absolute_url()).text
    partial = {"prompt": prompt.pk, "answer": "done", "recorded": {"Old serial number": "MT1"}}
    assert (
        "New serial"
        in api(people.author).post(f"/api/v1/runs/{run.pk}/answer/", partial).json()["detail"]
    )
    client.post(f"/prompts/{prompt.pk}/", {"answer": "done", "record-0": "MT1", "record-1": "MT2"})
    assert world.play_confirming(run, time, people.author).state == "completed"
    kept = run.evidence.get(title="Record the serial numbers")
    assert kept.data["recorded"] == {"Old serial number": "MT1", "New serial number": "MT2"}

    change.refresh_from_db()
    assert list(changes_to_review(people.second)) == [change]
    with pytest.raises(ConflictError, match="must review"):
        running.close(people.author, change, "success")
    approval.review(people.second, change, "post-review", "Rightly done.")
    assert running.close(people.author, change, "success").state == "closed"


def test_a_recorded_twin_goes_out_with_it(people, fabric, make_template, api):
    add_overlay(people.author, fabric, TWINS, "optics.csv")
    fabric.refresh_from_db()
    template, client = make_template(), api(people.author)
    answer = api(people.viewer).get("/api/v1/fabrics/hall/optic/", {"port": "spine4:1"}).json()
    assert (answer["gate"]["answer"], answer["template"]) == ("go", template.pk)
    assert [twin["label"] for twin in answer["twins"]] == ["leaf2:up4 ↔ spine4:2"]
    change = client.post(f"/api/v1/templates/{template.pk}/isolate/", {"port": "spine4:1"}).json()
    assert (change["state"], change["scope"]) == ("running", ["optic:osfp-1"])
    assert (
        client.post(f"/api/v1/templates/{template.pk}/isolate/", {"port": "spine4:2"}).status_code
        == 409
    )


def test_a_press_after_the_answer_has_turned_stores_nothing(people, fabric, make_template, page):
    template = make_template()
    for name in ("device:spine1", "device:spine2", "device:spine3"):
        report_fault(people.author, fabric, name)
    assert (
        "Isolate it now"
        not in page(people.author).get(f"/fabrics/{fabric.pk}/optic/?port=spine4:1").text
    )
    for port in ("spine4:1", "gpu01:1"):
        with pytest.raises(ConflictError):
            isolating.isolate(people.author, template, port, NIGHT)
    assert not template.changes.exists()


def test_a_standard_change_recurs_for_as_long_as_its_template_stands(people, make_template, time):
    template = make_template()
    change = standard.raise_standard(people.author, template, ["link:spine4:1"])
    set_recurrence(people.author, change, "daily")
    time.advance(5 * 3600)
    raise_occurrences()
    first = change.occurrences.get()
    assert (first.state, first.kind, missing_consents(first)) == ("approved", "standard", [])
    standard.retire_template(people.approver, template)
    time.advance(24 * 3600)
    raise_occurrences()
    assert change.occurrences.exclude(pk=first.pk).get().state == "draft"


def test_a_template_gives_only_the_consents_that_it_was_approved_with(people, make_template):
    change = isolating.isolate(
        people.author, make_template(includes_consents=False), "spine4:1", NIGHT
    )
    assert (change.state, [each.subject for each in missing_consents(change)]) == (
        "approved",
        ["operation:replace"],
    )


@pytest.mark.parametrize("edit", [{"kind": Change.Kind.NORMAL}, {"abort_below": 0.01}])
def test_a_plan_that_leaves_its_template_loses_its_consents(people, make_template, edit):
    change = standard.raise_standard(people.author, make_template(), ["link:spine4:1"])
    assert (missing_consents(change), list(changes_to_review(people.second))) == ([], [])
    assert missing_consents(planning.edit_change(people.author, change, edit))

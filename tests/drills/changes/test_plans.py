import pytest

from drills.changes.models import Change
from drills.changes.services import planning
from drills.changes.services.documents import hash_of, plan_document
from tests import world
from topology.services.faults import report_fault


def form_values(client, url):
    form = client.get(url).context["form"]
    return {field.html_name: field.value() for field in form if field.value() not in (None, False)}


def test_a_plan_with_only_a_title_can_be_saved(people, fabric, api, page):
    change = (
        api(people.author).post("/api/v1/changes/", {"fabric": fabric.pk, "title": "Later"}).json()
    )
    assert (change["state"], change["waves"]) == ("draft", [])
    assert "It lacks a hypothesis" in page(people.author).get(f"/changes/{change['id']}/").text


def test_patterns_become_a_canary_and_the_fewest_waves(people, fabric, page):
    change = world.draft(people, fabric, targets=["spine*"], canary=True, minutes_per_device=20)
    assert [len(wave.targets) for wave in change.wave_list] == [1, 2, 2, 2, 1]
    assert (change.predicted.least_waves, change.duration_minutes) == (5, 100)
    assert change.predicted.dependencies.needs == ["power:a1", "power:a2", "power:b1", "power:c1"]
    assert "spine* → spine[1-8]" in page(people.viewer).get(change.get_absolute_url()).text


def test_for_a_leaf_the_planner_offers_to_empty_its_hosts(people, fabric):
    change = world.draft(people, fabric, targets=["leaf1"])
    assert "cordon and empty its 8 hosts" in change.predicted.planner_refusal
    change = planning.edit_change(people.author, change, {"affected_hosts": "empty"})
    operations = [
        step.get("operation") or step.get("of")
        for step in change.steps
        if step["kind"] in ("action", "undo")
    ]
    assert operations == ["cordon", "isolate", "isolate-1", "cordon-1"]


@pytest.mark.parametrize(
    ("values", "risk"),
    [
        ({"targets": ["spine4"]}, "low"),
        ({"targets": ["spine[4-7]"]}, "medium"),
        ({"targets": ["power:b1"]}, "high"),
        ({"targets": ["leaf1"], "affected_hosts": "expose"}, "high"),
    ],
)
def test_risk_is_computed_from_the_impact_and_a_rehearsal_has_none(people, values, risk):
    fabric = world.import_fabric(people.author, world.hall(spines=16, leaves=2))
    assert world.draft(people, fabric, driver="manual", **values).risk == risk
    assert world.draft(people, fabric, **values).risk == "low"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"targets": ["spine99"]}, "matches nothing"),
        ({"reserve": "spines"}, "spines"),
        ({"floor": 75}, "floor"),
        ({"kind": "standard"}, "approved template"),
        (
            {"window_start": "2026-03-11T00:00Z", "window_end": "2026-03-10T00:00Z"},
            "must end after",
        ),
        ({"signals": {"weather": "up"}}, "Give a query for"),
    ],
)
def test_a_wrong_plan_is_refused_and_not_stored(people, fabric, api, values, message):
    reply = api(people.author).post(
        "/api/v1/changes/", {"fabric": fabric.pk, **world.PLAN, **values}
    )
    assert (reply.status_code, Change.objects.count()) == (400, 0)
    assert message in reply.json()["detail"]


@pytest.mark.parametrize("plan", [world.draft, world.draft_drill])
def test_saving_the_form_unchanged_voids_nothing(people, fabric, page, plan):
    change = world.approve(
        people, plan(people, fabric, hypothesis="Two\nlines.", signals={"routes": "paths"})
    )
    client, url = page(people.author), f"/changes/{change.pk}/edit/"
    assert (
        client.post(url, form_values(client, url) | {"hypothesis": "Two\r\nlines."}).status_code
        == 302
    )
    change.refresh_from_db()
    assert (change.state, change.version, hash_of(plan_document(change))) == (
        "approved",
        1,
        change.plan_hash,
    )


def test_the_form_keeps_what_was_typed_after_an_error(people, fabric, page):
    client, url = page(people.author), f"/changes/new/?fabric={fabric.pk}"
    reply = client.post(
        url, form_values(client, url) | {"title": "<b>Mine</b>", "targets": "spine[1-2,4], spine99"}
    )
    assert reply.status_code == 400
    assert "&lt;b&gt;Mine&lt;/b&gt;" in reply.text
    assert "spine99&#x27; matches nothing" in reply.text


def test_a_copy_starts_as_the_same_plan(people, fabric, page):
    original = world.draft(people, fabric, floor=0.8)
    client, url = page(people.author), f"/changes/new/?copy={original.pk}"
    client.post(url, form_values(client, url))
    assert [change.plan_hash for change in Change.objects.all()] == [original.plan_hash] * 2


def test_an_edit_on_an_older_version_is_refused(people, fabric, api):
    url = f"/api/v1/changes/{world.draft(people, fabric).pk}/"
    assert api(people.author).patch(url, {"title": "One", "version": 1}).json()["version"] == 2
    assert api(people.admin).patch(url, {"title": "Two", "version": 1}).status_code == 409


def test_planning_again_voids_the_approval_only_if_the_waves_differ(people, fabric):
    change = world.approve(people, world.draft(people, fabric, targets=["spine[4-7]"]))
    assert planning.edit_change(people.author, change, {}).state == "approved"
    assert planning.edit_change(people.author, change, {"external_id": "CHG1"}).state == "approved"
    report_fault(people.author, fabric, "device:spine1")
    change = planning.edit_change(people.author, change, {})
    assert (change.state, len(change.waves)) == ("draft", 4)


def test_a_timing_is_part_of_the_plan_and_keeps_its_limits(people, fabric, api, page):
    change = world.approve(people, world.draft(people, fabric))
    client, url = api(people.author), f"/api/v1/changes/{change.pk}/"
    assert [client.patch(url, {"hold_s": wrong}).status_code for wrong in (0, "NaN", None)] == [
        400
    ] * 3
    editor, form = page(people.author), f"/changes/{change.pk}/edit/"
    assert (
        "hold_s"
        in editor.post(form, form_values(editor, form) | {"hold_s": 0}).context["form"].errors
    )
    edited = planning.edit_change(people.author, change, {"hold_s": 7})
    assert (change.hold_s, client.get(url).json()["hold_s"], edited.state) == (5, 7, "draft")
    assert edited.versions.last().document["hold_s"] == 7

"""Bringing switches to a version."""

import io
import json
import zipfile

import pytest
from django.urls import reverse

from drills.changes.models import Change
from drills.changes.services import gate, planning, running
from drills.changes.services.consents import give_consent
from drills.changes.services.firmware import progress_of
from drills.runbooks.core.shipped import shipped_definitions
from drills.runbooks.core.steps import Act, Task, Undo, Verify
from drills.runbooks.core.versions import is_version
from drills.runbooks.services import control
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from drills.tickets.services.bundles import current_bundle, report_of
from fabricops.common.errors import InputError
from tests import world
from tests.drills.compiling import compiled
from topology.services.jobs import confirm_jobs
from topology.services.state import state_of

VERSIONS = """
format: 1
devices:
  - {name: spine4, needs: {firmware: "3.12"}}
  - {name: spine5, needs: {firmware: "3.10"}}
"""


def campaign(people, fabric, **values):
    plan = {
        "runbook": find_runbook("spine-firmware"),
        "target_version": "3.12",
        "decisions": "never",
    }
    return world.draft(people, fabric, **(plan | values))


def started(people, change):
    change = world.approve(people, change)
    give_consent(
        people.approver,
        change,
        subject="operation:reboot",
        statement="Yes.",
        plan_hash=change.plan_hash,
    )
    return running.start(people.author, change)


def next_prompt(run, time):
    return world.open_prompt(play(run, time, until=world.open_prompt))


def statuses(change):
    return {
        row.switch: (row.status, row.read_back)
        for row in progress_of(Change.objects.get(pk=change.pk))
    }


@pytest.mark.parametrize(
    ("said", "matches"),
    [
        ("3.12", True),
        ("OS 3.12\n", True),
        ("3.12.1", False),
        ("13.12", False),
        ("", False),
        ("3.12\n3.10", False),
    ],
)
def test_a_version_matches_whole(said, matches):
    assert is_version(said, "3.12") is matches


def test_the_short_form_skips_those_done_and_never_an_unknown_one(people, fabric, page, api):
    world.add_overlay(people.admin, fabric, VERSIONS)
    client, address = page(people.author), f"/changes/plan/firmware/?fabric={fabric.pk}"
    assert (
        "is for devices"
        in client.post(address, {"targets": "leaf1:up1", "target_version": "3.12"}).text
    )
    reply = client.post(
        address, {"targets": "spine[4-6], leaf1", "target_version": "3.12"}, follow=True
    )
    assert "Skipped: it has the target" in reply.text
    shown = api(people.viewer).get(f"/api/v1/changes/{Change.objects.get().pk}/").json()
    assert {row["switch"]: (row["current"], row["status"]) for row in shown["switches"]} == {
        "spine4": ("3.12", "skipped"),
        "spine5": ("3.10", "planned"),
        "spine6": ("", "planned"),
        "leaf1": ("", "planned"),
    }
    assert (shown["runbook"].partition("@")[0], "device:spine4" in shown["scope"]) == (
        "spine-firmware",
        False,
    )


def test_a_skipped_switch_is_read_before_anything_is_touched(people, fabric, bench, time):
    world.add_overlay(people.admin, fabric, VERSIONS)
    bench.readings["version"] = "3.10"
    change = campaign(people, fabric, targets=["spine4", "spine5"], **bench.plan)
    run = world.play_confirming(started(people, change), time, people.author)
    assert ("spine4 runs 3.10" in run.abort_reason, bench.calls) == (True, [])
    assert statuses(change)["spine4"] == ("failed", "3.10")
    change = planning.edit_change(people.author, Change.objects.get(), {})
    assert statuses(change) == {"spine4": ("planned", ""), "spine5": ("planned", "")}


def test_a_person_types_the_version_of_a_skipped_switch(people, fabric, time):
    world.add_overlay(people.admin, fabric, VERSIONS)
    change = campaign(people, fabric, targets=["spine4", "spine5"], driver="manual")
    run = started(people, change)
    control.answer_prompt(people.author, next_prompt(run, time), "done")
    typed = {"Version of spine4": "3.12"}
    control.answer_prompt(people.author, next_prompt(run, time), "done", recorded=typed)
    assert "Take this out" in next_prompt(run, time).text
    assert statuses(change)["spine4"] == ("skipped", "3.12")


def test_only_a_reading_shows_that_nothing_is_left_to_do(people, fabric, bench):
    world.add_overlay(people.admin, fabric, VERSIONS)
    bench.readings["version"] = "3.12"
    change = campaign(people, fabric, **bench.plan)
    assert change.scope == ["device:spine4"]
    with pytest.raises(InputError, match=r"already runs 3\.12"):
        planning.read_versions(people.author, change)


def test_the_connector_overrules_a_stale_design(people, fabric, bench, api):
    world.add_overlay(people.admin, fabric, VERSIONS)
    bench.readings["version"] = "3.10"
    change = campaign(people, fabric, targets=["spine4", "spine5"], **bench.plan)
    shown = api(people.author).post(f"/api/v1/changes/{change.pk}/read-versions/").json()
    assert (change.scope, sorted(shown["scope"])) == (
        ["device:spine5"],
        ["device:spine4", "device:spine5"],
    )
    assert api(people.viewer).post(f"/api/v1/changes/{change.pk}/read-versions/").status_code == 403


@pytest.mark.parametrize(
    ("read", "state", "status"),
    [("3.12", "completed", "done"), ("3.12.1", "aborted", "failed"), ("", "aborted", "failed")],
)
def test_a_wave_passes_only_on_the_target_and_the_bundle_has_it(
    people, fabric, bench, time, read, state, status
):
    bench.readings["version"], bench.levels["throughput"] = read, (100, 100)
    change = campaign(people, fabric, **bench.plan)
    run = started(people, change)
    world.play_confirming(
        run, time, people.author, until=lambda run: "version" in run.steps[run.cursor]
    )
    time.advance(121)
    world.play_confirming(run, time, people.author)
    assert (run.state, statuses(change)) == (state, {"spine4": (status, read)})
    bundle = current_bundle(Change.objects.get(pk=change.pk))
    files = zipfile.ZipFile(io.BytesIO(bundle.content))
    name = next(name for name in files.namelist() if name.endswith("switches.json"))
    assert json.loads(files.read(name))["switches"][0]["read_back"] == read
    assert (f"{read} <small>(measured)".encode() in report_of(bundle)) is bool(read)
    again = campaign(people, fabric, targets=["spine4", "spine5"], **bench.plan)
    assert ("device:spine4" in again.scope) is (status != "done")


@pytest.mark.parametrize(("typed", "state"), [("3.12", "completed"), ("3.10", "aborted")])
def test_a_wave_by_hand_takes_one_confirmation_out_and_one_back(people, fabric, time, typed, state):
    change = campaign(people, fabric, driver="manual")
    run = started(people, change)
    control.answer_prompt(people.author, next_prompt(run, time), "done")
    out = next_prompt(run, time)
    assert out.text.index("write the new image") < out.text.index("Take this out")
    control.answer_prompt(people.author, out, "done")
    back, version = next_prompt(run, time), {"Version of spine4": typed}
    assert back.text.index("Reboot into") < back.text.index("Put this back")
    for note, recorded in (("", version), ("Active", {})):
        with pytest.raises(InputError):
            control.answer_prompt(people.author, back, "done", note, recorded=recorded)
    control.answer_prompt(people.author, back, "done", "Active", recorded=version)
    assert (next_prompt(run, time), run.state, run.actions.out().count()) == (None, state, 0)
    assert statuses(change)["spine4"][1] == typed


BY_HAND = [
    each
    for each in shipped_definitions()
    if each.purpose == "maintenance" and each.name != "own-automation"
]


@pytest.mark.parametrize("name", [each.name for each in BY_HAND if each.takes_out])
def test_every_shipped_wave_by_hand_asks_twice(name):
    steps = [step for step in compiled(name) if step.wave]
    asking = [
        step
        for step in steps
        if isinstance(step, Act | Task | Verify | Undo) and not step.confirmed_with
    ]
    assert len(asking) == 2


@pytest.mark.parametrize("has_waited", [True, False])
def test_an_optic_by_hand_keeps_its_serial_numbers_and_its_soak(people, fabric, time, has_waited):
    plan = {
        "runbook": find_runbook("replace-optic"),
        "targets": ["link:spine4:1"],
        "change_class": "cabling",
    }
    change = world.approve(people, world.draft(people, fabric, driver="manual", **plan))
    give_consent(
        people.approver,
        change,
        subject="operation:replace",
        statement="Yes.",
        plan_hash=change.plan_hash,
    )
    run = running.start(people.author, change)
    control.answer_prompt(people.author, next_prompt(run, time), "done")
    back, serials = next_prompt(run, time), {"Old serial number": "MT1", "New serial number": "MT2"}
    assert (
        back.text.index("Put this back")
        < back.text.index("Only if the work has failed")
        < back.text.index("Soak: wait 1 minute.")
        < back.text.index("has risen")
    )
    if has_waited:
        play(run, time, most_s=change.observe_s + 1)
    control.answer_prompt(people.author, back, "done", "Active", recorded=serials)
    assert play(run, time, most_s=4).state == ("completed" if has_waited else "running")
    if not has_waited:
        after_the_soak = next_prompt(run, time)
        assert "has risen" in after_the_soak.text
        control.answer_prompt(people.author, after_the_soak, "done")
    assert (next_prompt(run, time), run.state) == (None, "completed")
    assert serials in [each.data.get("recorded") for each in run.evidence.all()]


def optic_run(people, fabric, **values):
    plan = {"targets": ["link:spine4:1"], "change_class": "cabling", "driver": "manual", **values}
    change = world.draft(people, fabric, runbook=find_runbook("replace-optic"), **plan)
    change = world.approve(people, change)
    give_consent(people.approver, change, "operation:replace", "Yes.")
    assert Change.objects.get(pk=change.pk).new_objection == ""
    return running.start(people.author, change)


def test_a_persons_wait_never_shortens_a_measured_soak(people, fabric, bench, time, page):
    bench.levels["throughput"] = (100, 100)
    run = optic_run(people, fabric, **(bench.plan | {"driver": "manual", "observe_s": 10}))
    control.answer_prompt(people.author, next_prompt(run, time), "done")
    back, serials = next_prompt(run, time), {"Old serial number": "MT1", "New serial number": "MT2"}
    play(run, time, most_s=11)
    control.answer_prompt(people.author, back, "done", "Active", recorded=serials)
    assert play(run, time, most_s=4).step_list[run.cursor].title == "Soak"
    assert "you need not wait again" in page(people.author).get(f"/runs/{run.pk}/card/").text


def test_the_card_asks_at_once_shows_the_time_left_and_keeps_a_reason(people, fabric, time, page):
    run, browser = optic_run(people, fabric), page(people.author)
    out = world.open_prompt(play(run, time, most_s=2))
    card = browser.get(f"/runs/{run.pk}/card/").text
    assert "14 minutes left to confirm" in card
    question = card[card.rindex("<details") :]
    assert card.count('value="failed"') == question.count('value="failed"') == 1
    browser.post(reverse("prompt", args=[out.pk]), {"answer": "failed", "reason": "Locked cage."})
    assert "Locked cage." in play(run, time, most_s=2).abort_reason
    assert "the rollback counts as failed, and" in browser.get(f"/runs/{run.pk}/card/").text


def test_cordons_set_by_hand_are_released_in_the_confirmation_back(people, fabric, time):
    confirm_jobs(people.author, fabric)
    change = world.draft(people, fabric, driver="manual", targets=["leaf1"], affected_hosts="empty")
    run = world.play_confirming(world.start(people, change), time, people.author)
    asked = [each.text for each in run.prompts.all() if "(confirmed with step" not in each.text]
    _prechecks, cordon, out, back = asked
    assert ("Cordon these hosts" in cordon, "Take this out" in out) == (True, True)
    assert back.index("Put this back") < back.index("Release the cordons")
    assert (run.state, state_of(fabric).outages) == ("completed", [])


def test_an_abort_asks_only_to_put_it_back(people, fabric, time):
    run = started(people, campaign(people, fabric, driver="manual"))
    for _ in range(2):
        control.answer_prompt(people.author, next_prompt(run, time), "done")
    next_prompt(run, time)
    control.abort(people.author, run)
    undo = world.open_prompt(play(run, time, most_s=2))
    assert (undo.purpose, "Reboot into" in undo.text, undo.to_record) == ("undo", False, [])


def test_moved_waves_are_judged_and_approved_again(people, fabric, page, api):
    change = world.approve(people, world.draft(people, fabric, targets=["spine[4-7]"], floor=0.75))
    client, address = page(people.author), f"/changes/{change.pk}/waves/move/"
    assert "spine[" in client.get(address).text
    for text, complaint in (
        ("spine[4-6]", "No wave has"),
        ("spine[4-7]\nspine4", "earlier"),
        ("spine*", "lack"),
    ):
        assert complaint in client.post(address, {"fixed_waves": text}).text
    assert client.post(address, {"fixed_waves": "spine7\n\nspine4, spine[5-6]"}).status_code == 302
    change.refresh_from_db()
    assert (change.state, [len(wave.targets) for wave in change.wave_list]) == ("draft", [1, 3])
    assert gate.evaluate(change, "submit").answer == "no-go"
    sent = {"fixed_waves": [["spine[6-7]"], ["spine[4-5]"]]}
    moved = api(people.author).patch(f"/api/v1/changes/{change.pk}/", sent).json()
    assert moved["waves"][0]["targets"] == ["device:spine6", "device:spine7"]
    change.refresh_from_db()
    with pytest.raises(InputError, match="canary"):
        planning.edit_change(people.author, change, {"canary": True})
    assert planning.edit_change(people.author, change, {"targets": ["spine4"]}).fixed_waves == []

"""A plan is what, when and a ticket. The product fills in the rest."""

from datetime import timedelta

import pytest

from drills.changes.models import Change
from drills.changes.services import gate, planning
from drills.changes.services.planning import rehearse
from drills.runbooks.core.definition import read_definition
from drills.runbooks.core.shipped import shipped_texts
from drills.runbooks.drivers.command.presets import PRESETS
from drills.runbooks.models import Connector
from drills.simulator.playback import play
from fabricops.common.errors import InputError
from tests import world


def plan(page, people, fabric, job, **typed):
    reply = page(people.author).post(f"/changes/plan/{job}/?fabric={fabric.pk}", typed)
    assert reply.status_code == 302, reply.context["form"].errors
    return Change.objects.first()


@pytest.mark.parametrize(
    ("route", "runbook", "targets", "title"),
    [
        ("changes", "spine-firmware", ["spine*"], "Update the firmware of spine*"),
        ("changes", "fabric-acceptance", ["leaf1"], "Fabric acceptance: leaf1"),
        ("drills", "lose-spine", ["spine4"], "Lose spine4"),
    ],
)
def test_five_fields_make_a_plan_that_can_be_submitted(
    people, fabric, api, route, runbook, targets, title
):
    client = api(people.author)
    sent = {
        "fabric": fabric.pk,
        "targets": targets,
        "runbook": runbook,
        "driver": "simulator",
        **world.window(48),
    }
    pk = client.post(f"/api/v1/{route}/", sent).json()["id"]
    change = client.post(f"/api/v1/changes/{pk}/submit/").json()
    assert (change["state"], change["title"], change["rollback_owner"]) == (
        "submitted",
        title,
        "author",
    )
    assert 0 < change["abort_below"] < min(wave["level"] for wave in change["prediction"]["waves"])


def test_what_is_sent_stays_even_if_it_is_empty(people, fabric, api):
    sent = {
        "fabric": fabric.pk,
        "targets": ["spine4"],
        "runbook": "spine-firmware",
        "prechecks": "",
        "abort_below": 0.3,
    }
    change = api(people.author).post("/api/v1/changes/", sent).json()
    assert (change["prechecks"], change["abort_below"], change["driver"]) == ("", 0.3, "simulator")


def test_a_complete_plan_is_stored_as_it_came(people, fabric, api):
    owners = {"rollback_owner": "admin", "decision_owner": "admin"}
    sent = {
        "fabric": fabric.pk,
        **world.PLAN,
        **world.window(),
        **owners,
        "runbook": "maintenance",
        "targets": ["leaf1"],
    }
    del sent["work"]
    change = api(people.author).post("/api/v1/changes/", sent).json()
    assert (change["work"], change["affected_hosts"]) == ("", "protect")
    assert api(people.author).post("/api/v1/changes/", {"fabric": fabric.pk}).status_code == 400


def test_a_runbooks_title_may_hold_only_the_targets():
    with pytest.raises(InputError, match="it may hold"):
        read_definition(
            shipped_texts()["maintenance"].replace(
                'title: "Take out {targets}"', 'title: "Out {hosts}"', 1
            )
        )


@pytest.mark.parametrize(
    ("job", "targets", "runbook", "hosts"),
    [
        ("firmware", "spine*", "spine-firmware", "protect"),
        ("cable", "leaf1:up1", "replace-optic", "protect"),
        ("take-out", "leaf1", "maintenance", "empty"),
        ("drill", "spine4", "lose-spine", "protect"),
    ],
)
def test_each_job_needs_only_targets_and_is_real(
    people, fabric, page, job, targets, runbook, hosts
):
    change = plan(page, people, fabric, job, targets=targets)
    assert (change.runbook.name, change.driver, change.affected_hosts) == (runbook, "manual", hosts)
    assert change.window_start + timedelta(minutes=change.duration_minutes) < change.reverse_by


def test_the_one_connector_that_can_do_the_job_is_taken(people, fabric, page, settings):
    settings.ENABLED_DRIVERS = ["command"]

    def connect(name):
        Connector.objects.create(
            name=name, driver="command", settings=PRESETS["linux-links"]
        ).fabrics.add(fabric)

    connect("links")
    assert plan(page, people, fabric, "cable", targets="leaf1:up1").driver == "links"
    # It cannot reboot.
    assert plan(page, people, fabric, "firmware", targets="spine4").driver == "manual"
    connect("more-links")
    assert plan(page, people, fabric, "cable", targets="leaf1:up1").driver == "manual"


def test_a_slip_keeps_the_short_form(people, fabric, page):
    reply = page(people.author).post(
        f"/changes/plan/take-out/?fabric={fabric.pk}", {"targets": "spine99"}
    )
    assert (reply.status_code, "matches nothing" in reply.text, Change.objects.count()) == (
        400,
        True,
        0,
    )


def test_one_press_rehearses_a_real_plan_and_leaves_it_as_it_is(people, fabric, bench, page, time):
    real = world.approve(
        people, world.draft(people, fabric, targets=["spine[4-7]"], decisions="never", **bench.plan)
    )
    reply = page(people.author).post(f"/changes/{real.pk}/rehearse/")
    rehearsal = real.rehearsals.get()
    assert (reply.url, rehearsal.run.simulated) == (rehearsal.run.get_absolute_url(), True)
    assert gate.may_go_now(rehearsal).answer == "no-go"
    play(rehearsal.run, time)
    real.refresh_from_db()
    assert (rehearsal.run.state, real.state, real.version) == ("completed", "approved", 1)


def test_a_rehearsal_that_is_edited_into_real_work_needs_approval(people, fabric, bench, api):
    rehearsal = rehearse(people.author, world.draft(people, fabric, hypothesis="", **bench.plan))
    assert (rehearsal.state, rehearsal.run) == ("draft", None)
    planning.edit_change(people.author, rehearsal, {"hypothesis": "It holds.", **bench.plan})
    assert (
        api(people.author).post(f"/api/v1/changes/{rehearsal.pk}/submit/").json()["state"]
        == "submitted"
    )
    assert api(people.viewer).post(f"/api/v1/changes/{rehearsal.pk}/rehearse/").status_code == 403

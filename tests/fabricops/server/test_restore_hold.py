import io

import pytest
from django.core.management import call_command

from drills.changes.services import gate
from drills.runbooks.services.reconciler import abort_restored_runs
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from fabricops.audit.models import Event
from fabricops.common import clock
from fabricops.common.errors import ForbiddenError
from fabricops.server import health, restore_hold
from fabricops.server.health import obstacles_to_undo
from tests import world
from tests.drills.conftest import bench  # noqa: F401


@pytest.fixture
def drill(people, fabric, bench, monkeypatch):  # noqa: F811
    monkeypatch.setattr(health, "_last_missing", [])
    plan = {
        "runbook": find_runbook("lose-spine"),
        "unchecked": ["counters", "routing", "affinity"],
        **bench.plan,
    }
    return world.draft_drill(people, fabric, **plan)


def test_a_restored_run_touches_no_device_until_an_admin_confirms(people, drill, bench, time):  # noqa: F811
    run = world.start(people, drill)
    play(run, time, until=world.is_out)
    restore_hold.begin(clock.now())
    assert "once the restore is confirmed" in "".join(abort_restored_runs())
    calls, later = list(bench.calls), clock.after(30)
    play(run, time, until=lambda run: clock.now() > later)
    assert (bench.calls, bool(bench.out)) == (calls, True)
    assert "no confirmation of the restore" in obstacles_to_undo()
    assert restore_hold.describe().waiting[0].url == run.get_absolute_url()
    restore_hold.confirm(people.admin)
    play(run, time)
    assert (run.state, bench.out) == ("aborted", set())


def test_an_approval_counts_only_once_confirmed_and_no_override_helps(people, drill, api):
    change = world.approve(people, drill)
    restore_hold.begin(clock.now())
    (blocker,) = gate.may_go_now(change).blockers
    assert (blocker.subject, blocker.overridable) == ("Restored backup", False)
    operator, admin = api(people.author), api(people.admin)
    assert operator.post(f"/api/v1/changes/{change.pk}/start/").status_code == 409
    assert [each["url"] for each in operator.get("/api/v1/restore/").json()["waiting"]] == [
        change.get_absolute_url()
    ]
    assert operator.post("/api/v1/restore/confirm/").status_code == 403
    assert admin.post("/api/v1/restore/confirm/").json()["held"] is False
    assert admin.post("/api/v1/restore/confirm/").status_code == 409
    assert gate.may_go_now(change).answer == "go"


def test_the_simulator_is_not_held(people, fabric, time):
    restore_hold.begin(clock.now())
    run = world.start(people, world.draft(people, fabric, targets=["spine4"]))
    play(run, time)
    assert run.state == "completed"


def test_every_page_leads_to_the_confirmation(people, drill, page):
    restore_hold.begin(clock.now())
    health.watch_readiness()
    viewer, admin = page(people.viewer), page(people.admin)
    assert 'href="/restore/"' in viewer.get("/runs/").text
    assert "Only an admin" in viewer.get("/restore/").text
    assert viewer.post("/restore/confirm/").status_code == 403
    assert 'href="/restore/"' not in admin.post("/restore/confirm/", follow=True).text
    assert Event.objects.get(action="restore.confirmed").actor == people.admin


def test_the_command_confirms_only_with_an_admins_name(people):
    restore_hold.begin(clock.now())
    call_command("confirmrestore", stdout=io.StringIO())
    with pytest.raises(ForbiddenError):
        call_command("confirmrestore", "author")
    assert restore_hold.is_held()
    call_command("confirmrestore", "admin", stdout=io.StringIO())
    assert not restore_hold.is_held()

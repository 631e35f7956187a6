import pytest

from drills.changes.services import gate
from drills.runbooks.drivers.command.presets import LINUX_LINKS
from drills.runbooks.models import Connector
from drills.runbooks.services.runbooks import save_runbook
from drills.runbooks.services.scheduler import read_due_job_lists
from fabricops.common.errors import InputError
from tests import world

THROTTLING = """
url: http://127.0.0.1:1
operations:
  throttle:
    per: once
    arguments: {gbps: integer, image: text}
    apply: {method: PUT, path: /limit, json: {gbps: "{gbps}", image: "{image}", lanes: [4, 0.5], tag: "7", rev: 3.10}}
    undo: {method: DELETE, path: /limit, query: {force: 1}}
    probe: {path: /limit}
    applied_if: gbps
  rate:
    per: once
    arguments: {over_s: number}
    read: {method: POST, path: /rate, json: {over_s: "{over_s}"}}
"""
THROTTLE = """
name: throttle
title: Throttle
purpose: drill
steps:
  - {kind: action, id: slow, operation: throttle, arguments: {gbps: 100, image: 3.10}, title: Slow}
  - {kind: check, reading: rate, arguments: {over_s: 2.5}, instruction: Look., title: Rate}
  - {kind: undo, of: slow, title: Back}
  - {kind: wait-stable, title: Wait}
"""


@pytest.fixture
def links(people, fabric, settings, page):
    """A connector made in the page, from a preset. No test here sends its commands."""
    settings.ENABLED_DRIVERS = ["command"]
    admin = page(people.admin)
    form = admin.get("/connectors/new/?driver=command&preset=linux-links").context["form"]
    values = {"name": "links", "driver": "command", "settings": form["settings"].value()}
    values["fabrics"] = form["fabrics"].value()
    assert admin.post("/connectors/new/", values).status_code == 302
    assert Connector.objects.get().settings["operations"]["blackhole"] == LINUX_LINKS["blackhole"]
    return Connector.objects.get()


def test_only_manual_and_the_simulator_are_on_by_default(people, fabric, api):
    reply = api(people.admin).post(
        "/api/v1/connectors/", {"name": "links", "driver": "command", "settings": {}}
    )
    assert "Add it to FABRICOPS_DRIVERS" in reply.json()["detail"]
    reply = api(people.author).post(
        "/api/v1/changes/", {"fabric": fabric.pk, "title": "T", "driver": "command"}
    )
    assert "no device access named 'command'" in reply.json()["detail"]


def test_wrong_settings_are_refused(people, links, api):
    reply = api(people.admin).patch(
        f"/api/v1/connectors/{links.pk}/", {"settings": {"shell": "true"}}
    )
    assert (reply.status_code, "do not fit" in reply.json()["detail"]) == (400, True)
    reply = api(people.admin).patch(
        f"/api/v1/connectors/{links.pk}/", {"settings": {"secrets": {"KEY": "hunter2"}}}
    )
    assert "secrets: give the name of an environment variable" in reply.json()["detail"]


def test_a_dry_run_shows_every_command_in_the_page_and_the_api(people, fabric, links, page, api):
    change = world.draft_drill(people, fabric, driver="links", targets=["link:leaf1:up4"])
    steps = api(people.viewer).get(f"/api/v1/changes/{change.pk}/dry-run/").json()["steps"]
    commands = "\n".join(
        next(each["commands"] for each in steps if each["step"]["kind"] == "action")
    )
    assert "up4 down" in commands
    assert "up4 up" in commands
    assert "up4 down" in page(people.viewer).get(f"/changes/{change.pk}/dry-run/").text


def test_a_changed_connector_voids_the_plans_that_use_it(people, fabric, links):
    change = world.approve(people, world.draft_drill(people, fabric, driver="links"))
    Connector.objects.update(settings={**links.settings, "deadline_s": 9})
    assert "changed since it was saved" in gate.may_go_now(change).explain()


def test_a_scheduler_keeps_the_job_list_and_a_stale_one_is_unknown(people, fabric, bench, time):
    Connector.objects.create(name="bench", driver="slurm", fabric=fabric)
    change = world.draft(people, fabric, **bench.plan)
    assert gate.evaluate(change, "submit").answer == "unknown"
    bench.jobs = [("7 train", "research", "gpu[01-02]")]
    read_due_job_lists()
    assert list(fabric.jobs.values_list("name", "hosts")) == [("7 train", "gpu[01-02]")]
    assert gate.evaluate(change, "submit").answer == "go"
    bench.jobs = None
    time.advance(400)
    read_due_job_lists()
    assert (fabric.jobs.get().ended_at, gate.evaluate(change, "submit").answer) == (None, "unknown")
    bench.jobs = []
    time.advance(60)
    read_due_job_lists()
    assert fabric.jobs.get().ended_at is not None


def test_numbers_typed_in_a_connector_or_a_runbook_are_sent_as_numbers(
    people, fabric, settings, page, api
):
    settings.ENABLED_DRIVERS = ["http"]
    values = {"name": "limits", "driver": "http", "fabrics": [fabric.pk], "settings": THROTTLING}
    page(people.admin).post("/connectors/new/", values)
    change = world.draft_drill(
        people, fabric, driver="limits", runbook=save_runbook(people.author, THROTTLE)
    )
    steps = api(people.viewer).get(f"/api/v1/changes/{change.pk}/dry-run/").json()["steps"]
    commands = "\n".join(command for each in steps for command in each["commands"])
    assert '{"gbps":100,"image":"3.10","lanes":[4,0.5],"tag":"7","rev":"3.10"}' in commands
    assert '{"over_s":2.5}' in commands
    wrong = save_runbook(people.author, THROTTLE.replace("gbps: 100", "gbps: fast"))
    with pytest.raises(InputError, match="needs the argument 'gbps'"):
        world.draft_drill(people, fabric, driver="limits", runbook=wrong)

"""A run undoes, and reads back, on the device that it acted on."""

import json
from importlib import import_module

import pytest
from django.apps import apps

from drills.runbooks.models import Connector, Run
from drills.runbooks.services import control
from drills.runbooks.services.connectors import save_connector
from drills.simulator.playback import play
from fabricops.common.errors import ConflictError
from tests import world
from tests.drills.runbooks.controller import ISOLATE, send


@pytest.fixture
def run(people, fabric, bench, time, controller):
    login = {"per": "once", "read": {"path": "/login", "json": {"password": "hunter2"}}}
    controller.connect(
        people, headers={"X-Key": "hunter2"}, operations={"isolate": ISOLATE, "login": login}
    )
    return play(send(people, fabric, bench, time), time, until=world.is_out)


def edit(people, **settings):
    connector = Connector.objects.get()
    operations = connector.settings["operations"] | settings.get("operations", {})
    save_connector(
        people.admin,
        connector,
        {"settings": connector.settings | settings | {"operations": operations}},
    )


def roll_back(people, run, time):
    control.abort(people.author, run)
    play(run, time, most_s=2)
    time.advance(60)
    return play(run, time, until=lambda run: run.state == "rollback-failed")


def test_a_connector_that_points_elsewhere_is_not_followed(
    run, people, time, controller, other_controller
):
    edit(people, url=other_controller.url)
    assert (roll_back(people, run, time).state, controller.down, other_controller.calls) == (
        "aborted",
        set(),
        [],
    )


def test_an_upgrade_pins_the_runs_that_are_live(run):
    Run.objects.update(pins={}, rollback_steps="")
    import_module("drills.runbooks.migrations.0005_bind_connectors").pin_runs(apps, None)
    assert Run.objects.values_list("pins", "rollback_steps").get() == (
        run.pins,
        "Boot the old image.",
    )


def test_a_probe_that_looks_elsewhere_is_not_used(run, people, time, controller):
    controller.refuses = {"on"}
    edit(people, operations={"isolate": ISOLATE | {"probe": {"path": "/state/other-{device}"}}})
    assert roll_back(people, run, time).state == "rollback-failed"


def test_an_admin_can_mend_an_undo(run, people, time, controller):
    controller.refuses = {"on"}
    assert roll_back(people, run, time).state == "rollback-failed"
    edit(
        people,
        timeout_s=5,
        operations={"isolate": ISOLATE | {"undo": {"method": "POST", "path": "/up/{device}"}}},
    )
    assert (play(run, time).state, controller.down) == ("aborted", set())


def test_what_may_be_secret_is_not_copied_and_so_may_not_change(run, people, time, controller):
    assert "hunter2" not in json.dumps([*Run.objects.values(), *run.actions.values()], default=str)
    with pytest.raises(ConflictError, match=f"run {run.pk}"):
        edit(people, headers={"X-Key": "other"})
    Connector.objects.update(
        settings=Connector.objects.get().settings | {"headers": {"X-Key": "other"}}
    )
    assert (roll_back(people, run, time).state, "on" in controller.calls) == (
        "rollback-failed",
        False,
    )
    assert "have changed" in run.pages.get().text

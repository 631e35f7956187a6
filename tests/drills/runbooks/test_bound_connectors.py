"""A connector acts only on the fabrics that an admin has bound it to."""

from importlib import import_module

import pytest
from django.apps import apps

from drills.changes.services import gate
from drills.runbooks.models import Connector
from drills.runbooks.services.runbooks import save_runbook
from fabricops.common.errors import InputError
from tests import world
from tests.drills.runbooks.controller import send

NAMING = """
name: naming
title: Names its connector
purpose: maintenance
steps:
  - {kind: action, id: out, operation: isolate, connector: ufm, title: Out}
  - {kind: undo, of: out, title: Back}
  - {kind: wait-stable, title: Wait}
"""


@pytest.fixture
def ufm(people, fabric, controller):
    """Made while there is one fabric, and so bound to it."""
    return controller.connect(people)


@pytest.fixture
def annex(people, ufm):
    return world.import_fabric(people.author, world.hall("annex"))


def test_a_plan_cannot_name_another_fabrics_connector(people, annex, bench, page):
    for field in ("driver", "cordon_driver"):
        with pytest.raises(InputError, match="does not act on annex"):
            world.draft(people, annex, **bench.plan | {field: "ufm"})
    assert "through ufm" not in page(people.author).get(f"/changes/new/?fabric={annex.pk}").text


def test_nor_can_its_runbook(people, annex, bench):
    change = world.draft(people, annex, runbook=save_runbook(people.author, NAMING), **bench.plan)
    assert "does not act on annex" in gate.evaluate(change, "submit").explain()


def test_unbinding_stops_an_approved_change_and_binding_again_keeps_its_approval(
    people, fabric, ufm, bench, api
):
    change = world.approve(people, world.draft(people, fabric, **bench.plan | {"driver": "ufm"}))
    for fabrics, answer in (([], "no-go"), ([fabric.pk], "go")):
        api(people.admin).patch(f"/api/v1/connectors/{ufm.pk}/", {"fabrics": fabrics})
        assert gate.may_go_now(change).answer == answer


def test_among_several_fabrics_none_is_guessed(people, ufm, annex, api, page):
    made = api(people.admin).post(
        "/api/v1/connectors/", {"name": "new", "driver": "http", "settings": ufm.settings}
    )
    assert made.json()["fabrics"] == []
    assert "no fabric" in page(people.viewer).get("/connectors/").text


def test_an_upgrade_binds_by_use_and_guesses_nothing(people, fabric, ufm, annex, bench, time):
    for name in ("planned", "torn", "unused"):
        Connector.objects.create(name=name, driver="http", settings=ufm.settings)
    for connector in Connector.objects.all():
        connector.fabrics.set([fabric, annex])
    send(people, fabric, bench, time)
    for name, where in (("ufm", annex), ("planned", annex), ("torn", annex), ("torn", fabric)):
        world.draft(people, where, **bench.plan | {"driver": name})
    Connector.objects.create(name="slurm", driver="slurm", fabric=annex)
    Connector.fabrics.through.objects.all().delete()

    import_module("drills.runbooks.migrations.0005_bind_connectors").bind_connectors(apps, None)

    bound = {each.name: [*each.fabrics.all()] for each in Connector.objects.all()}
    assert bound == {
        "ufm": [fabric],
        "planned": [annex],
        "slurm": [annex],
        "torn": [],
        "unused": [],
    }

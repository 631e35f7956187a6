"""A plan gives the values of its runbook's arguments."""

import pytest
from django.core.exceptions import ValidationError

from drills.changes.forms.plans import ArgumentsField
from drills.changes.services.documents import plan_document
from drills.changes.services.planning import edit_change
from drills.changes.services.steps import dry_run
from drills.runbooks.core.definition import read_definition
from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import save_connector
from drills.runbooks.services.runbooks import save_runbook
from fabricops.common.errors import InputError
from tests import world

RUNBOOK = """
name: flash
title: Flash
purpose: maintenance
arguments: {image: text, slot: integer}
steps:
  - kind: action
    id: out
    operation: isolate
    title: "Write {image}"
    arguments: {file: "images/{image}", slot: "{slot}"}
  - {kind: undo, of: out, title: Restore}
  - {kind: wait-stable, title: Settle}
"""
ISOLATE = {
    "per": "device",
    "arguments": {"file": "text", "slot": "integer"},
    **{part: [part, "{file}", "{slot}"] for part in ("apply", "undo", "probe")},
    "applied_if": "out",
}


@pytest.fixture
def plan(people, fabric, settings):
    settings.ENABLED_DRIVERS = ["command"]
    values = {
        "name": "switches",
        "driver": "command",
        "settings": {"operations": {"isolate": ISOLATE}},
    }
    save_connector(people.admin, Connector(), values)
    runbook = save_runbook(people.author, RUNBOOK)
    return lambda arguments, driver="switches": world.draft(
        people, fabric, runbook=runbook, driver=driver, arguments=arguments
    )


def test_they_reach_the_commands_and_are_part_of_what_is_approved(plan, people, fabric, page):
    change = plan(ArgumentsField().clean("image = os-3.10\r\n\r\nslot=2"))
    assert "apply: apply images/os-3.10 2" in dry_run(change)[1].commands
    for route in ("", "edit/"):
        assert "image = os-3.10" in page(people.author).get(f"/changes/{change.pk}/{route}").text
    edited = edit_change(people.author, change, {"arguments": {"image": "os-3.11", "slot": 2}})
    assert edited.plan_hash != change.plan_hash
    assert "arguments" not in plan_document(world.draft(people, fabric))


def test_a_wrong_value_is_refused(plan):
    for wrong, cause in [
        ({"image": ""}, "needs the argument 'image'"),
        ({"image": 3.1}, "needs the argument 'image'"),
        ({"slot": "two"}, "needs the argument 'slot'"),
        ({"imgae": "a"}, "no argument 'imgae'"),
        ({"image": "a\nb"}, "one line"),
        ({"image": "a; reboot"}, "cannot go into a command"),
        ({"image": ["a"]}, "text or a number"),
    ]:
        with pytest.raises((InputError, ValidationError), match=cause):
            plan({"image": "a", "slot": 1} | wrong)


def test_a_value_is_never_read_as_a_template(plan):
    step = plan({"image": "{slot}{work}", "slot": 1}, "manual").steps[1]
    assert (step["title"], step["arguments"]["file"]) == (
        "Write {slot}{work}",
        "images/{slot}{work}",
    )


def test_an_argument_cannot_take_a_placeholders_name():
    with pytest.raises(InputError, match="'work' is taken"):
        read_definition(RUNBOOK.replace("slot: integer", "slot: integer, work: text"))

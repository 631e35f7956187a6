import ast
from pathlib import Path

import pytest

from drills.tickets.core.event_names import EVENTS
from drills.tickets.models import Webhook
from drills.tickets.services.webhooks import save_webhook
from fabricops.common.errors import InputError

ROOT = Path(__file__).parents[3]
VALUES = {"name": "hook", "url": "https://hooks.example.org/in"}


def recorded_in_the_source():
    for path in (
        path for top in ("drills", "fabricops", "topology") for path in (ROOT / top).rglob("*.py")
    ):
        text = path.read_text()
        for node in ast.walk(ast.parse(text if "fabricops.audit.services import" in text else "")):
            is_record = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "record"
            if is_record and isinstance(node.args[1], ast.Constant):
                yield node.args[1].value


def test_every_event_that_the_source_records_is_listed():
    recorded = set(recorded_in_the_source())
    assert "change.approved" in recorded
    assert recorded - EVENTS == set()


@pytest.mark.parametrize(
    ("event", "meant"), [("change.aproved", "change.approved"), ("chnage.*", "matches no event")]
)
def test_a_webhook_for_no_event_is_refused(people, event, meant):
    with pytest.raises(InputError, match=meant):
        save_webhook(people.admin, Webhook(), {**VALUES, "events": ["run.*", event]})
    assert not Webhook.objects.exists()


def test_events_that_have_not_happened_yet_are_taken_and_stored_ones_stay(people):
    webhook = save_webhook(
        people.admin, Webhook(), {**VALUES, "events": ["run.holding", "team.deleted", "*"]}
    )
    webhook.events = ["change.aproved"]
    webhook.save()
    assert not save_webhook(
        people.admin, webhook, {"events": ["change.aproved"], "is_active": False}
    ).is_active

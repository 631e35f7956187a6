import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from fabricops.audit.models import Event, Seal
from fabricops.audit.sealing import check_chain, seal_events
from fabricops.audit.services import record


@pytest.fixture
def events(people):
    logged = [
        record(people.admin, "test.happened", people.admin, f"Number {n}", share=n / 3)
        for n in range(5)
    ]
    seal_events()
    return logged


def execute(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def test_neither_events_nor_seals_can_be_changed(events):
    for model in (Event, Seal):
        stored = model.objects.first()
        for attempt in (
            stored.save,
            stored.delete,
            model.objects.all().delete,
            model.objects.all().update,
        ):
            with pytest.raises(TypeError, match="append-only"):
                attempt()


def test_an_untouched_log_is_intact(people, events, capsys, page, api):
    call_command("checkaudit", "--head", check_chain().head)
    assert "intact: 5 events" in capsys.readouterr().out
    assert "intact" in page(people.viewer).get("/events/check/").text
    assert api(people.viewer).get("/api/v1/events/check/").json()["intact"]


@pytest.mark.parametrize(
    "column", ["summary = 'x'", "actor_name = 'x'", "data = '{}'", "at = '2020-01-01 00:00:00'"]
)
def test_an_altered_event_is_named(events, column):
    execute(f"UPDATE audit_event SET {column} WHERE id = {events[2].pk}")
    with pytest.raises(CommandError, match=f"Event {events[2].pk}, at position 3, was altered"):
        call_command("checkaudit")


def test_a_removed_seal_is_named(events):
    execute("DELETE FROM audit_seal WHERE position = 2")
    assert check_chain().problems == [
        "Positions 2 to 2 were removed.",
        f"Event {events[1].pk} is outside the chain.",
    ]


def test_a_log_that_was_cut_short_fails_against_an_earlier_head(events):
    head = check_chain().head
    execute("DELETE FROM audit_seal WHERE position = 5")
    execute(f"DELETE FROM audit_event WHERE id = {events[4].pk}")
    assert check_chain().intact
    assert "cut short" in check_chain(head).problems[0]


def test_the_feed_resumes_from_its_cursor(people, events, api):
    client, cursor, seen = api(people.viewer), 0, []
    for more in (True, True, False, False):
        feed = client.get(f"/api/v1/events/feed/?after={cursor}&limit=2").json()
        cursor, seen = feed["cursor"], seen + [entry["id"] for entry in feed["results"]]
        assert feed["more"] is more
    assert seen == list(Event.objects.values_list("pk", flat=True))

"""A ticket follows its change from creation to the attached evidence."""

from datetime import timedelta

from drills.changes.services import approval, planning, running
from drills.simulator.playback import play
from drills.tickets.core.bundle import unpack
from drills.tickets.core.verification import verify
from drills.tickets.models import Ticket
from drills.tickets.services import linking
from drills.tickets.services.connections import save_connection
from tests import world
from tests.drills.tickets.conftest import fresh, only_jira, only_servicenow


def test_state_milestones_and_evidence_reach_the_ticket(people, change, ticket, desk, work, time):
    assert change.external_id == ticket.key
    assert desk.window(ticket.key) == (
        desk.spell(change.window_start),
        desk.spell(change.window_end),
    )
    approval.submit(people.author, change)
    work()
    desk.decide(ticket.key, "their-approver")
    work(60)
    play(running.start(people.author, fresh(change)), time)
    running.close(people.author, fresh(change), "success")
    work()

    assert desk.state(ticket.key) == desk.closed
    digest, notes = change.bundles.last().digest, desk.notes(ticket.key)
    assert all("SIMULATED" in note for note in notes)
    for words in (
        change.plan_hash,
        "Approved version 1",
        "Started version 1",
        "Closed as success",
        digest,
    ):
        assert sum(words in note for note in notes) == 1
    files = dict(desk.files(ticket.key))
    assert verify(*unpack(files[f"change-{change.pk}-{digest[:12]}.zip"], "it"), digest).intact
    assert b"What changed?" in files[f"change-{change.pk}-{digest[:12]}.html"]
    assert (fresh(ticket).due_at, fresh(ticket).warning, fresh(ticket).attached_digest) == (
        None,
        "",
        digest,
    )


def test_an_existing_ticket_is_linked_and_gives_its_window(people, fabric, connection, desk, work):
    key, window = desk.add_ticket(), world.window(24)
    desk.set_window(key, *window.values())
    change = world.draft(people, fabric, window_start=None, window_end=None)
    linking.link(people.author, change, connection, f" {key.lower()} ", is_confirmed=True)
    work()
    assert (fresh(change).window_start, fresh(change).window_end) == tuple(window.values())
    assert (len(desk.tickets), fresh(change).external_id) == (1, key)


def test_a_window_moved_in_the_ticket_voids_the_approval(people, change, ticket, desk, work):
    world.approve(people, change)
    work()
    desk.set_window(ticket.key, *world.window(24).values())
    work(60)
    change = fresh(change)
    assert (change.state, change.version, change.window_start.day) == ("submitted", 2, 11)
    assert any(change.plan_hash in note for note in desk.notes(ticket.key))
    assert desk.state(ticket.key) in ("-2", "Awaiting approval")


def test_a_window_moved_here_wins_over_one_moved_there(people, change, ticket, desk, work):
    desk.set_window(ticket.key, *world.window(24).values())
    change = planning.edit_change(people.author, change, world.window(48))
    work()
    assert desk.window(ticket.key)[0] == desk.spell(change.window_start)
    assert fresh(change).version == 2


def test_the_window_of_a_running_change_is_put_back(people, change, ticket, desk, work):
    world.start(people, change)
    desk.set_window(ticket.key, change.window_start, change.window_end + timedelta(hours=5))
    work()
    assert (
        desk.window(ticket.key)[1]
        == desk.spell(change.window_end)
        == desk.spell(fresh(change).window_end)
    )


def test_cancelling_the_ticket_cancels_the_change(change, ticket, desk, work):
    desk.set_state(ticket.key, desk.cancelled)
    work(60)
    assert fresh(change).state == "cancelled"


def test_linking_a_cancelled_or_unknown_ticket_only_shows_it(
    people, fabric, change, connection, desk, work
):
    desk.set_state(key := desk.add_ticket(), desk.cancelled)
    cancelled = linking.link(people.author, change, connection, key, is_confirmed=True)
    unknown = linking.link(people.author, world.draft(people, fabric), connection, "NOPE-7")
    work()
    work(60)
    assert fresh(change).state == "draft"
    assert "The change is draft" in fresh(cancelled).warning
    assert fresh(unknown).error
    assert fresh(unknown.change).external_id == ""


@only_jira
def test_the_mapping_of_states_can_be_set(people, change, ticket, connection, desk, work):
    save_connection(
        people.admin, connection, {"states": {"submitted": "", "cancelled": "Awaiting approval"}}
    )
    approval.submit(people.author, change)
    work()
    assert desk.state(ticket.key) == "Planning"
    approval.cancel(people.author, change, "No need.")
    work()
    assert desk.state(ticket.key) == "Awaiting approval"


@only_servicenow
def test_an_automatic_connection_serves_real_changes_alone(
    people, fabric, change, connection, desk, work
):
    save_connection(people.admin, connection, {"is_automatic": True})
    named = world.draft(people, fabric, driver="manual", external_id=desk.add_ticket())
    unnamed = approval.submit(people.author, world.draft_drill(people, fabric, driver="manual"))
    approval.submit(people.author, change)
    work()
    assert dict(Ticket.objects.values_list("change", "key")) == {
        named.pk: "CHG0030001",
        unnamed.pk: "CHG0030002",
    }


@only_servicenow
def test_rows_of_a_query_that_was_ignored_are_not_believed(people, change, connection, desk, work):
    desk.ignores_queries = True
    desk.decide(other := desk.add_ticket(), "their-approver")
    ticket = linking.link(people.author, approval.submit(people.author, change), connection)
    work()
    desk.decide(other, "their-second")
    desk.ticket(fresh(ticket).key)["approval"] = "approved"
    work(60)
    assert (fresh(ticket).key, fresh(change).state) == ("CHG0030002", "submitted")


def test_a_plans_text_stays_text_in_notes(people, fabric, connection, desk, work):
    change = world.draft(people, fabric, hypothesis="[code]<b>x</b>[/code] {NOFORMAT} *bold*")
    ticket = linking.link(people.author, approval.submit(people.author, change), connection)
    work()
    (note,) = desk.notes(fresh(ticket).key)
    markup = {"servicenow": "[code]", "jira-data-center": "{NOFORMAT}", "jira-cloud": '"marks"'}[
        connection.kind
    ]
    assert "*bold*" in note
    assert markup not in note


@only_servicenow
def test_one_ticket_has_one_change_and_a_plain_key(people, fabric, ticket, api):
    client, other = api(people.author), world.draft(people, fabric).pk
    body = {"change": other, "connection": "desk"}
    assert client.post("/api/v1/tickets/", {**body, "key": ticket.key}).status_code == 409
    assert client.post("/api/v1/tickets/", {**body, "key": "CHG1^ORactive=true"}).status_code == 400
    assert client.delete(f"/api/v1/tickets/{ticket.pk}/").status_code == 204
    assert client.post("/api/v1/tickets/", {**body, "key": ticket.key}).status_code == 201

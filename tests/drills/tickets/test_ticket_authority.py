"""The ticket is read at the start, and nothing is written to one that nobody has confirmed."""

from importlib import import_module

import pytest
from django.apps import apps

from drills.changes.forms.plans import PlanForm
from drills.changes.services import approval, gate, planning, running
from drills.changes.services.inbox import changes_to_review
from drills.changes.services.rechecking import recheck_due
from drills.tickets.models import Ticket
from drills.tickets.services import linking
from drills.tickets.services.connections import save_connection
from fabricops.common.errors import ConflictError, ForbiddenError
from tests import world
from tests.drills.tickets.conftest import fresh, only_jira, only_servicenow


@pytest.fixture
def change(people, fabric, bench):
    return world.draft(people, fabric, **bench.plan)


@pytest.fixture
def approved(people, change, ticket, work):
    world.approve(people, change)
    work()
    return fresh(change)


def writes(desk):
    return [call for call in desk.calls if call.method != "GET"]


def test_a_ticket_cancelled_a_moment_ago_stops_the_start(people, approved, ticket, desk):
    desk.set_state(ticket.key, desk.cancelled)
    with pytest.raises(gate.GateError, match=r"no-go.\nTicket: .* is cancelled"):
        running.start(people.author, approved)


def test_a_hold_stops_the_start_until_it_is_lifted(people, approved, ticket, desk, work):
    desk.hold(ticket.key, True)
    assert "is on hold" in gate.may_go_now(approved).explain()
    work(60)
    recheck_due()
    assert (fresh(approved).new_objection, list(changes_to_review(people.author))) == (
        "no-go",
        [approved],
    )
    desk.hold(ticket.key, False)
    assert running.start(people.author, fresh(approved))


def test_only_an_admin_unlinks_a_ticket_that_would_stop_the_start(
    people, approved, ticket, desk, api
):
    desk.hold(ticket.key, True)
    reply = api(people.author).delete(f"/api/v1/tickets/{ticket.pk}/")
    assert (reply.status_code, "is on hold" in reply.text) == (403, True)
    assert gate.may_go_now(approved).answer == "no-go"
    assert api(people.admin).delete(f"/api/v1/tickets/{ticket.pk}/").status_code == 204
    assert gate.may_go_now(approved).answer == "go"


@only_servicenow
def test_an_operator_unlinks_a_ticket_only_once_it_is_read_to_have_no_objection(
    people, approved, ticket, desk
):
    desk.fail(503, times=1)
    with pytest.raises(ForbiddenError, match="could not be read"):
        linking.unlink(people.author, ticket)
    linking.unlink(people.author, ticket)
    assert not Ticket.objects.exists()


@only_servicenow
def test_no_edit_overwrites_a_confirmed_ticket(people, change, ticket):
    for values in ({"external_id": "CHG9"}, {"external_id": "", "title": "Another"}):
        with pytest.raises(ConflictError, match="Unlink it before"):
            planning.edit_change(people.author, fresh(change), values)
    change.external_id = ""
    planning.edit_change(people.author, change, {"title": "Read before the ticket was linked"})
    assert fresh(change).external_id == ticket.key
    form = PlanForm(
        {"external_id": ""}, instance=fresh(change), fabric=change.fabric, is_drill=False
    )
    form.is_valid()
    assert form.cleaned_data["external_id"] == ticket.key


@only_jira
def test_a_state_that_no_mapping_knows_is_unknown_and_is_left_alone(
    people, change, ticket, desk, work
):
    approval.submit(people.author, change)
    work()
    desk.set_state(ticket.key, "Parked")
    approval.review(people.approver, fresh(change), "approve", plan_hash=change.plan_hash)
    work()
    assert (gate.may_go_now(fresh(change)).answer, desk.state(ticket.key)) == ("unknown", "Parked")


@only_servicenow
def test_a_rejection_or_a_new_window_stops_the_start(people, approved, ticket, desk):
    desk.set_window(ticket.key, *world.window(24).values())
    assert "has another window" in gate.may_go_now(approved).explain()
    desk.decide(ticket.key, "a-stranger", "rejected")
    assert "is rejected" in gate.may_go_now(approved).explain()


@only_servicenow
def test_a_ticket_that_cannot_be_read_is_unknown_until_an_admin_overrides(
    people, approved, desk, time
):
    desk.fail(503, times=99)
    with pytest.raises(gate.GateError, match=r"unknown.\nTicket: .* could not be read"):
        running.start(people.author, approved)
    approval.override(
        people.admin, approved, "The desk is down, and the change manager agreed by phone."
    )
    assert running.start(people.author, approved)


@only_servicenow
def test_a_page_does_not_call_the_service_and_trusts_no_old_reading(approved, desk, time):
    calls = len(desk.calls)
    assert gate.readiness_of(approved).answer == "go"
    time.advance(600)
    assert (gate.readiness_of(approved).answer, len(desk.calls)) == ("unknown", calls)


def test_a_mistyped_key_changes_nothing_on_either_side(
    people, change, connection, desk, work, page
):
    key = desk.add_ticket(short_description="Payroll upgrade", summary="Payroll upgrade")
    desk.set_window(key, *world.window(24).values())
    linking.link(people.author, change, connection, key)
    world.approve(people, change)
    work()
    assert "Payroll upgrade" in page(people.author).get(change.get_absolute_url()).text
    assert "Nobody has confirmed" in gate.may_go_now(fresh(change)).explain()
    approval.cancel(people.author, fresh(change), "Not needed.")
    work(60)
    assert (writes(desk), fresh(change).version, fresh(change).external_id) == ([], 1, "")


@only_servicenow
def test_an_automatic_link_waits_for_a_person_too(people, fabric, connection, desk, work, page):
    save_connection(people.admin, connection, {"is_automatic": True})
    change = world.draft(people, fabric, driver="manual", external_id=desk.add_ticket())
    work()
    assert writes(desk) == []
    page(people.author).post(f"/tickets/{Ticket.objects.get().pk}/confirm/")
    work()
    assert desk.window(change.external_id)[0] == desk.spell(change.window_start)


@only_servicenow
def test_the_api_confirms_a_link(people, fabric, change, connection, desk, work, api):
    client, body = (
        api(people.author),
        {"connection": "desk", "key": desk.add_ticket(short_description="Spines")},
    )
    address = f"/api/v1/tickets/{client.post('/api/v1/tickets/', {**body, 'change': change.pk}).json()['id']}/"
    assert client.post(f"{address}confirm/").status_code == 409
    work()
    assert api(people.viewer).post(f"{address}confirm/").status_code == 403
    confirmed = client.post(f"{address}confirm/").json()
    assert (confirmed["title"], confirmed["is_confirmed"], fresh(change).external_id) == (
        "Spines",
        True,
        body["key"],
    )
    other = {
        **body,
        "key": desk.add_ticket(),
        "change": world.draft(people, fabric).pk,
        "is_confirmed": True,
    }
    assert client.post("/api/v1/tickets/", other).json()["is_confirmed"]


@only_servicenow
def test_the_migration_confirms_only_the_links_that_were_in_step(
    people, fabric, ticket, connection
):
    unread = linking.link(people.author, world.draft(people, fabric), connection, "CHG7")
    Ticket.objects.update(is_confirmed=False)
    import_module("drills.tickets.migrations.0003_confirm_links_in_step").confirm_links_in_step(
        apps, None
    )
    assert (fresh(ticket).is_confirmed, fresh(unread).is_confirmed) == (True, False)

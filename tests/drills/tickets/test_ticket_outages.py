"""A ticket system that fails, times out or limits its callers."""

import math

import pytest

from drills.changes.services import approval
from drills.runbooks.services import control
from drills.simulator.playback import play
from drills.tickets.core import sending
from drills.tickets.models import Ticket
from drills.tickets.services import linking
from fabricops.audit.models import Event
from fabricops.common import clock
from tests import world
from tests.drills.tickets.conftest import fresh, only_jira, only_servicenow
from tests.servers import wait_for


@pytest.mark.parametrize("how", ["drop", 504])
def test_a_lost_answer_makes_no_second_ticket(people, change, connection, desk, work, how):
    desk.fail(how, desk.is_creation, after_acting=True)
    ticket = linking.link(people.author, change, connection)
    work()
    assert fresh(ticket).error
    work(60)
    assert (len(desk.tickets), fresh(ticket).error) == (1, "")
    assert fresh(ticket).key == fresh(change).external_id != ""


@only_jira
def test_nor_does_a_timeout_while_the_search_lags(
    people, change, connection, desk, work, monkeypatch
):
    desk.search_lags = True
    desk.fail("hang", desk.is_creation, after_acting=True)
    ticket = linking.link(people.author, change, connection)
    with monkeypatch.context() as patch:
        patch.setattr(sending, "DEADLINE_S", 1)
        while not fresh(ticket).create_sent_at:
            work(600)
    wait_for(lambda: desk.tickets)
    work(86_400)
    assert "keeps looking" in fresh(ticket).error
    desk.search_lags = False
    work(600)
    assert (len(desk.tickets), fresh(ticket).key) == (1, "NET-1")


def test_a_rate_limit_is_waited_out_and_the_ticket_then_created(
    people, change, connection, desk, work
):
    desk.fail(429, desk.is_creation, headers={"Retry-After": "120"})
    ticket = linking.link(people.author, change, connection)
    work()
    calls = len(desk.calls)
    linking.sync_soon(people.author, ticket)
    work(119)
    assert len(desk.calls) == calls
    work(1)
    assert (len(desk.tickets), fresh(ticket).error) == (1, "")


def test_a_lost_answer_makes_no_second_note_or_attachment(people, change, ticket, desk, work):
    world.approve(people, change)
    work()
    approval.cancel(people.author, change, "No need.")
    desk.fail("drop", desk.is_note, times=2, after_acting=True)
    desk.fail(
        "drop", lambda call: call.method == "POST" and "attachment" in call.path, after_acting=True
    )
    for _ in range(4):
        work(600)
    notes = desk.notes(ticket.key)
    assert (len(notes), len(set(notes)), len(desk.files(ticket.key))) == (5, 5, 2)
    assert desk.state(ticket.key) == desk.cancelled


@only_servicenow
def test_the_digest_is_posted_though_the_bundle_is_too_large(people, change, ticket, desk, work):
    desk.fail(413, lambda call: call.path.endswith("/attachment/file"), times=math.inf)
    approval.cancel(people.author, change, "No need.")
    work()
    assert change.bundles.get().digest in desk.notes(ticket.key)[-1]
    assert "refused the evidence" in fresh(ticket).warning


@only_servicenow
def test_an_outage_shows_on_the_change_and_holds_up_no_abort(
    people, change, ticket, desk, work, time, api, page
):
    desk.fail(503, times=math.inf)
    run = play(world.start(people, change), time, until=world.is_out)
    work()
    calls = len(desk.calls)
    control.abort(people.author, run)
    assert (play(run, time).state, len(desk.calls)) == ("aborted", calls)
    work(600)
    assert (
        "HTTP 503"
        in api(people.viewer)
        .get(f"/api/v1/tickets/?change={change.pk}")
        .json()["results"][0]["error"]
    )
    assert "HTTP 503" in page(people.viewer).get(change.get_absolute_url()).text
    assert Event.objects.filter(action="ticket.failing").count() == 1

    desk.faults.clear()
    work(600)
    assert fresh(ticket).error == ""
    assert any("Abort:" in note for note in desk.notes(ticket.key))


@only_servicenow
def test_a_dead_workers_ticket_is_taken_over_once_its_lease_ends(
    people, change, ticket, desk, work, time
):
    Ticket.objects.update(leased_until=clock.after(180))
    approval.submit(people.author, change)
    work(179)
    assert desk.notes(ticket.key) == []
    work(1)
    assert len(desk.notes(ticket.key)) == 1


@only_servicenow
def test_a_missing_or_wrong_token_is_named_and_never_shown(ticket, work, monkeypatch):
    monkeypatch.setenv("FABRICOPS_TOKEN_DESK", "Authenticated")
    work(60)
    assert "HTTP 401" in fresh(ticket).error
    assert "Authenticated" not in fresh(ticket).error
    monkeypatch.delenv("FABRICOPS_TOKEN_DESK")
    work(60)
    assert "FABRICOPS_TOKEN_DESK is not set" in fresh(ticket).error

"""What a change board expects: the plan in its fields, each type's states, and an honest close."""

import pytest

from drills.changes.models import Change
from drills.changes.services import approval, planning
from drills.tickets.core.systems.jira_fields import JiraField, JiraFieldType, encode
from drills.tickets.services import linking
from drills.tickets.services.connections import save_connection
from fabricops.common.errors import InputError
from tests import world
from tests.drills.tickets.conftest import fresh, only_jira, only_servicenow
from tests.drills.tickets.stand_ins.jira import JiraCloud
from tests.drills.tickets.stand_ins.servicenow import ServiceNow

one_jira = pytest.mark.parametrize("desk", [JiraCloud], indirect=True)


def resubmit(people, change, **values):
    return approval.submit(
        people.author, planning.edit_change(people.author, fresh(change), values)
    )


def end(change, outcome):
    """No run is needed to see what the ticket makes of an outcome."""
    Change.objects.filter(pk=change.pk).update(state="closed", outcome=outcome)


def states_sent(desk):
    return [
        call.json["state"] for call in desk.calls if call.method == "PATCH" and "state" in call.json
    ]


def test_a_submitted_plan_fills_the_fields_and_a_persons_edit_stays(
    people, change, ticket, connection, desk, work
):
    key = ticket.key
    approval.submit(people.author, change)
    work()
    risk = desk.field(key, "risk" if connection.is_servicenow else "change_risk")
    assert (change.risk, risk) in (("low", "4"), ("low", "Low"))
    assert "Wave 1: spine4" in desk.field(key, "implementation_plan")
    assert "Boot the old image." in desk.field(key, "backout_plan")
    assert "It runs the new version." in desk.field(key, "test_plan")
    assert fresh(ticket).warning == ""

    desk.set_field(key, "test_plan", "Ask the storage team too.")
    resubmit(people, change, targets=["spine5"])
    work()
    assert "Wave 1: spine5" in desk.field(key, "implementation_plan")
    assert desk.field(key, "test_plan") == "Ask the storage team too."
    assert "Someone edited" in fresh(ticket).warning

    desk.set_field(key, "test_plan", "")
    linking.sync_soon(people.author, ticket)
    work()
    assert "SIMULATED. From FabricOps, version 2" in desk.field(key, "test_plan")
    assert fresh(ticket).warning == ""
    calls = len(desk.calls)
    work(60)
    assert {call.method for call in desk.calls[calls:]} == {"GET"}


@only_servicenow
def test_an_existing_ticket_keeps_its_words_and_its_risk_is_only_raised(
    people, change, connection, desk, work
):
    key = desk.add_ticket(backout_plan="Call the vendor.", risk="3")
    ticket = linking.link(
        people.author, approval.submit(people.author, change), connection, key, is_confirmed=True
    )
    work()
    assert (desk.field(key, "backout_plan"), desk.field(key, "risk")) == ("Call the vendor.", "3")
    assert "Flash it." in desk.field(key, "implementation_plan")
    Change.objects.update(risk="high")
    work(60)
    assert (desk.field(key, "risk"), fresh(ticket).warning) == ("2", "")


@only_servicenow
def test_configuration_items_follow_the_plan_and_the_missing_are_named(
    people, change, ticket, desk, work
):
    approval.submit(people.author, change)
    work()
    assert desk.affected(ticket.key) == ["spine4"]
    resubmit(people, change, targets=["link:spine5:1"])
    work()
    assert (desk.affected(ticket.key), desk.state(ticket.key)) == (["spine5"], "-3")
    assert desk.field(ticket.key, "cmdb_ci") == desk.tables["cmdb_ci"][1]["sys_id"]
    assert fresh(ticket).warning == "The CMDB has no configuration item, or several, named leaf1."


@only_servicenow
def test_what_servicenow_drops_or_refuses_is_shown_and_holds_up_nothing(
    people, change, ticket, connection, desk, work
):
    save_connection(people.admin, connection, {"plan_fields": {"test_plan": "u_tests"}})
    desk.read_only = {"backout_plan"}
    desk.fail(403, lambda call: call.path.endswith("/cmdb_ci"))
    approval.submit(people.author, change)
    work()
    work(60)
    for words in (
        "no field u_tests",
        "refused the configuration items",
        "did not keep what was written to backout",
    ):
        assert words in fresh(ticket).warning
    assert desk.state(ticket.key) == "-3"


@only_servicenow
def test_a_field_whose_answer_was_lost_is_not_taken_for_a_persons(
    people, change, ticket, desk, work
):
    desk.fail("drop", lambda call: b"backout_plan" in call.body, after_acting=True)
    approval.submit(people.author, change)
    work()
    resubmit(people, change, rollback_steps="Swap the switch.")
    work(60)
    assert "Swap the switch." in desk.field(ticket.key, "backout_plan")


@only_jira
def test_jiras_fields_are_written_by_their_types(people, change, ticket, connection, desk, work):
    fields = {
        "configuration_items": "devices",
        "test_plan": "customfield_8",
        "backout_plan": "Cost",
    }
    save_connection(people.admin, connection, {"plan_fields": fields, "risks": {"low": "Slight"}})
    resubmit(people, change, hypothesis="It holds. " * 50)
    work()
    assert desk.field(ticket.key, "devices") == ["spine4"]
    assert len(desk.field(ticket.key, "one_line")) == 255
    assert "Change risk has no choice 'Slight'.\nCost is a kind of field" in fresh(ticket).warning


def test_a_list_of_choices_takes_only_its_own():
    field = JiraField(
        "Components", JiraFieldType("array", "component"), [{"id": "7", "name": "Spine4"}]
    )
    assert encode(field, ["spine4"], str) == [{"id": "7"}]
    with pytest.raises(InputError, match="no choice 'spine5'"):
        encode(field, ["spine4", "spine5"], str)


@only_servicenow
@pytest.mark.parametrize(
    ("kind", "asking"), [("normal", ["-4"]), ("emergency", ["-3"]), ("standard", [])]
)
def test_each_type_goes_through_its_own_states(
    people, change, connection, desk, work, kind, asking
):
    key = desk.add_ticket(type=kind)
    ticket = linking.link(
        people.author, approval.submit(people.author, change), connection, key, is_confirmed=True
    )
    work()
    assert (states_sent(desk), fresh(ticket).warning) == (asking, "")
    end(change, "success")
    work(60)
    assert (states_sent(desk), desk.refused_moves) == ([*asking, "-2", "-1", "0", "3"], [])


@only_servicenow
@pytest.mark.parametrize("mishap", [None, "drop", 403])
def test_a_plan_that_is_edited_after_scheduled_goes_to_the_board_in_a_new_request(
    people, change, ticket, desk, work, mishap
):
    world.approve(people, change)
    work()
    if mishap:
        desk.fail(
            mishap,
            lambda call: b'"state":"4"' in call.body.replace(b" ", b""),
            after_acting=mishap == "drop",
        )
    resubmit(people, change, work="Flash it twice.")
    work()
    work(60)
    new = fresh(ticket).key
    assert (desk.state(ticket.key), desk.state(new)) == ("-2" if mishap == 403 else "4", "-3")
    assert (fresh(change).state, fresh(change).external_id, desk.refused_moves) == (
        "submitted",
        new,
        [],
    )
    assert ["twice" in desk.field(key, "implementation_plan") for key in (ticket.key, new)] == [
        False,
        True,
    ]


@only_servicenow
def test_a_linked_ticket_goes_back_only_where_the_instance_offers_it(
    people, change, connection, desk, work, page, api
):
    ticket = linking.link(people.author, change, connection, desk.add_ticket(), is_confirmed=True)
    world.approve(people, change)
    work()
    resubmit(people, change, work="Flash it twice.")
    work()
    assert (fresh(change).state, desk.state(ticket.key), desk.refused_moves) == (
        "submitted",
        "-2",
        [],
    )
    text = page(people.viewer).get(change.get_absolute_url()).text
    assert "state is Scheduled, not Assess or Authorize. ServiceNow does not go back" in text
    assert "· state Scheduled" in text
    shown = api(people.viewer).get(f"/api/v1/tickets/{ticket.pk}/").json()
    assert (shown["remote_state"], shown["remote_state_name"]) == ("-2", "Scheduled")

    desk.own_moves = "-2>-5"
    work(60)
    assert (desk.state(ticket.key), fresh(ticket).warning) == ("-3", "")
    assert desk.field(ticket.key, "on_hold") == "false"


@only_servicenow
@pytest.mark.parametrize("is_kept", [False, True])
def test_a_scheduled_ticket_is_on_hold_while_its_change_has_lost_its_approval(
    people, change, connection, desk, work, is_kept
):
    ticket = linking.link(people.author, change, connection, desk.add_ticket(), is_confirmed=True)
    world.approve(people, change)
    work()
    assert desk.field(ticket.key, "on_hold") == "false"
    edited = planning.edit_change(people.author, fresh(change), {"work": "Flash it twice."})
    work(60)
    assert desk.field(ticket.key, "on_hold") == "true"
    assert "has put the ticket on hold" in fresh(ticket).warning
    if is_kept:
        desk.set_field(ticket.key, "on_hold_reason", "The board wants to see it again.")
    world.approve(people, edited)
    work(60)
    assert (desk.field(ticket.key, "on_hold"), fresh(ticket).objection) == (
        ("true", "on-hold") if is_kept else ("false", "")
    )


@pytest.mark.parametrize("desk", [ServiceNow, JiraCloud], indirect=True)
@pytest.mark.parametrize(
    ("outcome", "code"),
    [
        ("failure", "unsuccessful"),
        ("rolled-back", "unsuccessful"),
        ("partial", "successful_issues"),
    ],
)
def test_only_a_success_closes_as_one(change, ticket, connection, desk, work, outcome, code):
    end(change, outcome)
    work(60)
    if connection.is_servicenow:
        assert (desk.state(ticket.key), desk.field(ticket.key, "close_code")) == ("3", code)
    else:
        assert desk.state(ticket.key) == "Failed"


@only_servicenow
def test_unproved_work_does_not_close_as_successful(change, ticket, desk, work):
    end(change, "unproved")
    work(60)
    assert (desk.state(ticket.key), desk.field(ticket.key, "close_code")) == (
        "3",
        "successful_issues",
    )


@one_jira
def test_a_workflow_without_the_failed_status_is_left_open(
    people, change, ticket, connection, desk, work
):
    save_connection(
        people.admin, connection, {"states": {"closed": "Completed", "failed": "Abandoned"}}
    )
    end(change, "partial")
    work(60)
    assert desk.state(ticket.key) == "Implementing"
    assert (
        "closed as partial, and the ticket's state is Implementing, not Abandoned"
        in fresh(ticket).warning
    )


@only_servicenow
def test_a_failure_that_someone_closed_as_successful_is_shown(change, ticket, desk, work):
    desk.ticket(ticket.key).update(state="3", close_code="successful")
    end(change, "failure")
    work(60)
    assert "closed as failure, and the ticket as successful" in fresh(ticket).warning


@only_servicenow
def test_the_mappings_are_set_in_the_api_and_the_page(people, connection, desk, api, page):
    client, address = api(people.admin), f"/api/v1/connections/{connection.pk}/"
    for wrong in (
        {"rollback": "x"},
        {"risk": "a,b"},
        {"risk": "state"},
        {"test_plan": "backout_plan"},
    ):
        assert client.patch(address, {"plan_fields": wrong}).status_code == 400
    assert client.patch(address, {"risks": {"severe": "1"}}).status_code == 400
    assert (
        client.patch(address, {"states": {"running": "implement | -7", "closed": "9"}}).status_code
        == 200
    )
    assert [fresh(connection).state_map[state] for state in ("running", "failed")] == ["-1|-7", "9"]

    values = {
        "name": "other",
        "url": desk.url,
        "token_variable": "FABRICOPS_TOKEN_DESK",
        **desk.settings,
    }
    page(people.admin).post(
        "/connections/new/",
        {**values, "plan_fields": "risk = u_risk\ntest_plan =", "risks": "high = 1"},
    )
    (saved,) = client.get("/api/v1/connections/?name=other").json()["results"]
    assert (saved["plan_fields"], saved["risks"]) == (
        {"risk": "u_risk", "test_plan": ""},
        {"high": "1"},
    )

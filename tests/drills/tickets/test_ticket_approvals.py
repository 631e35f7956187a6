"""Which decisions in a ticket count here."""

import pytest

from drills.changes.models import ApprovalPolicy
from drills.changes.services import approval, planning
from drills.tickets.models import Identity
from drills.tickets.services.connections import save_identity
from fabricops.audit.models import Event
from tests import world
from tests.drills.tickets.conftest import fresh, only_jira, only_servicenow
from topology.services.settings import save_settings


@pytest.fixture
def key(people, change, ticket, work):
    """Of a ticket that has been asked to approve version 1."""
    approval.submit(people.author, change)
    work()
    return ticket.key


def refusals():
    return list(
        Event.objects.filter(action="ticket.decision_refused").values_list("summary", flat=True)
    )


def test_an_approval_is_read_back_and_counts_once(people, change, key, desk, work):
    desk.decide(key, "their-approver")
    work(60)
    work(60)
    (review,) = change.reviews.all()
    assert (fresh(change).state, review.reviewer) == ("approved", people.approver)
    assert key in review.comment


@pytest.mark.parametrize(
    ("person", "cause"),
    [("stranger", "no identity"), ("their-viewer", "approver role"), ("their-author", "You wrote")],
)
def test_only_a_known_approver_other_than_the_author_counts(
    people, change, key, desk, work, person, cause
):
    people.author.role = "approver"
    people.author.save()
    desk.decide(key, person)
    work(60)
    work(60)
    assert fresh(change).state == "submitted"
    (refusal,) = refusals()
    assert cause in refusal
    assert any(cause in note for note in desk.notes(key))


@pytest.mark.parametrize("is_resubmitted_first", [True, False])
def test_an_approval_of_an_earlier_plan_does_not_count(
    people, change, key, desk, work, is_resubmitted_first
):
    edited = planning.edit_change(people.author, fresh(change), {"targets": ["spine5"]})
    if not is_resubmitted_first:
        work()
    desk.decide(key, "their-approver")
    approval.submit(people.author, edited)
    work()
    work(60)
    assert fresh(change).state == "submitted"
    key_now = fresh(change).external_id
    if fresh(change).ticket.connection.is_servicenow:
        # That approval left the request Scheduled, so the new plan has a new one.
        assert (desk.state(key), desk.state(key_now)) == ("4", "-3")
    else:
        assert "before version 2 was posted" in refusals()[0]

    desk.decide(key_now, "their-approver")
    work(60)
    assert fresh(change).state == "approved"
    assert change.reviews.get().version.number == 2


def test_an_approval_given_with_another_window_does_not_count(change, key, desk, work):
    desk.set_window(key, *reversed(world.window(24).values()))
    desk.decide(key, "their-approver")
    work(60)
    work(60)
    assert (fresh(change).state, fresh(change).version) == ("submitted", 1)


def test_a_rejection_counts(change, key, desk, work):
    desk.decide(key, "their-approver", "rejected")
    work(60)
    assert fresh(change).state == "rejected"


def test_two_approvals_are_gathered_where_the_policy_asks(people, change, key, desk, work):
    ApprovalPolicy.objects.create(risk="low", approvals=2, needs_owners=False)
    for person in ("their-approver", "their-approver", "their-second"):
        assert fresh(change).state == "submitted"
        desk.decide(key, person)
        work(60)
    assert fresh(change).state == "approved"


@only_servicenow
def test_an_approval_waits_while_the_gate_says_no(people, fabric, change, ticket, key, desk, work):
    save_settings(people.admin, fabric, {"floor": 0.99})
    desk.decide(key, "their-approver")
    work(60)
    assert "waits" in fresh(ticket).warning
    assert fresh(change).state == "submitted"
    save_settings(people.admin, fabric, {"floor": 0.75})
    work(60)
    assert fresh(change).state == "approved"


@only_servicenow
def test_servicenow_must_have_approved_the_whole_and_not_hold_it(change, key, desk, work):
    desk.decide(key, "their-approver", is_last=False)
    for approved, on_hold, state in [
        ("requested", "false", "submitted"),
        ("approved", "true", "submitted"),
        ("approved", "false", "approved"),
    ]:
        desk.ticket(key).update(approval=approved, on_hold=on_hold)
        work(60)
        assert fresh(change).state == state


@only_servicenow
def test_an_approval_entered_by_someone_else_does_not_count(change, key, desk, work):
    desk.decide(key, "their-approver", entered_by="their-author")
    work(60)
    assert fresh(change).state == "submitted"
    assert "their-author entered it" in refusals()[0]


@only_servicenow
def test_an_approval_counts_once_its_giver_has_an_identity(
    people, change, connection, key, desk, work
):
    desk.decide(key, "newcomer")
    work(60)
    save_identity(
        people.admin,
        Identity(),
        {"connection": connection, "external_name": "newcomer", "user": people.second},
    )
    work(60)
    assert fresh(change).state == "approved"


@only_jira
def test_an_approval_that_was_taken_back_does_not_count(change, key, desk, work):
    desk.decide(key, "their-approver")
    desk.set_state(key, "Awaiting approval", "their-approver")
    work(60)
    assert (fresh(change).state, change.reviews.count()) == ("submitted", 0)

"""A callback only has the ticket read sooner."""

import hashlib
import hmac
import json

import pytest
from django.test import Client

from drills.changes.services import approval
from fabricops.audit.models import Event
from tests.drills.tickets.conftest import fresh, only_servicenow


def call_back(ticket, secret="knock-knock", **claims):
    if ticket.connection.is_servicenow:
        body, headers = (
            json.dumps({"number": ticket.key, **claims}),
            {"Authorization": f"Bearer {secret}"},
        )
    else:
        body = json.dumps(
            {"webhookEvent": "jira:issue_updated", "issue": {"key": ticket.key, "fields": claims}}
        )
        headers = {
            "X-Hub-Signature": "sha256="
            + hmac.new(secret.encode(), body.encode(), hashlib.sha256).hexdigest()
        }
    url = f"/api/v1/connections/{ticket.connection_id}/callback/"
    return (
        Client(enforce_csrf_checks=True)
        .post(url, body, "application/json", headers=headers)
        .status_code
    )


@pytest.fixture
def asked(people, change, ticket, work):
    approval.submit(people.author, change)
    work()
    return ticket


def test_a_true_one_brings_the_approval_at_once_and_a_repeat_nothing(change, asked, desk, work):
    desk.decide(asked.key, "their-approver")
    work()
    assert fresh(change).state == "submitted"
    assert call_back(asked) == 202
    work()
    assert fresh(change).state == "approved"
    events = Event.objects.count()
    assert call_back(asked) == 202
    work()
    assert Event.objects.count() == events


def test_what_a_callback_claims_is_not_believed(change, asked, work):
    assert call_back(asked, approval="approved", status={"name": "Awaiting implementation"}) == 202
    work()
    assert (fresh(change).state, change.reviews.count()) == ("submitted", 0)


def test_a_wrong_secret_is_refused(asked):
    due_at = fresh(asked).due_at
    assert call_back(asked, secret="wrong") == 403
    assert fresh(asked).due_at == due_at


@only_servicenow
def test_with_no_secret_set_none_is_taken(asked, monkeypatch):
    monkeypatch.delenv("FABRICOPS_TOKEN_CALLBACK")
    assert call_back(asked, secret="") == 403

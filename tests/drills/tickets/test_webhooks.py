import math

import pytest
import standardwebhooks
from django.db import connection, transaction

from drills.tickets.models import Delivery, Webhook
from drills.tickets.services import webhooks
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.server.models import Outgoing
from tests.drills.tickets.conftest import fresh
from tests.drills.tickets.stand_ins.server import StandIn


@pytest.fixture
def time():
    """At the real time, since the receivers' library refuses an old signature."""
    with clock.stopped_at(clock.now()) as manual:
        yield manual


@pytest.fixture
def webhook(people, receiver):
    values = {"name": "hook", "url": f"{receiver.url}/private-path?x=1", "events": ["team.*"]}
    return webhooks.save_webhook(people.admin, Webhook(), values)


def happen(people, summary="Größe ✓"):
    return record(people.author, "team.updated", people.author, summary, number=7)


def verified(call, secret):
    return standardwebhooks.Webhook(secret).verify(call.body, dict(call.headers))


def test_a_wanted_event_arrives_once_and_signed(people, webhook, receiver, work):
    event = happen(people)
    record(None, "other.thing", people.author, "Unwanted")
    work()
    work(60)
    (call,) = receiver.calls
    payload = verified(call, webhook.secret)
    assert (payload["type"], payload["data"]["id"], payload["data"]["summary"]) == (
        event.action,
        event.pk,
        "Größe ✓",
    )
    assert (call.path, call.query, Outgoing.objects.count()) == ("/private-path", {"x": "1"}, 0)


def test_an_event_that_was_rolled_back_is_never_sent(people, webhook, receiver, work):
    with transaction.atomic():
        happen(people)
        transaction.set_rollback(True)
    work()
    assert receiver.calls == []


def test_a_broken_outbox_cannot_fail_the_event(people):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE server_outgoing RENAME TO elsewhere")
    assert Event.objects.filter(pk=happen(people).pk).exists()


def test_a_retry_keeps_its_id_and_is_signed_again(people, webhook, receiver, work, api):
    receiver.fail(500)
    receiver.fail(429, headers={"Retry-After": "100"})
    happen(people)
    for seconds, calls in [(0, 1), (4, 1), (1, 2), (99, 2), (1, 3)]:
        work(seconds)
        assert len(receiver.calls) == calls
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == 1
    assert len({call.headers["webhook-signature"] for call in receiver.calls}) == 3
    (logged,) = api(people.admin).get(f"/api/v1/deliveries/?webhook={webhook.pk}").json()["results"]
    assert (logged["state"], [attempt["status"] for attempt in logged["attempts"]]) == (
        "delivered",
        [500, 429, 204],
    )


def test_it_is_given_up_after_days_and_can_be_replayed(people, webhook, receiver, work, page):
    receiver.fail(500, times=math.inf)
    happen(people)
    for _ in range(13):
        work(86_400)
    delivery = Delivery.objects.get()
    assert (delivery.state, len(receiver.calls)) == ("failed", 11)
    receiver.faults.clear()
    assert (
        "HTTP 500"
        in page(people.admin).post(f"/deliveries/{delivery.pk}/replay/", follow=True).text
    )
    work()
    assert fresh(delivery).state == "delivered"
    assert receiver.calls[-1].headers["webhook-id"] == receiver.calls[0].headers["webhook-id"]


def test_a_redirect_is_not_followed(people, webhook, receiver, work):
    with StandIn() as elsewhere:
        receiver.fail(307, headers={"Location": elsewhere.url})
        happen(people)
        work()
    assert elsewhere.calls == []
    assert "Redirects are not followed" in Delivery.objects.get().attempts.get().error


def test_gone_turns_the_webhook_off(people, webhook, receiver, work):
    receiver.fail(410)
    happen(people)
    work()
    work(3600)
    assert (fresh(webhook).is_active, len(receiver.calls)) == (False, 1)


def test_a_dead_receiver_holds_up_no_other(people, webhook, receiver, work):
    receiver.fail("drop", times=math.inf)
    with StandIn() as healthy:
        webhooks.save_webhook(
            people.admin, Webhook(), {"name": "other", "url": healthy.url, "events": ["team.*"]}
        )
        for _ in range(5):
            happen(people)
        work()
    assert (len(receiver.calls), len(healthy.calls)) == (1, 5)


def test_both_secrets_sign_for_a_day_after_a_rotation(people, webhook, receiver, work, api):
    new = api(people.admin).post(f"/api/v1/webhooks/{webhook.pk}/rotate/").json()["secret"]
    happen(people)
    work()
    assert verified(receiver.calls[0], new) == verified(receiver.calls[0], webhook.secret)
    happen(people)
    work(86_400)
    assert len(receiver.calls[1].headers["webhook-signature"].split()) == 1


def test_the_secret_and_the_path_are_shown_to_nobody_else(people, webhook, api, page):
    shown = (
        api(people.admin).get(f"/api/v1/webhooks/{webhook.pk}/").text
        + page(people.admin).get("/webhooks/").text
    )
    log = api(people.viewer).get("/api/v1/events/").text
    assert webhook.secret not in shown + log
    assert "private-path" not in log
    assert api(people.approver).get("/api/v1/webhooks/").status_code == 403

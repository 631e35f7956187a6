import pytest
from rest_framework.test import APIClient

from drills.telemetry.models import Alert
from fabricops.audit.models import Event

URL = "/api/v1/alerts/webhook/"
FIRING = {
    "status": "firing",
    "labels": {"alertname": "LinkDown", "instance": "leaf1"},
    "startsAt": "2026-03-10T08:50:00.123456789Z",
    "endsAt": "0001-01-01T00:00:00Z",
    "somethingNew": 1,
}
RESOLVED = {**FIRING, "status": "resolved", "endsAt": "2026-03-10T09:55:00+01:00"}


@pytest.mark.parametrize("order", [[FIRING, FIRING, RESOLVED, RESOLVED], [RESOLVED, FIRING]])
def test_repeats_and_late_arrivals_leave_one_resolved_spell(people, api, order):
    client = api(people.author)
    changed = [
        client.post(URL, {"status": "firing", "alerts": [alert]}).json()["changed"]
        for alert in order
    ]
    assert changed == [1, 0] * (len(order) // 2)
    (shown,) = client.get("/api/v1/alerts/").json()["results"]
    assert (shown["status"], shown["ends_at"]) == ("resolved", "2026-03-10T08:55:00Z")
    assert Event.objects.filter(action="alert.received").count() == sum(changed)


def test_a_storm_is_stored_whole(people, api):
    alerts = [
        {**FIRING, "labels": {"alertname": "LinkDown", "port": str(port)}} for port in range(1200)
    ]
    assert api(people.author).post(URL, {"alerts": alerts}).json() == {"changed": 1200}
    assert Alert.objects.filter(ends_at=None).count() == 1200


def test_alerts_that_alertmanager_left_out_are_recorded(people, api):
    api(people.author).post(URL, {"alerts": [FIRING], "truncatedAlerts": 40})
    assert "Alertmanager left out 40" in Event.objects.get(action="alert.received").summary


def test_it_takes_only_an_operators_token(people, api, page):
    clients = [APIClient(), api(people.viewer), api(people.author, "read")]
    assert [client.post(URL, {"alerts": [FIRING]}).status_code for client in clients] == [
        401,
        403,
        403,
    ]
    assert page(people.admin).post(URL, {"alerts": [FIRING]}, "application/json").status_code == 401
    assert not Alert.objects.exists()


@pytest.mark.parametrize(
    "wrong", [{"startsAt": "yesterday"}, {"startsAt": "0001-01-01T00:00:00+05:00"}, {"labels": 3}]
)
def test_a_broken_notification_stores_nothing(people, api, wrong):
    assert (
        api(people.author).post(URL, {"alerts": [FIRING, {**FIRING, **wrong}]}).status_code == 400
    )
    assert not Alert.objects.exists()


def test_labels_stay_text(people, api, page):
    api(people.author).post(
        URL, {"alerts": [{**FIRING, "labels": {"alertname": "<b>a\0b\\u0000"}}]}
    )
    assert "&lt;b&gt;a?b\\u0000" in page(people.viewer).get("/alerts/").text

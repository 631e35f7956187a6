"""Silencing a firing alert, and learning from Alertmanager's list that it has ended."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from drills.telemetry.core.alertmanager import read_notification
from drills.telemetry.models import Alert, Alertmanager, Silence
from drills.telemetry.services.alerts import EVERY_S, GRACE_S, receive_alerts, sync_alerts
from drills.telemetry.services.silences import send_silences
from fabricops.common import clock
from tests.drills.telemetry import monitoring
from tests.servers import http_server

LABELS = {"alertname": "PortDown", "instance": "leaf1:9100"}


@pytest.fixture
def time():
    """Alertmanager keeps real time."""
    with clock.stopped_at(datetime.now(UTC)) as manual:
        yield manual


@pytest.fixture
def firing(people):
    sent = {"labels": LABELS, "startsAt": (clock.now() - timedelta(minutes=5)).isoformat()}
    receive_alerts(
        people.author,
        read_notification(json.dumps({"alerts": [sent | {"status": "firing"}]}).encode()),
    )
    return sent


def status_after(time, *waits_s):
    for wait_s in waits_s:
        time.advance(wait_s)
        sync_alerts()
    return Alert.objects.get().status


@pytest.mark.system
def test_an_alert_that_ends_while_silenced_is_resolved(people, firing, time, api, page, tmp_path):
    with monitoring.alertmanager(tmp_path) as url:
        Alertmanager.objects.create(name="pager", url=url)
        neighbour = {"labels": LABELS | {"instance": "leaf10:9100"}}
        httpx.post(f"{url}/api/v2/alerts", json=[firing, neighbour]).raise_for_status()
        path = f"/api/v1/alerts/{Alert.objects.get().pk}/"
        assert (
            api(people.author).post(f"{path}silence/", {"reason": "Known.", "hours": 1}).status_code
            == 201
        )
        send_silences()
        listed = httpx.get(f"{url}/api/v2/alerts").json()
        assert [each["labels"] for each in listed if each["status"]["silencedBy"]] == [LABELS]
        assert status_after(time, 0, GRACE_S) == "firing"
        assert "silenced</span>" in page(people.viewer).get("/alerts/").text
        assert api(people.author).post(f"{path}end/").status_code == 409

        ended = firing | {"endsAt": datetime.now(UTC).isoformat()}
        httpx.post(f"{url}/api/v2/alerts", json=[ended]).raise_for_status()
        assert (status_after(time, EVERY_S), status_after(time, GRACE_S)) == ("firing", "resolved")
        status_after(time, 3600)
        assert Silence.objects.get().state == "removed"


def test_a_restart_or_an_outage_of_alertmanager_ends_nothing(firing, time):
    holding = (200, json.dumps([firing | {"status": {}}]))
    replies = [
        holding,
        (200, "[]"),
        holding,
        (200, "[]"),
        (503, "Down."),
        (200, "[]"),
        (200, "<html>"),
    ]
    with http_server(lambda request: replies.pop(0)) as url:
        Alertmanager.objects.create(name="pager", url=url)
        assert status_after(time, *[GRACE_S] * len(replies)) == "firing"
    assert "not one of Alertmanager's" in Alertmanager.objects.get().last_error


def test_an_alert_from_another_alertmanager_ends_only_on_a_persons_word(people, firing, time, page):
    pk = Alert.objects.get().pk
    assert (
        "no Alertmanager"
        in page(people.author).post(f"/alerts/{pk}/silence/", {"hours": 1, "reason": "x"}).text
    )
    with http_server(lambda request: (200, "[]")) as url:
        Alertmanager.objects.create(name="pager", url=url)
        assert status_after(time, 0, GRACE_S, GRACE_S) == "firing"
    page(people.author).post(f"/alerts/{pk}/end/")
    assert Alert.objects.get().status == "resolved"

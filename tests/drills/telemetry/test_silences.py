from datetime import UTC, datetime

import httpx
import pytest

from drills.runbooks.services.control import abort
from drills.telemetry.models import Alertmanager, Silence
from drills.telemetry.services.silences import SILENCES, lift_silences, send_silences
from fabricops.common import clock
from fabricops.server.models import Outgoing
from tests import world
from tests.drills.telemetry import monitoring
from tests.drills.telemetry.runs import draft_drill, play
from tests.servers import http_server


@pytest.fixture
def time():
    """Alertmanager keeps real time, and refuses a silence that has ended."""
    with clock.stopped_at(datetime.now(UTC)) as manual:
        yield manual


@pytest.fixture
def start(people, fabric, bench):
    def with_alertmanager(url, **plan):
        Alertmanager.objects.create(name="pager", url=url, name_suffix=".dc1", port_label="port")
        return world.start(people, draft_drill(people, fabric, **{**bench.plan, **plan}))

    return with_alertmanager


def states():
    return set(Silence.objects.values_list("state", flat=True))


def test_a_real_alertmanager_silences_the_scope_and_nothing_else(
    people, start, time, tmp_path, page
):
    covered = [
        {"alertname": "Down", "instance": "spine4"},
        {"alertname": "Down", "instance": "spine5.dc1:9100"},
        {"alertname": "PortDown", "instance": "leaf1:9100", "port": "up4"},
    ]
    loud = [
        {"alertname": "Expected", "instance": "spine4"},
        {"alertname": "Down", "instance": "spine40"},
        {"alertname": "Down", "instance": "leaf1"},
        {"alertname": "PortDown", "instance": "leaf1", "port": "up6"},
        {"alertname": "FabricOpsBudgetBurn"},
    ]
    with monitoring.alertmanager(tmp_path) as url:

        def silenced():
            alerts = httpx.get(f"{url}/api/v2/alerts").json()
            assert len(alerts) == len(covered + loud)
            return sorted(
                (alert["labels"] for alert in alerts if alert["status"]["silencedBy"]), key=str
            )

        run = start(url, expected_alarms=["Expected"])
        send_silences()
        # As after a crash between the call and its record.
        Silence.objects.update(state="setting")
        SILENCES.add(Silence.objects.all())
        send_silences()
        assert len(httpx.get(f"{url}/api/v2/silences").json()) == Silence.objects.count() == 2
        httpx.post(
            f"{url}/api/v2/alerts", json=[{"labels": each} for each in covered + loud]
        ).raise_for_status()
        assert silenced() == covered
        assert "alertname !~ Expected" in page(people.viewer).get(run.origin_url).text
        abort(people.author, run)
        play(run, time)
        send_silences()
        assert (silenced(), states()) == ([], {"removed"})


def test_a_broken_alertmanager_is_never_called_by_the_run(people, bench, start, time):
    calls = []
    with http_server(lambda request: calls.append(request.command) or (503, "down")) as url:
        run = play(start(url), time, until=world.is_out)
        abort(people.author, run)
        assert (play(run, time).state, bench.out, calls) == ("aborted", set(), [])
        send_silences()
    assert set(Silence.objects.values_list("state", "last_error")) == {
        ("removing", "Alertmanager answered 503: down")
    }
    time.advance(5 * 3600)
    send_silences()
    assert states() == {"removed"}


def test_a_failed_rollback_lifts_the_silences(people, bench, start, time):
    run = play(start("http://127.0.0.1:9"), time, until=world.is_out)
    assert states() == {"setting"}
    bench.undo_works = False
    abort(people.author, run)
    play(run, time, until=lambda run: run.state == "rollback-failed")
    assert states() == {"removing"}


def test_one_that_is_lifted_while_it_is_being_set_is_still_removed(start, monkeypatch):
    run = start("http://127.0.0.1:9")
    monkeypatch.setattr(
        "drills.telemetry.core.alertmanager.AlertmanagerClient.ensure",
        lambda *_: lift_silences(run.change.silences.all()),
    )
    send_silences()
    assert states() == {"removing"}
    assert Outgoing.objects.filter(kind="silence").count() == Silence.objects.count()


def test_another_drills_alarms_stay_loud(people, fabric, bench, start, api):
    draft_drill(people, fabric, targets=["spine8"], expected_alarms=["Theirs"], **bench.plan)
    start("http://127.0.0.1:9")
    client = api(people.author)
    silences = client.get("/api/v1/silences/").json()["results"]
    assert {each["matchers"][-1]["value"] for each in silences} == {"Theirs"}
    assert (
        client.post(f"/api/v1/silences/{silences[0]['id']}/remove/").json()["state"] == "removing"
    )


def test_a_rehearsal_silences_nothing(start):
    start("http://127.0.0.1:9", driver="simulator")
    assert not Silence.objects.exists()

import time as wall
from types import SimpleNamespace

import pytest

from drills.runbooks.services import control
from drills.runbooks.services.reconciler import reconcile_runs
from drills.runbooks.services.runbooks import find_runbook
from drills.simulator.playback import play
from drills.tickets.services.webhooks import deliver_webhooks
from fabricops.common import clock
from fabricops.server import health, reconciler, tasks
from fabricops.server.duties import registered_duties
from fabricops.server.health import obstacles_to_undo, send_heartbeat
from tests import world
from tests.drills.conftest import bench  # noqa: F401
from tests.programs import free_port
from tests.servers import http_server

pytestmark = pytest.mark.usefixtures("people")


def beat(*queues):
    health.beat_as_reconciler()
    for queue in queues:
        tasks.pulse(queue, clock.now().timestamp())


def duty_of(turn):
    return next(duty for duty in registered_duties() if duty.turn is turn)


def missing(client):
    response = client.get("/healthz/ready")
    assert response.status_code == (503 if "missing" in response.json() else 200)
    return response.json().get("missing", [])


@pytest.fixture
def pings(settings):
    seen = []
    with http_server(lambda request: (seen.append(request.path) or 200, "")) as url:
        settings.HEARTBEAT_URL = f"{url}/ping/secret"
        yield seen


def test_ready_needs_a_recent_sign_from_every_part(client, time):
    assert missing(client) == ["reconciler", "safety worker", "bulk worker"]
    beat("safety", "bulk")
    assert missing(client) == []
    time.advance(health.GOOD_FOR_S)
    beat("bulk")
    tasks.pulse("safety", clock.after(-health.GOOD_FOR_S).timestamp())
    assert (missing(client), client.get("/healthz").status_code) == (["safety worker"], 200)


def test_a_busy_bulk_worker_is_not_a_dead_one(client, time):
    tasks.note_busy(
        SimpleNamespace(
            name="sweep", request=SimpleNamespace(delivery_info={"routing_key": "bulk"})
        )
    )
    time.advance(health.GOOD_WHILE_BUSY_S - 1)
    assert "bulk worker" not in missing(client)
    time.advance(1)
    assert "bulk worker" in missing(client)


def test_a_reconciler_whose_undoing_is_stuck_does_not_count(client, monkeypatch):
    monkeypatch.setattr(reconciler, "_turned_at", {duty_of(reconcile_runs): wall.monotonic() - 61})
    beat("safety", "bulk")
    assert missing(client) == ["reconciler"]


def test_another_stuck_duty_shows_in_the_metrics(client, monkeypatch, page, people):
    monkeypatch.setattr(
        reconciler, "_turned_at", {duty_of(deliver_webhooks): wall.monotonic() - 2000}
    )
    beat("safety", "bulk")
    assert missing(client) == []
    assert (
        'fabricops_duty_stalled{duty="deliver_webhooks"} 1.0'
        in page(people.viewer).get("/metrics").text
    )


def test_pages_warn_those_who_are_logged_in(client, page, people, monkeypatch):
    monkeypatch.setattr(health, "_last_missing", [])
    beat("bulk")
    health.watch_readiness()
    assert "No safety worker answers" in page(people.viewer).get("/runs/").text
    assert "not ready" not in client.get("/login/").text
    beat("safety")
    health.watch_readiness()
    assert "not ready" not in page(people.viewer).get("/runs/").text


def test_the_heartbeat_needs_the_safety_worker_and_not_the_bulk_one(pings):
    beat("bulk")
    send_heartbeat()
    assert pings == []
    beat("safety")
    send_heartbeat()
    assert pings == ["/ping/secret"]


def test_the_heartbeat_stops_while_a_run_is_unattended_or_its_rollback_fails(
    pings,
    people,
    fabric,
    bench,  # noqa: F811
    time,
    api,
):
    plan = {
        "runbook": find_runbook("lose-spine"),
        "unchecked": ["counters", "routing", "affinity"],
        **bench.plan,
    }
    run = world.start(people, world.draft_drill(people, fabric, **plan))
    play(run, time, until=world.is_out)
    time.advance(62)
    beat("safety")
    assert obstacles_to_undo() == [f"nothing attends to {run}"]
    bench.undo_works = False
    control.abort(people.author, run)
    play(run, time, until=lambda run: run.state == "rollback-failed")
    beat("safety")
    send_heartbeat()
    assert (pings, obstacles_to_undo()) == ([], [f"the rollback of {run} failed"])
    lines = set(api(people.viewer, "read").get("/metrics").text.splitlines())
    assert {
        'fabricops_runs{state="rollback-failed"} 1.0',
        "fabricops_actions_out 1.0",
        "fabricops_can_undo 0.0",
    } <= lines
    bench.undo_works = True
    play(run, time)
    beat("safety")
    send_heartbeat()
    assert len(pings) == 1


def test_a_watcher_that_is_down_is_logged_without_its_secret(settings, caplog):
    settings.HEARTBEAT_URL = f"http://127.0.0.1:{free_port()}/ping/secret"
    beat("safety")
    send_heartbeat()
    assert caplog.messages == [
        "The heartbeat was not delivered. No connection was made: Connection refused."
    ]


def test_metrics_need_a_token_for_the_api(client, api, people):
    clients = [client, api(people.viewer, "calendar"), api(people.viewer, "read")]
    assert [each.get("/metrics").status_code for each in clients] == [401, 401, 200]

"""The main job over HTTP, on PostgreSQL and Redis with real workers, and a real Prometheus."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier
from types import SimpleNamespace

import pytest

from tests import servers, world
from tests.journeys.captures import OVERLAY, capture

QUICK = {
    "step_s": 0.25,
    "baseline_s": 4,
    "observe_s": 7,
    "hold_s": 3,
    "stale_after_s": 120,
    "max_gap_steps": 200,
}
OWNERS = {"rollback_owner": "author", "decision_owner": "author"}
RACES = 8


@pytest.fixture(scope="module")
def users(production_site):
    return SimpleNamespace(
        **{name: production_site.client(name) for name in ("author", "approver", "admin")}
    )


def post(client, path, **body):
    reply = client.post(path, json=body)
    assert reply.is_success, reply.text
    return reply.json()


def import_capture(users, name):
    fabric = users.author.post(
        "fabrics/",
        data={"name": name, "routing": "adaptive"},
        files={"file": ("hall.txt", capture())},
    ).json()["id"]
    post(users.author, f"fabrics/{fabric}/overlays/", content=OVERLAY)
    post(users.author, f"fabrics/{fabric}/confirm/")
    return fabric


def approve(users, change):
    post(users.author, f"changes/{change['id']}/submit/")
    return post(users.approver, f"changes/{change['id']}/approve/", plan_hash=change["plan_hash"])


def start_drill(users, fabric, **plan):
    plan = {
        "targets": ["ups:ups-a"],
        "hypothesis": "It holds.",
        "abort_below": 0.5,
        **OWNERS,
        **QUICK,
        **plan,
    }
    drill = approve(users, post(users.author, "drills/", fabric=fabric, **plan))
    return drill["id"], post(users.author, f"changes/{drill['id']}/start/")["id"]


def finished(users, drill, meanwhile=lambda: None):
    def verdict():
        meanwhile()
        report = users.author.get(f"drills/{drill}/").json()
        return report["verdict"] and report

    return servers.wait_for(verdict, seconds=240)


def test_from_a_capture_to_a_report(users):
    fabric = import_capture(users, "rehearsed")
    servers.wait_for(
        lambda: (
            users.author.get(f"fabrics/{fabric}/").json()["revision"]["analysis"]["state"] == "done"
        )
    )
    domains = users.author.get(f"fabrics/{fabric}/domains/").json()
    assert (
        domains["count"],
        domains["results"][0]["verdict"],
        domains["results"][0]["hosts_lost"],
    ) == (
        47,
        "outage",
        4,
    )
    assert (
        users.author.get(f"fabrics/{fabric}/whatif/?fail=ups:ups-a").json()["impact"][
            "bisection_share"
        ]
        == 0.75
    )

    drill, _ = start_drill(users, fabric)
    report = finished(users, drill)
    assert (report["verdict"], report["simulated"]) == ("passed", True)
    assert report["recovery"]["degraded"]["level"] == pytest.approx(
        report["predicted_level"], abs=0.02
    )
    events = users.author.get(f"events/?subject_type=change&subject_id={drill}").json()["results"]
    assert ("approver", "change.reviewed") in [
        (event["actor"], event["action"]) for event in events
    ]


def test_an_abort_is_followed_by_a_verified_rollback(users):
    drill, run = start_drill(users, import_capture(users, "aborted"), observe_s=3600)
    servers.wait_for(
        lambda: [
            action
            for action in users.author.get(f"runs/{run}/").json()["actions"]
            if action["applied_at"]
        ]
    )
    post(users.approver, f"runs/{run}/abort/", reason="Smoke.")
    report = finished(users, drill)
    assert (report["verdict"], report["recovery"]["restored"]["outcome"]) == ("aborted", "stable")
    (action,) = users.author.get(f"runs/{run}/").json()["actions"]
    assert (action["state"], action["detail"]) == ("undone", "The simulator shows it in service.")


@pytest.mark.parametrize(("degraded", "verdict"), [(80, "passed"), (30, "aborted")])
def test_manual_steps_with_throughput_from_a_real_prometheus(users, tmp_path, degraded, verdict):
    throughput = [100]

    def technician():
        for prompt in users.author.get(f"runs/{run}/").json()["prompts"]:
            if not prompt["closed_at"]:
                throughput[0] = {"apply": degraded, "undo": 100}.get(
                    prompt["purpose"], throughput[0]
                )
                post(
                    users.author,
                    f"runs/{run}/answer/",
                    prompt=prompt["id"],
                    answer="done",
                    note="All as expected.",
                )

    with (
        servers.http_server(lambda request: (200, f"goodput {throughput[0]}\n")) as exporter,
        servers.prometheus(tmp_path, exporter) as url,
    ):
        source = post(users.admin, "sources/", name=verdict, url=url)["id"]
        plan = {
            "driver": "manual",
            "source": source,
            "query": "goodput",
            "min_samples": 2,
            "abort_after_s": 1,
        }
        lasts_s = 7 if verdict == "passed" else 3600
        drill, run = start_drill(
            users, import_capture(users, f"manual-{verdict}"), **plan, observe_s=lasts_s
        )
        report = finished(users, drill, technician)
    assert (report["verdict"], report["provenance"], report["recovery"]["baseline"]) == (
        verdict,
        "measured",
        100,
    )
    assert (
        report["recovery"]["degraded"]["lowest"],
        report["recovery"]["restored"]["outcome"],
    ) == (degraded, "stable")


def at_once(client, requests):
    barrier = Barrier(len(requests))

    def send(request):
        barrier.wait()
        return client.post(request[0], json=request[1]).status_code

    with ThreadPoolExecutor(len(requests)) as pool:
        return sorted(pool.map(send, requests))


def plan_pair(users, name, *scopes):
    fabric = post(users.author, "fabrics/", content=world.as_file(world.hall(name)).decode())["id"]
    now = datetime.now(UTC)
    window = {"window_start": now.isoformat(), "window_end": (now + timedelta(hours=1)).isoformat()}
    plan = {**world.PLAN, **OWNERS, **window, "fabric": fabric, "baseline_s": 3000}
    return fabric, [
        post(users.author, "changes/", **plan | {"targets": [scope]}) for scope in scopes
    ]


def start_both(users, changes):
    statuses = at_once(users.author, [(f"changes/{change['id']}/start/", {}) for change in changes])
    for change in changes:
        if run := users.author.get(f"changes/{change['id']}/").json()["run"]:
            post(users.author, f"runs/{run}/abort/")
    return statuses


def test_of_two_changes_that_are_unsafe_together_only_one_is_approved_and_runs(users):
    for race in range(RACES):
        _, changes = plan_pair(users, f"approval-race-{race}", "spine[4-5]", "spine[6-7]")
        for change in changes:
            post(users.author, f"changes/{change['id']}/submit/")
        approvals = [
            (f"changes/{change['id']}/approve/", {"plan_hash": change["plan_hash"]})
            for change in changes
        ]
        assert at_once(users.approver, approvals) == [200, 409]
        assert start_both(users, changes) == [201, 409]


def test_two_approved_changes_that_a_fault_makes_unsafe_together_cannot_both_start(users):
    fabric, changes = plan_pair(users, "fault-race", "spine4", "spine5")
    changes = [approve(users, change) for change in changes]
    post(users.author, "faults/", fabric=fabric, name="device:spine8")
    assert start_both(users, changes) == [409, 409]


def test_of_two_changes_started_on_one_target_in_the_same_instant_one_runs(users):
    for race in range(RACES):
        _, changes = plan_pair(users, f"start-race-{race}", "spine4", "spine4")
        assert start_both(users, [approve(users, change) for change in changes]) == [201, 409]

"""The harness notices each way of breaking the promise."""

from datetime import UTC, datetime

import httpx
import pytest

from lab.crash.checks import broken_at_the_device, lost_evidence, overstay_s
from lab.crash.device import Device, Fault
from lab.crash.stage import FAULT_LASTS_S
from lab.crash.watcher import OutageWatcher
from lab.crash.workload import Evidence
from lab.servers import http_server

END = {"action": "run.finished", "summary": "The run completed"}


@pytest.mark.parametrize(
    ("calls", "broken"),
    [
        (["spine1/apply?run=7", "spine1/undo?run=7", "spine1/undo?run=7"], []),
        (
            ["spine1/apply?run=7", "spine1/undo?run=7", "spine1/apply?run=7", "spine1/undo?run=7"],
            ["Run 7 sent its action 2 times."],
        ),
        (["spine1/undo?run=7", "spine1/apply?run=7"], ["Run 7 left spine1 out."]),
        (
            ["spine1/apply?run=7", "spine2/undo?run=7", "spine1/undo?run=8"],
            ["Run 7 left spine1 out."],
        ),
        (
            ["spine1/apply?run=8", "spine1/undo?run=8"],
            ["Run 8 sent an action of which it has no record."],
        ),
    ],
)
def test_what_the_device_received_is_judged(calls, broken):
    device = Device(halls=1)
    with http_server(device.answer) as url, httpx.Client(base_url=f"{url}/0/") as client:
        for call in calls:
            client.post(call).raise_for_status()
    assert (
        list(broken_at_the_device(device.faults, {7: {"actions": [{}]}, 8: {"actions": []}}))
        == broken
    )


@pytest.mark.parametrize(
    ("run", "switch", "is_hidden"), [(7, "spine1", False), (7, "spine2", True), (8, "spine1", True)]
)
def test_a_fault_must_be_shown_as_out_by_its_own_run(run, switch, is_hidden):
    device = Device(halls=1)
    device.faults.append(Fault(7, 0, "spine1", applied_at=100))
    lookout = OutageWatcher(
        device, lambda hall: {"outages": [{"run": run, "failed": [f"device:{switch}"]}]}
    )
    lookout.look(0)
    assert (bool(lookout.unshown), lookout.looks) == (is_hidden, {7: 1})


def test_evidence_that_was_shown_must_last_unchanged():
    seen = Evidence(
        1, 7, {1: {"action": "run.started"}, 2: END}, {(1.0, 5.0), (2.0, 5.0)}, abort_accepted=True
    )
    judged = {"run": 7, "verdict": "aborted"}
    assert list(lost_evidence(seen, seen, {"state": "aborted"}, judged)) == []

    kept = Evidence(1, 7, {2: {**END, "summary": "Other"}, 3: END}, {(1.0, 5.0), (2.0, 6.0)})
    assert list(lost_evidence(seen, kept, {"state": "completed"}, {"run": 7, "verdict": ""})) == [
        "Run 7 lost or changed the events [1, 2].",
        "Run 7 lost 1 samples.",
        "Run 7 accepted an abort, and is completed.",
        "Run 7 ended 2 times.",
        "Run 7 has no verdict.",
    ]


@pytest.mark.parametrize(
    ("actions", "broken"), [([], []), ([{}], ["Run 7 acted, and its drill's verdict ignores it."])]
)
def test_only_a_run_that_touched_nothing_may_give_way_to_another(actions, broken):
    seen, run = Evidence(1, 7, {1: END}), {"state": "aborted", "actions": actions}
    assert list(lost_evidence(seen, seen, run, {"run": 8, "verdict": "passed"})) == broken


@pytest.mark.parametrize(
    ("aborted_at", "seconds"), [(None, 10 - FAULT_LASTS_S), (101, 9), (90, 10)]
)
def test_a_deadline_is_the_planned_end_or_an_earlier_abort(aborted_at, seconds):
    run = {"abort_requested_at": aborted_at and datetime.fromtimestamp(aborted_at, UTC).isoformat()}
    assert overstay_s(Fault(7, 0, "spine1", applied_at=100, removed_at=110), run) == seconds

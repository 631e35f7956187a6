"""A short, seeded `make crash`: every kind of blow at least once, on each set-up."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.crash.chaos import TRAPS
from lab.crash.trial import run_trial
from lab.site import SET_UPS
from tests.programs import require

KILLED = {
    "embedded": {"web"},
    "production": {
        "web",
        "safety worker",
        "second safety worker",
        "bulk worker",
        "reconciler",
        "Redis",
        "PostgreSQL",
    },
}


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """Side by side, since each spends most of its time waiting for leases to run out."""
    for program in ("prometheus", "postgres", "redis-server"):
        require(program)
    with ThreadPoolExecutor() as threads:
        return {
            set_up: threads.submit(
                run_trial, tmp_path_factory.mktemp(set_up), set_up, drills=8, halls=4, seed=1
            )
            for set_up in SET_UPS
        }


@pytest.mark.parametrize("set_up", SET_UPS)
def test_no_action_is_sent_twice_no_fault_is_left_and_no_evidence_is_lost(trials, set_up):
    report = trials[set_up].result()
    assert report.broken == []
    assert report.faults
    assert {each.blow.victim for each in report.struck if each.blow.kind == "kill"} == KILLED[
        set_up
    ]
    others = {"pause", "fill the disk of", *(blow.kind for blow in TRAPS)}
    assert {each.blow.kind for each in report.struck} == {"kill", *others}
    assert report.looks

import threading
import time
from contextlib import contextmanager

import pytest

from fabricops.server import reconciler, restore_hold
from fabricops.server.duties import Duty, Lane, registered_duties

# Only a failing test waits this long.
NEVER_S = 30


@pytest.fixture(autouse=True)
def held(monkeypatch):
    """Set while a restore is held. No thread here touches the database."""
    flag = threading.Event()
    monkeypatch.setattr(restore_hold, "is_held", flag.is_set)
    monkeypatch.setattr(reconciler, "_turned_at", {})
    monkeypatch.setattr(reconciler, "TICK_S", 0.002)
    monkeypatch.setattr(reconciler, "PATIENCE_S", dict.fromkeys(Lane, 0.01))
    monkeypatch.setattr(reconciler, "PAUSE_AFTER_FAILURE_S", 0)
    return flag


class Probe:
    def __init__(self, lane, then=lambda: None, **options):
        self.turns, self.threads = threading.Semaphore(0), set()

        def turn():
            self.threads.add(threading.current_thread())
            self.turns.release()
            then()

        self.duty = Duty(turn, lane, 0.005, **options)

    def turns_again(self, times=3):
        return all(self.turns.acquire(timeout=NEVER_S) for _ in range(times))


@contextmanager
def reconciling(probes, unblock=None):
    running = reconciler.Reconciler([probe.duty for probe in probes])
    running.start()
    try:
        yield
    finally:
        if unblock:
            unblock.set()
        running.stop()


def test_quick_duties_of_a_lane_share_one_thread(monkeypatch):
    monkeypatch.setattr(reconciler, "PATIENCE_S", dict.fromkeys(Lane, NEVER_S))
    probes = [Probe(Lane.INWARD) for _ in range(10)]
    with reconciling(probes):
        assert all(probe.turns_again() for probe in probes)
    [thread] = set.union(*(probe.threads for probe in probes))
    assert not thread.is_alive()


def test_hanging_duties_fill_only_their_own_lane_and_are_noticed():
    answer, most = threading.Event(), reconciler.MOST_THREADS[Lane.OUTWARD]
    outward = [Probe(Lane.OUTWARD, answer.wait) for _ in range(most + 3)]
    undoing = [Probe(Lane.SAFETY, answer.wait) for _ in range(10)]
    others = [Probe(Lane.SAFETY), Probe(Lane.INWARD)]
    with reconciling([*outward, *undoing, *others], answer):
        assert all(probe.turns_again(1) for probe in [*outward[:most], *undoing])
        since = time.monotonic()
        for probe in others:
            while probe.turns.acquire(blocking=False):
                pass
            assert probe.turns_again(10)
        assert sum(len(probe.threads) for probe in outward) == most
        assert set(reconciler.duties_idle_for(time.monotonic() - since)) == {
            each.duty for each in outward + undoing
        }
        answer.set()
        assert all(probe.turns_again() for probe in outward)


def test_a_spare_thread_ends(monkeypatch):
    monkeypatch.setattr(reconciler, "SPARE_THREAD_KEPT_S", 0.05)
    answer = threading.Event()
    slow, quick = Probe(Lane.OUTWARD, answer.wait), Probe(Lane.OUTWARD)
    with reconciling([slow, quick], answer):
        assert quick.turns_again()
        monkeypatch.setitem(reconciler.PATIENCE_S, Lane.OUTWARD, NEVER_S)
        first_two = slow.threads | quick.threads
        answer.set()
        for _ in range(1000):
            if not all(thread.is_alive() for thread in first_two):
                break
            assert slow.turns_again()
        else:
            pytest.fail("Both threads are still there.")
        assert quick.turns_again()


def test_a_duty_that_fails_is_tried_again_and_counts_as_stuck(caplog):
    broken = Probe(Lane.INWARD, lambda: 1 / 0)
    with reconciling([broken]):
        since = time.monotonic()
        assert broken.turns_again()
    assert reconciler.duties_idle_for(time.monotonic() - since) == [broken.duty]
    assert "turn failed; trying again" in caplog.messages


def test_a_duty_waits_for_a_restore_to_be_confirmed_unless_it_says_otherwise(held):
    held.set()
    waiting, free = Probe(Lane.INWARD), Probe(Lane.INWARD, runs_while_held=True)
    with reconciling([waiting, free]):
        assert free.turns_again()
        assert not waiting.threads
        held.clear()
        assert waiting.turns_again()


def test_what_the_standby_does_and_what_a_held_restore_may_not():
    duties = registered_duties()
    standby = {"reconcile_runs", "undo_late_arrivals", "send_pages", "beat_as_reconciler"}
    assert {duty.name for duty in duties if duty.in_standby and duty.lane == Lane.SAFETY} == standby
    assert [
        duty.name for duty in duties if duty.lane == Lane.OUTWARD and duty.runs_while_held
    ] == []

"""The one loop that gives each duty its turns. It needs no broker.

A lane's duties share one thread, and so one database connection. The lane gets another only while a duty is slow.
"""

import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import close_old_connections, connections

from fabricops.server import failures, restore_hold
from fabricops.server.duties import Duty, Lane

logger = logging.getLogger(__name__)

TICK_S = 0.05
MOST_THREADS = {Lane.SAFETY: math.inf, Lane.INWARD: 4, Lane.OUTWARD: 6}
# How long a due duty waits for a busy thread before it is given another.
PATIENCE_S = {Lane.SAFETY: 0.2, Lane.INWARD: 1.0, Lane.OUTWARD: 1.0}
SPARE_THREAD_KEPT_S = 30
PAUSE_AFTER_FAILURE_S = 1
CHECK_CONNECTION_EVERY_S = 1

# When each duty of this process last finished a turn without failing.
_turned_at: dict[Duty, float] = {}


def duties_idle_for(seconds: float) -> list[Duty]:
    return [duty for duty, at in list(_turned_at.items()) if time.monotonic() - at > seconds]


class Reconciler:
    def __init__(self, duties: Sequence[Duty]) -> None:
        self._stopping = threading.Event()
        self._pools = [_Pool(lane, [duty for duty in duties if duty.lane == lane]) for lane in Lane]
        self._loop = threading.Thread(target=self.run, name="reconciler", daemon=True)
        _turned_at.update(dict.fromkeys(duties, time.monotonic()))

    def start(self) -> None:
        self._loop.start()

    def run(self) -> None:
        while not self._stopping.wait(TICK_S):
            for pool in self._pools:
                pool.dispatch()

    def stop(self) -> None:
        """Each duty finishes its turn, and so leaves no lease behind."""
        self._stopping.set()
        self._loop.join()
        for thread in [thread for pool in self._pools for thread in pool.close()]:
            thread.join()


class _Pool:
    """The threads of one lane. The standard pool would never give back a thread, nor its connection."""

    def __init__(self, lane: Lane, duties: Sequence[Duty]) -> None:
        self.lane = lane
        self.lock = threading.Lock()
        self.is_closed = False
        self.may_be_held = True
        # A duty is in one of these two, so it never runs beside itself.
        self.due_at = dict.fromkeys(duties, time.monotonic())
        self.running_since: dict[Duty, float] = {}
        self.threads: list[_Thread] = []
        # The last one is used first, so that the others run out their time.
        self.idle: list[_Thread] = []

    def dispatch(self) -> None:
        with self.lock:
            if not self._needs_thread() or not (duty := self.take_due()):
                return
            try:
                thread = self.idle.pop() if self.idle else self._start_thread()
            except RuntimeError as error:
                logger.error("%s got no thread: %s", duty.name, error)
                self.put_back(duty, PAUSE_AFTER_FAILURE_S)
            else:
                thread.give(duty)

    def close(self) -> list["_Thread"]:
        with self.lock:
            self.is_closed = True
            while self.idle:
                self.idle.pop().give(None)
            return self.threads

    def take_due(self) -> Duty | None:
        """The one that has waited longest. Hold the lock."""
        duty = min(self.due_at, key=self.due_at.__getitem__, default=None)
        if duty is None or self.is_closed or self.due_at[duty] > time.monotonic():
            return None
        del self.due_at[duty]
        self.running_since[duty] = time.monotonic()
        return duty

    def put_back(self, duty: Duty, pause_s: float) -> None:
        """Hold the lock."""
        del self.running_since[duty]
        self.due_at[duty] = time.monotonic() + pause_s

    def _needs_thread(self) -> bool:
        if len(self.running_since) >= MOST_THREADS[self.lane]:
            return False
        long_ago = time.monotonic() - PATIENCE_S[self.lane]
        all_are_slow = all(at < long_ago for at in self.running_since.values())
        return all_are_slow or any(at < long_ago for at in self.due_at.values())

    def _start_thread(self) -> "_Thread":
        thread = _Thread(self)
        thread.start()
        self.threads = [*filter(_Thread.is_alive, self.threads), thread]
        return thread


class _Thread(threading.Thread):
    def __init__(self, pool: _Pool) -> None:
        super().__init__(name=f"{pool.lane.value} duties", daemon=True)
        self.pool = pool
        self._given: SimpleQueue[Duty | None] = SimpleQueue()
        self._checked_at = -math.inf

    def give(self, duty: Duty | None) -> None:
        self._given.put(duty)

    def run(self) -> None:
        duty = self._given.get()
        while duty:
            pause_s = self._take_turn(duty)
            duty = self._next_after(duty, pause_s)
        connections.close_all()

    def _take_turn(self, duty: Duty) -> float:
        """Gives the pause before its next."""
        try:
            self._check_connection()
            if duty.runs_while_held or not self._is_held():
                duty.turn()
        except (Exception, SystemExit) as error:
            self._checked_at = -math.inf
            failures.note_failure(error)
            logger.exception("%s failed; trying again", duty.name)
            return duty.pause_s + PAUSE_AFTER_FAILURE_S
        _turned_at[duty] = time.monotonic()
        return duty.pause_s

    def _check_connection(self) -> None:
        """Not before every turn, since the check is itself a query."""
        if time.monotonic() - self._checked_at > CHECK_CONNECTION_EVERY_S:
            close_old_connections()
            self._checked_at = time.monotonic()

    def _is_held(self) -> bool:
        # A restore comes before any process starts, so a hold that has ended needs no second look.
        self.pool.may_be_held = self.pool.may_be_held and restore_hold.is_held()
        return self.pool.may_be_held

    def _next_after(self, finished: Duty, pause_s: float) -> Duty | None:
        """None once this thread is no longer needed."""
        pool = self.pool
        with pool.lock:
            pool.put_back(finished, pause_s)
            duty = pool.take_due()
            if duty or pool.is_closed:
                return duty
            pool.idle.append(self)
        with suppress(Empty):
            return self._given.get(timeout=SPARE_THREAD_KEPT_S)
        with pool.lock:
            if self in pool.idle:
                pool.idle.remove(self)
                return None
        # It was given one just as its time ran out.
        return self._given.get()

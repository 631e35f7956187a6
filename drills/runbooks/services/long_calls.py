"""An action that takes minutes, such as a flash, is sent from a thread of its own, so that the run goes on ticking.

The journal follows it like a job that a device has queued. Its signs of life let a death be noticed soon.
"""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait

import msgspec
from django.db import DatabaseError, connection

from drills.runbooks.core.driver import Driver, JobState, Order
from drills.runbooks.models import Action, QueuedJob
from drills.runbooks.services.lease import LEASE_S
from fabricops.common import clock

JOB = QueuedJob("the call itself", is_undo=False, is_running=True)
SIGN_OF_LIFE_S = 2


class LongCall(msgspec.Struct, frozen=True):
    seen_at: float
    has_ended: bool = False
    error: str = ""
    # What the device queued in answer to it.
    jobs: list[str] = []

    @property
    def failure(self) -> str:
        is_lost = not self.has_ended and clock.now().timestamp() - self.seen_at > LEASE_S
        return "The process that was sending it stopped." if is_lost else self.error


def intent() -> dict[str, object]:
    """The fields that an action starts with."""
    call = LongCall(clock.now().timestamp())
    return {"long_call": msgspec.to_builtins(call), "queued_jobs": msgspec.to_builtins([JOB])}


def call_of(action: Action) -> LongCall | None:
    return msgspec.convert(action.long_call, LongCall | None)


def start(action: Action, driver: Driver, afterwards: Callable[[], None]) -> None:
    arguments = (action.pk, action.order, driver, afterwards)
    threading.Thread(
        target=_attend, args=arguments, name=f"long call {action.pk}", daemon=True
    ).start()


def job_states(action: Action, driver: Driver, names: list[str]) -> Mapping[str, JobState]:
    """The driver's answers, with that for the long call."""
    queued = [name for name in names if name != JOB.name]
    states = dict(driver.job_states(queued)) if queued else {}
    call = call_of(action)
    if call:
        states[JOB.name] = _state_of(call, action, driver)
    return states


def _state_of(call: LongCall, action: Action, driver: Driver) -> JobState:
    if not call.has_ended:
        return "unknown" if call.failure else "running"
    # A switch may be half flashed, or still flashing, so it must not be put back in service unseen.
    if call.error and action.step.needs:
        return "unknown"
    answers = driver.job_states(call.jobs) if call.jobs else {}
    states = {answers.get(name, "unknown") for name in call.jobs}
    if "running" in states:
        return "running"
    return "unknown" if "unknown" in states else "ended"


def _attend(pk: int, order: Order, driver: Driver, afterwards: Callable[[], None]) -> None:
    outcome: Future[str] = Future()
    # Not a pool's thread, which would keep the process from ending for as long as the call lasts.
    threading.Thread(target=_send, args=(driver, order, outcome), daemon=True).start()
    try:
        while not wait([outcome], SIGN_OF_LIFE_S).done:
            _note(pk, LongCall(clock.now().timestamp()))
        while not _note(
            pk, LongCall(clock.now().timestamp(), True, outcome.result(), driver.queued_jobs())
        ):
            time.sleep(SIGN_OF_LIFE_S)
        afterwards()
    finally:
        connection.close()


def _send(driver: Driver, order: Order, outcome: Future[str]) -> None:
    error = "The call was cut short."
    try:
        driver.apply(order)
        error = ""
    except Exception as cause:
        error = str(cause) or type(cause).__name__
    finally:
        outcome.set_result(error)


def _note(pk: int, call: LongCall) -> bool:
    """It needs no lease: nothing else writes this column."""
    try:
        Action.objects.filter(pk=pk).update(long_call=msgspec.to_builtins(call))
    except DatabaseError:
        connection.close()
        return False
    return True

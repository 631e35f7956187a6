"""An operator in each hall runs drill after drill, aborts some, and remembers all that the product showed."""

import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TypeVar

import httpx

from lab.client import Json, RefusedError
from lab.crash.chaos import PAUSE_S
from lab.crash.device import ELSEWHERE
from lab.crash.stage import FAULT_LASTS_S, Stage
from lab.processes import LabError

Result = TypeVar("Result")
ABORTED_SHARE = 0.25
GIVE_UP_S = 300
LOOK_EVERY_S = 1.5
ACKNOWLEDGED_SHARE = 0.5
# By then the device has been sent an action, even by a process that was paused.
SURELY_SENT_S = PAUSE_S + 10


@dataclass
class Evidence:
    """Of one drill. The product shows only what it has committed, so all of this must last."""

    drill: int
    run: int
    events: dict[int, Json] = field(default_factory=dict)
    samples: set[tuple[float, float]] = field(default_factory=set)
    abort_accepted: bool = False


class Workload:
    def __init__(self, stage: Stage, seed: int) -> None:
        self.stage, self.crew, self.seed = stage, stage.crew, seed
        self.seen: list[Evidence] = []
        self.finished = 0
        self.cancelled = threading.Event()

    def run_hall(self, hall: int, enough: threading.Event) -> None:
        chance, number = random.Random(f"{self.seed} {hall}"), 0
        while not enough.is_set():
            abort_after_s = (
                chance.uniform(0, FAULT_LASTS_S) if chance.random() < ABORTED_SHARE else None
            )
            drill = self.patiently(partial(self.crew.plan_drill, self.stage.plan(hall, number)))
            takes_over = chance.random() < ACKNOWLEDGED_SHARE
            if hall == number == 0:
                # A blow seldom stops a run before its work begins, so every trial has one that is.
                evidence = self._start(drill)
                evidence.abort_accepted = self._ask(evidence.run, "abort")
                self._follow(hall, evidence, None, takes_over=takes_over)
            # Such a run leaves its drill approved, and the operator starts it again.
            while not self._has_run(drill):
                self._follow(hall, self._start(drill), abort_after_s, takes_over=takes_over)
            self.finished += 1
            number += 1

    def count_started(self) -> int:
        return len({evidence.drill for evidence in self.seen})

    def patiently(self, call: Callable[[], Result]) -> Result:
        """Tries again while the site is down, or has moved on since it was last read."""
        give_up_at = time.monotonic() + GIVE_UP_S
        while not self.cancelled.is_set():
            try:
                return call()
            except (httpx.TransportError, RefusedError) as error:
                is_wrong = (
                    isinstance(error, RefusedError) and error.status < 500 and error.status != 409
                )
                if is_wrong or time.monotonic() > give_up_at:
                    raise
            time.sleep(0.5)
        raise LabError("Cancelled.")

    def read_evidence(self, evidence: Evidence) -> Evidence:
        """As it stands now."""
        events = self.patiently(partial(self.crew.events, evidence.run))
        samples = self.patiently(partial(self.crew.operator.get, f"runs/{evidence.run}/samples/"))[
            "samples"
        ]
        return Evidence(
            evidence.drill,
            evidence.run,
            {each["id"]: each for each in events},
            set(map(tuple, samples)),
        )

    def _start(self, drill: int) -> Evidence:
        evidence = Evidence(drill, self.patiently(partial(self.crew.start, drill)))
        self.seen.append(evidence)
        return evidence

    def _has_run(self, drill: int) -> bool:
        return bool(self.patiently(partial(self.crew.operator.get, f"changes/{drill}/"))["run"])

    def _follow(
        self, hall: int, evidence: Evidence, abort_after_s: float | None, *, takes_over: bool
    ) -> None:
        give_up_at = time.monotonic() + GIVE_UP_S
        device, last_stood, is_edited = self.stage.device, None, False
        while time.monotonic() < give_up_at:
            run = self.patiently(partial(self.crew.attend, evidence.run))
            if (stands := (run["state"], run["cursor"])) != last_stood:
                last_stood = stands
                now = self.read_evidence(evidence)
                evidence.events = now.events | evidence.events
                evidence.samples |= now.samples
            if run["finished_at"] and self._is_cleared(hall, run):
                if is_edited:
                    self.patiently(partial(self.stage.point_connector, hall, hall))
                return
            if run["state"] == "rollback-failed" and takes_over:
                self._take_over(hall, evidence.run)
            is_queued = any(action["state"] == "sent" for action in run["actions"])
            if not is_edited and device.in_place(hall) and device.traps.spring("edit"):
                is_edited = True
                self.patiently(partial(self.stage.point_connector, hall, ELSEWHERE))
            # Half of those that are seen queued are aborted, so that the job lands after the abort.
            if is_queued and evidence.run % 2 and not evidence.abort_accepted:
                abort_after_s = 0
            if abort_after_s is not None and (is_queued or device.in_place(hall)):
                time.sleep(abort_after_s)
                evidence.abort_accepted |= self._ask(evidence.run, "abort")
                abort_after_s = None
            time.sleep(LOOK_EVERY_S)
        raise LabError(
            f"Run {evidence.run} did not end in {GIVE_UP_S} s:\n{self.crew.story(evidence.run)}"
        )

    def _take_over(self, hall: int, run: int) -> None:
        """Restores by hand only what the product has owned up to, and the device has refused to undo."""
        stuck = [
            fault
            for fault in self.stage.device.in_place(hall)
            if fault.run == run and fault.is_stuck
        ]
        if stuck:
            self._ask(run, "acknowledge-rollback", note="By a script.")
            # Not by the reply, which a blow may have lost.
            actions = self.patiently(partial(self.crew.operator.get, f"runs/{run}/"))["actions"]
            if any(action["state"] == "left" for action in actions):
                time.sleep(LOOK_EVERY_S)
                stuck[0].removed_at = stuck[0].removed_at or time.time()

    def _is_cleared(self, hall: int, run: Json) -> bool:
        """Rather than wait an hour for an action that was lost, the operator looks, and says that it will not come."""
        device = self.stage.device
        waiting = [action for action in run["actions"] if action["awaits_a_person"]]
        for action in waiting:
            age_s = time.time() - datetime.fromisoformat(action["intended_at"]).timestamp()
            is_quiet = run["id"] not in device.on_their_way and not device.in_place(hall)
            if action["state"] == "undone" and age_s > SURELY_SENT_S and is_quiet:
                self._ask(run["id"], "restored", action=action["id"], note="By a script.")
        return not waiting

    def _ask(self, run: int, path: str, **body: object) -> bool:
        """False if the run has moved on."""

        def post() -> bool:
            try:
                self.crew.operator.post(f"runs/{run}/{path}/", **body)
            except RefusedError as error:
                if error.status == 409:
                    return False
                raise
            return True

        return self.patiently(post)

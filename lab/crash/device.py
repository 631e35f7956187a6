"""Halls of switches behind one HTTP server, which keeps its own record of all that it is told."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from lab.client import Json
from lab.crash.traps import Traps
from lab.servers import Request

CALL_DEADLINE_S = 4
QUEUED_FOR_S = 7
# These blows are counted in calls and not in seconds, so that a slow machine feels them too.
# An action that the device sits on arrives this long after its undo, if that comes in time.
LATE_BY_S = 3
LONGEST_DELAY_S = 120
# Undos are 5 s apart, so this many outlast a plan's time for its rollback.
REFUSALS = 4
ROLLBACK_S = 9
HEALTHY_GBPS = 1000
GBPS_LOST_WITH_A_FAULT = 200
# In place of a hall's number: another controller, on which every switch is in service.
ELSEWHERE = "elsewhere"


@dataclass
class Fault:
    """One action, as the device received it. Times are seconds since the Unix epoch."""

    run: int
    hall: int
    switch: str
    applied_at: float
    removed_at: float | None = None
    is_stuck: bool = False
    refusals: int = 0


class Device:
    def __init__(self, halls: int) -> None:
        self.halls = halls
        self.faults: list[Fault] = []
        self.undos = 0
        self.lock = threading.Lock()
        self.traps = Traps()
        self.jobs: list[threading.Timer] = []
        # By run: the actions that it has yet to apply, each with an event that their undo sets.
        self.on_their_way: dict[int, threading.Event] = {}
        # Told of `probe`, `apply` and `undo` as each arrives, and may hold it up.
        self.on_arrival: Callable[[str], None] = lambda verb: None

    def in_place(self, hall: int | None = None) -> list[Fault]:
        return [
            fault
            for fault in self.faults
            if fault.removed_at is None and hall in (None, fault.hall)
        ]

    def answer(self, request: Request) -> tuple[int, str]:
        url = urlsplit(request.path)
        if url.path == "/metrics":
            return 200, "".join(
                f'throughput{{hall="{hall}"}} {self._gbps(hall)}\n' for hall in range(self.halls)
            )
        _, place, name, verb = url.path.split("/")
        if place == ELSEWHERE:
            return 200, "in service"
        if verb == "job":
            return 200, "running" if self.jobs[int(name)].is_alive() else "ended"
        hall, run = int(place), int(dict(parse_qsl(url.query)).get("run", 0))
        self.on_arrival(verb)
        if verb == "apply":
            return self._apply(request, Fault(run, hall, name, applied_at=0))
        if verb == "undo":
            self.on_their_way.get(run, threading.Event()).set()
        with self.lock:
            present = [fault for fault in self.in_place(hall) if fault.switch == name]
            if verb == "undo":
                # Only a run's own undo counts, or a later drill on the switch would hide a fault that was left.
                return self._undo([fault for fault in present if fault.run == run])
            return 200, "isolated" if present else "in service"

    def _apply(self, request: Request, fault: Fault) -> tuple[int, str]:
        undone = self.on_their_way[fault.run] = threading.Event()
        if self.traps.spring("queue"):
            with self.lock:
                request.reply_headers["Location"] = f"/{fault.hall}/{len(self.jobs)}/job"
                self.jobs.append(threading.Timer(QUEUED_FOR_S, self._land, [fault]))
                self.jobs[-1].start()
            return 202, ""
        fault.is_stuck = self.traps.spring("delay and refuse")
        if fault.is_stuck or self.traps.spring("delay"):
            undone.wait(LONGEST_DELAY_S)
            time.sleep(LATE_BY_S)
        self._land(fault)
        return 200, ""

    def _land(self, fault: Fault) -> None:
        fault.applied_at = time.time()
        self.faults.append(fault)
        self.on_their_way.pop(fault.run, None)

    def _undo(self, faults: list[Fault]) -> tuple[int, str]:
        self.undos += 1
        for fault in faults:
            fault.is_stuck = fault.is_stuck or self.traps.spring("refuse")
            if fault.is_stuck and fault.refusals < REFUSALS:
                fault.refusals += 1
                return 500, "refused"
            fault.removed_at = time.time()
        return 200, ""

    def _gbps(self, hall: int) -> int:
        return HEALTHY_GBPS - GBPS_LOST_WITH_A_FAULT * bool(self.in_place(hall))


def connector_settings(device_url: str, hall: int | str) -> Json:
    isolate = {
        "per": "device",
        "apply": {"method": "POST", "path": "/{device}/apply", "query": {"run": "{run_id}"}},
        "undo": {"method": "POST", "path": "/{device}/undo", "query": {"run": "{run_id}"}},
        "probe": {"path": "/{device}/probe"},
        "applied_if": "isolated",
        "absent_if": "in service",
    }
    limits = {"deadline_s": CALL_DEADLINE_S, "timeout_s": CALL_DEADLINE_S}
    return {
        "url": f"{device_url}/{hall}",
        "operations": {"isolate": isolate},
        "jobs": {"ended_if": "ended"},
        **limits,
    }

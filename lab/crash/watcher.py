"""Holds what the product shows as out against what the device has in place, all through a trial."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import httpx

from lab.client import Json, RefusedError
from lab.crash.device import Device, Fault

GLANCE_S = 0.05
LOOK_AGAIN_S = 1.5


class OutageWatcher:
    def __init__(self, device: Device, read_state: Callable[[int], Json]) -> None:
        self.device, self.read_state = device, read_state
        # By run.
        self.looks: Counter[int] = Counter()
        self.unshown: dict[int, str] = {}

    def watch(self, hall: int, ended: threading.Event) -> None:
        """Looks as soon as a fault lands, and again while it stays."""
        known: list[Fault] = []
        due_at = 0.0
        while not ended.wait(GLANCE_S):
            faults = self.device.in_place(hall)
            if faults and (faults != known or time.monotonic() >= due_at):
                # A site that is down shows nothing, and so nothing false.
                with suppress(httpx.TransportError, RefusedError):
                    self.look(hall)
                known, due_at = faults, time.monotonic() + LOOK_AGAIN_S

    def look(self, hall: int) -> None:
        faults = self.device.in_place(hall)
        shown = {
            (outage["run"], name)
            for outage in self.read_state(hall)["outages"]
            for name in outage["failed"]
        }
        # Only one that was in place for the whole of the request.
        for fault in (fault for fault in faults if fault.removed_at is None):
            self.looks[fault.run] += 1
            if (fault.run, f"device:{fault.switch}") not in shown:
                self.unshown[fault.run] = (
                    f"Run {fault.run} had {fault.switch} out, and the state did not show it."
                )

"""Deals blows at random, and restarts whatever is dead, as a service manager would."""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from lab.crash.device import CALL_DEADLINE_S, Device
from lab.processes import Daemon

# Longer than a lease, which lasts 15 s beyond the deadline of the call that it covers.
PAUSE_S = 15 + CALL_DEADLINE_S + 3
DOWN_S = (0.2, 3)
FULL_FOR_S = 6
AIMING_S = 20
STARTING_S = 2
GAP_S = (0, 3)
# Counted in drills and not in time, so that a slow machine is not kept down for ever.
DRILLS_A_DECK = 25


class Blow(NamedTuple):
    kind: Literal[
        "kill", "pause", "fill the disk of", "delay", "queue", "refuse", "delay and refuse", "edit"
    ]
    victim: str

    def __str__(self) -> str:
        return f"{self.kind} {self.victim}"


class Struck(NamedTuple):
    at: float
    blow: Blow


TRAPS = [
    Blow("delay", "an action"),
    Blow("queue", "an action"),
    Blow("refuse", "an undo"),
    Blow("delay and refuse", "an action's undo"),
    Blow("edit", "a connector"),
]


def deck_for(names: list[str]) -> list[Blow]:
    """Every process is killed, and whatever takes leases is paused."""
    if names == ["web"]:
        return [
            Blow("kill", "web"),
            Blow("kill", "web"),
            Blow("pause", "web"),
            Blow("fill the disk of", "web"),
            *TRAPS,
        ]
    pauses = [Blow("pause", name) for name in ("safety worker", "reconciler")]
    return [
        *(Blow("kill", name) for name in names),
        *pauses,
        Blow("fill the disk of", "PostgreSQL"),
        *TRAPS,
    ]


class Chaos:
    def __init__(self, daemons: dict[str, Daemon], device: Device, seed: int) -> None:
        self.daemons, self.random = daemons, random.Random(seed)
        self.struck: list[Struck] = []
        self.exits: Counter[str] = Counter()
        self.has_dealt_all = threading.Event()
        self._cancelled = threading.Event()
        self._landed = threading.Semaphore(0)
        self._blows: list[threading.Thread] = []
        self._busy = {name: threading.Lock() for name in daemons}
        self._arrivals = {verb: threading.Event() for verb in ("probe", "apply", "undo")}
        self._traps = device.traps
        device.on_arrival = self._on_arrival

    @contextmanager
    def raging(self, drills: int, drills_a_deck: int, started: Callable[[], int]) -> Iterator[None]:
        """Deals whole decks of blows, until so many `drills` have `started`."""
        dealer = threading.Thread(target=self._deal, args=[drills, drills_a_deck, started])
        dealer.start()
        try:
            yield
        finally:
            self._cancelled.set()
            dealer.join()
            for blow in self._blows:
                blow.join()

    @property
    def is_striking(self) -> bool:
        return any(blow.is_alive() for blow in self._blows)

    def restart_the_dead(self) -> None:
        """Such as a web process that started while the database was down."""
        for name, daemon in self.daemons.items():
            if self._busy[name].acquire(blocking=False):
                if not daemon.is_alive:
                    self.exits[name] += 1
                    daemon.start()
                self._busy[name].release()

    def _deal(self, drills: int, drills_a_deck: int, started: Callable[[], int]) -> None:
        for due in range(0, drills, drills_a_deck):
            self._deal_a_deck()
            while started() < min(due + drills_a_deck, drills):
                if self._cancelled.wait(0.2):
                    return
        self.has_dealt_all.set()

    def _deal_a_deck(self) -> None:
        deck = deck_for(list(self.daemons))
        for blow in self.random.sample(deck, len(deck)):
            if self._cancelled.wait(self.random.uniform(*GAP_S)):
                return
            # The dangerous moments last milliseconds, so most blows wait for a call to reach the device.
            cue = self.random.choice(["apply", "apply", "probe", "undo", None])
            timing = (cue, self.random.uniform(0, 0.03), self.random.uniform(*DOWN_S))
            self._blows.append(threading.Thread(target=self._strike, args=(blow, *timing)))
            self._blows[-1].start()
        for _ in deck:
            self._landed.acquire()

    def _strike(self, blow: Blow, cue: str | None, after_cue_s: float, down_s: float) -> None:
        if blow in TRAPS:
            sprung = self._traps.arm(blow.kind)
            while not (sprung.wait(0.2) or self._cancelled.is_set()):
                pass
            self.struck.append(Struck(time.time(), blow))
            self._landed.release()
            return
        daemon = self.daemons[blow.victim]
        with self._busy[blow.victim]:
            if cue and not self._cancelled.is_set():
                self._arrivals[cue].clear()
                self._arrivals[cue].wait(AIMING_S)
                time.sleep(after_cue_s)
            self.struck.append(Struck(time.time(), blow))
            self._landed.release()
            if blow.kind == "pause":
                daemon.send(signal.SIGSTOP)
                self._cancelled.wait(PAUSE_S)
                daemon.send(signal.SIGCONT)
            elif blow.kind == "fill the disk of":
                daemon.refuse_writes(True)
                self._cancelled.wait(FULL_FOR_S)
                daemon.refuse_writes(False)
            else:
                daemon.kill()
                self._cancelled.wait(down_s)
                daemon.start()
            # A process that is struck again before it has started, or caught up, proves nothing.
            self._cancelled.wait(STARTING_S)

    def _on_arrival(self, verb: str) -> None:
        self._arrivals[verb].set()
        # A switch takes a moment, and a blow may fall within it.
        time.sleep(0.02)

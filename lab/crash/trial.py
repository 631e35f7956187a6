"""One trial on one set-up, and its report."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from lab.crash import checks
from lab.crash.chaos import DRILLS_A_DECK, Chaos, Struck
from lab.crash.device import Device, Fault
from lab.crash.stage import Stage, stage
from lab.crash.watcher import OutageWatcher
from lab.crash.workload import Workload
from lab.processes import wait_for

LAST_UNDO_S = 60


@dataclass
class Report:
    # Empty if the promise was kept.
    broken: list[str]
    verdicts: Counter[str]
    events: Counter[str]
    samples: int
    faults: list[Fault]
    undos: int
    # By run: how often the state was read while its fault was in place, and how late its undo was.
    looks: Counter[int]
    overstays_s: dict[int, float]
    struck: list[Struck]
    exits: Counter[str]


def run_trial(
    folder: Path,
    set_up: str,
    *,
    drills: int,
    halls: int,
    seed: int,
    drills_a_deck: int = DRILLS_A_DECK,
    progress: Callable[[int], None] = lambda finished: None,
) -> Report:
    """Goes on until it has run `drills`, and dealt every kind of blow."""
    with stage(folder, set_up, halls) as staged, ExitStack() as stack:
        daemons = dict(staged.site.daemons)
        if set_up == "production":
            # So that a paused worker wakes to find its runs carried on by another.
            daemons["second safety worker"] = stack.enter_context(
                staged.site.daemon("worker", "safety")
            )
        workload, chaos = Workload(staged, seed), Chaos(daemons, staged.device, seed)

        threads = stack.enter_context(ThreadPoolExecutor(2 * halls))
        stack.callback(workload.cancelled.set)
        lookout = OutageWatcher(staged.device, staged.state)
        watching = [
            threads.submit(lookout.watch, hall, workload.cancelled) for hall in range(halls)
        ]
        running = {
            threads.submit(workload.run_hall, hall, chaos.has_dealt_all) for hall in range(halls)
        }
        with chaos.raging(drills, drills_a_deck, started=workload.count_started):
            while running or chaos.is_striking:
                time.sleep(0.5)
                done, running = wait(running, timeout=0)
                for hall in done:
                    hall.result()
                chaos.restart_the_dead()
                progress(workload.finished)
        _let_late_actions_land(staged.device)
        report = _report(staged, workload, chaos, lookout)
        workload.cancelled.set()
        for watch in watching:
            watch.result()
        return report


def _let_late_actions_land(device: Device) -> None:
    with suppress(TimeoutError):
        wait_for(lambda: not device.on_their_way and not device.in_place(), LAST_UNDO_S)


def _report(staged: Stage, workload: Workload, chaos: Chaos, lookout: OutageWatcher) -> Report:
    operator, faults = staged.crew.operator, list(staged.device.faults)
    runs = workload.patiently(lambda: {run["id"]: run for run in operator.every("runs/")})
    drills = workload.patiently(lambda: {drill["id"]: drill for drill in operator.every("drills/")})
    broken = [*checks.broken_at_the_device(faults, runs), *lookout.unshown.values()]
    undone = [fault for fault in faults if fault.removed_at and not fault.is_stuck]
    kept = [workload.read_evidence(seen) for seen in workload.seen]
    for seen, now in zip(workload.seen, kept, strict=True):
        broken += checks.lost_evidence(seen, now, runs[seen.run], drills[seen.drill])
    return Report(
        broken=broken,
        verdicts=Counter(drill["verdict"] for drill in drills.values() if drill["run"]),
        events=Counter(event["action"] for evidence in kept for event in evidence.events.values()),
        samples=sum(len(evidence.samples) for evidence in kept),
        faults=faults,
        undos=staged.device.undos,
        looks=lookout.looks,
        overstays_s={fault.run: checks.overstay_s(fault, runs[fault.run]) for fault in undone},
        struck=chaos.struck,
        exits=chaos.exits,
    )

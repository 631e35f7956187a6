"""From an abort to its undo reaching the device, while a 16,384-GPU fabric is swept.

It needs Prometheus, PostgreSQL and Redis installed.
"""

import statistics
import tempfile
import time
from pathlib import Path

from lab.client import Crew
from lab.crash.stage import Stage, stage
from lab.processes import wait_for
from lab.site import SET_UPS
from topology.core.formats.writers import write_json
from topology.core.generate import Design, generate, wear

TARGET_S = 2
ABORTS = 20


def is_sweeping(crew: Crew, revision: int) -> bool:
    return crew.operator.get(f"revisions/{revision}/")["analysis"]["state"] == "running"


def time_abort(staged: Stage, number: int, revision: int | None) -> float | None:
    """From before the request is sent. None if the sweep of `revision` ended too soon for the figure to count."""
    crew, device = staged.crew, staged.device
    run = crew.start(
        crew.plan_drill({**staged.plan(0, number), "observe_s": 600, "stale_after_s": 120})
    )
    wait_for(lambda: any(action["state"] == "applied" for action in crew.attend(run)["actions"]))
    (fault,) = device.in_place()
    if revision and not is_sweeping(crew, revision):
        crew.operator.post(f"revisions/{revision}/analyse/")
        time.sleep(1)
    asked_at = time.time()
    crew.operator.post(f"runs/{run}/abort/")
    seconds = wait_for(lambda: fault.removed_at, pause_s=0.05) - asked_at
    counts = revision is None or is_sweeping(crew, revision)
    crew.finish(run)
    return seconds if counts else None


def time_aborts(staged: Stage, count: int, revision: int | None = None) -> list[float]:
    times: list[float] = []
    while len(times) < count:
        if (seconds := time_abort(staged, len(staged.device.faults), revision)) is not None:
            times.append(seconds)
    return times


def main() -> None:
    # Worn, since symmetry makes short work of a new one.
    large = write_json(wear(generate(Design("rail-optimised", nodes=2048)), seed=1))
    for set_up in SET_UPS:
        with (
            tempfile.TemporaryDirectory() as folder,
            stage(Path(folder), set_up, halls=1) as staged,
        ):
            idle = statistics.median(time_aborts(staged, 5))
            revision = staged.crew.operator.upload("fabrics/", "large.json", large)["revision"][
                "id"
            ]
            busy = time_aborts(staged, ABORTS, revision)
        print(
            f"Abort to undo during a sweep, {set_up}: longest {max(busy):.2f} s of {ABORTS} "
            f"(target: under {TARGET_S} s); median {statistics.median(busy):.2f} s, against {idle:.2f} s when idle",
            flush=True,
        )


if __name__ == "__main__":
    main()

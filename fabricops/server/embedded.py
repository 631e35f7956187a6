"""Real Celery workers as threads of the serving process, on the in-memory broker."""

import sys
import threading

from celery.worker import WorkController

from fabricops.celery import QUEUES_BY_WORKER, app

# Safety work has workers of its own, so that no analysis delays an abort.
WORKERS_BY_QUEUE = {"safety": 3, "bulk": 2}
# A thread that comes back from a query waits this long for one that computes, and an abort makes many queries.
SWITCH_INTERVAL_S = 0.0005


def start_workers() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    app.loader.import_default_modules()
    for queue, count in WORKERS_BY_QUEUE.items():
        for number in range(count):
            _start_worker(queue, f"{queue}{number}@embedded")


def _start_worker(queue: str, name: str) -> None:
    ready = threading.Event()
    worker = WorkController(
        app=app,
        hostname=name,
        queues=QUEUES_BY_WORKER[queue],
        pool="solo",
        concurrency=1,
        ready_callback=lambda consumer: ready.set(),
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=worker.start, name=name, daemon=True).start()
    # The choice of queues is kept on the shared app, so one worker must take it up before the next sets it.
    if not ready.wait(timeout=30):
        raise RuntimeError(f"The worker {name} did not start")

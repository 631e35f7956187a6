from typing import Any

from celery.signals import task_prerun

from fabricops.celery import app
from fabricops.common import clock
from fabricops.server import health
from fabricops.server.models import Pulse


@app.task(name=health.TASK)
def pulse(queue: str, sent_at: float) -> None:
    # After an outage thousands wait here, ahead of real work, and prove nothing about the present.
    if clock.now().timestamp() - sent_at < health.GOOD_FOR_S:
        health.beat(queue)


@task_prerun.connect
def note_busy(task: Any, **details: Any) -> None:
    if (
        task.name != health.TASK
        and (task.request.delivery_info or {}).get("routing_key") == Pulse.Part.BULK
    ):
        health.beat(Pulse.Part.BULK, health.GOOD_WHILE_BUSY_S)

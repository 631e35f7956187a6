"""Whether every part of the product is at work, and the heartbeat that tells a watcher so."""

import logging
import os
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import IntegrityError
from django.http import HttpRequest

from fabricops.celery import publish
from fabricops.common import clock
from fabricops.common.fetching import FetchError, build_request, fetch
from fabricops.common.hooks import Hook
from fabricops.server import failures, reconciler, restore_hold
from fabricops.server.models import Pulse

TASK = "server.pulse"
GOOD_FOR_S = 30
# A pulse waits in line behind an analysis, and busy is not dead.
GOOD_WHILE_BUSY_S = 300
# A turn may wait on a device until the driver's deadline.
SAFETY_STALLED_AFTER_S = 60
STALLED_AFTER_S = 1800
KEPT_S = 24 * 3600

DATABASE = "database"
DISK_SPACE = "disk space"
CONFIRMATION = "confirmation of the restore"
SAFETY_REMEDY = (
    "A busy server catches up by itself. If this lasts, have an admin restart "
    "`fabricops serve`, or `fabricops worker safety` where that runs apart."
)
CONSEQUENCES = {
    CONFIRMATION: f"{restore_hold.REASON} Until then nothing real is started, sent or undone.",
    DISK_SPACE: "The database's disk is full: no abort is recorded, and nothing is undone. Free some space now.",
    DATABASE: "The database does not answer: nothing can be undone.",
    Pulse.Part.RECONCILER.label: "No reconciler is at work: runs are not watched, and nothing overdue is undone.",
    Pulse.Part.SAFETY.label: (
        "No safety worker answers: runs take nothing out, and only a reconciler can roll back. "
        + SAFETY_REMEDY
    ),
    Pulse.Part.BULK.label: "No bulk worker answers: analyses and probes wait.",
}

# As this process last saw it, so that a page's warning costs no query.
_last_missing: list[str] = []

logger = logging.getLogger(__name__)

DEADLINE_S = 5

# Reasons why a fault would not be undone now.
UNDO_OBSTACLES: Hook[[], Iterable[str]] = Hook()


# Signs of life. A worker's is a task that made the round trip, so it vouches for the broker too.


def beat(
    part: str, good_for_s: float = GOOD_FOR_S, process: str = "", stalled: Sequence[str] = ()
) -> None:
    values = {"at": clock.now(), "good_until": clock.after(good_for_s), "stalled": list(stalled)}
    # No transaction: a process that froze inside one would make every other worker wait for the row.
    if not Pulse.objects.filter(part=part, process=process).update(**values):
        with suppress(IntegrityError):
            Pulse.objects.create(part=part, process=process, **values)


def beat_as_reconciler() -> None:
    """A reconciler counts as alive only while the duties that undo are turning."""
    late = reconciler.duties_idle_for(SAFETY_STALLED_AFTER_S)
    if not any(duty.is_vital for duty in late):
        stalled = [duty.name for duty in reconciler.duties_idle_for(STALLED_AFTER_S)]
        beat(
            Pulse.Part.RECONCILER, process=f"{socket.gethostname()}:{os.getpid()}", stalled=stalled
        )


def send_pulses() -> None:
    for queue in (Pulse.Part.SAFETY.value, Pulse.Part.BULK.value):
        publish(TASK, queue, clock.now().timestamp(), queue=queue)


def expire_pulses() -> None:
    Pulse.objects.filter(part=Pulse.Part.RECONCILER, at__lt=clock.after(-KEPT_S)).delete()


def missing_parts() -> list[str]:
    space = [DISK_SPACE] if failures.is_full() else []
    try:
        alive = set(Pulse.objects.filter(good_until__gt=clock.now()).values_list("part", flat=True))
        confirmation = [CONFIRMATION] if restore_hold.is_held() else []
    except DatabaseFailure:
        return [*space, DATABASE]
    return space + confirmation + [part.label for part in Pulse.Part if part not in alive]


def watch_readiness() -> None:
    _last_missing[:] = missing_parts()


def page_context(request: HttpRequest) -> dict[str, object]:
    missing = list(_last_missing)
    return {
        "unreadiness": [CONSEQUENCES[part] for part in missing],
        "restore_is_held": CONFIRMATION in missing,
    }


# Tells a watcher elsewhere that a fault would be undone. Its silence is the alarm.


def send_heartbeat() -> None:
    if not settings.HEARTBEAT_URL:
        return
    obstacles = obstacles_to_undo()
    if obstacles:
        logger.warning("Withheld the heartbeat: %s", "; ".join(obstacles))
        return
    try:
        response = fetch(
            build_request("GET", settings.HEARTBEAT_URL), deadline_s=DEADLINE_S, use_proxy=True
        )
    except FetchError as error:
        logger.warning("The heartbeat was not delivered. %s", error)
        return
    if not response.is_success:
        logger.warning("The heartbeat was answered with HTTP %s", response.status_code)


def obstacles_to_undo() -> list[str]:
    missing = [f"no {part}" for part in missing_parts() if part != Pulse.Part.BULK.label]
    return missing or UNDO_OBSTACLES.gather()

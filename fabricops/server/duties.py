"""What the reconciler does over and over. Each app registers its duties in its `apps.py`."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import QuerySet

from fabricops.common import clock
from fabricops.common.hooks import Hook

BATCH = 2000
PAUSE_S = 0.05

EXPIRERS: Hook[[], None] = Hook()


class Lane(Enum):
    """Each has threads of its own, so a duty can be held up only by others of its lane."""

    # Undoing, and telling people that it failed. Here every duty can have a thread to itself.
    SAFETY = "safety"
    # It needs only the database and the broker.
    INWARD = "inward"
    # It calls a device or another system, which may hang.
    OUTWARD = "outward"


@dataclass(frozen=True)
class Duty:
    """Several processes take turns at it at the same time, so it claims its rows: see `due_work`."""

    turn: Callable[[], None]
    lane: Lane
    # From the end of one turn to the start of the next.
    pause_s: float = 1
    # Only for one that sets nothing in motion outside. The rest wait until a restore is confirmed.
    runs_while_held: bool = False
    # The second process of `serve` has it too. That has no broker.
    in_standby: bool = False
    # It fills the memory of the process that serves pages, so no other has it.
    only_in_web: bool = False
    # While it is stuck, its reconciler does not count as alive.
    is_vital: bool = False

    @property
    def name(self) -> str:
        return self.turn.__name__


_registered: dict[Callable[[], None], Duty] = {}


def register_duties(*duties: Duty) -> None:
    _registered.update({duty.turn: duty for duty in duties})


def registered_duties() -> list[Duty]:
    return list(_registered.values())


# Deleting what has had its day. Each app names its own; whatever none names is kept.


def expire_all() -> None:
    EXPIRERS.call()


def delete_in_batches(rows: QuerySet) -> None:
    """SQLite has one write lock, and an abort must get it between two batches."""
    while batch := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        rows.filter(pk__in=batch).delete()
        if len(batch) == BATCH and connection.vendor == "sqlite":
            time.sleep(PAUSE_S)


def expire_sessions() -> None:
    delete_in_batches(Session.objects.filter(expire_date__lt=clock.now()))

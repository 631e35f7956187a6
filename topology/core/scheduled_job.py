"""A job as its scheduler lists it. Drivers import this, so it needs nothing else."""

from datetime import datetime
from typing import NamedTuple


class ScheduledJob(NamedTuple):
    name: str
    owner: str
    # A host list.
    hosts: str
    # When its time limit runs out, if it has one.
    ends_at: datetime | None = None

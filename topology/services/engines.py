"""A revision as a graph with its capacity engine, built once in each process."""

import threading
from functools import lru_cache

from topology.core.capacity.engine import Engine
from topology.core.fabric import Topology
from topology.models import Revision, Snapshot

CACHED_ENGINES = 6


class _Slot:
    """A lock for each revision, so that loading a large one holds up no other."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.topology: Topology | None = None
        self.engine: Engine | None = None


@lru_cache(CACHED_ENGINES)
def _slot(digest: str) -> _Slot:
    return _Slot()


def engine_of(revision: Revision) -> Engine:
    return engine_by_digest(revision.snapshot_id)


def engine_by_digest(digest: str) -> Engine:
    slot = _slot(digest)
    with slot.lock:
        if slot.engine is None:
            slot.engine = Engine(topology_by_digest(digest))
        return slot.engine


def topology_by_digest(digest: str) -> Topology:
    slot = _slot(digest)
    with slot.lock:
        if slot.topology is None:
            slot.topology = Snapshot.objects.get(digest=digest).topology
        return slot.topology

"""The plain database loop that wakes whatever is due. It needs no broker."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import close_old_connections

from fabricops import hooks

logger = logging.getLogger(__name__)

PRELOAD_PAUSE_S = 5

# When each duty of this process last finished a turn without failing.
_turned_at: dict[Callable[[], None], float] = {}


def start_reconcilers() -> list[threading.Thread]:
    """A thread for each duty, so that a slow one cannot hold up a rollback."""
    _turned_at.update({duty: time.monotonic() for duty, _ in hooks.reconcilers()})
    threads = [threading.Thread(target=_loop, args=duty, daemon=True) for duty in hooks.reconcilers()]
    for thread in threads:
        thread.start()
    return threads


def start_preloaders() -> None:
    for preload in hooks.collect("PRELOADERS"):
        threading.Thread(target=_loop, args=(preload, PRELOAD_PAUSE_S), daemon=True).start()


def duties_idle_for(seconds: float) -> list[Callable[[], None]]:
    return [duty for duty, at in _turned_at.items() if time.monotonic() - at > seconds]


def _loop(reconcile: Callable[[], None], pause_s: float) -> None:
    while True:
        try:
            close_old_connections()
            reconcile()
            if reconcile in _turned_at:
                _turned_at[reconcile] = time.monotonic()
        except Exception:
            logger.exception("%s failed; trying again", reconcile.__name__)
            time.sleep(1)
        time.sleep(pause_s)

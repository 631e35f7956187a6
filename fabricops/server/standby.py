"""The second process of the embedded set-up. It undoes what is overdue, also once `serve` has been killed.

It shares no broker with `serve`, so it has only the duties that need none, and it can take nothing out.
"""

import fcntl
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from typing import IO

from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import close_old_connections

from fabricops.common.hooks import Hook
from fabricops.server import restore_hold
from fabricops.server.duties import registered_duties
from fabricops.server.reconciler import Reconciler

logger = logging.getLogger(__name__)

RESTART_PAUSE_S = 2
LOOK_EVERY_S = 1

# Each says whether something is out, for which the standby must outlive `serve`.
STANDBY_NEEDED: Hook[[], bool] = Hook()


def start_standby() -> None:
    threading.Thread(target=_keep_running, name="standby", daemon=True).start()


def _keep_running() -> None:
    # The same code as this process has, whatever the working directory holds.
    command = [sys.executable, "-P", "-m", "fabricops", "standby"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    while True:
        try:
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as child:
                logger.warning(
                    "The standby process ended with status %s; starting another", child.wait()
                )
        except OSError as error:
            logger.error("The standby process could not be started: %s", error)
        time.sleep(RESTART_PAUSE_S)


def stand_by() -> None:
    """Returns once `serve` has gone, and either nothing is out or the next `serve` has a standby of its own."""
    # Ctrl-C and a closed terminal reach both processes. A handler, since a driver's commands would inherit SIG_IGN.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *details: None)
    with (settings.HOME / "standby.lock").open("a") as lock:
        reconciler = Reconciler([duty for duty in registered_duties() if duty.in_standby])
        reconciler.start()
        fcntl.flock(lock, fcntl.LOCK_SH)
        # `serve` holds the other end, which closes however it dies.
        sys.stdin.read()
        fcntl.flock(lock, fcntl.LOCK_UN)
        if _is_needed():
            logger.warning(
                "The server has stopped with something out. Process %s stays to undo it.",
                os.getpid(),
            )
        while _is_needed() and not _is_relieved(lock):
            time.sleep(LOOK_EVERY_S)
    reconciler.stop()


def _is_needed() -> bool:
    try:
        close_old_connections()
        return not restore_hold.is_held() and any(STANDBY_NEEDED.call())
    except DatabaseFailure:
        return True


def _is_relieved(lock: IO[str]) -> bool:
    """By a standby whose `serve` is alive, or because the home has been deleted."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(lock, fcntl.LOCK_UN)
    return not settings.HOME.exists()

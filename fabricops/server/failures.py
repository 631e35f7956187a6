"""When the database takes no writes: whether its disk is full, and what a request is told."""

import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psycopg
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import Resolver404, ResolverMatch, resolve
from django.views import defaults
from rest_framework.permissions import SAFE_METHODS

from fabricops.common import clock
from fabricops.common.hooks import Hook

# SQLite's write-ahead log grows to this before it is used again.
LEAST_FREE_BYTES = 4 * 2**20
# Longer than the pause between two pulses, which are writes.
REMEMBERED_S = 30

# When this process last had a write refused. PostgreSQL's disk cannot be measured from here, nor can a quota.
_refused_at: list[datetime] = []

# When a write that a run depends on was last refused. The file's time tells this machine's other
# processes, outlasts a restart, and takes no space to set.
_missed_at: list[datetime] = []
MISSED_WRITE_FILE = "missed-write"

CAUSES = {
    "disk_full": "The database's disk is full, or takes no writes. Free some space on it, then try again.",
    "database_failed": "The database did not answer. Try again, and see the server's log if this lasts.",
}

# Given a write that the database refused, and whether its disk is to blame, each saves what
# it can, and yields a headline and then what to do.
LOST_WRITE: Hook[[HttpRequest, ResolverMatch, bool], Iterable[str]] = Hook()


# Whether the database's disk takes writes. While it does not, no abort is recorded and no undo
# begins.


def is_to_blame(error: BaseException | None) -> bool:
    while error:
        # SQLite reports a quota, and a log that cannot grow, as I/O errors. The low byte is the primary code.
        sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or isinstance(
            error, psycopg.errors.DiskFull
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


def note_failure(error: BaseException) -> None:
    if is_to_blame(error):
        _refused_at[:] = [clock.now()]


def note_missed_write() -> None:
    now = clock.now()
    _missed_at[:] = [now]
    with suppress(OSError):
        path = settings.HOME / MISSED_WRITE_FILE
        path.touch()
        os.utime(path, (now.timestamp(), now.timestamp()))


def missed_write_at() -> datetime | None:
    times = list(_missed_at)
    with suppress(OSError):
        path = settings.HOME / MISSED_WRITE_FILE
        if not path.exists():
            # Made while there is room for it. A link never replaces one that another process has just set.
            with tempfile.NamedTemporaryFile(dir=settings.HOME) as draft:
                os.utime(draft.name, (0, 0))
                os.link(draft.name, path)
        if seconds := path.stat().st_mtime:
            times.append(datetime.fromtimestamp(seconds, UTC))
    return max(times, default=None)


def is_full() -> bool:
    if any(clock.seconds_since(at) < REMEMBERED_S for at in _refused_at):
        return True
    database = Path(connection.settings_dict["NAME"])
    if connection.vendor != "sqlite" or not database.exists():
        return False
    return shutil.disk_usage(database).free < LEAST_FREE_BYTES


# The answer to a request that the database could not take, wherever on its way it failed.


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which is called while the error is being handled."""
    error = sys.exception()
    if error is None or not (
        isinstance(error, OperationalError | InterfaceError) or is_to_blame(error)
    ):
        return defaults.server_error(request)
    note_failure(error)
    code = "disk_full" if is_to_blame(error) else "database_failed"
    headline, *advice = _advice(request, is_to_blame(error)) or ["This request failed."]
    if request.path.startswith("/api/"):
        if "Idempotency-Key" in request.headers:
            advice.append("Use a new Idempotency-Key.")
        return JsonResponse(
            {"code": code, "detail": " ".join([headline, CAUSES[code], *advice])}, status=503
        )
    # Without the request: whatever a page knows of its user would be read from the database.
    context = {"headline": headline, "cause": CAUSES[code], "advice": advice}
    return HttpResponse(render_to_string("503.html", context), status=503)


def _advice(request: HttpRequest, is_disk_full: bool) -> list[str]:
    if request.method in SAFE_METHODS:
        return []
    try:
        route = resolve(request.path_info)
    except Resolver404:
        return []
    return LOST_WRITE.gather(request, route, is_disk_full)

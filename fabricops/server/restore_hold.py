"""A restored database may be a rehearsal's copy, and knows nothing of what happened after its backup.

So it reaches no device and no other system, and no approval in it counts, until an admin confirms it.
"""

from collections.abc import Iterable
from datetime import datetime

import msgspec
from django.db import transaction

from fabricops.accounts.models import Role, User
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.common.hooks import Hook
from fabricops.server.models import Restore

REASON = "This site was restored from a backup, and no admin has confirmed it."
REMEDY = "An admin confirms it at /restore/, or with `fabricops confirmrestore`."


class Held(msgspec.Struct, frozen=True):
    """Something that goes on once the restore is confirmed."""

    name: str
    # What to look into first.
    advice: str
    url: str


class Hold(msgspec.Struct, frozen=True):
    held: bool
    backup_taken_at: datetime | None
    waiting: list[Held]


HELD_BY_A_RESTORE: Hook[[], Iterable[Held]] = Hook()


def begin(backup_taken_at: datetime) -> None:
    """Inside the restore's transaction."""
    restore = Restore.objects.create(backup_taken_at=backup_taken_at)
    record(
        None, "restore.held", restore, f"Restored {restore}. Device access and approvals are held"
    )


def is_held() -> bool:
    return Restore.objects.filter(confirmed_at=None).exists()


def require_confirmed() -> None:
    if is_held():
        raise ConflictError(f"{REASON} {REMEDY}")


def describe() -> Hold:
    restore = Restore.objects.filter(confirmed_at=None).last()
    if restore is None:
        return Hold(False, None, [])
    return Hold(True, restore.backup_taken_at, HELD_BY_A_RESTORE.gather())


@transaction.atomic
def confirm(actor: User) -> None:
    actor.require(Role.ADMIN)
    unconfirmed = Restore.objects.filter(confirmed_at=None)
    restore = unconfirmed.last()
    if restore is None or not unconfirmed.update(confirmed_at=clock.now()):
        raise ConflictError("No restore awaits confirmation.")
    record(
        actor,
        "restore.confirmed",
        restore,
        f"Confirmed {restore}. Device access and approvals count again",
    )

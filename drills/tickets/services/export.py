"""For an auditor: every change of a period, whatever came of it."""

import zipfile
from datetime import datetime
from typing import IO, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from drills.changes.models import Change, Override
from drills.tickets.core.bundle import as_json
from drills.tickets.core.export_verification import ABOUT, TABLE
from drills.tickets.services.bundles import current_bundle
from fabricops.accounts.models import User
from fabricops.audit.models import Event
from fabricops.audit.sealing import check_chain
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.web.columns import Columns, as_csv


class Row(NamedTuple):
    change: Change
    bundle: str
    digest: str


def _approvers(row: Row) -> list[str]:
    approvals = row.change.reviews.filter(decision="approve", version__number=row.change.version)
    return list(dict.fromkeys(approvals.values_list("reviewer__username", flat=True)))


COLUMNS: Columns = {
    "change": "change.pk",
    **{name: f"change.{name}" for name in ("title", "fabric", "purpose", "kind", "simulated", "state", "outcome")},
    "run": "change.run.state",
    "verdict": lambda row: verdict_of(row.change),
    "overridden": "change.overridden",
    "author": "change.author",
    "approved_by": _approvers,
    "ticket": "change.external_id",
    "created_at": "change.created_at",
    "started_at": "change.run.started_at",
    "closed_at": "change.closed_at",
    "plan_hash": "change.plan_hash",
    "bundle": "bundle",
    "digest": "digest",
}


def verdict_of(change: Change) -> str:
    """Only a drill has one."""
    return change.drill.verdict if hasattr(change, "drill") else ""


def changes_in(since: datetime, until: datetime) -> QuerySet[Change]:
    """Those to which anything happened in the period, or whose run went on through it."""
    if until <= since:
        raise InputError("The period must end after it starts.")
    events = Event.objects.filter(subject_type="change", at__gte=since, at__lt=until).exclude(action="bundle.made")
    ran = Q(run__started_at__lt=until) & (Q(run__finished_at=None) | Q(run__finished_at__gte=since))
    numbers = events.order_by().values("subject_id").union(Change.objects.filter(ran).order_by().values("pk"))
    overridden = Exists(Override.objects.filter(change=OuterRef("pk")))
    changes = Change.objects.filter(pk__in=numbers).annotate(overridden=overridden)
    return changes.select_related("fabric", "run", "drill", "author").order_by("pk")


def export_period(actor: User | None, since: datetime, until: datetime, output: IO[bytes]) -> int:
    """Write a ZIP with a table of the changes, each one's bundle, and the check of the audit log. Gives their count."""
    changes = changes_in(since, until)
    numbers = list(changes.values_list("pk", flat=True))
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr(TABLE, as_csv((_add_bundle(archive, changes.get(pk=pk)) for pk in numbers), COLUMNS))
        about = {"since": since, "until": until, "changes": len(numbers), "made_at": clock.now()}
        about |= {"made_for": actor and actor.username, "audit_log": check_chain()}
        archive.writestr(ABOUT, as_json(about))
    return len(numbers)


def _add_bundle(archive: zipfile.ZipFile, change: Change) -> Row:
    bundle = current_bundle(change)
    name = f"bundles/{bundle.stem}.zip"
    archive.writestr(name, bytes(bundle.content))
    return Row(change, name, bundle.digest)

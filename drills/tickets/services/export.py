"""For an auditor: every change of a period, whatever came of it."""

import zipfile
from datetime import datetime
from typing import IO, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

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
    "run": "change.run_state",
    "verdict": "change.verdict",
    "overridden": "change.overridden",
    "author": "change.author",
    "approved_by": _approvers,
    "ticket": "change.external_id",
    "created_at": "change.created_at",
    "started_at": "change.started_at",
    "closed_at": "change.closed_at",
    "plan_hash": "change.plan_hash",
    "bundle": "bundle",
    "digest": "digest",
}


def numbers_in(since: datetime, until: datetime) -> list[int]:
    """In order, of the changes to which anything happened in the period, or whose run went on through it."""
    if until <= since:
        raise InputError("The period must end after it starts.")
    events = Event.objects.filter(subject_type="change", at__gte=since, at__lt=until).exclude(action="bundle.made")
    ran = Q(run__started_at__lt=until) & (Q(run__finished_at=None) | Q(run__finished_at__gte=since))
    numbers = Change.objects.filter(ran).order_by().values_list("pk", flat=True)
    return sorted(numbers.union(events.order_by().values_list("subject_id")))


def with_results(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Only a drill has a verdict."""
    overridden = Exists(Override.objects.filter(change=OuterRef("pk")))
    results = {"run_state": F("run__state"), "started_at": F("run__started_at"), "verdict": F("drill__verdict")}
    return changes.annotate(overridden=overridden, **results)


def export_period(actor: User | None, since: datetime, until: datetime, output: IO[bytes]) -> int:
    """Write a ZIP with a table of the changes, each one's bundle, and the check of the audit log. Gives their count."""
    numbers, changes = numbers_in(since, until), with_results(Change.objects.select_related("fabric", "run", "author"))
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

"""For an auditor: every change of a period, whatever came of it."""

import io
import zipfile
from datetime import datetime
from typing import IO

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from drills.changes.models import Change, Override
from drills.tickets.core.bundle import as_json
from drills.tickets.core.export import ABOUT, DOCUMENTS, FROM_BUNDLES, HEADINGS, TABLE, row_of
from drills.tickets.services.bundles import current_bundle
from fabricops.accounts.models import User
from fabricops.audit.models import Event
from fabricops.audit.sealing import check_chain
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.common.spreadsheet import write_csv


def numbers_in(since: datetime, until: datetime) -> list[int]:
    """In order, of the changes to which anything happened in the period, or whose run went on through it."""
    if until <= since:
        raise InputError("The period must end after it starts.")
    events = Event.objects.filter(subject_type="change", at__gte=since, at__lt=until).exclude(
        action="bundle.made"
    )
    ran = Q(run__started_at__lt=until) & (Q(run__finished_at=None) | Q(run__finished_at__gte=since))
    numbers = Change.objects.filter(ran).order_by().values_list("pk", flat=True)
    return sorted(numbers.union(events.order_by().values_list("subject_id")))


def with_results(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Only a drill has a verdict."""
    overridden = Exists(Override.objects.filter(change=OuterRef("pk")))
    results = {
        "run_state": F("run__state"),
        "started_at": F("run__started_at"),
        "verdict": F("drill__verdict"),
    }
    return changes.annotate(overridden=overridden, **results)


def export_period(actor: User | None, since: datetime, until: datetime, output: IO[bytes]) -> int:
    """Write a ZIP with a table of the changes, each one's bundle, and the check of the audit log. Gives their count."""
    numbers = numbers_in(since, until)
    with zipfile.ZipFile(output, "w") as archive:
        rows = [_add_bundle(archive, Change.objects.get(pk=pk)) for pk in numbers]
        archive.writestr(TABLE, write_csv(HEADINGS, rows))
        about = {"since": since, "until": until, "changes": len(numbers), "made_at": clock.now()}
        about |= {
            "made_for": actor and actor.username,
            "audit_log": check_chain(),
            FROM_BUNDLES: True,
        }
        archive.writestr(ABOUT, as_json(about))
    return len(numbers)


def _add_bundle(archive: zipfile.ZipFile, change: Change) -> list[str | int]:
    """Gives its row."""
    bundle = current_bundle(change)
    name, content = f"bundles/{bundle.stem}.zip", bytes(bundle.content)
    archive.writestr(name, content)
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        files = {each: packed.read(each) for each in DOCUMENTS}
    return list(row_of(files, name, bundle.digest).values())

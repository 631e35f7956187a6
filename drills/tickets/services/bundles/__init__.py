"""A change's evidence bundle. Once the work is over, each edition is made once and kept."""

import io
import zipfile
from contextlib import suppress
from importlib.metadata import version

from django.db import IntegrityError, transaction

from drills.changes.models import Change
from drills.tickets.core.bundle import Manifest, pack
from drills.tickets.models import Bundle
from drills.tickets.services.bundles.contents import gather
from drills.tickets.services.bundles.report import REPORT_FILE, render_report
from drills.tickets.services.history import RECORDED, count_material_events
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError

TRIES = 5


def current_bundle(change: Change) -> Bundle:
    """The edition that covers all that has happened; before the end, an interim bundle that is not kept."""
    for _ in range(TRIES):
        latest = Bundle.objects.filter(change=change).defer("content").last()
        count = count_material_events(Change.objects.get(pk=change.pk))
        if latest and latest.event_count == count:
            return latest
        change = Change.objects.get(pk=change.pk)
        next_edition = latest.edition + 1 if latest else 1
        bundle = _build(change, next_edition if change.state in RECORDED else 0, count)
        # Every write commits with an event. With none meanwhile, the files are of one moment, and no lock was needed.
        if bundle and count_material_events(Change.objects.get(pk=change.pk)) == count:
            with suppress(IntegrityError):
                return _store(bundle) if bundle.edition else bundle
    raise ConflictError(
        f"Too much is happening in {change} to make a consistent bundle. Try again."
    )


def report_of(bundle: Bundle) -> bytes:
    return zipfile.ZipFile(io.BytesIO(bundle.content)).read(REPORT_FILE)


def _build(change: Change, edition: int, event_count: int) -> Bundle | None:
    contents = gather(change)
    if contents is None:
        return None
    manifest = Manifest(
        change=change.pk,
        edition=edition,
        simulated=change.simulated,
        made_at=clock.now().isoformat(),
        made_by=f"fabricops {version('fabricops')}",
        files={},
    )
    content, digest = pack(
        {**contents.files, REPORT_FILE: render_report(change, contents, edition)}, manifest
    )
    return Bundle(
        change=change, edition=edition, event_count=event_count, digest=digest, content=content
    )


@transaction.atomic
def _store(bundle: Bundle) -> Bundle:
    bundle.save()
    summary = (
        f"Made evidence bundle {bundle.edition}, {bundle.stem}.zip, with the digest {bundle.digest}"
    )
    record(
        None, "bundle.made", bundle.change, summary, edition=bundle.edition, digest=bundle.digest
    )
    return bundle

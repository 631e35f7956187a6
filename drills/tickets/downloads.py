"""The record's files as responses, for pages and the API alike."""

import tempfile
from datetime import datetime

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404

from drills.changes.models import Change
from drills.tickets.models import Bundle
from drills.tickets.services.bundles import current_bundle, report_of
from drills.tickets.services.export import export_period
from fabricops.accounts.models import User
from fabricops.web.pages import download


def find_bundle(pk: int, edition: int | None) -> Bundle:
    change = get_object_or_404(Change, pk=pk)
    return get_object_or_404(change.bundles, edition=edition) if edition else current_bundle(change)


def bundle_response(bundle: Bundle) -> HttpResponse:
    response = download(bytes(bundle.content), f"{bundle.stem}.zip", "application/zip")
    response["Bundle-Digest"] = bundle.digest
    return response


def report_response(bundle: Bundle) -> HttpResponse:
    return HttpResponse(
        report_of(bundle), headers={"Content-Disposition": f'inline; filename="{bundle.stem}.html"'}
    )


def export_response(actor: User, since: datetime, until: datetime) -> FileResponse:
    # The response closes it, which deletes it.
    output = tempfile.TemporaryFile()  # noqa: SIM115
    export_period(actor, since, until, output)
    output.seek(0)
    return FileResponse(
        output, as_attachment=True, filename="changes.zip", content_type="application/zip"
    )

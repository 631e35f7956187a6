"""Upload, name the columns if they are unclear, look at the preview, save."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.common.errors import InputError
from fabricops.web.pages import Request, form_page, posted
from topology.core.formats.columns import ColumnMappingError
from topology.core.overlay.corrections import Correction
from topology.forms.imports import CaptureForm, ColumnsForm, CorrectionForm, ImportForm, NameForm
from topology.models import Upload
from topology.services import reading, uploads
from topology.views.fabrics import fabric_or_404

UploadView = Callable[[Request, UUID], HttpResponse]


def while_held(view: UploadView) -> UploadView:
    """An upload goes once it is saved, but the browser's Back button still leads to its pages."""

    @wraps(view)
    def checked(request: Request, pk: UUID) -> HttpResponse:
        if Upload.objects.filter(pk=pk).exists():
            return view(request, pk)
        messages.info(
            request,
            "That preview is closed: its file was saved, was discarded, or is over a day old.",
        )
        return redirect("fabrics")

    return checked


def import_capture(request: Request, pk: int | None = None) -> HttpResponse:
    fabric = fabric_or_404(pk) if pk else None
    form = (CaptureForm if fabric else ImportForm)(*posted(request))

    def submit(values: dict[str, Any]) -> HttpResponse:
        options = {"fabric": fabric, "format": values["format"], "name": values.get("name", "")}
        return redirect(uploads.hold(request.user, form.read_files(), **options))

    return form_page(
        request,
        form,
        submit,
        title=f"A new capture of {fabric}" if fabric else "Import a fabric",
        button="Import",
        back=fabric.get_absolute_url() if fabric else reverse("fabrics"),
        intro="You will see what was read before anything is stored.",
    )


@while_held
def preview(request: Request, pk: UUID) -> HttpResponse:
    upload = _upload_or_404(request, pk, is_overlay=False)
    submission = uploads.submission_of(upload)
    try:
        found = reading.preview(submission, upload.fabric)
    except ColumnMappingError:
        return redirect("upload-columns", pk)

    def correct(values: dict[str, Any]) -> HttpResponse:
        uploads.set_corrections(upload, [*submission.corrections, Correction(**values)])
        return redirect(upload)

    def save(values: dict[str, Any]) -> HttpResponse:
        newest_before = upload.fabric.newest_revision_id if upload.fabric else None
        revision = uploads.save_capture(request.user, upload, **values)
        if revision.pk == newest_before:
            messages.info(
                request,
                f"Nothing has changed since version {revision.number}, so no new one was made.",
            )
        return redirect(revision)

    is_correcting = "pattern" in request.POST
    correcting = CorrectionForm(request.POST if is_correcting else None)
    saving = NameForm(
        None if is_correcting else posted(request)[0],
        initial={"name": upload.name or found.summary["name"]},
    )
    return form_page(
        request,
        correcting if is_correcting else saving,
        correct if is_correcting else save,
        title=f"Preview of {submission.filename}",
        back=upload.get_absolute_url(),
        template="topology/preview.html",
        upload=upload,
        preview=found,
        saving=saving,
        correcting=correcting,
    )


@while_held
def name_columns(request: Request, pk: UUID) -> HttpResponse:
    upload = _upload_or_404(request, pk, is_overlay=False)
    unclear = _what_is_unclear(upload)

    def submit(columns: dict[str, str]) -> HttpResponse:
        try:
            uploads.map_columns(upload, columns)
        except ColumnMappingError as error:
            needed = " and ".join(error.fields[field] for field in error.required)
            raise InputError(
                f"Still unclear: {error.cause}. Choose a column for {needed}."
            ) from None
        return redirect(upload)

    form = ColumnsForm(posted(request)[0], unclear)
    form.initial = upload.columns
    return form_page(
        request,
        form,
        submit,
        title="Which column holds what?",
        button="Continue",
        back=upload.fabric.get_absolute_url() if upload.fabric else reverse("fabrics"),
        template="topology/columns.html",
        unclear=unclear,
        needed=[unclear.fields[field] for field in unclear.required],
    )


@require_POST
@while_held
def undo_correction(request: Request, pk: UUID) -> HttpResponse:
    upload = _upload_or_404(request, pk, is_overlay=False)
    uploads.set_corrections(upload, uploads.submission_of(upload).corrections[:-1])
    return redirect(upload)


@require_POST
@while_held
def discard(request: Request, pk: UUID) -> HttpResponse:
    upload = _upload_or_404(request, pk)
    uploads.discard(upload)
    return redirect(upload.fabric or "fabrics")


def _upload_or_404(request: Request, pk: UUID, **conditions: bool) -> Upload:
    return get_object_or_404(Upload, pk=pk, owner=request.user, **conditions)


def _what_is_unclear(upload: Upload) -> ColumnMappingError:
    submission = uploads.submission_of(upload)._replace(columns={})
    try:
        submission.read()
    except ColumnMappingError as error:
        return error
    raise Http404

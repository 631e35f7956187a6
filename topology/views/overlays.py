"""The pages of a fabric's overlays and aliases."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.accounts.models import Role
from fabricops.common.errors import InputError
from fabricops.web.pages import Request, columns, download, form_page, list_page, posted, query_id
from fabricops.web.uploads import read_upload
from topology.core.aliases import Alias, read_alias_file
from topology.core.formats.columns import ColumnMappingError
from topology.core.overlay.corrections import Correction
from topology.core.wording import some
from topology.forms.imports import CorrectionForm
from topology.forms.overlays import (
    AliasForm,
    InventoryColumnsForm,
    OverlayForm,
    SaveOverlayForm,
    SubnetManagersForm,
)
from topology.models import Fabric, Overlay, Upload
from topology.services import overlays
from topology.services.engines import engine_of
from topology.services.reading import File
from topology.views.fabrics import fabric_or_404
from topology.views.imports import while_held


def overlay_list(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    return form_page(
        request,
        CorrectionForm(*posted(request)),
        lambda values: redirect(
            overlays.correct_roles(request.user, fabric, [Correction(**values)])
        ),
        title=f"Racks and power · {fabric}",
        back=reverse("overlays", args=[pk]),
        role=Role.VIEWER,
        template="topology/overlays.html",
        fabric=fabric,
        overlays=fabric.overlays.defer("content"),
    )


def add_overlay(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    stored = list(fabric.overlays.defer("content"))
    form = OverlayForm(
        *posted(request), overlays=stored, initial={"replaces": request.GET.get("replaces")}
    )

    def submit(values: dict[str, Any]) -> HttpResponse:
        file = File(*read_upload(values["file"]))
        replaces = form.replaced(file.filename)
        upload = overlays.hold_overlay(request.user, fabric, file, replaces)
        return redirect(_address("overlay-preview", upload, replaces))

    return form_page(
        request,
        form,
        submit,
        title=f"Add racks, power and other domains to {fabric}",
        intro="You will see what was understood before anything is stored.",
        button="Continue",
        back=fabric.get_absolute_url(),
        template="topology/overlay.html",
        switches=[
            device.name for device in engine_of(fabric.revision).fabric.devices if device.is_switch
        ][:2],
    )


@while_held
def preview(request: Request, pk: UUID) -> HttpResponse:
    upload, fabric, replaces = _held(request, pk)
    file = overlays.file_of(upload)
    found, refusal = None, ""
    try:
        found = overlays.preview(fabric, *file, upload.columns, replaces=replaces)
    except ColumnMappingError:
        return redirect(_address("overlay-columns", upload, replaces))
    except InputError as error:
        refusal = str(error)
    return form_page(
        request,
        SaveOverlayForm(*posted(request)),
        lambda values: redirect(overlays.save_overlay(request.user, upload, replaces, **values)),
        title=f"Preview of {file.filename}",
        back=reverse("overlay-add", args=[fabric.pk]),
        template="topology/overlay_preview.html",
        upload=upload,
        replaces=replaces,
        preview=found,
        refusal=refusal,
        columns_url=_address("overlay-columns", upload, replaces),
    )


@while_held
def name_columns(request: Request, pk: UUID) -> HttpResponse:
    upload, fabric, replaces = _held(request, pk)
    unclear = overlays.column_choices(fabric, overlays.file_of(upload))
    if unclear is None:
        raise Http404

    def submit(columns: dict[str, str]) -> HttpResponse:
        try:
            overlays.map_columns(upload, columns)
        except ColumnMappingError as error:
            needed = " and ".join(error.fields[field] for field in error.required)
            raise InputError(
                f"Still unclear: {error.cause}. Choose a column for {needed}."
            ) from None
        return redirect(_address("overlay-preview", upload, replaces))

    form = InventoryColumnsForm(posted(request)[0], unclear)
    if upload.columns:
        form.initial = dict.fromkeys(form.fields, "") | upload.columns
    return form_page(
        request,
        form,
        submit,
        title="Which column holds what?",
        button="Continue",
        back=reverse("overlay-add", args=[fabric.pk]),
        template="topology/overlay_columns.html",
        unclear=unclear,
        needed=[unclear.fields[field] for field in unclear.required],
    )


def subnet_managers(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    return form_page(
        request,
        SubnetManagersForm(
            *posted(request), initial={"devices": list(overlays.subnet_managers(fabric))}
        ),
        lambda values: redirect(
            overlays.set_subnet_managers(request.user, fabric, values["devices"])
        ),
        title=f"The subnet managers of {fabric}",
        intro="The gate refuses work that would leave none. This also applies to later captures.",
        back=reverse("overlays", args=[pk]),
    )


def download_overlay(request: Request, pk: int) -> HttpResponse:
    overlay = get_object_or_404(Overlay, pk=pk)
    return download(overlay.file.content, overlay.download_name, "application/octet-stream")


@require_POST
def remove_overlay(request: Request, pk: int) -> HttpResponse:
    revision = overlays.remove_overlay(request.user, get_object_or_404(Overlay, pk=pk))
    return redirect("overlays", revision.fabric_id)


def _held(request: Request, pk: UUID) -> tuple[Upload, Fabric, Overlay | None]:
    """The upload, its fabric, and the overlay that it is to replace."""
    upload = get_object_or_404(Upload, pk=pk, owner=request.user, is_overlay=True)
    assert upload.fabric
    if "replaces" not in request.GET:
        return upload, upload.fabric, None
    return (
        upload,
        upload.fabric,
        get_object_or_404(upload.fabric.overlays, pk=query_id(request, "replaces")),
    )


def _address(route: str, upload: Upload, replaces: Overlay | None) -> str:
    return reverse(route, args=[upload.pk], query={"replaces": replaces.pk} if replaces else None)


def alias_list(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    export = columns(
        "device aliases former_names",
        port_aliases=lambda row: list(map("=".join, row.port_aliases.items())),
    )
    return list_page(
        request, "topology/aliases.html", overlays.other_names(fabric), export, fabric=fabric
    )


def add_aliases(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)

    def submit(values: dict[str, Any]) -> None:
        found, source = [Alias(values["of"], values["alias"])], ""
        if values["file"]:
            content, source = read_upload(values["file"])
            found = read_alias_file(content, source)
        skipped = overlays.add_aliases(
            request.user, fabric, found, source, skip_unknown=values["skip_unknown"]
        )
        if skipped:
            messages.warning(request, f"Skipped, as they match nothing: {some(skipped, 10)}.")

    form, back = AliasForm(*posted(request)), reverse("aliases", args=[pk])
    return form_page(
        request, form, submit, title=f"Add aliases to {fabric}", button="Add", back=back
    )

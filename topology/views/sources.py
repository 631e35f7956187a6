from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.accounts.models import Role
from fabricops.web.pages import Request, form_page, posted, query_id
from topology.core.sources import KINDS
from topology.forms.sources import LiveSourceForm
from topology.models import Fabric, LiveSource
from topology.services import sources
from topology.services.state import state_of


def all_sources(request: Request) -> HttpResponse:
    rows = list(LiveSource.objects.select_related("fabric"))
    kinds = [kind for kind in KINDS.values() if kind.is_polled and kind.makes_fabric]
    return render(request, "topology/all_sources.html", _listing(rows) | {"kinds": kinds})


def fabric_sources(request: Request, pk: int) -> HttpResponse:
    state = state_of(get_object_or_404(Fabric, pk=pk))
    kinds = [kind for kind in KINDS.values() if kind.is_polled]
    context = {"fabric": state.fabric, "schedulers": state.job_sources, "kinds": kinds}
    return render(request, "topology/sources.html", _listing(state.sources) | context)


def _listing(rows: list[LiveSource]) -> dict[str, Any]:
    return {"sources": rows, "is_reading": any(source.is_due for source in rows)}


def add_source(request: Request, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    fabric = (
        get_object_or_404(Fabric, pk=query_id(request, "fabric"))
        if "fabric" in request.GET
        else None
    )
    blank = LiveSource(
        kind=kind, fabric=fabric, name=kind if fabric else "", every_s=KINDS[kind].every_s
    )
    return _source_form(request, blank, f"New source: {KINDS[kind].label}")


def edit_source(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(LiveSource, pk=pk)
    return _source_form(request, source, f"Edit {source}")


def _source_form(request: Request, source: LiveSource, title: str) -> HttpResponse:
    def submit(values: dict[str, Any]) -> HttpResponse:
        saved = sources.save_source(request.user, LiveSource(pk=source.pk), values)
        messages.success(request, f"Saved {saved}.")
        return redirect(_page_of(saved))

    back = _page_of(source)
    form = LiveSourceForm(*posted(request), instance=source, kind=source.type)
    options: dict[str, Any] = {"role": Role.ADMIN, "template": "topology/source_form.html"}
    return form_page(
        request, form, submit, title=title, back=back, intro=source.type.summary, **options
    )


@require_POST
def read_now(request: Request, pk: int) -> HttpResponse:
    return redirect(
        _page_of(sources.request_read(request.user, get_object_or_404(LiveSource, pk=pk)))
    )


@require_POST
def set_paused(request: Request, pk: int, paused: bool) -> HttpResponse:
    return redirect(
        _page_of(sources.set_paused(request.user, get_object_or_404(LiveSource, pk=pk), paused))
    )


@require_POST
def accept_loss(request: Request, pk: int) -> HttpResponse:
    source = sources.accept_loss(request.user, get_object_or_404(LiveSource, pk=pk))
    messages.success(
        request, "The next read is taken as whole. What a capture lacks then becomes faults."
    )
    return redirect(_page_of(source))


@require_POST
def remove_source(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(LiveSource, pk=pk)
    sources.remove_source(request.user, source)
    return redirect(_page_of(source))


def _page_of(source: LiveSource) -> str:
    return (
        reverse("fabric-sources", args=[source.fabric_id])
        if source.fabric_id
        else reverse("live-sources")
    )

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.telemetry.forms import AlertmanagerForm, SourceForm
from drills.telemetry.models import Alertmanager, Source
from drills.telemetry.services.silences import save_alertmanager
from drills.telemetry.services.sources import check_source, retire_source, save_source
from fabricops.accounts.models import Role, User
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, edit_page, form_page, posted


def sources(request: Request) -> HttpResponse:
    context = {
        "sources": Source.objects.all(),
        "alertmanagers": Alertmanager.objects.select_related("fabric"),
    }
    return render(request, "telemetry/sources.html", context)


def edit_source(request: Request, pk: int | None = None) -> HttpResponse:
    def save(actor: User, source: Source, values: dict[str, Any]) -> Source:
        return _check(request, save_source(actor, source, values))

    return edit_page(request, SourceForm, pk, save, role=Role.ADMIN, back=reverse("sources"))


@require_POST
def check(request: Request, pk: int) -> HttpResponse:
    _check(request, get_object_or_404(Source, pk=pk))
    return redirect("sources")


def retire(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: retire_source(request.user, source, **values),
        title=f"Retire {source}",
        intro="It will never be read again. What was read from it stays. This cannot be undone.",
        button="Retire",
        role=Role.ADMIN,
        back=reverse("sources"),
    )


def edit_alertmanager(request: Request, pk: int | None = None) -> HttpResponse:
    return edit_page(
        request, AlertmanagerForm, pk, save_alertmanager, role=Role.ADMIN, back=reverse("sources")
    )


def _check(request: Request, source: Source) -> Source:
    if check_source(request.user, source).last_error:
        messages.warning(request, f"{source} cannot be read. {source.last_error}")
    return source

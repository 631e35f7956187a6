from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_filters.filterset import filterset_factory

from drills.telemetry.forms import SloForm
from drills.telemetry.models import Slo
from drills.telemetry.services import slos
from fabricops.accounts.models import Role
from fabricops.web.columns import columns
from fabricops.web.pages import Request, edit_page, list_page

SloFilter = filterset_factory(Slo, fields=["fabric"])


def slo_list(request: Request) -> HttpResponse:
    rows = Slo.objects.select_related("fabric", "series")
    export = columns(
        "name fabric kind objective simulated evaluated_at", budget="budget.state", budget_left="budget.left"
    )
    return list_page(request, "telemetry/slos.html", SloFilter(request.GET, rows), export)


def detail(request: Request, pk: int) -> HttpResponse:
    slo = get_object_or_404(Slo, pk=pk)
    return render(request, "telemetry/slo.html", {"slo": slo, "budget": slo.budget})


def edit(request: Request, pk: int | None = None) -> HttpResponse:
    template = "telemetry/slo_form.html"
    return edit_page(request, SloForm, pk, slos.save_slo, role=Role.APPROVER, back=reverse("slos"), template=template)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    slos.delete_slo(request.user, get_object_or_404(Slo, pk=pk))
    return redirect("slos")

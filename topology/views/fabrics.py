from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.accounts.models import Role
from fabricops.web.columns import columns
from fabricops.web.pages import Request, edit_page, list_page
from topology.core.verdict import WORST_FIRST
from topology.filters import DomainFilter, FabricFilter
from topology.forms.records import SettingsForm
from topology.models import Fabric, Revision
from topology.services import analysis, fabrics


def fabric_or_404(pk: int) -> Fabric:
    return get_object_or_404(Fabric.objects.select_related("working_revision__analysis"), pk=pk)


def fabric_list(request: Request) -> HttpResponse:
    rows = Fabric.objects.select_related("working_revision__analysis").order_by("name")
    rows = rows.annotate(open_faults=Count("faults", filter=Q(faults__cleared_at=None)))
    export = columns(
        "id name technology floor open_faults verified_at doubt",
        hosts=lambda fabric: fabric.revision.counts["hosts"],
        switches=lambda fabric: fabric.revision.counts["switches"],
        links=lambda fabric: fabric.revision.counts["links"],
    )
    return list_page(request, "topology/fabrics.html", FabricFilter(request.GET, rows), export)


def ranking(request: Request, pk: int) -> HttpResponse:
    """The top findings, and every failure domain, worst first."""
    fabric = fabric_or_404(pk)
    revision = _revision_asked_for(request, fabric)
    sweep = revision.analysis
    if request.htmx and request.GET.get("part") == "findings":
        return render(request, "topology/top_findings.html", {"fabric": fabric, "revision": revision})
    if request.htmx:
        response = render(request, "topology/progress.html", {"analysis": sweep})
        response["HX-Refresh"] = "false" if sweep.state == sweep.State.RUNNING else "true"
        return response
    return list_page(
        request,
        "topology/ranking.html",
        DomainFilter(request.GET, sweep.results.all()),
        columns(
            "name label kind verdict hosts_lost hosts_degraded switches_down links_down",
            bisection_share="impact.bisection_share",
            alltoall_share="impact.alltoall_share",
        ),
        fabric=fabric,
        revision=revision,
        analysis=sweep,
        kinds=dict(sorted(sweep.count_by_kind.items())),
        verdicts=[(verdict, count) for verdict in WORST_FIRST if (count := sweep.count_by_verdict.get(verdict))],
        open_faults=fabric.faults.filter(cleared_at=None).count(),
    )


def findings(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    revision = _revision_asked_for(request, fabric)
    context = {"fabric": fabric, "revision": revision, "report": revision.analysis.insight_report}
    return render(request, "topology/findings.html", context)


def _revision_asked_for(request: Request, fabric: Fabric) -> Revision:
    number = request.GET.get("revision", "")
    return get_object_or_404(fabric.revisions, number=number[:9]) if number.isdecimal() else fabric.revision


def edit_settings(request: Request, pk: int) -> HttpResponse:
    back = reverse("fabric", args=[pk])
    return edit_page(request, SettingsForm, pk, fabrics.save_settings, role=Role.ADMIN, back=back)


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    return redirect(fabrics.confirm_topology(request.user, fabric_or_404(pk)))


@require_POST
def reanalyse(request: Request, pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=pk)
    analysis.restart_analysis(request.user, revision)
    return redirect(revision.fabric)

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from fabricops.accounts.models import Role
from fabricops.web.pages import Request, columns, edit_page, list_page
from topology.filters import DomainFilter, FabricFilter
from topology.forms.records import SettingsForm
from topology.models import Fabric, Revision
from topology.services import analysis, fabrics, settings, studies
from topology.services.analysis import ask_for_analysis
from topology.services.ranking import failures_like, grouped_failures
from topology.services.settings import save_settings
from topology.services.state import state_of


def fabric_or_404(pk: int) -> Fabric:
    return get_object_or_404(Fabric.objects.select_related("working_revision__analysis"), pk=pk)


def fabric_list(request: Request) -> HttpResponse:
    rows = Fabric.objects.select_related("working_revision__analysis").order_by("name")
    is_archive = "archived" in request.GET
    rows = rows.filter(archived_at__isnull=not is_archive).annotate(
        open_faults=Count("faults", filter=Q(faults__cleared_at=None))
    )
    export = columns(
        "id name technology floor open_faults verified_at doubt",
        hosts=lambda fabric: fabric.revision.counts["hosts"],
        switches=lambda fabric: fabric.revision.counts["switches"],
        links=lambda fabric: fabric.revision.counts["links"],
    )
    return list_page(
        request,
        "topology/fabrics.html",
        FabricFilter(request.GET, rows),
        export,
        is_archive=is_archive,
    )


def ranking(request: Request, pk: int) -> HttpResponse:
    """The top findings, and every failure domain, worst first. Like ones are one row, unless searched or exported."""
    fabric = fabric_or_404(pk)
    revision = _revision_asked_for(request, fabric)
    sweep = revision.analysis
    if request.htmx and request.GET.get("part") == "findings":
        return render(
            request, "topology/top_findings.html", {"fabric": fabric, "revision": revision}
        )
    if request.htmx:
        response = render(request, "topology/progress.html", {"analysis": sweep})
        response["HX-Refresh"] = "false" if sweep.state == sweep.State.RUNNING else "true"
        return response
    state = state_of(fabric)
    results = studies.ranked_failures(revision, state)
    like = request.GET.get("like")
    if like:
        results = failures_like(results, like)
    filters = DomainFilter(request.GET, results)
    is_grouped = filters.is_valid() and not any(map(request.GET.get, ("like", "q", "export")))
    return list_page(
        request,
        "topology/ranking.html",
        grouped_failures(filters.qs) if is_grouped else filters,
        columns("name label kind", verdict="shown_verdict")
        | columns(
            "hosts_lost hosts_degraded switches_down links_down",
            bisection_share="impact.bisection_share",
            alltoall_share="impact.alltoall_share",
            storage_lost="impact.figures.storage_lost",
            storage_share="impact.storage_share",
        ),
        fabric=fabric,
        revision=revision,
        analysis=sweep,
        filters=filters.form,
        is_grouped=is_grouped,
        kinds=dict(sorted(sweep.count_by_kind.items())),
        verdicts=studies.count_by_shown_verdict(revision, state),
        state=state,
    )


def findings(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    revision = _revision_asked_for(request, fabric)
    context = {"fabric": fabric, "revision": revision, "report": revision.analysis.insight_report}
    return render(request, "topology/findings.html", context)


def _revision_asked_for(request: Request, fabric: Fabric) -> Revision:
    number = request.GET.get("revision", "")
    if not number.isdecimal():
        return fabric.revision
    return ask_for_analysis(get_object_or_404(fabric.revisions, number=number[:9]))


def edit_settings(request: Request, pk: int) -> HttpResponse:
    back = reverse("fabric", args=[pk])
    return edit_page(
        request,
        SettingsForm,
        pk,
        save_settings,
        role=Role.ADMIN,
        back=back,
        template="topology/settings.html",
    )


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    return redirect(fabrics.confirm_topology(request.user, fabric_or_404(pk)))


@require_POST
def archive(request: Request, pk: int) -> HttpResponse:
    return redirect(settings.archive(request.user, fabric_or_404(pk)))


@require_POST
def unarchive(request: Request, pk: int) -> HttpResponse:
    return redirect(settings.unarchive(request.user, fabric_or_404(pk)))


@require_POST
def reanalyse(request: Request, pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=pk)
    analysis.restart_analysis(request.user, revision)
    return redirect("failures", revision.fabric_id)

from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.triage.core.cases import RECOMMENDATIONS
from drills.triage.core.remedies import REMEDIES
from drills.triage.forms import MonitoringForm
from drills.triage.models import Assessment, Case, Monitoring
from drills.triage.services import assessing
from drills.triage.services.raising import raise_change
from fabricops.web.columns import columns
from fabricops.web.pages import PAGE_SIZE, Request, form_page, list_page, posted
from topology.models import Fabric
from topology.views.fabrics import fabric_or_404

CLOSED_SHOWN = 10


def overview(request: Request) -> HttpResponse:
    fabrics = list(Fabric.objects.all())
    if len(fabrics) == 1:
        return redirect("triage", fabrics[0].pk)
    counts = Counter(Case.objects.filter(closed_at=None).values_list("fabric", flat=True))
    assessed = {each.fabric_id: each for each in Assessment.objects.defer("ranking", "coverage")}
    rows = [(fabric, counts[fabric.pk], assessed.get(fabric.pk)) for fabric in fabrics]
    return render(request, "triage/overview.html", {"rows": rows})


def triage(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    assessment = Assessment.objects.filter(fabric=fabric).first()
    ranked = assessment.ranked_hosts if assessment else []
    sick = [row for row in ranked if row.symptoms]
    urgency: list[str] = list(RECOMMENDATIONS)
    cases = fabric.cases.filter(closed_at=None).select_related("change").defer("evidence", "change__steps")
    ordered = sorted(cases, key=lambda case: urgency.index(case.recommendation))
    context = {
        "fabric": fabric,
        "assessment": assessment,
        "closed": fabric.cases.exclude(closed_at=None).order_by("-closed_at")[:CLOSED_SHOWN],
        "sick": sick[:PAGE_SIZE],
        "sick_not_shown": len(sick[PAGE_SIZE:]),
        "states": Counter(row.state for row in ranked).items(),
    }
    export = columns("id title kind recommendation targets jobs simulated opened_at seen_at change_id")
    return list_page(request, "triage/triage.html", ordered, export, **context)


@require_POST
def assess(request: Request, pk: int) -> HttpResponse:
    assessing.assess(request.user, fabric_or_404(pk))
    return redirect("triage", pk)


def monitoring(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)

    def load() -> Monitoring:
        return Monitoring.objects.filter(fabric=fabric).first() or Monitoring(fabric=fabric)

    return form_page(
        request,
        MonitoringForm(*posted(request), instance=load()),
        lambda values: assessing.save_monitoring(request.user, load(), values),
        title=f"Monitoring of {fabric}",
        back=reverse("triage", args=[pk]),
        intro="An admin adds a Prometheus under Telemetry sources. The usual exporters' counters are found by name.",
    )


def case_page(request: Request, pk: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=pk)
    remedies = [] if case.has_live_change else [(name, REMEDIES[name].button) for name in case.remedies]
    return render(request, "triage/case.html", {"case": case, "remedies": remedies})


@require_POST
def raise_from_case(request: Request, pk: int) -> HttpResponse:
    change = raise_change(request.user, get_object_or_404(Case, pk=pk), request.POST.get("remedy", ""))
    messages.success(request, "This is a draft. Nothing happens until it is approved and started.")
    return redirect(change)

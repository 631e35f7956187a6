from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.triage.core.cases import RECOMMENDATIONS, REMEDIES
from drills.triage.forms import AdaptersForm
from drills.triage.models import Assessment, Case
from drills.triage.services import assessing
from drills.triage.services.cases import dismiss_case, name_adapters, raise_change, reopen_case
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import PAGE_SIZE, Request, columns, form_page, list_page, posted
from topology.models import Fabric
from topology.views.fabrics import fabric_or_404

CLOSED_SHOWN = 10


def overview(request: Request) -> HttpResponse:
    fabrics = list(Fabric.objects.in_use())
    counts = Counter(Case.objects.filter(closed_at=None).values_list("fabric", flat=True))
    assessed = {
        each.fabric_id: each
        for each in Assessment.objects.defer("ranking", "coverage", "unplaced_adapters")
    }
    rows = [(fabric, counts[fabric.pk], assessed.get(fabric.pk)) for fabric in fabrics]
    return render(request, "triage/overview.html", {"rows": rows})


def triage(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)
    assessment = Assessment.objects.filter(fabric=fabric).first()
    ranked = assessment.ranked_hosts if assessment else []
    sick = [row for row in ranked if row.symptoms or row.state == "port-down"]
    urgency: list[str] = list(RECOMMENDATIONS)
    cases = fabric.cases.filter(closed_at=None).select_related("change__run")
    cases = cases.defer("evidence", "change__steps", "change__run__steps")
    ordered = sorted(cases, key=lambda case: urgency.index(case.recommendation))
    context = {
        "fabric": fabric,
        "assessment": assessment,
        "closed": fabric.cases.filter(closed_at__isnull=False, dismissal_stands=False).order_by(
            "-closed_at"
        )[:CLOSED_SHOWN],
        "dismissed": fabric.cases.filter(dismissal_stands=True).defer("evidence")[:PAGE_SIZE],
        "sick": sick[:PAGE_SIZE],
        "sick_not_shown": len(sick[PAGE_SIZE:]),
        "states": Counter(row.state for row in ranked).items(),
    }
    export = columns(
        "id title kind recommendation targets jobs simulated opened_at seen_at change_id"
    )
    return list_page(request, "triage/triage.html", ordered, export, **context)


@require_POST
def assess(request: Request, pk: int) -> HttpResponse:
    assessing.assess(request.user, fabric_or_404(pk))
    return redirect("triage", pk)


def case_page(request: Request, pk: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=pk)
    remedies = (
        [] if case.has_live_change else [(name, REMEDIES[name].button) for name in case.remedies]
    )
    return render(request, "triage/case.html", {"case": case, "remedies": remedies})


@require_POST
def raise_from_case(request: Request, pk: int) -> HttpResponse:
    change = raise_change(
        request.user, get_object_or_404(Case, pk=pk), request.POST.get("remedy", "")
    )
    messages.success(request, "This is a draft. Nothing happens until it is approved and started.")
    return redirect(change)


def dismiss(request: Request, pk: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: dismiss_case(request.user, case, **values),
        title=f"Dismiss {case.title}",
        intro="It comes back only if it gets more urgent, or ends and happens again. No fault is cleared.",
        button="Dismiss",
        back=case.get_absolute_url(),
    )


@require_POST
def reopen(request: Request, pk: int) -> HttpResponse:
    return redirect(reopen_case(request.user, get_object_or_404(Case, pk=pk)))


def adapters(request: Request, pk: int) -> HttpResponse:
    assessment = get_object_or_404(Assessment, fabric=pk)
    return form_page(
        request,
        AdaptersForm(posted(request)[0], assessment.adapter_list),
        lambda values: name_adapters(
            request.user, assessment, {name: port for name, port in values.items() if port}
        ),
        title=f"Adapters of {assessment.fabric}",
        intro="Say which port of the topology each adapter is. Compare the port GUID that ibstat prints on "
        "one host with that host's page. The answer holds for all the hosts named, and is kept as aliases.",
        back=reverse("triage", args=[pk]),
    )

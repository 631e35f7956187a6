from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from drills.changes.forms.policies import OwnershipForm, PeriodForm, PolicyForm
from drills.changes.models import ApprovalPolicy, Ownership, Period
from drills.changes.models.policies import RiskLevel
from drills.changes.services.policies import (
    all_fabrics,
    delete_rule,
    save_rule,
    unmatched_in_ownership,
)
from fabricops.accounts.models import Role
from fabricops.web.pages import Request, edit_page, form_page, posted


def policies(request: Request) -> HttpResponse:
    fabrics, ownerships = all_fabrics(), Ownership.objects.select_related("team", "fabric")
    context = {
        "policies": ApprovalPolicy.by_risk().values(),
        "ownerships": [(each, unmatched_in_ownership(each, fabrics)) for each in ownerships],
    }
    return render(request, "changes/policies.html", context)


def edit_policy(request: Request, risk: str) -> HttpResponse:
    if risk not in RiskLevel.values:
        raise Http404
    policy = ApprovalPolicy.for_risk(risk)
    return form_page(
        request,
        PolicyForm(*posted(request), instance=policy),
        lambda values: save_rule(request.user, policy, values),
        title=f"Edit {policy}",
        back=reverse("policies"),
        role=Role.ADMIN,
        edits=True,
    )


def edit_ownership(request: Request, pk: int | None = None) -> HttpResponse:
    return edit_page(
        request, OwnershipForm, pk, save_rule, role=Role.ADMIN, back=reverse("policies")
    )


def edit_period(request: Request, pk: int | None = None) -> HttpResponse:
    initial = None if pk else {"time_zone": timezone.get_current_timezone_name()}
    return edit_page(
        request,
        PeriodForm,
        pk,
        save_rule,
        role=Role.ADMIN,
        back=reverse("calendar"),
        initial=initial,
    )


@require_POST
def delete(request: Request, pk: int, model: type[Ownership | Period], back: str) -> HttpResponse:
    delete_rule(request.user, get_object_or_404(model, pk=pk))  # type: ignore[arg-type]
    return redirect(back)

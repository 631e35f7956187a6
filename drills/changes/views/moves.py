"""What people do to a change. Each page calls one service."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from drills.changes.forms.moves import CloseForm, ConsentForm, OverrideForm, ReviewForm
from drills.changes.models import Change
from drills.changes.services import approval, gate, planning, running
from drills.changes.services.consents import give_consent, missing_consents
from drills.changes.services.inbox import changes_to_review, templates_to_review
from drills.changes.services.transitions import refusal_of
from drills.changes.views.plans import COLUMNS
from drills.changes.views.waiting import plans_in_a_worker, waits
from fabricops.accounts.models import Role
from fabricops.common.errors import ConflictError
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, form_page, list_page, posted
from topology.core.wording import listed


def inbox(request: Request) -> HttpResponse:
    changes, templates = changes_to_review(request.user), templates_to_review(request.user)
    return list_page(request, "changes/inbox.html", changes, COLUMNS, templates=templates)


@require_POST
def submit(request: Request, pk: int) -> HttpResponse:
    return redirect(approval.submit(request.user, get_object_or_404(Change, pk=pk)))


@require_POST
@plans_in_a_worker
def replan(request: Request, pk: int) -> HttpResponse:
    return redirect(planning.edit_change(request.user, get_object_or_404(Change, pk=pk), {}, wait=waits(request)))


@require_POST
def start(request: Request, pk: int) -> HttpResponse:
    return redirect(running.start(request.user, get_object_or_404(Change, pk=pk)))


def review(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    form = ReviewForm(*posted(request), initial={"plan_hash": change.plan_hash})
    return _move_page(request, change, form, approval.review, "Review")


def cancel(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    refusal = refusal_of(change, "cancel")
    return _move_page(request, change, ReasonForm(*posted(request)), approval.cancel, "Cancel", refusal)


def close(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    form = CloseForm(*posted(request), outcomes=running.possible_outcomes(change))
    intro = f"{change.targets_done} of {len(change.scope)} targets were done."
    return _move_page(request, change, form, running.close, "Close", refusal_of(change, "close"), intro=intro)


def override(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    readiness = gate.readiness_of(change)
    findings = [check.signature for check in readiness.overridable] if readiness else []
    form = OverrideForm(*posted(request), findings=findings)
    refusal = "" if findings else approval.NOTHING_TO_OVERRIDE
    intro = "An override is recorded under your name. It lapses if the plan is edited, or if a finding changes."
    return _move_page(
        request, change, form, approval.override, "Override the gate for", refusal, role=Role.ADMIN, intro=intro
    )


def consent(request: Request, pk: int) -> HttpResponse:
    form = ConsentForm(*posted(request), initial={"subject": request.GET.get("subject")})
    change = get_object_or_404(Change, pk=pk)
    needed = {each.subject: each.description for each in missing_consents(change)}.get(form["subject"].value())
    intro = f"You agree to {needed}. The plan's targets: {listed(change.scope)}." if needed else ""
    refusal = "" if needed else f"Nothing in {change} waits for this consent. It may have been given already."
    return _move_page(request, change, form, give_consent, "Agree to", refusal, role=Role.VIEWER, intro=intro)


def _move_page(
    request: Request,
    change: Change,
    form: forms.Form,
    service: Callable[..., object],
    verb: str,
    refusal: str = "",
    **options: Any,
) -> HttpResponse:
    """A form that could only be refused is not offered. One that was filled in already keeps what was typed."""
    if refusal and not form.is_bound:
        raise ConflictError(refusal)
    return form_page(
        request,
        form,
        lambda values: service(request.user, change, **values),
        title=f"{verb} {change}: {change.title}",
        button=f"{verb} {change}",
        back=change.get_absolute_url(),
        **options,
    )

from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from drills.changes.filters import TemplateFilter
from drills.changes.forms.plans import TUNING
from drills.changes.forms.policies import RaiseForm, TemplateForm
from drills.changes.models import ApprovalPolicy, Change, Template
from drills.changes.models.plans import METHOD_FIELDS
from drills.changes.models.policies import RiskLevel
from drills.changes.services import isolating, standard
from drills.changes.services.authority import votes_on
from drills.changes.services.offers import may_vote
from drills.changes.services.policies import unmatched_in_template
from drills.changes.services.requirements import template_requirements, template_state
from drills.changes.templatetags.plans import in_words, label_of
from fabricops.common.units import parse_duration
from fabricops.web.pages import Request, columns, form_page, list_page, posted


def template_list(request: Request) -> HttpResponse:
    rows = TemplateFilter(request.GET, Template.objects.with_votes())
    policies = ApprovalPolicy.by_risk()
    export = columns(
        "id name fabric state allowed_targets max_targets max_risk approved_at retired_at"
    )
    export = {**export, "state": partial(template_state, policies=policies)}
    return list_page(request, "changes/templates.html", rows, export, policies=policies)


def detail(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    # PostgreSQL keeps a document's keys in an order of its own.
    method = {
        name: template.method[name] for name in [*METHOD_FIELDS, "rules"] if name in template.method
    }
    state, requirements = template_state(template), template_requirements(template)
    context = {
        "template": template,
        "state": state,
        "requirements": requirements,
        "may_vote": state != "approved" and may_vote(request.user, template, requirements),
        "votes": votes_on(template),
        "unmatched": unmatched_in_template(template),
        "method": [
            (label_of(name), in_words(name, value))
            for name, value in method.items()
            if name not in TUNING
        ],
        "tuning": [
            (label_of(name), in_words(name, method[name])) for name in TUNING if name in method
        ],
    }
    return render(request, "changes/template.html", context)


def propose(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    initial: dict[str, Any] = {
        "name": change.title[:150],
        "max_risk": change.risk,
        "allowed_targets": change.scope_kind,
    }
    if change.definition.replaces:
        initial |= {
            "name": change.definition.title,
            "allowed_targets": "link, optic",
            "includes_consents": True,
        }
        if change.risk == RiskLevel.LOW:
            # On the night a job is likely to be slowed, which is medium risk.
            initial["max_risk"] = RiskLevel.MEDIUM
    return form_page(
        request,
        TemplateForm(*posted(request), initial=initial),
        lambda values: redirect(standard.propose_template(request.user, change, values)),
        title=f"Make a standard change of {change}",
        intro="Once the template is approved, this plan's method can be raised for other targets with no new approval. "
        "The gate still judges each use.",
        button="Propose",
        back=change.get_absolute_url(),
    )


def raise_change(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    return form_page(
        request,
        RaiseForm(*posted(request)),
        lambda values: redirect(standard.raise_standard(request.user, template, **values)),
        title=f"{template}, on {template.fabric}",
        intro=f"For {template.scope_in_words}."
        + (" It is a rehearsal." if template.simulated else ""),
        button="Raise",
        back=template.get_absolute_url(),
    )


@require_POST
def isolate(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    duration = parse_duration(request.POST.get("duration") or isolating.DEFAULT_TIME_OUT)
    change = isolating.isolate(request.user, template, request.POST.get("port", ""), duration)
    return redirect(change.run or change)


@require_POST
def approve(request: Request, pk: int) -> HttpResponse:
    return redirect(standard.approve_template(request.user, get_object_or_404(Template, pk=pk)))


@require_POST
def retire(request: Request, pk: int) -> HttpResponse:
    return redirect(standard.retire_template(request.user, get_object_or_404(Template, pk=pk)))

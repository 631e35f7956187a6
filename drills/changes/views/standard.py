from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from drills.changes.filters import TemplateFilter
from drills.changes.forms.plans import TUNING
from drills.changes.forms.standard import RaiseForm, TemplateForm
from drills.changes.models import Change, Template
from drills.changes.models.plans import METHOD_FIELDS, SHARE_FIELDS
from drills.changes.services import standard
from fabricops.common.units import format_share
from fabricops.web.columns import columns
from fabricops.web.pages import Request, form_page, list_page, posted


def template_list(request: Request) -> HttpResponse:
    rows = TemplateFilter(request.GET, Template.objects.select_related("fabric"))
    export = columns("id name fabric state allowed_targets max_targets max_risk approved_at retired_at")
    return list_page(request, "changes/templates.html", rows, export)


def detail(request: Request, pk: int) -> HttpResponse:
    template = get_object_or_404(Template, pk=pk)
    # PostgreSQL keeps a document's keys in an order of its own.
    method = {name: template.method[name] for name in [*METHOD_FIELDS, "rules"] if name in template.method}
    context = {
        "template": template,
        "requirements": standard.template_requirements(template),
        "method": [_in_words(name, value) for name, value in method.items() if name not in TUNING],
        "tuning": [_in_words(name, method[name]) for name in TUNING if name in method],
    }
    return render(request, "changes/template.html", context)


def propose(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    initial = {"name": change.title[:150], "max_risk": change.risk, "allowed_targets": change.scope_kind}
    return form_page(
        request,
        TemplateForm(*posted(request), initial=initial),
        lambda values: redirect(standard.propose_template(request.user, change, values)),
        title=f"Make a standard change of {change}",
        intro="Once the template is approved, this plan's method can be raised for other targets with no new approval. "
        "The gate still judges each use, and a step that cannot be undone still needs a written consent each time.",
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
        intro=f"For {template.scope_in_words}." + (" It is a rehearsal." if template.simulated else ""),
        button="Raise",
        back=template.get_absolute_url(),
    )


@require_POST
def approve(request: Request, pk: int) -> HttpResponse:
    return redirect(standard.approve_template(request.user, get_object_or_404(Template, pk=pk)))


@require_POST
def retire(request: Request, pk: int) -> HttpResponse:
    return redirect(standard.retire_template(request.user, get_object_or_404(Template, pk=pk)))


def _in_words(name: str, value: Any) -> tuple[str, Any]:
    """One part of a method, as the plan's form shows it."""
    if name == "rules":
        # What the guard rules said when the template was made; it is no field of a plan.
        return "what the rules say", value
    field: Any = Change._meta.get_field(name)
    if name in SHARE_FIELDS:
        return field.verbose_name, format_share(value)
    choices = Change.Driver.choices if name == "driver" else field.choices
    return field.verbose_name, dict(choices).get(value, value) if choices else value

"""The pages of rules and SLOs."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_filters.filterset import filterset_factory

from drills.telemetry.core.rules import CONGESTION_ADVICE
from drills.telemetry.forms import RuleForm, SloForm
from drills.telemetry.models import Alert, Rule, Slo
from drills.telemetry.services import rules, slos
from fabricops.accounts.models import Role
from fabricops.web.pages import Request, columns, edit_page, form_page, list_page, posted

MOST_SHOWN = 20

RuleFilter = filterset_factory(Rule, fields=["fabric"])

SloFilter = filterset_factory(Slo, fields=["fabric"])


def rule_list(request: Request) -> HttpResponse:
    rows = RuleFilter(request.GET, Rule.objects.select_related("fabric"))
    return list_page(
        request,
        "telemetry/rules.html",
        rows,
        columns("name fabric severity", fires_when="in_words"),
    )


def rule_detail(request: Request, pk: int) -> HttpResponse:
    rule = get_object_or_404(Rule, pk=pk)
    context = {
        "rule": rule,
        "alerts": Alert.objects.filter(name=rule.name)[:MOST_SHOWN],
    }
    return render(request, "telemetry/rule.html", context)


def edit_rule(request: Request, pk: int | None = None) -> HttpResponse:
    def load() -> Rule:
        return get_object_or_404(Rule, pk=pk) if pk else Rule()

    def submit(values: dict[str, Any]) -> HttpResponse:
        hours = values.pop("hours")
        if "try" in request.POST:
            trial = rules.try_rule(request.user, form.instance, hours)
            return render(request, template, {**context, "form": form, "trial": trial})
        return redirect(rules.save_rule(request.user, load(), values))

    form, template = RuleForm(posted(request)[0], load()), "telemetry/rule_form.html"
    title = f"Edit {form.instance}" if pk else "New rule"
    context: dict[str, Any] = {
        "title": title,
        "back": reverse("rules"),
        "advice": CONGESTION_ADVICE,
    }
    return form_page(request, form, submit, template=template, **context)


@require_POST
def delete_rule(request: Request, pk: int) -> HttpResponse:
    rules.delete_rule(request.user, get_object_or_404(Rule, pk=pk))
    return redirect("rules")


def slo_list(request: Request) -> HttpResponse:
    rows = Slo.objects.select_related("fabric", "series")
    export = columns(
        "name fabric kind objective simulated evaluated_at",
        budget="budget.state",
        budget_left="budget.left",
    )
    return list_page(request, "telemetry/slos.html", SloFilter(request.GET, rows), export)


def slo_detail(request: Request, pk: int) -> HttpResponse:
    slo = get_object_or_404(Slo, pk=pk)
    return render(request, "telemetry/slo.html", {"slo": slo, "budget": slo.budget})


def edit_slo(request: Request, pk: int | None = None) -> HttpResponse:
    template = "telemetry/slo_form.html"
    return edit_page(
        request,
        SloForm,
        pk,
        slos.save_slo,
        role=Role.APPROVER,
        back=reverse("slos"),
        template=template,
    )


@require_POST
def delete_slo(request: Request, pk: int) -> HttpResponse:
    slos.delete_slo(request.user, get_object_or_404(Slo, pk=pk))
    return redirect("slos")

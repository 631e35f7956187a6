from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_filters.filterset import filterset_factory

from drills.telemetry.core.comparison import Comparison
from drills.telemetry.forms import (
    BaselineForm,
    ChosenOutputsForm,
    QueryBaselineForm,
    TraceWindowForm,
    WindowForm,
)
from drills.telemetry.models import Baseline, ToolOutput
from drills.telemetry.services import baselines, comparing
from drills.telemetry.services.context import changed_since
from fabricops.common import clock
from fabricops.common.errors import InputError
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import PAGE_SIZE, Request, columns, form_page, list_page, posted
from fabricops.web.uploads import read_upload
from topology.core.wording import counted

MOST_SHOWN = 100

BaselineFilter = filterset_factory(Baseline, fields=["fabric"])


def baseline_list(request: Request) -> HttpResponse:
    rows = Baseline.objects.select_related("fabric", "series").defer("distributions")
    export = columns(
        "id name fabric state median band unit sample_count taken_at",
        provenance="series.provenance",
    )
    return list_page(request, "telemetry/baselines.html", BaselineFilter(request.GET, rows), export)


def detail(request: Request, pk: int) -> HttpResponse:
    baseline = get_object_or_404(Baseline, pk=pk)
    scopes = ["fabric", "rail", "host", "path"]
    rows = sorted(
        baseline.distribution_list, key=lambda each: (not each.is_weak, scopes.index(each.scope))
    )
    outputs = baseline.fabric.tool_outputs.brief().select_related("fabric")
    alike = outputs.filter(format__in=baseline.outputs.values("format")).exclude(baselines=baseline)
    context = {
        "baseline": baseline,
        "weak_count": sum(each.is_weak for each in rows),
        "changed": changed_since(baseline, clock.now()),
        "own_outputs": outputs.filter(baselines=baseline)[:MOST_SHOWN],
        "other_outputs": alike.filter(withdrawn_at=None)[:PAGE_SIZE],
    }
    export = columns(
        "quantity scope name count p5 p50 p95 p99 allowed_share is_weak",
        provenance=lambda _: baseline.series.provenance,
    )
    return list_page(request, "telemetry/baseline.html", rows, export, **context)


def compare(request: Request, pk: int) -> HttpResponse:
    baseline, outputs = get_object_or_404(Baseline, pk=pk), _chosen(request.GET)
    what = counted(len(outputs), "output")
    return _comparison_page(
        request, baseline, comparing.compare(baseline, outputs), what, outputs=outputs
    )


def compare_window(request: Request, pk: int) -> HttpResponse:
    baseline = get_object_or_404(Baseline, pk=pk)

    def submit(values: dict[str, Any]) -> HttpResponse:
        comparison = comparing.compare_window(request.user, baseline, **values)
        return _comparison_page(
            request,
            baseline,
            comparison,
            f"{values['hours']:g} h",
            until=values["until"] or clock.now(),
        )

    form = WindowForm(
        *posted(request),
        initial={"source": baseline.series.source_id, "query": baseline.series.query},
    )
    title = f"Compare a window with {baseline.name}"
    return form_page(
        request, form, submit, title=title, button="Compare", back=baseline.get_absolute_url()
    )


def compare_trace(request: Request, pk: int) -> HttpResponse:
    baseline = get_object_or_404(Baseline, pk=pk)

    def submit(values: dict[str, Any]) -> HttpResponse:
        content, filename = read_upload(values.pop("file"))
        comparison = comparing.compare_trace(request.user, baseline, content, filename, **values)
        return _comparison_page(request, baseline, comparison, filename)

    form, title = TraceWindowForm(*posted(request)), f"Compare a trace with {baseline.name}"
    return form_page(
        request, form, submit, title=title, button="Compare", back=baseline.get_absolute_url()
    )


def retire(request: Request, pk: int) -> HttpResponse:
    baseline = get_object_or_404(Baseline, pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: baselines.retire_baseline(request.user, baseline, **values),
        title=f"Retire {baseline.name}",
        intro="It will judge nothing any more, and the gate holds any plan that names it. This cannot be undone.",
        button="Retire",
        back=baseline.get_absolute_url(),
    )


def from_trace(request: Request) -> HttpResponse:
    def submit(values: dict[str, Any]) -> HttpResponse:
        fabric, upload = values.pop("fabric"), read_upload(values.pop("file"))
        return redirect(baselines.upload_baseline(request.user, fabric, *upload, **values))

    form = BaselineForm(*posted(request))
    return form_page(
        request,
        form,
        submit,
        title="A baseline from a trace",
        button="Upload",
        back=reverse("baselines"),
    )


def from_query(request: Request) -> HttpResponse:
    return form_page(
        request,
        QueryBaselineForm(*posted(request)),
        lambda values: redirect(baselines.baseline_from_query(request.user, **values)),
        title="A baseline from Prometheus",
        button="Take it",
        back=reverse("baselines"),
    )


@require_POST
def from_outputs(request: Request) -> HttpResponse:
    outputs, name = _chosen(request.POST), request.POST.get("name", "").replace("\0", "").strip()
    return redirect(baselines.baseline_from_outputs(request.user, outputs[0].fabric, outputs, name))


@require_POST
def approve(request: Request, pk: int) -> HttpResponse:
    return redirect(baselines.approve_baseline(request.user, get_object_or_404(Baseline, pk=pk)))


def _chosen(data: Any) -> list[ToolOutput]:
    form = ChosenOutputsForm(data)
    if not form.is_valid():
        raise InputError(" ".join(map(str, form.errors["outputs"])))
    return list(form.cleaned_data["outputs"])


def _comparison_page(
    request: Request, baseline: Baseline, comparison: Comparison, what: str, **context: Any
) -> HttpResponse:
    context |= {
        "baseline": baseline,
        "comparison": comparison,
        "deviations": comparison.deviations[:MOST_SHOWN],
    }
    return render(request, "telemetry/comparison.html", {**context, "what": what})

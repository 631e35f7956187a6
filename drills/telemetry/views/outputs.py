from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django_filters.filterset import filterset_factory

from drills.telemetry.core.tools import ended
from drills.telemetry.core.tools.report import facts_of_coverage
from drills.telemetry.forms import OutputForm
from drills.telemetry.models import ToolOutput
from drills.telemetry.services.outputs import store_output, withdraw_output
from fabricops.web.forms import ReasonForm
from fabricops.web.pages import Request, columns, form_page, list_page, posted
from fabricops.web.uploads import read_upload

MOST_ROWS = 200
MOST_CHARACTERS = 50_000

OutputFilter = filterset_factory(ToolOutput, fields=["fabric", "host", "health"])


def output_list(request: Request) -> HttpResponse:
    rows = ToolOutput.objects.brief().select_related("fabric")
    export = columns(
        "id filename format fabric host peer health headline provenance captured_at withdrawn_at"
    )
    return list_page(request, "telemetry/outputs.html", OutputFilter(request.GET, rows), export)


def detail(request: Request, pk: int) -> HttpResponse:
    output = get_object_or_404(ToolOutput, pk=pk)
    context = {
        "output": output,
        "report": output.report,
        "summary": list(output.report.summary.items()),
        "covered": facts_of_coverage(output.report, timezone.get_current_timezone()),
        "findings": output.report.findings[:MOST_ROWS],
        "measurements": output.report.measurements[:MOST_ROWS],
        "text": output.text[:MOST_CHARACTERS],
    }
    return render(request, "telemetry/output.html", context)


def new_output(request: Request) -> HttpResponse:
    def submit(values: dict[str, Any]) -> HttpResponse:
        upload, text = values.pop("file"), values.pop("text")
        content, filename = read_upload(upload) if upload else (ended(text), "pasted.txt")
        return redirect(
            store_output(request.user, values.pop("fabric"), content, filename, **values)
        )

    form = OutputForm(*posted(request), initial=request.GET.dict())
    return form_page(
        request,
        form,
        submit,
        title="Add a tool's output",
        button="Read it",
        back=reverse("tool-outputs"),
    )


def withdraw(request: Request, pk: int) -> HttpResponse:
    output = get_object_or_404(ToolOutput.objects.brief(), pk=pk)
    return form_page(
        request,
        ReasonForm(*posted(request)),
        lambda values: withdraw_output(request.user, output, **values),
        title=f"Withdraw {output}",
        intro="Cases that rest on it alone will close, and baselines made of it are retired. This cannot be undone.",
        button="Withdraw",
        back=output.get_absolute_url(),
    )

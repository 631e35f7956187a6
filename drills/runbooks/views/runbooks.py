from difflib import unified_diff

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_filters import CharFilter, FilterSet

from drills.runbooks.forms import RunbookForm
from drills.runbooks.models import Runbook
from drills.runbooks.services.drift import departures_of_runbook
from drills.runbooks.services.runbooks import find_runbook, save_runbook
from fabricops.common.errors import InputError
from fabricops.web.pages import Request, columns, download, form_page, list_page, posted


class RunbookFilter(FilterSet):
    q = CharFilter("text", lookup_expr="icontains", label="Text")


def runbook_list(request: Request) -> HttpResponse:
    rows = RunbookFilter(request.GET, Runbook.objects.newest().select_related("author"))
    export = columns(
        "name version author",
        title="definition.title",
        purpose="definition.purpose",
        kinds="definition.kinds",
    )
    return list_page(request, "runbooks/runbooks.html", rows, export)


def detail(request: Request, name: str) -> HttpResponse:
    runbook = _find(f"{name}@{request.GET.get('version', '')}")
    if "download" in request.GET:
        return download(runbook.text, f"{runbook.name}.yaml", "application/yaml")
    versions = list(Runbook.objects.filter(name=name).select_related("author"))
    earlier = next((other for other in versions if other.version == runbook.version - 1), None)
    changed = (
        list(unified_diff(earlier.text.splitlines(), runbook.text.splitlines(), lineterm=""))[2:]
        if earlier
        else []
    )
    context = {
        "runbook": runbook,
        "versions": versions,
        "changed": changed,
        "drift": departures_of_runbook(runbook),
    }
    return render(request, "runbooks/runbook.html", context)


def edit(request: Request, name: str | None = None) -> HttpResponse:
    start = _find(name or "take-out")
    initial = {"text": start.text, "based_on": start.version}
    if name is None:
        initial = {
            "text": start.text.replace(f"name: {start.name}", "name: my-runbook"),
            "based_on": 0,
        }
    return form_page(
        request,
        RunbookForm(*posted(request), initial=initial),
        lambda values: redirect(save_runbook(request.user, **values)),
        title=f"Edit the runbook {name}" if name else "New runbook",
        button="Save as a new version",
        back=reverse("runbooks"),
        template="runbooks/runbook_form.html",
    )


def _find(reference: str) -> Runbook:
    try:
        return find_runbook(reference)
    except InputError as error:
        raise Http404 from error

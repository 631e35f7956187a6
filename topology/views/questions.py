"""Pages that ask the model something."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any, TypeVar

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from fabricops.common.errors import InputError
from fabricops.web.pages import Request, posted
from topology.forms.imports import TablesForm
from topology.forms.questions import (
    DesignForm,
    OutageForm,
    PlacementForm,
    SaveDesignForm,
    WhatIfForm,
)
from topology.services import revisions, studies
from topology.services.answers import progress_of
from topology.services.engines import engine_of
from topology.services.state import state_of
from topology.services.tables import follow_tables, last_from_source
from topology.services.whatif import what_if
from topology.views.fabrics import fabric_or_404

Answer = TypeVar("Answer")


def answer_to(form: forms.Form, ask: Callable[..., Answer]) -> Answer | None:
    """None where the form is unbound or refused; it then shows why."""
    try:
        return ask(**form.cleaned_data) if form.is_valid() else None
    except InputError as error:
        form.add_error(None, str(error))
        return None


def render_answer(
    request: Request, template: str, form: forms.Form, **context: Any
) -> HttpResponse:
    return render(request, template, {"form": form, **context}, status=400 if form.errors else 200)


def whatif(request: Request, pk: int) -> HttpResponse:
    fabric, form = fabric_or_404(pk), WhatIfForm(request.GET)
    answer = answer_to(form, lambda **question: what_if(fabric, **question))
    return render_answer(request, "topology/whatif.html", form, fabric=fabric, answer=answer)


def domain(request: Request, pk: int) -> HttpResponse:
    fabric, form = fabric_or_404(pk), OutageForm(request.GET)
    engine = engine_of(fabric.revision)
    failures, name = engine.failures, engine.names.one(request.GET.get("name", ""))
    link = (
        failures.fabric.links[failures.link_indexes[name]]
        if name in failures.link_indexes
        else None
    )
    answer = what_if(
        fabric, [name], outage_s=form.cleaned_data["outage_s"] if form.is_valid() else None
    )
    context = {
        "fabric": fabric,
        "name": name,
        "link": link,
        "kind": failures.kind_of(name),
        "answer": answer,
    }
    return render_answer(request, "topology/domain.html", form, **context)


def placement(request: Request, pk: int) -> HttpResponse:
    fabric, form = fabric_or_404(pk), PlacementForm(request.GET or None)
    rules = answer_to(form, lambda **question: studies.placement(state_of(fabric), **question))
    return render_answer(request, "topology/placement.html", form, fabric=fabric, rules=rules)


def tables(request: Request, pk: int) -> HttpResponse:
    fabric, form = fabric_or_404(pk), TablesForm(*posted(request))
    answer = answer_to(form, lambda **_: follow_tables(request.user, fabric, form.read_files()))
    source = None
    if not form.is_bound and (last := last_from_source(state_of(fabric))):
        source, answer = last
    return render_answer(
        request, "topology/tables.html", form, fabric=fabric, answer=answer, source=source
    )


def design(request: Request) -> HttpResponse:
    """The designs are in the query, so a comparison can be shared. A POST saves one of them."""
    form = DesignForm(request.GET or None)
    summaries = (
        answer_to(form, lambda floor, **_: studies.summarise_designs(form.designs(), floor)) or []
    )
    designs = [summary.design for summary in summaries]
    saving = SaveDesignForm(request.POST or None, designs)
    saved = answer_to(
        saving, lambda name, design: revisions.generate_fabric(request.user, designs[design], name)
    )
    if saved:
        return redirect(saved)
    parts = dict.fromkeys(part for summary in summaries for part in summary.one_failure)
    failures = [(part, [summary.one_failure.get(part) for summary in summaries]) for part in parts]
    context = {"form": form, "summaries": summaries, "failures": failures, "saving": saving}
    return render(
        request,
        "topology/design.html",
        context,
        status=400 if form.errors or saving.errors else 200,
    )


def progress(request: Request, key: str) -> HttpResponse:
    """A page that waits for a worker polls this, and gets the event `answered` when it may go on."""
    so_far = progress_of(key)
    if so_far:
        return render(request, "components/progress.html", {"progress": so_far})
    return HttpResponse(status=HTTPStatus.NO_CONTENT, headers={"HX-Trigger": "answered"})

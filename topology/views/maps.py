"""The fabric map. All that it shows is in the URL: a click is answered by a redirect to the URL that it leads to."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlencode
from django_htmx.http import HttpResponseClientRedirect

from fabricops.common.errors import InputError
from fabricops.web.forms import NamesField
from fabricops.web.pages import Request
from topology.core import refs
from topology.core.globs import as_patterns
from topology.forms.questions import MapForm
from topology.models import Fabric
from topology.services.answers import remembered
from topology.services.engines import engine_of
from topology.services.maps import domains_by_kind, map_of
from topology.services.whatif import WhatIfQuestion, answer, question_about
from topology.views.fabrics import fabric_or_404
from topology.views.questions import render_answer

# Up to this many switches, each has room for its name.
MAX_NAMED_SWITCHES = 64
MOST_FOUND = 30
RANKING_PARAMETERS = {"revision", "q", "kind", "verdict", "page", "export"}


def open_fabric(request: Request, pk: int) -> HttpResponse:
    """The map. Links that filter or export the failure ranking were released at this address, and lead on to it."""
    if RANKING_PARAMETERS.intersection(request.GET):
        return redirect(reverse("failures", args=[pk], query=request.GET))
    return fabric_map(request, pk)


def fabric_map(request: Request, pk: int) -> HttpResponse:
    return map_page(request, fabric_or_404(pk), "topology/map.html")


def map_page(
    request: Request,
    fabric: Fabric,
    template: str,
    amend: Callable[[WhatIfQuestion], WhatIfQuestion] | None = None,
    **context: Any,
) -> HttpResponse:
    """`amend` adds what the page itself takes out, which no click puts back."""
    form = MapForm(request.GET)
    try:
        if form.is_valid():
            asked = form.cleaned_data
            question = question_about(fabric, asked["fail"], asked["slow"])
            moved = _move(request, fabric, asked, question.failed)
            if moved:
                return moved
            question = amend(question) if amend else question
            failures = _query({"fail": asked["fail"], "slow": asked["slow"]})
            is_small = fabric.revision.counts["switches"] <= MAX_NAMED_SWITCHES
            context |= {
                "picture": _picture(
                    fabric.pk, question, asked["pod"], asked["device"], failures, is_small
                ),
                "map": map_of(question, asked["pod"], asked["device"]),
                "answer": answer(question),
                "query": _query(asked),
                "found": _search(fabric, request.GET.get("find", ""))[:MOST_FOUND],
                "place": _query({"pod": asked["pod"], "device": asked["device"]}),
                "failures": failures,
                "what_if": _query({"fail": as_patterns(question.failed), "slow": asked["slow"]}),
            }
    except InputError as error:
        form.add_error(None, str(error))
    menu = _domain_menu(fabric.revision.snapshot_id)
    return render_answer(request, template, form, fabric=fabric, domain_menu=menu, **context)


def _move(
    request: Request, fabric: Fabric, asked: dict[str, Any], failed: list[str]
) -> HttpResponse | None:
    """Where a click, a search with one result or a chosen domain leads."""
    picked, added = (NamesField().to_python(request.GET.get(name)) for name in ("pick", "also"))
    names = engine_of(fabric.revision).names
    if picked and asked["click"] == "fail":
        chosen = set(names.expand(picked))
        left = set(failed) - chosen if chosen <= set(failed) else {*failed, *chosen}
        return _go(_address(request, asked | {"fail": as_patterns(left)}))
    if added:
        return _go(
            _address(request, asked | {"fail": as_patterns({*failed, *names.expand(added)})})
        )
    # A cell may stand for parallel cables. The first one's page lists the others.
    found = names.expand(picked)[:1] if picked else _search(fabric, request.GET.get("find", ""))
    if len(found) != 1:
        return None
    if refs.is_device(found[0]):
        return _go(_address(request, asked | {"pod": "", "device": refs.label_of(found[0])}))
    route = "link-dashboard" if refs.is_link(found[0]) else "domain"
    url = reverse(route, args=[fabric.pk], query={"name": found[0]})
    return HttpResponseClientRedirect(url) if request.htmx else _go(url)


def _search(fabric: Fabric, text: str) -> list[refs.Ref]:
    """A whole name, or else a part of one. The resolver says why, if it is neither."""
    text, names = text.strip(), engine_of(fabric.revision).names
    if not text:
        return []
    return names.find(text) or names.containing(text) or names.expand([text])


def _address(request: Request, values: dict[str, Any]) -> str:
    return f"{request.path}?{_query(values)}".removesuffix("?")


def _go(url: str) -> HttpResponse:
    # Not 302, which tells htmx that the login has ended.
    return HttpResponseRedirect(url, status=HTTPStatus.SEE_OTHER)


def _query(values: dict[str, Any]) -> str:
    texts = {
        name: ", ".join(value) if isinstance(value, list) else value
        for name, value in values.items()
        if value
    }
    return urlencode(texts).replace("%3A", ":")


@remembered
def _picture(
    fabric_id: int, question: WhatIfQuestion, pod: str, device: str, failures: str, is_small: bool
) -> str:
    """The only part of the page that grows with the fabric."""
    level = "device" if device else "pod" if pod else "fabric"
    context = {
        "map": map_of(question, pod, device),
        "failures": failures,
        "named": is_small,
        "fabric_id": fabric_id,
    }
    return render_to_string(f"topology/map/{level}.html", context)


@remembered
def _domain_menu(digest: str) -> str:
    kinds = domains_by_kind(digest)
    return render_to_string("topology/map/domains.html", {"kinds": kinds}) if kinds else ""

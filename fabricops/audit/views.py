from django.http import HttpResponse
from django.shortcuts import render

from fabricops.audit.filters import EventFilter
from fabricops.audit.models import Event
from fabricops.audit.sealing import check_chain
from fabricops.web.pages import Request, columns, list_page


def events(request: Request) -> HttpResponse:
    rows = EventFilter(request.GET, Event.objects.defer("data").order_by("-id"))
    export = columns("id at actor_name action subject_type subject_id summary")
    return list_page(request, "audit/events.html", rows, export)


def check(request: Request) -> HttpResponse:
    return render(request, "audit/check.html", {"check": check_chain()})

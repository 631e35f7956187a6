"""Pages leave long computations to a worker, unless the user chooses to wait for them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from drills.changes.services.modelling import StillPlanningError
from fabricops.web.pages import Request


def waits(request: HttpRequest) -> bool:
    return "wait" in request.GET or "wait" in request.POST


def plans_in_a_worker(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Until the waves are planned, a page holds what was posted. Then it posts that again."""

    @wraps(view)
    def or_waiting_page(request: Request, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except StillPlanningError as planning:
            fields = [(name, value) for name, values in request.POST.lists() for value in values]
            response = render(request, "changes/planning.html", {"key": planning.key, "fields": fields}, status=202)
            # Or going back to it would save the plan a second time.
            add_never_cache_headers(response)
            return response

    return or_waiting_page

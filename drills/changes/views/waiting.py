"""Pages leave long computations to a worker, unless the user chooses to wait for them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers

from drills.changes.services.modelling import StillPlanningError
from fabricops.accounts.models import Role
from fabricops.web.pages import Request
from fabricops.web.resubmits import fingerprint_of

# In the session, by the fingerprint of each form.
HELD = "held_plans"


def waits(request: HttpRequest) -> bool:
    return "wait" in request.GET or "wait" in request.POST


def plans_in_a_worker(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Until the waves are planned, the session holds what was posted. Then a page posts that again."""

    @wraps(view)
    def or_waiting_page(request: Request, **arguments: Any) -> HttpResponse:
        _release(request, request.POST.get("held", ""))
        try:
            return view(request, **arguments)
        except StillPlanningError as planning:
            # With its CSRF token, so that it is saved once however many pages post it.
            fields = [(name, value) for name, values in request.POST.lists() for value in values]
            title = request.POST.get("title") or request.POST.get("targets") or request.path
            plan = {
                "key": planning.key,
                "address": request.get_full_path(),
                "title": title[:200],
                "fields": fields,
            }
            name = fingerprint_of(request)
            request.session[HELD] = held_plans(request) | {name: plan}
            return _waiting_page(request, name, status=202)

    return or_waiting_page


def held_plans(request: Request) -> dict[str, dict[str, Any]]:
    return request.session.get(HELD, {})


def held_plan(request: Request, name: str) -> HttpResponse:
    """Goes on with a plan whose page was closed. A POST discards it."""
    request.user.require(Role.OPERATOR)
    if name not in held_plans(request):
        raise Http404("That plan has been saved or discarded.")
    if request.method != "POST":
        return _waiting_page(request, name)
    _release(request, name)
    return redirect("changes")


def _release(request: Request, name: str) -> None:
    if name in (plans := held_plans(request)):
        request.session[HELD] = {other: plan for other, plan in plans.items() if other != name}


def _waiting_page(request: Request, name: str, status: int = 200) -> HttpResponse:
    response = render(
        request, "changes/planning.html", {"name": name, **held_plans(request)[name]}, status=status
    )
    # Or going back to it would save the plan a second time.
    add_never_cache_headers(response)
    return response

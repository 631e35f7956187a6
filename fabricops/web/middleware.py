from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone

from fabricops.common.errors import FabricOpsError
from fabricops.web.errors import status_of

NOT_REPEATED = "That address belongs to a button. If your login had ended, the press was lost: press it again."

known_zones = cache(available_timezones)


class PageMiddleware:
    """Shows times in the viewer's zone, and a refusal as a page. The API stays in UTC."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path.startswith(("/api/", "/healthz")):
            return self.get_response(request)
        zone = getattr(request.user, "time_zone", "") or unquote(request.COOKIES.get("time_zone", ""))
        with timezone.override(zone if zone in known_zones() else "UTC"):
            response = self.get_response(request)
            # After a login, the browser comes back with a GET for the POST that was turned away.
            if request.method == "GET" and response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
                response.content = render_to_string("refused.html", {"reason": NOT_REPEATED}, request)
        # A live page whose login has ended must show the login page, and not swap a piece of it in.
        if request.headers.get("HX-Request") and response.status_code == HTTPStatus.FOUND:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, FabricOpsError):
            return render(request, "refused.html", {"reason": str(error)}, status=status_of(error))
        return None

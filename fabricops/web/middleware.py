"""What happens around every request for a page or an API route."""

from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from rest_framework.permissions import SAFE_METHODS

from fabricops.common.errors import FabricOpsError, status_of
from fabricops.web.idempotency import answer_once, exclusively
from fabricops.web.resubmits import submit_once
from fabricops.web.versions import TAG_FIELD

NOT_REPEATED = (
    "That address belongs to a button. If your login had ended, the press was lost: press it again."
)

known_zones = cache(available_timezones)


class PageMiddleware:
    """Shows times in the viewer's zone, and a refusal as a page, and does each form once. The API stays in UTC."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path.startswith(("/api/", "/healthz")):
            return self.get_response(request)
        zone = getattr(request.user, "time_zone", "") or unquote(
            request.COOKIES.get("time_zone", "")
        )
        with timezone.override(zone if zone in known_zones() else "UTC"):
            try:
                response = submit_once(request, self._respond)
            except FabricOpsError as error:
                response = _refusal(request, error)
            # After a login, the browser comes back with a GET for the POST that was turned away.
            if request.method == "GET" and response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
                response.content = render_to_string(
                    "refused.html", {"reason": NOT_REPEATED}, request
                )
        # A live page whose login has ended must show the login page, and not swap a piece of it in.
        if request.headers.get("HX-Request") and response.status_code == HTTPStatus.FOUND:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _refusal(request, error) if isinstance(error, FabricOpsError) else None

    def _respond(self, request: HttpRequest) -> HttpResponse:
        if not (request.user.is_authenticated and TAG_FIELD in request.POST):
            return self.get_response(request)
        # Or two edits could both find the record as they had opened it.
        with exclusively(request.path[:200]):
            return self.get_response(request)


def _refusal(request: HttpRequest, error: FabricOpsError) -> HttpResponse:
    return render(request, "refused.html", {"reason": str(error)}, status=status_of(error))


class ApiMiddleware:
    """What holds for every route of the API: `Idempotency-Key`, and one shape even for Django's own errors."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path.startswith("/api/"):
            return self.get_response(request)
        if request.method in SAFE_METHODS or "Idempotency-Key" not in request.headers:
            return self._respond(request)
        try:
            return answer_once(request, self._respond)
        except FabricOpsError as error:
            return JsonResponse({"code": error.code, "detail": str(error)}, status=status_of(error))
        except RequestDataTooBig:
            return _plain_error(413)

    def _respond(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code >= 400 and response.get("Content-Type", "").startswith("text/html"):
            return _plain_error(response.status_code)
        return response


def _plain_error(code: int) -> JsonResponse:
    status = HTTPStatus(code)
    return JsonResponse(
        {"code": status.name.lower(), "detail": f"{status.description}."}, status=code
    )

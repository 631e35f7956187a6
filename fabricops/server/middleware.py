import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from fabricops.accounts.throttling import address_of
from fabricops.server.metrics import REQUEST_SECONDS

logger = logging.getLogger("fabricops.request")


class ObservingMiddleware:
    """Times and logs each request."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = self.get_response(request)
        seconds, status = time.monotonic() - started, response.status_code
        route = request.resolver_match.view_name if request.resolver_match else "unknown"
        REQUEST_SECONDS.labels(route, f"{status // 100}xx").observe(seconds)
        if logger.isEnabledFor(logging.INFO) and not route.startswith("healthz"):
            # No query string: a calendar's token and a login's code travel there.
            facts = {
                "method": request.method,
                "path": request.path,
                "route": route,
                "status": status,
            }
            facts |= {
                "duration_ms": round(seconds * 1000),
                "address": address_of(request),
                "user": _name(request),
            }
            logger.info("%s %r %s", request.method, request.path, status, extra=facts)
        return response


def _name(request: HttpRequest) -> str:
    """Only of a user who is already loaded: the database may be what failed."""
    user = getattr(request, "user", None)
    loaded = getattr(user, "_wrapped", user)
    return getattr(loaded, "username", "")

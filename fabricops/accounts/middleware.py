from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

STILL_OPEN = {
    "password",
    "login",
    "logout",
    "oidc-start",
    "oidc-callback",
    "healthz",
    "healthz-ready",
}


class FirstPasswordMiddleware(MiddlewareMixin):
    """A password that was printed to the log opens only the page that changes it. The API refuses it by itself."""

    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        route = request.resolver_match
        if route is None or route.namespace == "api" or route.url_name in STILL_OPEN:
            return None
        return (
            redirect("password") if getattr(request.user, "must_change_password", False) else None
        )

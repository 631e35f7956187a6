from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from fabricops.accounts.models import Token
from fabricops.accounts.services import find_token
from fabricops.server import restore_hold
from fabricops.server.health import missing_parts, watch_readiness
from fabricops.server.metrics import exposition
from fabricops.web.pages import Request


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Open to all, so it names kinds of part and no host, version or run."""
    missing = missing_parts()
    if missing:
        return JsonResponse({"status": "not ready", "missing": missing}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    token = find_token(secret.strip()) if scheme.lower() == "bearer" else None
    if (token and token.scope != Token.Scope.CALENDAR) or request.user.is_authenticated:
        return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
    return HttpResponse(
        "Send an API token.\n", "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"}
    )


def restore(request: Request) -> HttpResponse:
    return render(request, "server/restore.html", {"hold": restore_hold.describe()})


@require_POST
def confirm_restore(request: Request) -> HttpResponse:
    restore_hold.confirm(request.user)
    # So that the next page no longer warns of it.
    watch_readiness()
    messages.success(request, "Confirmed. Device access and approvals count again.")
    return redirect("restore")

"""A page's form is done once, however often the browser sends it.

This is `Idempotency-Key` for pages. Django masks the CSRF token afresh for each page that it draws, so the token and
what was typed make the key, and no form can forget to carry one.
"""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import TypeVar

from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import is_valid_path
from django.utils.cache import add_never_cache_headers

from fabricops.accounts.models import User
from fabricops.common.errors import ConflictError
from fabricops.web.idempotency import claim, hashed
from fabricops.web.models import KeyedRequest

View = TypeVar("View", bound=Callable[..., HttpResponse])

# The browser shows the answer to the second tap, so that one waits for the first.
WAITS, WAIT_S = 100, 0.1
SENT_TWICE = "That form was sent twice, and was done only once."
STILL_RUNNING = "This form was sent before, and is still being worked on or was cut off. Look whether it took effect."
SHOWN_ONCE = (
    "This form was sent before, and its secret is shown only once. If you missed it, make another."
)


def repeatable(view: View) -> View:
    """For a button that does no harm twice, and must never be swallowed or kept waiting, as Abort is."""
    view.is_repeatable = True  # type: ignore[attr-defined]
    return view


def shown_once(response: HttpResponse) -> HttpResponse:
    """For a page that shows a new secret: reloading it makes no other, and nothing keeps a copy."""
    add_never_cache_headers(response)
    response.is_shown_once = True  # type: ignore[attr-defined]
    return response


def submit_once(
    request: HttpRequest, respond: Callable[[HttpRequest], HttpResponse]
) -> HttpResponse:
    if not isinstance(request.user, User) or not _is_guarded(request):
        return respond(request)
    fingerprint = fingerprint_of(request)
    for _ in range(WAITS):
        try:
            stored, is_first = claim(request.user, request, fingerprint, fingerprint)
        except DatabaseError:
            # The view's own write fails too, and its page says what that means.
            return respond(request)
        if is_first:
            return _keep(stored, respond(request))
        if stored.status is not None:
            return _repeat(request, stored)
        time.sleep(WAIT_S)
    raise ConflictError(STILL_RUNNING)


def fingerprint_of(request: HttpRequest) -> str:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append([name, upload.name, digest.hexdigest()])
    return hashed(json.dumps([request.GET.urlencode(), list(request.POST.lists()), files]))


def _is_guarded(request: HttpRequest) -> bool:
    route = is_valid_path(request.path_info) if request.method == "POST" else None
    if not route or getattr(route.func, "is_repeatable", False):
        return False
    return "csrfmiddlewaretoken" in request.POST


def _keep(stored: KeyedRequest, response: HttpResponse) -> HttpResponse:
    """A write ends in a redirect or a secret. A refusal or a preview has done nothing, and may be sent again."""
    row = KeyedRequest.objects.filter(pk=stored.pk)
    with suppress(DatabaseError):
        if response.status_code in (HTTPStatus.FOUND, HTTPStatus.SEE_OTHER):
            row.update(status=response.status_code, headers={"Location": response["Location"]})
        elif getattr(response, "is_shown_once", False):
            row.update(status=response.status_code)
        else:
            row.delete()
    return response


def _repeat(request: HttpRequest, stored: KeyedRequest) -> HttpResponse:
    if "Location" not in stored.headers:
        raise ConflictError(SHOWN_ONCE)
    messages.info(request, SENT_TWICE)
    return HttpResponse(status=stored.status, headers=stored.headers)

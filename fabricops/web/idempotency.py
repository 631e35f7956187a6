"""A write is done at most once, and a costly one by one request at a time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from fabricops.accounts.models import Token, User
from fabricops.accounts.services import find_token
from fabricops.common import clock
from fabricops.common.errors import ConflictError, FabricOpsError, InputError
from fabricops.server.duties import delete_in_batches
from fabricops.web.models import KeyedRequest, Turn

KEPT_S = 24 * 3600
MAX_KEY_LENGTH = 255
KEPT_HEADERS = ("Content-Type", "ETag", "Location")

# Far longer than any plan takes; it matters only after a crash.
LONGEST_TURN_S = 600


# `Idempotency-Key`: a write is done at most once, and a repeat gets the first answer.
#
# The key is committed before the write starts and not with it: services compute outside their
# transactions, and one transaction around the request would hold up an abort.


class KeyReusedError(FabricOpsError):
    code = "key_reused"


class InProgressError(ConflictError):
    code = "in_progress"


def answer_once(
    request: HttpRequest, respond: Callable[[HttpRequest], HttpResponse]
) -> HttpResponse:
    caller = _caller(request)
    if caller is None:
        return respond(request)
    key = request.headers["Idempotency-Key"].strip().removeprefix('"').removesuffix('"')
    if not 1 <= len(key) <= MAX_KEY_LENGTH:
        raise InputError(f"An Idempotency-Key has 1 to {MAX_KEY_LENGTH} characters.")
    fingerprint = _fingerprint(request)
    stored, is_first = claim(caller, request, key, fingerprint)
    if not is_first:
        return _replay(stored, fingerprint)
    response = respond(request)
    if response.status_code in (401, 403) or response.streaming:
        stored.delete()
    else:
        stored.status, stored.content = response.status_code, _without_secret(response)
        stored.headers = {name: response[name] for name in KEPT_HEADERS if name in response}
        stored.save()
    return response


def claim(
    user: User, request: HttpRequest, key: str, fingerprint: str
) -> tuple[KeyedRequest, bool]:
    """The key's row, and whether this request is the first to bring it."""
    KeyedRequest.objects.filter(created_at__lt=clock.after(-KEPT_S)).delete()
    key = hashed(json.dumps([request.method, request.path, key]))
    return KeyedRequest.objects.get_or_create(
        user=user, key=key, defaults={"fingerprint": fingerprint}
    )


def _caller(request: HttpRequest) -> User | None:
    """None for whoever may not write; the route refuses them."""
    match request.headers.get("Authorization", "").split():
        case [scheme, secret] if scheme.lower() == "bearer":
            token = find_token(secret)
            return token.user if token and token.scope == Token.Scope.WRITE else None
        case [] if isinstance(request.user, User):
            return request.user
    return None


def _fingerprint(request: HttpRequest) -> str:
    # A client picks a new boundary each time that it sends a file.
    boundary = (request.content_params or {}).get("boundary", "").encode()
    return hashed(request.GET.urlencode().encode() + b"\n" + request.body.replace(boundary, b""))


def hashed(value: str | bytes) -> str:
    return salted_hmac("fabricops.idempotency", value, algorithm="sha256").hexdigest()


def _replay(stored: KeyedRequest, fingerprint: str) -> HttpResponse:
    if stored.fingerprint != fingerprint:
        raise KeyReusedError("This Idempotency-Key came with another body before.")
    if stored.status is None:
        raise InProgressError(
            "The first request with this Idempotency-Key is still running, or was cut off. "
            "If this lasts, look whether it took effect before you send it with a new key."
        )
    headers = {**stored.headers, "Idempotent-Replayed": "true"}
    return HttpResponse(bytes(stored.content), status=stored.status, headers=headers)


def _without_secret(response: HttpResponse) -> bytes:
    data = getattr(response, "data", None)
    if isinstance(data, dict) and data.get("secret"):
        return json.dumps({**json.loads(response.content), "secret": None}).encode()
    return response.content


def expire_keyed_requests() -> None:
    delete_in_batches(KeyedRequest.objects.filter(created_at__lt=clock.after(-KEPT_S)))


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """Refuses a second request for `name` while this one runs. It holds no lock, so it delays nothing else."""
    Turn.objects.filter(name=name, until__lt=clock.now()).delete()
    try:
        with transaction.atomic():
            turn = Turn.objects.create(name=name, until=clock.after(LONGEST_TURN_S))
    except IntegrityError:
        raise ConflictError(f"Another request for {name} is running. Try again.") from None
    try:
        yield
    finally:
        turn.delete()

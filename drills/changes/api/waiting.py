"""A program that sends `Prefer: respond-async` leaves long work to a worker, and asks again."""

from http import HTTPStatus

import msgspec
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from fabricops.common.progress import Progress

PREFER = OpenApiParameter(
    "Prefer",
    str,
    OpenApiParameter.HEADER,
    description="`respond-async` leaves long work to a worker. Then ask again.",
)
RETRY_AFTER_S = 2


def waits(request: Request) -> bool:
    return "respond-async" not in request.headers.get("Prefer", "").lower()


def still_planning(progress: Progress) -> Response:
    detail = "A worker is planning the waves, and nothing is saved yet. Send this again."
    body = {"code": "planning", "detail": detail, "progress": msgspec.to_builtins(progress)}
    return Response(body, status=HTTPStatus.ACCEPTED, headers={"Retry-After": str(RETRY_AFTER_S)})

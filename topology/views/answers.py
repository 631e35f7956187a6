from http import HTTPStatus

from django.http import HttpResponse

from fabricops.web.pages import Request
from topology.services.answers import is_pending


def progress(request: Request, key: str) -> HttpResponse:
    """A page that waits for a worker polls this, and gets the event `answered` when it may go on."""
    return HttpResponse(status=HTTPStatus.NO_CONTENT, headers={} if is_pending(key) else {"HX-Trigger": "answered"})

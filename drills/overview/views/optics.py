"""From a pasted alert to an isolated link, on one page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from drills.changes.core.alerts import links_in_alert
from drills.changes.models import Template
from drills.changes.services.isolating import DEFAULT_TIME_OUT, ask_about_optic
from drills.changes.views.waiting import waits
from drills.overview.services.part_details import describe_link
from fabricops.common.errors import InputError
from fabricops.common.units import parse_duration
from fabricops.web.pages import Request
from topology.core.globs import as_patterns
from topology.services.state import state_of
from topology.views.fabrics import fabric_or_404


def optic_page(request: Request, pk: int) -> HttpResponse:
    fabric, port = fabric_or_404(pk), request.GET.get("port", "").strip()
    duration = request.GET.get("duration") or DEFAULT_TIME_OUT
    context: dict[str, Any] = {"fabric": fabric, "port": port, "duration": duration}
    try:
        links = links_in_alert(state_of(fabric).engine.names, port) if port else []
        if len(links) != 1:
            return render(request, "overview/which_port.html", {**context, "links": links})
        answer = ask_about_optic(
            request.user, fabric, links[0], parse_duration(duration), wait=waits(request)
        )
    except InputError as error:
        return render(request, "overview/which_port.html", {**context, "error": error}, status=400)
    link = describe_link(fabric, answer.link)
    context |= {
        "link": link,
        "around": link.around,
        "answer": answer,
        "readiness": answer.gate,
        "targets": ", ".join(as_patterns(answer.targets)),
        "template": Template.objects.filter(pk=answer.template).first()
        if answer.template
        else None,
    }
    return render(request, "overview/optic.html", context)

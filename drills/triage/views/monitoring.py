import msgspec
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.runbooks.services.chart import plain_chart
from drills.telemetry.core.recovery import TracePoint
from drills.triage.forms import MonitoringForm
from drills.triage.models import Monitoring
from drills.triage.services import throughput
from fabricops.web.pages import Request, form_page, posted
from topology.views.fabrics import fabric_or_404


def settings(request: Request, pk: int) -> HttpResponse:
    fabric = fabric_or_404(pk)

    def load() -> Monitoring:
        return Monitoring.objects.filter(fabric=fabric).first() or Monitoring(fabric=fabric)

    return form_page(
        request,
        MonitoringForm(*posted(request), instance=load()),
        lambda values: throughput.save_and_check(request.user, load(), values),
        title=f"Monitoring of {fabric}",
        back=reverse("monitoring", args=[pk]),
        intro="An admin adds a Prometheus under Telemetry sources. The usual exporters' counters are found by name.",
        template="triage/monitoring.html",
        monitoring=load(),
    )


@require_POST
def test(request: Request, pk: int) -> HttpResponse:
    throughput.check_throughput(request.user, get_object_or_404(Monitoring, fabric=pk))
    return redirect("monitoring", pk)


def chart(request: Request, pk: int) -> HttpResponse:
    monitoring = get_object_or_404(Monitoring, fabric=pk)
    samples = [TracePoint(*sample) for sample in monitoring.tested_samples]
    label = "Throughput" if monitoring.throughput_query else "Throughput, Gb/s"
    return JsonResponse(msgspec.to_builtins(plain_chart(label, samples)))

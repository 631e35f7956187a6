from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_filters import CharFilter, FilterSet

from drills.telemetry.forms import SilenceForm
from drills.telemetry.models import Alert, Silence
from drills.telemetry.services.alerts import end_alert
from drills.telemetry.services.silences import remove_silence, silence_alert
from fabricops.web.pages import Request, columns, form_page, list_page, posted


class AlertFilter(FilterSet):
    name = CharFilter(lookup_expr="icontains", label="Name")


def alert_list(request: Request) -> HttpResponse:
    path = reverse("api:alert-webhook")
    return list_page(
        request,
        "telemetry/alerts.html",
        AlertFilter(request.GET, Alert.objects.all()),
        columns("name status place provenance starts_at ends_at"),
        silences=Silence.objects.exclude(state=Silence.State.REMOVED).select_related(
            "alertmanager"
        ),
        webhook_url=settings.SITE_URL + path
        if settings.SITE_URL
        else request.build_absolute_uri(path),
    )


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    remove_silence(request.user, get_object_or_404(Silence, pk=pk))
    return redirect("alerts")


def silence(request: Request, pk: int) -> HttpResponse:
    alert = get_object_or_404(Alert, pk=pk)
    return form_page(
        request,
        SilenceForm(*posted(request)),
        lambda values: silence_alert(request.user, alert, **values),
        title=f"Silence {alert}",
        intro=f"It covers alerts of this name that have all these labels: {alert.place[:1000] or 'none'}.",
        button="Silence",
        back=reverse("alerts"),
    )


@require_POST
def end(request: Request, pk: int) -> HttpResponse:
    end_alert(request.user, get_object_or_404(Alert, pk=pk))
    return redirect("alerts")

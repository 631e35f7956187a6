from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.runbooks.forms import ConnectorForm
from drills.runbooks.models import Connector
from drills.runbooks.services.connectors import (
    default_fabrics,
    driver_class,
    request_test,
    save_connector,
)
from drills.runbooks.services.scheduler import request_job_list
from fabricops.accounts.models import Role
from fabricops.common.masking import hidden
from fabricops.web.pages import Request, edit_page


def connector_list(request: Request) -> HttpResponse:
    presets = [
        (driver, preset)
        for driver in settings.ENABLED_DRIVERS
        for preset in driver_class(driver).presets
    ]
    connectors = Connector.objects.select_related("fabric").prefetch_related("fabrics")
    context = {"connectors": connectors, "drivers": settings.ENABLED_DRIVERS}
    return render(request, "runbooks/connectors.html", {**context, "presets": presets})


def edit(request: Request, pk: int | None = None) -> HttpResponse:
    initial: dict[str, object] = {} if pk else {"fabrics": default_fabrics()}
    driver = request.GET.get("driver")
    if driver:
        preset = request.GET.get("preset", "")
        initial |= {
            "driver": driver,
            "name": preset,
            "settings": dict(driver_class(driver).presets.get(preset, {})),
        }
    if pk:
        initial = {"settings": hidden(get_object_or_404(Connector, pk=pk).settings)}
    return edit_page(
        request,
        ConnectorForm,
        pk,
        save_connector,
        role=Role.ADMIN,
        back=reverse("connectors"),
        initial=initial,
        noun="device access",
    )


@require_POST
def test_now(request: Request, name: str) -> HttpResponse:
    request_test(request.user, get_object_or_404(Connector, name=name))
    return redirect("connectors")


@require_POST
def read_jobs(request: Request, name: str) -> HttpResponse:
    connector = get_object_or_404(Connector, name=name)
    request_job_list(request.user, connector)
    messages.info(request, f"The jobs of {connector} are being read. Reload the page in a moment.")
    return redirect("fabric-sources", connector.fabric_id)

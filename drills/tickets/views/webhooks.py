from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.tickets.filters import DeliveryFilter
from drills.tickets.forms import ChannelForm, WebhookForm
from drills.tickets.models import Channel, Delivery, Webhook
from drills.tickets.services import deliveries, notices, webhooks
from fabricops.accounts.models import Role
from fabricops.web.pages import Request, columns, edit_page, form_page, list_page, posted
from fabricops.web.resubmits import shown_once


def overview(request: Request) -> HttpResponse:
    request.user.require(Role.ADMIN)
    return list_page(
        request,
        "tickets/webhooks.html",
        DeliveryFilter(request.GET, deliveries.delivery_log()),
        columns("id destination state tries due_at", action="event.action", at="event.at"),
        webhooks=Webhook.objects.all(),
        channels=Channel.objects.select_related("team"),
        sends_email=settings.SENDS_EMAIL,
    )


def new_webhook(request: Request) -> HttpResponse:
    def create(values: dict[str, Any]) -> HttpResponse:
        return _show_secret(request, webhooks.save_webhook(request.user, Webhook(), values))

    form = WebhookForm(*posted(request))
    return form_page(
        request, form, create, title="New webhook", role=Role.ADMIN, back=reverse("webhooks")
    )


def edit_webhook(request: Request, pk: int) -> HttpResponse:
    return edit_page(
        request, WebhookForm, pk, webhooks.save_webhook, role=Role.ADMIN, back=reverse("webhooks")
    )


def edit_channel(request: Request, pk: int | None = None) -> HttpResponse:
    return edit_page(
        request, ChannelForm, pk, notices.save_channel, role=Role.ADMIN, back=reverse("webhooks")
    )


@require_POST
def rotate(request: Request, pk: int) -> HttpResponse:
    return _show_secret(
        request, webhooks.rotate_secret(request.user, get_object_or_404(Webhook, pk=pk))
    )


def delete(request: Request, pk: int, model: type[Webhook | Channel]) -> HttpResponse:
    destination = get_object_or_404(model, pk=pk)
    return form_page(
        request,
        forms.Form(*posted(request)),
        lambda values: webhooks.delete_destination(request.user, destination),
        title=f"Delete the {destination}?",
        intro="Its delivery log goes with it, and what is still pending is never sent.",
        button="Delete",
        role=Role.ADMIN,
        back=reverse("webhooks"),
    )


@require_POST
def replay(request: Request, pk: int) -> HttpResponse:
    deliveries.replay(request.user, get_object_or_404(Delivery, pk=pk))
    return redirect("webhooks")


def _show_secret(request: Request, webhook: Webhook) -> HttpResponse:
    return shown_once(render(request, "tickets/secret.html", {"webhook": webhook}))

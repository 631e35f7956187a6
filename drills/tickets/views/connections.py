from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from drills.changes.models import Change
from drills.tickets.forms import ConnectionForm, IdentityForm, LinkForm
from drills.tickets.models import Connection, Identity, Ticket
from drills.tickets.services import connections, linking
from fabricops.accounts.models import Role
from fabricops.web.pages import PAGE_SIZE, Request, edit_page, form_page, posted


def connection_list(request: Request) -> HttpResponse:
    context = {
        "connections": Connection.objects.all(),
        "identities": Identity.objects.select_related("connection", "user"),
        "troubled": Ticket.objects.exclude(error="", warning="").select_related(
            "connection", "change"
        )[:PAGE_SIZE],
    }
    return render(request, "tickets/connections.html", context)


def edit_connection(request: Request, pk: int | None = None) -> HttpResponse:
    options = {
        "role": Role.ADMIN,
        "back": reverse("connections"),
        "template": "tickets/connection_form.html",
    }
    return edit_page(request, ConnectionForm, pk, connections.save_connection, **options)


def new_identity(request: Request) -> HttpResponse:
    return edit_page(
        request,
        IdentityForm,
        None,
        connections.save_identity,
        role=Role.ADMIN,
        back=reverse("connections"),
    )


@require_POST
def delete_identity(request: Request, pk: int) -> HttpResponse:
    connections.delete_identity(request.user, get_object_or_404(Identity, pk=pk))
    return redirect("connections")


def link(request: Request, pk: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=pk)
    return form_page(
        request,
        LinkForm(*posted(request), initial={"key": change.external_id}),
        lambda values: linking.link(request.user, change, **values),
        title=f"The ticket of {change}",
        intro="FabricOps will set the ticket's state and window, post milestones to it, and attach the evidence. "
        "A ticket that exists already is first read, and shown to you to confirm.",
        button="Link",
        back=change.get_absolute_url(),
    )


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    return redirect(linking.confirm(request.user, get_object_or_404(Ticket, pk=pk)).change)


@require_POST
def sync(request: Request, pk: int) -> HttpResponse:
    ticket = linking.sync_soon(request.user, get_object_or_404(Ticket, pk=pk))
    messages.info(request, "The ticket is about to be read. Load this page again in a moment.")
    return redirect(ticket.change)


@require_POST
def unlink(request: Request, pk: int) -> HttpResponse:
    ticket = get_object_or_404(Ticket, pk=pk)
    linking.unlink(request.user, ticket)
    return redirect(ticket.change)

"""Giving a change its ticket. Nothing here calls the service: a reconciler does that afterwards."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from drills.changes.models import Change
from drills.changes.services import planning
from drills.changes.services.transitions import recheck_soon
from drills.tickets.models import Connection, Ticket
from drills.tickets.services.history import events_of
from drills.tickets.services.start_checks import objection_now
from fabricops.accounts.models import Role, User
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError, FabricOpsError, ForbiddenError

NAMING_ACTIONS = ("change.created", "change.linked", "change.edited", "change.replanned")


def link(
    actor: User, change: Change, connection: Connection, key: str = "", is_confirmed: bool = False
) -> Ticket:
    """With no key, a ticket is created. `is_confirmed` is for a key that came from the ticket system itself."""
    actor.require(Role.OPERATOR)
    if not connection.is_active:
        raise ConflictError(f"The connection {connection} is off.")
    ticket = Ticket(change=change, connection=connection, key=key.strip().upper())
    ticket.is_confirmed = is_confirmed or not ticket.key
    ticket.clean_fields()
    try:
        with transaction.atomic():
            ticket.save()
            summary = f"Linked {ticket}" if ticket.key else f"Asked for {ticket}"
            record(
                actor, "ticket.linked", change, summary, connection=connection.name, key=ticket.key
            )
            recheck_soon(pk=change.pk)
    except IntegrityError:
        raise ConflictError(
            "This change has a ticket already, or that ticket belongs to another change."
        ) from None
    return ticket


@transaction.atomic
def confirm(actor: User, ticket: Ticket) -> Ticket:
    """Its title has been shown, and it is the right one. From now on it is kept in step."""
    actor.require(Role.OPERATOR)
    if not (ticket.is_confirmed or ticket.read_at):
        raise ConflictError(
            f"{ticket} has not been read yet, so nobody has seen which ticket it is."
        )
    if Ticket.objects.filter(pk=ticket.pk, is_confirmed=False).update(
        is_confirmed=True, due_at=clock.now()
    ):
        record(
            actor,
            "ticket.confirmed",
            ticket.change,
            f"Confirmed {ticket}: {ticket.title}",
            key=ticket.key,
        )
        if ticket.change.external_id != ticket.key:
            planning.link_ticket(actor, ticket.change, ticket.key)
        recheck_soon(pk=ticket.change_id)
    ticket.refresh_from_db()
    return ticket


def confirmed_key(change: Change) -> str:
    return (
        Ticket.objects.filter(change=change, is_confirmed=True)
        .values_list("key", flat=True)
        .first()
        or ""
    )


def unlink(actor: User, ticket: Ticket) -> None:
    """The ticket itself stays as it is, and so do the approvals that were counted."""
    actor.require(Role.OPERATOR)
    objection = objection_now(ticket.change)
    if objection and not actor.is_admin:
        raise ForbiddenError(
            f"{objection} Unlinking it would let the change start, so only an admin may."
        )
    with transaction.atomic():
        summary = f"Unlinked {ticket}" + (f". {objection}" if objection else "")
        record(actor, "ticket.unlinked", ticket.change, summary, key=ticket.key)
        ticket.delete()
        recheck_soon(pk=ticket.change_id)


def sync_soon(actor: User, ticket: Ticket) -> Ticket:
    actor.require(Role.OPERATOR)
    stored = Ticket.objects.filter(pk=ticket.pk)
    stored.exclude(fields_warning="").update(filled_for="")
    stored.update(due_at=clock.now())
    return ticket


def follow_change(event: Event, change: Change) -> None:
    """Wake the change's ticket, or let the automatic connection give it one."""
    if Ticket.objects.filter(change=change).update(due_at=clock.now()) or change.simulated:
        return
    if event.action != "change.submitted" and not (
        change.external_id and event.action in NAMING_ACTIONS
    ):
        return
    connection = Connection.objects.filter(is_automatic=True, is_active=True).first()
    if connection is None or events_of(change).filter(action="ticket.unlinked").exists():
        return
    try:
        link(connection.account, change, connection, change.external_id)
    except (FabricOpsError, ValidationError) as error:
        cause = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
        record(
            None,
            "ticket.not_linked",
            change,
            f"Did not link '{change.external_id}' in {connection}: {cause}",
        )

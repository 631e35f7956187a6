"""A scheduled change request cannot go back to its board, so it is put on hold, or replaced."""

import uuid

from django.db import transaction

from drills.tickets.core.systems.servicenow import CANCELED, NEW, SCHEDULED, ServiceNow
from drills.tickets.models import Ticket
from drills.tickets.services.history import events_of
from drills.tickets.services.syncing.outbound import UNAPPROVED
from drills.tickets.services.syncing.sync_pass import Visit
from fabricops.audit.services import record

# In place of the state last sent. It is stored first, so that FabricOps's own cancelling never cancels the change.
BEING_REPLACED = "being-replaced"
# All that a ticket's row holds of one request.
OF_THE_REQUEST = (
    *(
        "key",
        "create_sent_at",
        "title",
        "objection",
        "read_at",
        "remote_state",
        "sent_state",
        "agreed_window",
    ),
    *(
        "asked_event_id",
        "asked_hash",
        "attached_digest",
        "filled_for",
        "fields_warning",
        "own_fields",
        "own_items",
    ),
)


def hold_while_unapproved(visit: Visit) -> None:
    """Otherwise the board's calendar would show work as scheduled that nobody has approved."""
    system, remote = visit.system, visit.remote
    if not isinstance(system, ServiceNow) or remote.is_on_hold:
        return
    must_hold = (
        remote.state == SCHEDULED
        and visit.change.state in UNAPPROVED
        and events_of(visit.change).filter(action="change.approved").exists()
        and not system.reachable(remote, [NEW])
    )
    if must_hold != remote.has_own_hold:
        with visit.unless_refused("the hold" if must_hold else "to lift the hold"):
            system.set_own_hold(remote, must_hold)
            visit.read()


def give_up_if_outdated(visit: Visit) -> bool:
    """True if the request has been given up, and the ticket has yet to be created again."""
    if visit.ticket.sent_state != BEING_REPLACED and not _is_outdated(visit):
        return False
    visit.save(sent_state=BEING_REPLACED)
    if visit.remote.state == SCHEDULED:
        note = f"Version {visit.change.version} of the plan differs from what was scheduled. It gets a new request."
        with visit.unless_refused(f"to cancel {visit.ticket.key}"):
            visit.system.add_note(visit.remote, note)
            visit.system.move(visit.remote, [CANCELED], "", "")
        visit.read()
    _forget_request(visit)
    return True


def _is_outdated(visit: Visit) -> bool:
    """Only a request that FabricOps created, and never for a window that was moved in the request itself."""
    ticket, submission, system = visit.ticket, visit.submission, visit.system
    if not (
        isinstance(system, ServiceNow) and ticket.create_sent_at and visit.remote.state == SCHEDULED
    ):
        return False
    if (
        submission is None
        or submission.actor_id == visit.connection.account_id
        or not visit.change.is_editable
    ):
        return False
    return ticket.asked_hash not in ("", visit.change.plan_hash) and not system.reachable(
        visit.remote, [NEW]
    )


@transaction.atomic
def _forget_request(visit: Visit) -> None:
    ticket, blank = visit.ticket, Ticket()
    fate = (
        "It is cancelled"
        if visit.remote.state == CANCELED
        else "It could not be cancelled, so cancel it there"
    )
    summary = f"{ticket} was scheduled for an earlier plan, and cannot go back to its board. {fate}. A new one follows"
    record(None, "ticket.replaced", visit.change, summary, key=ticket.key)
    visit.save(reference=uuid.uuid4(), **{name: getattr(blank, name) for name in OF_THE_REQUEST})
    ticket.milestones.all().delete()
    ticket.seen_decisions.all().delete()

"""What a ticket says of its change's start: it is read just before, and the gate judges that reading."""

from collections.abc import Iterator
from typing import Any

from drills.changes.core.readiness import Check, Stage, Status
from drills.changes.models import Change
from drills.changes.services.transitions import recheck_soon
from drills.tickets.core.systems.base import Remote
from drills.tickets.core.workflow import in_minutes, is_in
from drills.tickets.models import Ticket
from drills.tickets.services.connections import system_of
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError
from fabricops.server import restore_hold

Objection = Ticket.Objection
# Five polls. It matters only to a page, which does not wait for the service.
FRESH_S = 300
BEFORE_THE_WORK = ("draft", "changes-requested", "submitted", "approved", "running")


def read_before_start(change: Change) -> None:
    """Call it outside any transaction."""
    ticket = _ticket_of(change)
    if ticket is None or not (ticket.key and ticket.is_confirmed):
        return
    remote = _read(ticket)
    fields: dict[str, Any] = fields_read(ticket, change, remote) if remote else {"read_at": None}
    if fields.get("objection", ticket.objection) != ticket.objection:
        # The reconciler acts on the news.
        fields["due_at"] = clock.now()
        recheck_soon(pk=change.pk)
    Ticket.objects.filter(pk=ticket.pk).update(**fields)


def fields_read(ticket: Ticket, change: Change, remote: Remote) -> dict[str, Any]:
    title = remote.title.replace("\0", "")[:300]
    return {"title": title, "objection": _objection(ticket, change, remote), "read_at": clock.now()}


def ticket_checks(change: Change, stage: Stage) -> Iterator[Check]:
    """Only until the start. No outage of the ticket system holds a run."""
    ticket = _ticket_of(change) if change.is_editable else None
    if ticket is None or not ticket.key:
        return
    is_next = change.state == "approved"
    if not ticket.is_confirmed:
        reason = f"Nobody has confirmed that {ticket} is this change's ticket."
        remedy = "Confirm it or unlink it, under Ticket and record."
        yield Check("ticket", "unknown" if is_next else "note", reason, remedy, overridable=False)
        return
    if is_next:
        yield from _checks_of_reading(ticket, change, stage)


def objection_now(change: Change) -> str:
    """Why its confirmed ticket would stop its start, read afresh; or empty. Call it outside any transaction."""
    if not change.is_editable:
        return ""
    read_before_start(change)
    ticket = _ticket_of(change)
    if ticket is None or not (ticket.key and ticket.is_confirmed):
        return ""
    return " ".join(
        check.reason for check in _checks_of_reading(ticket, change, "start") if check.blocks
    )


def _checks_of_reading(ticket: Ticket, change: Change, stage: Stage) -> Iterator[Check]:
    if ticket.objection:
        is_unclear = ticket.objection == Objection.OTHER_STATE
        remedy = (
            "Move it on, or add that state to the connection's mapping."
            if is_unclear
            else "Settle that there."
        )
        reason = f"{ticket} {ticket.get_objection_display()}."
        yield Check(
            "ticket",
            "unknown" if is_unclear else "no-go",
            reason,
            remedy,
            facts=(ticket.key, ticket.objection),
        )
    if stage == "approve":
        return
    if ticket.read_at is None or clock.seconds_since(ticket.read_at) > FRESH_S:
        may_go_unread = change.simulated or change.kind == Change.Kind.EMERGENCY
        status: Status = "note" if may_go_unread else "unknown"
        reason = f"{ticket} could not be read, and may be cancelled or on hold."
        yield Check(
            "ticket",
            status,
            reason,
            "Choose Read it now, and see the connection's page if that fails.",
            facts=(ticket.key, "unread"),
        )
    elif not ticket.objection:
        yield Check("ticket", "go", f"Nothing in {ticket} stands against it.")


def _ticket_of(change: Change) -> Ticket | None:
    return Ticket.objects.select_related("connection").filter(change=change).first()


def _read(ticket: Ticket) -> Remote | None:
    connection = ticket.connection
    if not connection.is_active or connection.rests_until > clock.now() or restore_hold.is_held():
        return None
    try:
        return system_of(connection).read(ticket.key)
    except FabricOpsError:
        return None


def _objection(ticket: Ticket, change: Change, remote: Remote) -> str:
    names, defaults = ticket.connection.state_map, ticket.connection.default_states
    if remote.is_rejected:
        return Objection.REJECTED
    if is_in(remote.state, names["cancelled"]):
        return Objection.CANCELLED
    if remote.is_on_hold:
        return Objection.ON_HOLD
    # A state that is mapped to nothing, so as not to be sent, is still expected under its usual name.
    if not any(is_in(remote.state, names[state] or defaults[state]) for state in BEFORE_THE_WORK):
        return Objection.OTHER_STATE
    known_windows = ("", ticket.agreed_window, in_minutes((change.window_start, change.window_end)))
    return "" if in_minutes(remote.window) in known_windows else Objection.MOVED

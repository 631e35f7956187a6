"""Bringing a ticket and its change into step. Each pass reads the ticket afresh, and may be repeated."""

import logging
from contextlib import suppress

from django.db import transaction

from drills.tickets.core.sending import SendError
from drills.tickets.models import Connection, Ticket
from drills.tickets.services.history import ENDED
from drills.tickets.services.syncing import fields, inbound, outbound, replacing
from drills.tickets.services.syncing.sync_pass import LEASE_S, LeaseLostError, Visit
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import FabricOpsError
from fabricops.server import due_work

logger = logging.getLogger(__name__)

POLL_S = 60
FIRST_RETRY_S = 5
WAITS_S = due_work.doubling(FIRST_RETRY_S, 600)


def sync_due_tickets() -> None:
    now = clock.now()
    ready = Ticket.objects.filter(due_at__lte=now, connection__rests_until__lte=now)
    ready = ready.filter(connection__is_active=True).select_related("connection__account")
    for held in due_work.claim_due(ready, LEASE_S, "leased_until"):
        # A new `due_at`, by which the visit can tell whether anyone asks for another meanwhile.
        if held.save(due_at=held.row.leased_until):
            with suppress(LeaseLostError):
                _visit(Visit(held))


def _visit(visit: Visit) -> None:
    try:
        _sync(visit)
    except FabricOpsError as error:
        _note_failure(visit, error)
    except LeaseLostError:
        logger.warning(
            "The ticket of change %s was unlinked or taken over meanwhile", visit.ticket.change_id
        )
    except Exception:
        logger.exception(
            "The ticket of change %s could not be synchronised", visit.ticket.change_id
        )
        _note_failure(
            visit, FabricOpsError("Something unexpected went wrong; the server's log says what.")
        )
    else:
        _note_success(visit)


def _sync(visit: Visit) -> None:
    outbound.ensure_ticket(visit)
    visit.read()
    if not visit.ticket.is_confirmed:
        visit.save(remote_state=visit.remote.state)
        return
    if replacing.give_up_if_outdated(visit):
        outbound.ensure_ticket(visit)
        visit.read()
    outbound.name_ticket(visit)
    fields.note_defaults(visit)
    inbound.agree_on_window(visit)
    inbound.take_decisions(visit)
    inbound.take_cancellation(visit)
    outbound.attach_evidence(visit)
    fields.fill_fields(visit)
    outbound.post_milestones(visit)
    inbound.start_listening(visit)
    replacing.hold_while_unapproved(visit)
    outbound.send_state(visit)


@transaction.atomic
def _note_success(visit: Visit) -> None:
    ticket = visit.ticket
    if ticket.failing_since:
        record(None, "ticket.recovered", visit.change, f"{ticket} is in touch again")
    warning = "\n".join(filter(None, [*visit.warnings, ticket.fields_warning]))
    visit.save(synced_at=clock.now(), error="", failing_since=None, failures=0, warning=warning)
    visit.release(None if visit.change.state in ENDED else POLL_S)


@transaction.atomic
def _note_failure(visit: Visit, error: FabricOpsError) -> None:
    ticket, wait_s = visit.ticket, 0.0
    if isinstance(error, SendError) and (
        error.status is None or error.status == 429 or error.status >= 500
    ):
        wait_s = max(error.wait_s, FIRST_RETRY_S)
        Connection.objects.filter(pk=ticket.connection_id).update(rests_until=clock.after(wait_s))
    if ticket.failing_since is None:
        record(None, "ticket.failing", visit.change, f"Cannot keep {ticket} in step: {error}")
    backoff_s = due_work.backoff_s(WAITS_S, ticket.failures + 1)
    visit.save(
        error=str(error),
        failing_since=ticket.failing_since or clock.now(),
        failures=ticket.failures + 1,
    )
    visit.release(max(wait_s, backoff_s))

"""Creating a change's ticket, and putting its milestones, evidence and state there."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from drills.changes.services import planning
from drills.tickets.core.sending import SendError
from drills.tickets.core.workflow import ASK_AGAIN, alternatives, is_in, states_to_send
from drills.tickets.models import Ticket
from drills.tickets.models.tickets import validate_key
from drills.tickets.services.bundles import current_bundle, report_of
from drills.tickets.services.history import RECORDED, events_of
from drills.tickets.services.syncing.fields import fill_fields
from drills.tickets.services.syncing.plan_texts import mark, plan_note
from drills.tickets.services.syncing.sync_pass import Visit
from fabricops.audit.models import Event
from fabricops.audit.services import record
from fabricops.common import clock
from fabricops.common.errors import ConflictError
from fabricops.web.templatetags.display import when

MILESTONES = (
    "change.reviewed",
    "change.approved",
    "change.approval_lapsed",
    "change.risk_raised",
    "change.rechecked",
    "change.overridden",
    "change.started",
    "change.stood_down",
    "run.abort_requested",
    "run.abort_explained",
    "run.rollback_failed",
    "run.rollback_acknowledged",
    "action.restored",
    "run.finished_again",
    "change.finished",
    "drill.judged",
    "change.closed",
    "change.cancelled",
    "bundle.made",
    "ticket.decision_refused",
    "ticket.replaced",
    "ticket.window_refused",
)
# Jira takes 32,767 characters in a comment.
LONGEST_NOTE = 20_000
UNAPPROVED = ("draft", "changes-requested", "submitted")


# Creating a ticket at most once.


def ensure_ticket(visit: Visit) -> None:
    ticket = visit.ticket
    if ticket.key:
        return
    reference = f"fabricops-{ticket.reference.hex}"
    key = visit.system.find(reference) or _create(visit, reference)
    try:
        validate_key(key)
        with transaction.atomic():
            visit.save(key=key)
            record(None, "ticket.created", visit.change, f"Created {ticket}", key=key)
    except (ValidationError, IntegrityError) as error:
        raise ConflictError(
            f"The new ticket's key, {key[:100]!r}, is malformed or another change's."
        ) from error


def name_ticket(visit: Visit) -> None:
    """Once the ticket has been read for the first time, the change can be looked up by it."""
    if not visit.ticket.remote_state and visit.change.external_id != visit.ticket.key:
        planning.link_ticket(visit.connection.account, visit.change, visit.ticket.key)


def _create(visit: Visit, reference: str) -> str:
    change = visit.change
    if visit.ticket.create_sent_at:
        # A search can lag behind a write for any length of time, so its silence proves nothing.
        raise ConflictError(
            f"The request to create the ticket got no clear answer, and no ticket with {reference} shows yet. "
            "FabricOps keeps looking. If you are sure that there is none, unlink it and create it again."
        )
    title = f"{'[simulated] ' if change.simulated else ''}{change.title}"
    link = f"{settings.SITE_URL}{change.get_absolute_url()}"
    description = f"FabricOps change {change.pk} on {change.fabric}: {link}\nThe notes give each plan to approve."
    visit.save(create_sent_at=clock.now())
    try:
        return visit.system.create(reference, title, description, change.kind)
    except SendError as error:
        if error.had_no_effect:
            visit.save(create_sent_at=None)
        raise


# What the change puts in its ticket: milestones, evidence and its state.


def attach_evidence(visit: Visit) -> None:
    if visit.change.state not in RECORDED:
        return
    bundle, system = current_bundle(visit.change), visit.system
    if bundle.digest == visit.ticket.attached_digest:
        return
    with visit.unless_refused("the evidence"):
        system.attach(visit.remote, f"{bundle.stem}.zip", bytes(bundle.content), "application/zip")
        system.attach(visit.remote, f"{bundle.stem}.html", report_of(bundle), "text/html")
        with transaction.atomic():
            visit.save(attached_digest=bundle.digest)
            record(
                None,
                "ticket.attached",
                visit.change,
                f"Attached {bundle} to {visit.ticket}",
                digest=bundle.digest,
            )


def post_milestones(visit: Visit) -> None:
    _add_milestones(visit)
    for milestone in visit.ticket.milestones.filter(is_posted=False):
        stored, tag = visit.ticket.milestones.filter(pk=milestone.pk), str(milestone)
        visit.save()
        if not (milestone.was_tried and visit.system.has_note(visit.remote, tag)):
            stored.update(was_tried=True)
            visit.system.add_note(visit.remote, f"{milestone.text}\n{tag}")
        stored.update(is_posted=True)


def send_state(visit: Visit) -> None:
    state = visit.change.state
    names = visit.connection.states_for(visit.remote.type, visit.change.outcome)
    path = states_to_send(visit.ticket.sent_state, state)
    if state == "approved" and _is_set_aside(visit.ticket):
        path = []
    if visit.ticket.sent_state != ASK_AGAIN:
        # The ticket's own workflow may have gone part of the way.
        reached = [
            index for index, step in enumerate(path) if is_in(visit.remote.state, names[step])
        ]
        path = path[max(reached, default=0) :]
    for step in path:
        if names[step] and not is_in(visit.remote.state, names[step]):
            _move(visit, step, names[step])
        if not names[step] or is_in(visit.remote.state, names[step]):
            visit.save(sent_state=step, remote_state=visit.remote.state)
            if step == "draft" and visit.ticket.fields_warning:
                # What was locked may be open again.
                visit.save(filled_for="")
                fill_fields(visit)
    # Between two starts the ticket stays where the first left it.
    step = "running" if (visit.ticket.sent_state, state) == ("running", "approved") else state
    if names[step] and not is_in(visit.remote.state, f"{names[step]}|{names[state]}"):
        visit.warnings.append(_out_of_step(visit, names))
    elif visit.remote.is_closed_as_success and visit.change.outcome not in ("", "success"):
        visit.warnings.append(
            f"The change was closed as {visit.change.outcome}, and the ticket as successful."
        )


def _out_of_step(visit: Visit, names: dict[str, str]) -> str:
    change, connection, remote = visit.change, visit.connection, visit.remote
    found, wanted = connection.in_words(remote.state), connection.in_words(names[change.state])
    state = f"closed as {change.outcome}" if change.state == "closed" else change.state
    warning = f"The change is {state}, and the ticket's state is {found}, not {wanted}."
    if (
        connection.is_servicenow
        and change.state in UNAPPROVED
        and is_in(remote.state, names["approved"])
    ):
        held = ", so FabricOps has put the ticket on hold" if remote.has_own_hold else ""
        return (
            f"{warning} ServiceNow does not go back from {found} to ask for approval{held}. "
            "Have the plan approved here, or unlink the ticket and create another."
        )
    if change.state == "closed" and not connection.is_servicenow:
        return f"{warning} If the workflow has no such status, name another in the connection's states."
    return warning


def _is_set_aside(ticket: Ticket) -> bool:
    """Moving it on would undo what a person did. A new ticket's first state is nobody's doing."""
    is_new = ticket.sent_state == "draft" and ticket.objection == Ticket.Objection.OTHER_STATE
    return ticket.objection not in ("", Ticket.Objection.MOVED) and not is_new


def _move(visit: Visit, step: str, names: str) -> None:
    change = visit.change
    outcome = change.outcome if step == "closed" else ""
    note = f"{mark(change)}Closed as {outcome}. {change.closing_note} Evidence digest: {visit.ticket.attached_digest}"
    with visit.unless_refused(f"the state {visit.connection.in_words(names)}"):
        visit.system.move(visit.remote, alternatives(names), outcome, note)
        visit.read()


@transaction.atomic
def _add_milestones(visit: Visit) -> None:
    visit.save()
    change, ticket = visit.change, visit.ticket
    new = events_of(change).exclude(pk__in=ticket.milestones.values("event"))
    texts = {event: _describe(event) for event in new.filter(action__in=MILESTONES)}
    posted = ticket.milestones.filter(event__action="change.submitted").last()
    if posted:
        edits = events_of(change).filter(action="change.edited", pk__gt=posted.event_id)
        for event in new.filter(pk__in=list(edits.values_list("pk", flat=True)[:1])):
            texts[event] = f"{_describe(event)} The plan that was posted here is withdrawn."
    if visit.submission and new.filter(pk=visit.submission.pk).exists():
        texts[visit.submission] = plan_note(change)
    for event, text in texts.items():
        ticket.milestones.create(event=event, text=mark(change) + text[:LONGEST_NOTE])


def _describe(event: Event) -> str:
    return f"{when(event.at, 's')}, {event.actor_name or 'FabricOps'}: {event.summary}"

"""Putting a submitted plan into the ticket's fields. What a person wrote there stays."""

import hashlib

from drills.tickets.core.systems.base import Value
from drills.tickets.core.workflow import ITEMS, RISK, is_in, understates
from drills.tickets.services.syncing import plan_texts
from drills.tickets.services.syncing.sync_pass import Visit
from fabricops.common.hostlists import fold_hosts

# Each is a request to ServiceNow.
MOST_ITEMS = 200
# In place of a digest: a write is on its way, so whatever the field holds next is FabricOps's.
BEING_WRITTEN = ""


def note_defaults(visit: Visit) -> None:
    """What a ticket holds when it has just been created is nobody's writing, and may be replaced."""
    if visit.ticket.create_sent_at and not visit.ticket.remote_state:
        with visit.unless_refused("to show its fields"):
            shown = visit.system.read_fields(
                visit.remote, list(visit.connection.field_map.values())
            )
            visit.save(own_fields={field: _digest(text) for field, text in shown.items() if text})


def fill_fields(visit: Visit) -> None:
    """Once for each plan, risk and mapping. What did not go in shows until the next time."""
    change, connection = visit.change, visit.connection
    ends = "|".join(
        connection.state_map[state] for state in ("closed", "partial", "failed", "cancelled")
    )
    if visit.submission is None or is_in(visit.remote.state, ends):
        return
    filling = _digest(
        repr(
            [
                change.version,
                change.plan_hash,
                change.risk,
                connection.field_map,
                connection.risk_map,
            ]
        )
    )
    if filling == visit.ticket.filled_for:
        return
    problems: list[str] = []
    with visit.unless_refused("the plan's fields", problems):
        _fill(visit, problems)
    visit.save(filled_for=filling, fields_warning="\n".join(problems))


def _fill(visit: Visit, problems: list[str]) -> None:
    change, connection = visit.change, visit.connection
    fields = connection.field_map
    shown = visit.system.read_fields(visit.remote, list(fields.values()))
    for part, field in fields.items():
        # Few Jira projects have all the usual fields.
        if field not in shown and (connection.is_servicenow or part in connection.plan_fields):
            problems.append(f"The ticket has no field {field} that this account may write.")
    fields = {part: field for part, field in fields.items() if field in shown}

    values: dict[str, Value] = {**plan_texts.field_texts(change)}
    if connection.risk_map.get(change.risk):
        values[RISK] = connection.risk_map[change.risk]
    if ITEMS in fields:
        with visit.unless_refused("the configuration items", problems):
            values[ITEMS] = _list_items(visit, problems)

    writable = {}
    for part, field in fields.items():
        if part not in values:
            continue
        if _may_replace(visit, part, field, shown[field]):
            writable[part] = field
        elif field in visit.ticket.own_fields and part not in (RISK, ITEMS):
            problems.append(
                f"Someone edited {field} in the ticket, so it was left as it is. "
                f"To put version {change.version} there, empty it and choose Read it now."
            )
    if writable:
        _write(visit, writable, values, problems)


def _may_replace(visit: Visit, part: str, field: str, shown: str) -> bool:
    if not shown or visit.ticket.own_fields.get(field) in (BEING_WRITTEN, _digest(shown)):
        return True
    return part == RISK and understates(shown, visit.change.risk, visit.connection.risk_map)


def _write(
    visit: Visit, fields: dict[str, str], values: dict[str, Value], problems: list[str]
) -> None:
    ticket, system = visit.ticket, visit.system
    visit.save(own_fields=ticket.own_fields | dict.fromkeys(fields.values(), BEING_WRITTEN))
    refusals: list[str] = []
    # Apart, because ServiceNow locks the configuration item once the request has left New.
    for parts in (
        [part for part in fields if part != ITEMS],
        [part for part in fields if part == ITEMS],
    ):
        batch = {fields[part]: values[part] for part in parts}
        if batch:
            with visit.unless_refused(", ".join(batch), refusals):
                refusals.extend(system.write_fields(visit.remote, batch))
    shown = system.read_fields(visit.remote, list(fields.values()))
    visit.save(
        own_fields=ticket.own_fields
        | {field: _digest(shown.get(field, "")) for field in fields.values()}
    )
    # ServiceNow answers 200 though it drops a field.
    lost = [
        field
        for part, field in fields.items()
        if not _shows(visit, part, values[part], shown.get(field, ""))
    ]
    problems.extend(
        refusals or [f"The ticket did not keep what was written to {field}." for field in lost]
    )


def _shows(visit: Visit, part: str, value: Value, shown: str) -> bool:
    if part == ITEMS:
        return bool(shown) == bool(value)
    if part == RISK:
        return shown.lower() == str(value).lower()
    return plan_texts.field_heading(visit.change) in shown


def _list_items(visit: Visit, problems: list[str]) -> list[str]:
    """Returns them as the service knows them."""
    names = plan_texts.configuration_items(visit.change)
    if len(names) > MOST_ITEMS:
        problems.append(
            f"Only the first {MOST_ITEMS} of {len(names)} devices are listed as configuration items."
        )
        names = names[:MOST_ITEMS]
    found = visit.system.find_items(names)
    missing = [name for name in names if name not in found]
    if missing:
        problems.append(
            f"The CMDB has no configuration item, or several, named {fold_hosts(missing)}."
        )
    items = list(found.values())
    dropped = [item for item in visit.ticket.own_items if item not in items]
    visit.save(own_items=items + dropped)
    visit.system.list_affected(visit.remote, items, dropped)
    visit.save(own_items=items)
    return items


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

"""ServiceNow's change requests, through the Table and Attachment APIs. Raw dates there are UTC."""

import re
from collections import Counter
from datetime import UTC, datetime

import msgspec

from drills.tickets.core.sending import SendError
from drills.tickets.core.systems.base import (
    Decision,
    Remote,
    TicketSystem,
    Value,
    Window,
    pages,
    parsed,
)

NEW, ASSESS, AUTHORIZE, SCHEDULED, IMPLEMENT, REVIEW, CLOSED, CANCELED = (
    "-5",
    "-4",
    "-3",
    "-2",
    "-1",
    "0",
    "3",
    "4",
)
NAMES = {
    NEW: "New",
    ASSESS: "Assess",
    AUTHORIZE: "Authorize",
    SCHEDULED: "Scheduled",
    IMPLEMENT: "Implement",
    REVIEW: "Review",
    CLOSED: "Closed",
    CANCELED: "Canceled",
}
NUMBERS = {name.lower(): number for number, name in NAMES.items()}

ONCE_AUTHORIZED = {
    SCHEDULED: (IMPLEMENT, CANCELED),
    IMPLEMENT: (REVIEW, CANCELED),
    REVIEW: (CLOSED,),
}
MOVES_BY_TYPE: dict[str, dict[str, tuple[str, ...]]] = {
    "normal": {
        NEW: (ASSESS, CANCELED),
        ASSESS: (NEW, AUTHORIZE, SCHEDULED, CANCELED),
        AUTHORIZE: (NEW, SCHEDULED, CANCELED),
        **ONCE_AUTHORIZED,
    },
    "emergency": {
        NEW: (AUTHORIZE, CANCELED),
        AUTHORIZE: (NEW, SCHEDULED, CANCELED),
        **ONCE_AUTHORIZED,
    },
    "standard": {NEW: (SCHEDULED, CANCELED), **ONCE_AUTHORIZED},
}

CHANGES = "/api/now/table/change_request"
APPROVALS = "/api/now/table/sysapproval_approver"
ATTACHMENTS = "/api/now/attachment"
ITEMS = "/api/now/table/cmdb_ci"
AFFECTED_ITEMS = "/api/now/table/task_ci"
CHANGE_API = "/api/sn_chg_rest/change"
PAGE_SIZE = 100
NAMES_A_QUERY = 40
# A query takes these for its own syntax, or for a script.
UNSEARCHABLE = re.compile(r"[,^]|javascript:", re.IGNORECASE)
TIME_FORMAT = "%Y-%m-%d %H:%M:%S"
CLOSE_CODES = {
    "success": "successful",
    "unproved": "successful_issues",
    "partial": "successful_issues",
}
# By this reason FabricOps knows its own hold.
OWN_HOLD = (
    "The plan has lost its approval in FabricOps, which lifts this hold once it is approved again. "
    "To keep the hold, write another reason here."
)

Row = dict[str, str | None]


# ServiceNow's states, and the moves between them that each type of change request allows as it is
# shipped.


def may_move(ticket_type: str, state: str, wanted: str) -> bool:
    """A site's own type or state is for its instance to judge."""
    if ticket_type not in MOVES_BY_TYPE or state not in NAMES or wanted not in NAMES:
        return True
    return wanted in MOVES_BY_TYPE[ticket_type].get(state, ())


class One(msgspec.Struct):
    result: Row


class Many(msgspec.Struct):
    result: list[Row]


class Offer(msgspec.Struct):
    available_states: list[str] = []


class NextStates(msgspec.Struct):
    result: Offer


class ServiceNow(TicketSystem):
    @property
    def window_fields(self) -> tuple[str, str]:
        return self.site.start_field or "start_date", self.site.end_field or "end_date"

    def find(self, reference: str) -> str | None:
        return next(
            (row["number"] for row in self._rows(CHANGES, "correlation_id", reference, "number")),
            None,
        )

    def create(self, reference: str, title: str, description: str, kind: str) -> str:
        fields = {
            "correlation_id": reference,
            "short_description": title[:160],
            "description": description,
        }
        fields |= {
            "type": "emergency" if kind == "emergency" else "normal",
            "assignment_group": self.site.project,
        }
        response = self.call("POST", CHANGES, params={"sysparm_fields": "number"}, json=fields)
        return parsed(response, One).result.get("number") or ""

    def read(self, key: str) -> Remote:
        fields = (
            "sys_id",
            "short_description",
            "state",
            "type",
            "approval",
            "on_hold",
            "on_hold_reason",
            "close_code",
            *self.window_fields,
        )
        rows = self._rows(CHANGES, "number", key, *fields)
        if len(rows) != 1 or not rows[0]["sys_id"].isalnum():
            raise SendError(
                f"ServiceNow shows this account {len(rows) or 'no'} change requests numbered {key}."
            )
        row = rows[0]
        start, end = (_read_time(row[name]) for name in self.window_fields)
        is_held, is_own = row["on_hold"] == "true", row["on_hold_reason"] == OWN_HOLD
        return Remote(
            row["sys_id"],
            key,
            row["state"],
            (start, end),
            is_approved=row["approval"] == "approved",
            is_on_hold=is_held and not is_own,
            has_own_hold=is_held and is_own,
            is_rejected=row["approval"] == "rejected",
            title=row["short_description"],
            type=row["type"],
            is_closed_as_success=(row["state"], row["close_code"])
            == (CLOSED, CLOSE_CODES["success"]),
        )

    def decisions(self, ticket: Remote) -> list[Decision]:
        fields = ("sys_id", "state", "approver.user_name", "sys_updated_by")
        return [_decision(row) for row in self._rows(APPROVALS, "sysapproval", ticket.id, *fields)]

    def set_window(self, ticket: Remote, window: Window) -> None:
        texts = [
            moment.astimezone(UTC).strftime(TIME_FORMAT) if moment else "" for moment in window
        ]
        self._update(ticket, dict(zip(self.window_fields, texts, strict=True)))

    def move(self, ticket: Remote, states: list[str], outcome: str, note: str) -> None:
        allowed = self.reachable(ticket, states)
        if not allowed:
            return
        closing = (
            {"close_code": CLOSE_CODES.get(outcome, "unsuccessful"), "close_notes": note}
            if outcome
            else {}
        )
        self._update(ticket, {"state": allowed[0], **closing})

    def set_own_hold(self, ticket: Remote, is_held: bool) -> None:
        reason = OWN_HOLD if is_held else ""
        self._update(ticket, {"on_hold": str(is_held).lower(), "on_hold_reason": reason})

    def reachable(self, ticket: Remote, states: list[str]) -> list[str]:
        """Those of the states that the ticket can move to."""
        allowed = [state for state in states if may_move(ticket.type, ticket.state, state)]
        if allowed:
            return allowed
        offered = self._offered_states(ticket)
        return [state for state in states if state in offered]

    def read_fields(self, ticket: Remote, fields: list[str]) -> dict[str, str]:
        query = {
            "sysparm_fields": ",".join(["sys_id", *fields]),
            "sysparm_exclude_reference_link": "true",
        }
        row = parsed(self.call("GET", f"{CHANGES}/{ticket.id}", params=query), One).result
        return {field: row[field] or "" for field in fields if field in row}

    def write_fields(self, ticket: Remote, values: dict[str, Value]) -> list[str]:
        # A reference holds one item. The others are in the list of those affected.
        texts = {
            field: value if isinstance(value, str) else next(iter(value), "")
            for field, value in values.items()
        }
        self._update(ticket, texts)
        return []

    def find_items(self, names: list[str]) -> dict[str, str]:
        searchable = [name for name in names if not UNSEARCHABLE.search(name)]
        by_id: dict[str, str] = {}
        for start in range(0, len(searchable), NAMES_A_QUERY):
            batch = ",".join(searchable[start : start + NAMES_A_QUERY])
            by_id |= {
                row["sys_id"]: row["name"].lower()
                for row in self._query(ITEMS, f"nameIN{batch}", "sys_id", "name")
            }
        counts = Counter(by_id.values())
        ids = {name: sys_id for sys_id, name in by_id.items() if counts[name] == 1}
        return {name: ids[name.lower()] for name in names if name.lower() in ids}

    def list_affected(self, ticket: Remote, items: list[str], dropped: list[str]) -> None:
        rows = self._rows(AFFECTED_ITEMS, "task", ticket.id, "sys_id", "ci_item")
        listed = {row["ci_item"] for row in rows}
        for item in items:
            if item not in listed:
                self.call("POST", AFFECTED_ITEMS, json={"task": ticket.id, "ci_item": item})
        for row in rows:
            if row["ci_item"] in dropped and row["sys_id"].isalnum():
                self.call("DELETE", f"{AFFECTED_ITEMS}/{row['sys_id']}")

    def add_note(self, ticket: Remote, text: str) -> None:
        # A journal shows what follows [code] as HTML.
        self._update(ticket, {"work_notes": text.replace("[", "(").replace("]", ")")})

    def has_note(self, ticket: Remote, tag: str) -> bool:
        # A journal's raw value is empty.
        query = {"sysparm_fields": "work_notes", "sysparm_display_value": "true"}
        row = parsed(self.call("GET", f"{CHANGES}/{ticket.id}", params=query), One).result
        return tag in (row.get("work_notes") or "")

    def attach(self, ticket: Remote, filename: str, content: bytes, content_type: str) -> None:
        if all(
            row["file_name"] != filename
            for row in self._rows(ATTACHMENTS, "table_sys_id", ticket.id, "file_name")
        ):
            query = {
                "table_name": "change_request",
                "table_sys_id": ticket.id,
                "file_name": filename,
            }
            headers = {"Content-Type": content_type}
            self.call("POST", f"{ATTACHMENTS}/file", params=query, content=content, headers=headers)

    def _offered_states(self, ticket: Remote) -> list[str]:
        """An instance's own change model may allow more than the shipped one."""
        try:
            return parsed(
                self.call("GET", f"{CHANGE_API}/{ticket.id}/nextstates"), NextStates
            ).result.available_states
        except SendError as error:
            if error.status in (400, 403, 404):
                return []
            raise

    def _update(self, ticket: Remote, fields: dict[str, str]) -> None:
        self.call(
            "PATCH", f"{CHANGES}/{ticket.id}", params={"sysparm_fields": "sys_id"}, json=fields
        )

    def _rows(self, path: str, field: str, value: str, *wanted: str) -> list[dict[str, str]]:
        """ServiceNow ignores a condition that it cannot apply, so each row is checked here."""
        if "^" in value:
            raise SendError(f"'{value}' cannot be looked up.", had_no_effect=True)
        return [
            row
            for row in self._query(path, f"{field}={value}", field, *wanted)
            if row[field] == value
        ]

    def _query(self, path: str, condition: str, *wanted: str) -> list[dict[str, str]]:
        query = {
            "sysparm_query": f"{condition}^ORDERBYsys_id",
            "sysparm_fields": ",".join(wanted),
            "sysparm_exclude_reference_link": "true",
            "sysparm_limit": PAGE_SIZE,
        }
        found = []
        for page in pages():
            response = self.call("GET", path, params={**query, "sysparm_offset": page * PAGE_SIZE})
            found += [
                {name: row.get(name) or "" for name in wanted}
                for row in parsed(response, Many).result
            ]
            # Access control comes after the limit, so a short page is not the end.
            if "next" not in response.links:
                break
        return found


def _decision(row: dict[str, str]) -> Decision:
    person, editor = row["approver.user_name"], row["sys_updated_by"]
    entered_by = "" if editor == person else editor or "someone unknown"
    if row["state"] in ("approved", "rejected"):
        return Decision(
            row["sys_id"], "approve" if row["state"] == "approved" else "reject", person, entered_by
        )
    return Decision(row["sys_id"], "open", person)


def _read_time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, TIME_FORMAT).replace(tzinfo=UTC) if text else None
    except ValueError:
        raise SendError(f"'{text[:40]}' in the ticket's window is no time.") from None

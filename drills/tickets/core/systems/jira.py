"""Jira Data Center and Jira Cloud. An approval is a person's move of the issue into the approved status."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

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
from drills.tickets.core.systems.jira_fields import EditScreen, as_text, encode
from drills.tickets.core.workflow import is_in
from fabricops.common.errors import InputError

PAGE_SIZE = 100
# Jira has no hold of its own. A status of another name, which no mapping knows, stops a start too.
ON_HOLD = "On hold"


class JiraObject(msgspec.Struct, rename="camel"):
    name: str = ""
    account_id: str = ""
    filename: str = ""


class Item(msgspec.Struct, rename="camel"):
    field: str
    to_string: str | None = None


class History(msgspec.Struct):
    id: str
    items: list[Item]
    author: JiraObject | None = None


class Transition(msgspec.Struct):
    id: str
    to: JiraObject


class Fields(msgspec.Struct):
    status: JiraObject = msgspec.field(default_factory=JiraObject)
    summary: str | None = None
    labels: list[str] = []
    attachment: list[JiraObject] = []


class Changelog(msgspec.Struct):
    histories: list[History] = []


class JiraIssue(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"\A[0-9]+\Z")]
    key: str
    fields: Fields = msgspec.field(default_factory=Fields)
    changelog: Changelog | None = None


class Values(msgspec.Struct):
    fields: dict[str, Any] = {}


class Listing(msgspec.Struct, rename="camel"):
    """Each route fills one of the lists."""

    issues: list[JiraIssue] = []
    values: list[History] = []
    transitions: list[Transition] = []
    comments: list[dict[str, Any]] = []
    total: int = 0
    next_page_token: str | None = None


class JiraDataCenter(TicketSystem):
    approves_singly = True
    base = "/rest/api/2"

    def find(self, reference: str) -> str | None:
        issues = self._search(f'project = "{self.site.project}" AND labels = "{reference}"')
        return next((issue.key for issue in issues if reference in issue.fields.labels), None)

    def create(self, reference: str, title: str, description: str, kind: str) -> str:
        fields = {
            "project": {"key": self.site.project},
            "issuetype": {"name": self.site.issue_type or "Change"},
            "summary": " ".join(title.split()),
            "description": self._rich(description),
            "labels": [reference],
        }
        return parsed(
            self.call("POST", f"{self.base}/issue", json={"fields": fields}), JiraIssue
        ).key

    def read(self, key: str) -> Remote:
        names = [self.site.start_field, self.site.end_field]
        response = self.call(
            "GET",
            f"{self.base}/issue/{key}",
            params={"fields": ",".join(["status", "summary", *filter(None, names)])},
        )
        issue, fields = parsed(response, JiraIssue), parsed(response, dict).get("fields", {})
        start, end = (_read_time(fields.get(name)) for name in names)
        status = issue.fields.status.name
        return Remote(
            issue.id,
            key,
            status,
            (start, end),
            is_approved=is_in(status, self.site.states["approved"]),
            is_on_hold=is_in(status, ON_HOLD),
            is_rejected=is_in(status, self.site.states["rejected"]),
            title=issue.fields.summary or "",
        )

    def decisions(self, ticket: Remote) -> list[Decision]:
        """Only the latest move stands: an approval that the issue was moved back from is gone."""
        moves = [
            (entry, item.to_string or "")
            for entry in sorted(self._history(ticket), key=lambda entry: entry.id.zfill(20))
            for item in entry.items
            if item.field == "status"
        ]
        if not moves:
            return []
        entry, status = moves[-1]
        person = (entry.author.account_id or entry.author.name) if entry.author else ""
        if is_in(status, self.site.states["approved"]):
            return [Decision(entry.id, "approve", person)]
        return (
            [Decision(entry.id, "reject", person)]
            if is_in(status, self.site.states["rejected"])
            else []
        )

    def set_window(self, ticket: Remote, window: Window) -> None:
        if self.site.start_field:
            texts = [
                moment and moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.000+0000")
                for moment in window
            ]
            fields = dict(zip((self.site.start_field, self.site.end_field), texts, strict=True))
            self.call("PUT", self._path(ticket), json={"fields": fields})

    def move(self, ticket: Remote, states: list[str], outcome: str, note: str) -> None:
        # A later name may be a status that only a person should choose.
        path, status = self._path(ticket, "/transitions"), states[0]
        for transition in self._list(path).transitions:
            if transition.to.name.lower() == status.lower():
                self.call("POST", path, json={"transition": {"id": transition.id}})
                return

    def read_fields(self, ticket: Remote, fields: list[str]) -> dict[str, str]:
        screen = self._edit_screen(ticket)
        ids = {name: field_id for name in fields if (field_id := screen.id_of(name))}
        if not ids:
            return {}
        response = self.call("GET", self._path(ticket), params={"fields": ",".join(ids.values())})
        held = parsed(response, Values).fields
        return {name: as_text(held.get(field_id)) for name, field_id in ids.items()}

    def write_fields(self, ticket: Remote, values: dict[str, Value]) -> list[str]:
        screen = self._edit_screen(ticket)
        encoded, problems = {}, []
        for name, value in values.items():
            field_id = screen.id_of(name)
            if field_id:
                try:
                    encoded[field_id] = encode(screen.fields[field_id], value, self._rich)
                except InputError as problem:
                    problems.append(str(problem))
        if encoded:
            self.call("PUT", self._path(ticket), json={"fields": encoded})
        return problems

    def find_items(self, names: list[str]) -> dict[str, str]:
        return {name: name for name in names}

    def list_affected(self, ticket: Remote, items: list[str], dropped: list[str]) -> None:
        """Jira has no list apart from the field."""

    def add_note(self, ticket: Remote, text: str) -> None:
        self.call("POST", self._path(ticket, "/comment"), json={"body": self._rich(text)})

    def has_note(self, ticket: Remote, tag: str) -> bool:
        return any(
            tag in str(each.get("body"))
            for each in self._paged(self._path(ticket, "/comment"), "comments")
        )

    def attach(self, ticket: Remote, filename: str, content: bytes, content_type: str) -> None:
        issue = parsed(
            self.call("GET", self._path(ticket), params={"fields": "attachment"}), JiraIssue
        )
        if all(each.filename != filename for each in issue.fields.attachment):
            files, headers = (
                {"file": (filename, content, content_type)},
                {"X-Atlassian-Token": "no-check"},
            )
            self.call("POST", self._path(ticket, "/attachments"), files=files, headers=headers)

    def _path(self, ticket: Remote, rest: str = "") -> str:
        return f"{self.base}/issue/{ticket.id}{rest}"

    def _edit_screen(self, ticket: Remote) -> EditScreen:
        return parsed(self.call("GET", self._path(ticket, "/editmeta")), EditScreen)

    def _list(self, path: str, **query: object) -> Listing:
        return parsed(self.call("GET", path, params=query), Listing)

    def _paged(self, path: str, name: str, **query: object) -> Iterator[Any]:
        """Jira may give fewer than were asked for, so the next page starts after those that came."""
        count = 0
        for _ in pages():
            listing = self._list(path, **query, startAt=count, maxResults=PAGE_SIZE)
            yield from (rows := getattr(listing, name))
            if not rows or (count := count + len(rows)) >= listing.total:
                return

    def _search(self, jql: str) -> Iterator[JiraIssue]:
        return self._paged(f"{self.base}/search", "issues", jql=jql, fields="labels")

    def _history(self, ticket: Remote) -> list[History]:
        issue = parsed(
            self.call(
                "GET", self._path(ticket), params={"fields": "status", "expand": "changelog"}
            ),
            JiraIssue,
        )
        return issue.changelog.histories if issue.changelog else []

    def _rich(self, text: str) -> object:
        """Wiki markup, in which the text stays text."""
        return "{noformat}\n" + re.sub(r"(?i)\{(?=noformat)", "{ ", text) + "\n{noformat}"


class JiraCloud(JiraDataCenter):
    base = "/rest/api/3"

    def _search(self, jql: str) -> Iterator[JiraIssue]:
        query = {"jql": jql, "fields": "labels"}
        for _ in pages():
            listing = self._list(f"{self.base}/search/jql", **query)
            yield from listing.issues
            if not listing.next_page_token:
                return
            query["nextPageToken"] = listing.next_page_token

    def _history(self, ticket: Remote) -> list[History]:
        return list(self._paged(self._path(ticket, "/changelog"), "values"))

    def _rich(self, text: str) -> object:
        """Atlassian Document Format, which allows no empty text."""
        lines = filter(str.strip, text.splitlines())
        paragraphs = [
            {"type": "paragraph", "content": [{"type": "text", "text": line}]} for line in lines
        ]
        return {"type": "doc", "version": 1, "content": paragraphs}


def _read_time(text: object) -> datetime | None:
    try:
        return (
            None
            if text is None
            else datetime.strptime(str(text), "%Y-%m-%dT%H:%M:%S.%f%z").astimezone(UTC)
        )
    except ValueError:
        raise SendError(
            f"'{str(text)[:40]}' in the ticket's window is no date with a time."
        ) from None

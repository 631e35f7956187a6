"""Jira as its documentation has it: short pages, a search that lags, and transitions that depend on the status."""

import base64
import itertools
import json
import re
from datetime import timedelta, timezone
from email import message_from_bytes

from tests.drills.tickets.stand_ins.server import StandIn

NEXT_STATUSES = {
    "Planning": ["Awaiting approval", "Canceled"],
    "Awaiting approval": ["Planning", "Awaiting implementation", "Declined", "Canceled"],
    "Awaiting implementation": ["Planning", "Implementing", "Canceled"],
    "Implementing": ["Completed", "Failed"],
}
WINDOW = ("customfield_1", "customfield_2")
TYPES = "com.atlassian.jira.plugin.system.customfieldtypes"
PARAGRAPH = {"type": "string", "custom": f"{TYPES}:textarea"}
SCREEN = {
    "customfield_3": {
        "name": "Change risk",
        "schema": {"type": "option", "custom": f"{TYPES}:select"},
        "allowedValues": [
            {"id": str(n), "value": name}
            for n, name in enumerate(["Critical", "High", "Medium", "Low"])
        ],
    },
    "customfield_4": {"name": "Implementation plan", "schema": PARAGRAPH},
    "customfield_5": {"name": "Backout plan", "schema": PARAGRAPH},
    "customfield_6": {"name": "Test plan", "schema": PARAGRAPH},
    "customfield_7": {
        "name": "Devices",
        "schema": {"type": "array", "items": "string", "custom": f"{TYPES}:labels"},
    },
    "customfield_8": {
        "name": "One line",
        "schema": {"type": "string", "custom": f"{TYPES}:textfield"},
    },
    "customfield_9": {"name": "Cost", "schema": {"type": "number", "custom": f"{TYPES}:float"}},
}
IDS = {field["name"].lower().replace(" ", "_"): field_id for field_id, field in SCREEN.items()}


class JiraDataCenter(StandIn):
    settings = {
        "kind": "jira-data-center",
        "project": "NET",
        "start_field": WINDOW[0],
        "end_field": WINDOW[1],
    }
    closed, cancelled = "Completed", "Canceled"
    base, authorization, person_field, text_type = "/rest/api/2/", "Bearer sesame-1234", "name", str

    def __init__(self):
        super().__init__()
        self.tickets, self.ids, self.search_lags = [], itertools.count(9998), False

    def add_ticket(self, **fields):
        key = f"NET-{len(self.tickets) + 1}"
        fields = {"status": {"name": "Planning"}, "labels": [], "attachment": [], **fields}
        self.tickets.append(
            {"id": str(next(self.ids)), "key": key, "fields": fields, "history": [], "comments": []}
        )
        return key

    def ticket(self, key):
        return next((each for each in self.tickets if key in (each["key"], each["id"])), None)

    def field(self, key, name):
        value = self.ticket(key)["fields"].get(IDS[name])
        if isinstance(value, dict):
            return value.get("value") or "\n".join(
                each["content"][0]["text"] for each in value["content"]
            )
        return value

    def set_field(self, key, name, text):
        document = {
            "type": "doc",
            "content": [{"type": "paragraph", "content": [{"type": "text", "text": text}]}],
        }
        self.ticket(key)["fields"][IDS[name]] = (
            (document if self.text_type is dict else text) if text else None
        )

    def stored(self, field_id, value):
        """None if the field's type does not take it."""
        if field_id in WINDOW:
            return value
        field = SCREEN[field_id]
        match field["schema"]["custom"].split(":")[1], value:
            case "select", {"id": chosen}:
                return field["allowedValues"][int(chosen)]
            case "labels", list() if not any(" " in label for label in value):
                return value
            case "textfield", str() if len(value) <= 255 and "\n" not in value:
                return value
            case "textarea", _ if isinstance(value, self.text_type):
                return value
        return None

    def decide(self, key, person, answer="approved"):
        self.set_state(
            key, "Awaiting implementation" if answer == "approved" else "Declined", person
        )

    def state(self, key):
        return self.ticket(key)["fields"]["status"]["name"]

    def set_state(self, key, status, person="robot"):
        self.ticket(key)["fields"]["status"] = {"name": status}
        for item in (
            {"field": "status", "toString": status},
            {"field": "assignee", "toString": None},
        ):
            entry = {
                "id": str(next(self.ids)),
                "author": {self.person_field: person},
                "items": [item],
            }
            self.ticket(key)["history"].append(entry)

    def hold(self, key, is_held):
        self.set_state(key, "On Hold" if is_held else "Awaiting implementation")

    def notes(self, key):
        return [json.dumps(comment["body"]) for comment in self.ticket(key)["comments"]]

    def files(self, key):
        return [
            (each["filename"], each["bytes"].encode("latin-1"))
            for each in self.ticket(key)["fields"]["attachment"]
        ]

    def spell(self, moment):
        return moment.strftime("%Y-%m-%dT%H:%M:%S.000%z")

    def window(self, key):
        return tuple(map(self.ticket(key)["fields"].get, WINDOW))

    def set_window(self, key, *moments):
        """In the viewer's zone, as Jira gives times."""
        texts = [self.spell(moment.astimezone(timezone(timedelta(hours=2)))) for moment in moments]
        self.ticket(key)["fields"].update(zip(WINDOW, texts, strict=True))

    def is_creation(self, call):
        return call.method == "POST" and call.path.endswith("/issue")

    def is_note(self, call):
        return call.method == "POST" and call.path.endswith("/comment")

    def answer(self, call):
        if call.headers["Authorization"] != self.authorization:
            return 401, None, {}
        match call.method, *call.path.removeprefix(self.base).split("/"):
            case "GET", "search", *rest:
                label = re.search(r'labels = "(.*)"', call.query["jql"])[1]
                found = [
                    each
                    for each in self.tickets
                    if label in each["fields"]["labels"] and not self.search_lags
                ]
                return self.search(
                    [self.shown(each, call.query) for each in found], rest, call.query
                )
            case "POST", "issue" if isinstance(call.json["fields"]["description"], self.text_type):
                issue = self.ticket(self.add_ticket(**call.json["fields"]))
                return 201, {"id": issue["id"], "key": issue["key"]}, {}
            case method, "issue", key, *rest if self.ticket(key):
                return self.answer_issue(self.ticket(key), method, "/".join(rest), call)
        return (
            404,
            {"errorMessages": ["Issue does not exist or you do not have permission to see it."]},
            {},
        )

    def answer_issue(self, issue, method, part, call):
        statuses = NEXT_STATUSES.get(self.state(issue["key"]), [])
        match method, part:
            case "GET", "":
                return 200, self.shown(issue, call.query), {}
            case "PUT", "":
                given = call.json["fields"]
                values = {
                    field_id: self.stored(field_id, value) for field_id, value in given.items()
                }
                if wrong := [
                    field_id for field_id in given if given[field_id] and values[field_id] is None
                ]:
                    return (
                        400,
                        {"errors": dict.fromkeys(wrong, "The value is not valid for this field.")},
                        {},
                    )
                issue["fields"].update(values)
            case "GET", "editmeta":
                return 200, {"fields": SCREEN}, {}
            case "GET", "transitions":
                listed = [
                    {"id": str(number), "to": {"name": name}}
                    for number, name in enumerate(statuses)
                ]
                return 200, {"transitions": listed}, {}
            case "POST", "transitions":
                self.set_state(issue["key"], statuses[int(call.json["transition"]["id"])])
            case "GET", "comment":
                return self.page("comments", issue["comments"], call.query)
            case "POST", "comment" if isinstance(call.json["body"], self.text_type):
                issue["comments"].append(call.json)
            case "POST", "attachments" if call.headers["X-Atlassian-Token"] == "no-check":
                form = message_from_bytes(
                    f"Content-Type: {call.headers['Content-Type']}\r\n\r\n".encode() + call.body
                )
                (file,) = (
                    each
                    for each in form.get_payload()
                    if 'name="file"' in each["Content-Disposition"]
                )
                content = file.get_payload(decode=True).decode("latin-1")
                issue["fields"]["attachment"].append(
                    {"filename": file.get_filename(), "bytes": content}
                )
            case _:
                return 400, None, {}
        return 204, None, {}

    def shown(self, issue, query):
        fields = {name: issue["fields"].get(name) for name in query.get("fields", "").split(",")}
        changelog = (
            {"changelog": {"histories": self.expanded(issue["history"])}}
            if "expand" in query
            else {}
        )
        return {"id": issue["id"], "key": issue["key"], "fields": fields, **changelog}

    def expanded(self, history):
        return history

    def page(self, name, rows, query):
        start = int(query["startAt"])
        return (
            200,
            {name: rows[start : start + 2], "startAt": start, "maxResults": 2, "total": len(rows)},
            {},
        )

    def search(self, issues, rest, query):
        return (404, None, {}) if rest else self.page("issues", issues, query)


class JiraCloud(JiraDataCenter):
    settings = {**JiraDataCenter.settings, "kind": "jira-cloud", "username": "robot@example.com"}
    base, person_field, text_type = "/rest/api/3/", "accountId", dict
    authorization = "Basic " + base64.b64encode(b"robot@example.com:sesame-1234").decode()

    def answer_issue(self, issue, method, part, call):
        if part == "changelog":
            return self.page("values", issue["history"], call.query)
        return super().answer_issue(issue, method, part, call)

    def expanded(self, history):
        """Cut short: the whole is only at /changelog."""
        return history[:1]

    def search(self, issues, rest, query):
        if rest != ["jql"]:
            return 410, None, {}
        return (
            200,
            {"issues": issues}
            if "nextPageToken" in query
            else {"issues": [], "nextPageToken": "more"},
            {},
        )

"""ServiceNow as its documentation describes it: strings for values, short pages, a journal, and each type's states."""

import base64
import uuid

from tests.drills.tickets.stand_ins.server import StandIn

MOVES = {
    "normal": "-5>-4 -4>-3 -4>-2 -3>-2 -4>-5 -3>-5 -4>4 -3>4",
    "emergency": "-5>-3 -3>-2 -3>-5 -3>4",
    "standard": "-5>-2",
}
MOVES_OF_ALL = "-2>-1 -1>0 0>3 -5>4 -2>4 -1>4"
CLOSE_CODES = ("successful", "successful_issues", "unsuccessful")
BLANK = {
    "risk": "3",
    **dict.fromkeys(("cmdb_ci", "implementation_plan", "backout_plan", "test_plan"), ""),
}
ABORTED = (
    403,
    {"error": {"message": "Operation Failed", "detail": "Aborted by a business rule"}},
    {},
)


class ServiceNow(StandIn):
    settings = {"kind": "servicenow", "username": "robot", "project": "Network"}
    closed, cancelled = "3", "4"

    def __init__(self):
        super().__init__()
        self.tables = {
            "change_request": [],
            "sysapproval_approver": [],
            "attachment": [],
            "task_ci": [],
            "cmdb_ci": [],
        }
        self.ignores_queries = False
        # The site's additions to the state models, the moves that it refused, and fields that it drops unsaid.
        self.own_moves, self.refused_moves, self.read_only = "", [], set()
        for name in ("spine4", "spine5"):
            self.add_item(name)

    def add_item(self, name):
        self.tables["cmdb_ci"].append({"sys_id": uuid.uuid4().hex, "name": name})

    def affected(self, key):
        names = {row["sys_id"]: row["name"] for row in self.tables["cmdb_ci"]}
        return sorted(
            names[row["ci_item"]]
            for row in self.tables["task_ci"]
            if row["task"] == self.ticket(key)["sys_id"]
        )

    def field(self, key, name):
        return self.ticket(key)[name]

    def set_field(self, key, name, text):
        self.ticket(key)[name] = text

    @property
    def tickets(self):
        return self.tables["change_request"]

    def add_ticket(self, **fields):
        number = f"CHG{30001 + len(self.tickets):07}"
        fresh = {
            "state": "-5",
            "approval": "not requested",
            "on_hold": "false",
            "assignment_group": "Network",
        }
        fresh |= {"type": "normal", **BLANK}
        self.tickets.append(
            {"sys_id": uuid.uuid4().hex, "number": number, "journal": [], **fresh, **fields}
        )
        return number

    def ticket(self, key):
        return next(each for each in self.tickets if each["number"] == key)

    def decide(self, key, person, answer="approved", entered_by=None, is_last=True):
        ticket = self.ticket(key)
        row = {
            "sys_id": uuid.uuid4().hex,
            "sysapproval": ticket["sys_id"],
            "approver.user_name": person,
        }
        self.tables["sysapproval_approver"].append(
            {**row, "state": answer, "sys_updated_by": entered_by or person}
        )
        if is_last:
            ticket.update(approval=answer, state="-2" if answer == "approved" else "-5")

    def state(self, key):
        return self.ticket(key)["state"]

    def set_state(self, key, state):
        self.ticket(key)["state"] = state

    def hold(self, key, is_held):
        self.ticket(key)["on_hold"] = "true" if is_held else "false"

    def notes(self, key):
        return self.ticket(key)["journal"]

    def files(self, key):
        owner = self.ticket(key)["sys_id"]
        return [
            (row["file_name"], row["content"])
            for row in self.tables["attachment"]
            if row["table_sys_id"] == owner
        ]

    def spell(self, moment):
        return moment.strftime("%Y-%m-%d %H:%M:%S")

    def window(self, key):
        return self.ticket(key).get("start_date"), self.ticket(key).get("end_date")

    def set_window(self, key, start, end):
        self.ticket(key).update(start_date=self.spell(start), end_date=self.spell(end))

    def is_creation(self, call):
        return (call.method, call.path) == ("POST", "/api/now/table/change_request")

    def is_note(self, call):
        return b"work_notes" in call.body

    def answer(self, call):
        if (
            call.headers["Authorization"]
            != "Basic " + base64.b64encode(b"robot:sesame-1234").decode()
        ):
            return 401, {"error": {"message": "User Not Authenticated"}}, {}
        match call.method, *call.path.removeprefix("/api/now/").removeprefix("table/").split("/"):
            case "GET", table:
                return self.page(self.tables[table], call.query)
            case "POST", "change_request":
                return 201, {"result": {"number": self.add_ticket(**call.json)}}, {}
            case "GET", "", "api", "sn_chg_rest", "change", sys_id, "nextstates":
                return (
                    200,
                    {"result": {"available_states": self.next_states(self.by_id(sys_id))}},
                    {},
                )
            case "POST", "task_ci":
                if self.by_id(call.json["task"])["state"] != "-5":
                    return ABORTED
                self.tables["task_ci"].append({"sys_id": uuid.uuid4().hex, **call.json})
                return 201, {"result": {}}, {}
            case "DELETE", "task_ci", sys_id:
                (row,) = (each for each in self.tables["task_ci"] if each["sys_id"] == sys_id)
                if self.by_id(row["task"])["state"] != "-5":
                    return ABORTED
                self.tables["task_ci"].remove(row)
                return 204, None, {}
            case "POST", "attachment", "file":
                self.tables["attachment"].append({**call.query, "content": call.body})
                return 201, {"result": {}}, {}
            case method, "change_request", sys_id:
                ticket = self.by_id(sys_id)
                if method == "PATCH":
                    return self.update(ticket, call.json)
                shown = (
                    "\n\n".join(ticket["journal"])
                    if call.query.get("sysparm_display_value") == "true"
                    else ""
                )
                row, asked = (
                    {**ticket, "work_notes": shown},
                    call.query["sysparm_fields"].split(","),
                )
                return 200, {"result": {name: row[name] for name in asked if name in row}}, {}
        return 400, {"error": {"message": "Requested URI does not represent any resource"}}, {}

    def by_id(self, sys_id):
        return next(each for each in self.tickets if each["sys_id"] == sys_id)

    def next_states(self, ticket):
        moves = [
            move.split(">")
            for move in f"{MOVES[ticket['type']]} {MOVES_OF_ALL} {self.own_moves}".split()
        ]
        return [end for start, end in moves if start == ticket["state"]]

    def matches(self, row, condition):
        if condition.startswith("nameIN"):
            return row["name"].lower() in condition.removeprefix("nameIN").lower().split(",")
        field, value = condition.split("=")
        return row.get(field) == value

    def page(self, rows, query):
        """Access control empties the first page, and leaves one row on each of the others."""
        condition = query["sysparm_query"].split("^")[0]
        rows = [
            None,
            *(row for row in rows if self.ignores_queries or self.matches(row, condition)),
        ]
        number = int(query["sysparm_offset"]) // int(query["sysparm_limit"])
        result = [
            {name: row.get(name, "") for name in query["sysparm_fields"].split(",")}
            for row in rows[number : number + 1]
            if row
        ]
        return (
            200,
            {"result": result},
            {"Link": f'<{self.url}/next>;rel="next"'} if number + 1 < len(rows) else {},
        )

    def update(self, ticket, fields):
        state = fields.get("state")
        is_explained = fields.get("close_code") in CLOSE_CODES and fields.get("close_notes")
        if state and (state not in self.next_states(ticket) or (state == "3" and not is_explained)):
            self.refused_moves.append((ticket["state"], state))
            return ABORTED
        if (
            fields.get("cmdb_ci", ticket["cmdb_ci"]) != ticket["cmdb_ci"]
            and ticket["state"] != "-5"
        ):
            return ABORTED
        if "work_notes" in fields:
            ticket["journal"].append(fields.pop("work_notes"))
        ticket.update(
            {name: value[:4000] for name, value in fields.items() if name not in self.read_only}
        )
        if state in ("-4", "-3"):
            ticket.update(state="-3", approval="requested")
        return 200, {"result": {"sys_id": ticket["sys_id"]}}, {}

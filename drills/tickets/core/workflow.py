"""How a change's fields and states appear in a ticket."""

from datetime import UTC, datetime

ITEMS, RISK = "configuration_items", "risk"

SERVICENOW_FIELDS = {
    ITEMS: "cmdb_ci",
    RISK: "risk",
    "implementation_plan": "implementation_plan",
    "backout_plan": "backout_plan",
    "test_plan": "test_plan",
}
# The IDs of Jira's custom fields differ between sites, so these are their names.
JIRA_FIELDS = {
    ITEMS: "Configuration items",
    RISK: "Change risk",
    "implementation_plan": "Implementation plan",
    "backout_plan": "Backout plan",
    "test_plan": "Test plan",
}
PARTS = tuple(SERVICENOW_FIELDS)

# From the least to the greatest.
SERVICENOW_RISKS = {"low": "4", "medium": "3", "high": "2"}
JIRA_RISKS = {"low": "Low", "medium": "Medium", "high": "High"}
RISKS = tuple(SERVICENOW_RISKS)

MAIN_LINE = ("draft", "submitted", "approved", "running", "review", "closed")
# In place of the state last sent: the ticket must ask for approval afresh.
ASK_AGAIN = "ask-again"

# What takes the place of `closed`, by the change's outcome. Any other outcome is `failed`.
CLOSINGS = {"success": "closed", "unproved": "closed", "partial": "partial"}

# Of names apart by |, the first is sent, and the ticket is in step in any.
SERVICENOW_STATES = {
    "draft": "New",
    "submitted": "Assess|Authorize",
    "changes-requested": "New",
    "approved": "Scheduled",
    "running": "Implement",
    "review": "Review",
    "closed": "Closed",
    "partial": "Closed",
    "failed": "Closed",
    "cancelled": "Canceled",
    "rejected": "Canceled",
}
JIRA_STATES = {
    "draft": "Planning",
    "submitted": "Awaiting approval",
    "changes-requested": "Planning",
    "approved": "Awaiting implementation",
    "running": "Implementing",
    "review": "",
    "closed": "Completed",
    "partial": "Failed",
    "failed": "Failed",
    "cancelled": "Canceled",
    "rejected": "Declined",
}


# The parts of a plan that a change board looks for in fields of their own.


def understates(shown: str, risk: str, risks: dict[str, str]) -> bool:
    """Whether what the ticket shows stands for a lesser risk than the plan's."""
    return shown.lower() in (risks[lesser].lower() for lesser in RISKS[: RISKS.index(risk)])


# How a change's states appear in a ticket.


def alternatives(names: str) -> list[str]:
    return [name.strip() for name in names.split("|")]


def is_in(ticket_state: str, names: str) -> bool:
    return bool(ticket_state) and ticket_state.lower() in alternatives(names.lower())


def in_minutes(window: tuple[datetime | None, datetime | None]) -> str:
    """Jira keeps no seconds."""
    return " ".join(f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M}" for moment in window if moment)


def states_to_send(sent: str, state: str) -> list[str]:
    """A workflow allows no leaps, so the ticket passes through every state that the change did."""
    # After a start that touched nothing, the ticket waits where it is for the next.
    if sent == state or (sent, state) == ("running", "approved"):
        return []
    if sent == ASK_AGAIN or (sent, state) == ("approved", "submitted"):
        return ["draft", state] if state == "submitted" else states_to_send("submitted", state)
    if state in MAIN_LINE:
        first = MAIN_LINE.index(sent) + 1 if sent in MAIN_LINE else 1
        return list(MAIN_LINE[first : MAIN_LINE.index(state) + 1]) or [state]
    return [state]

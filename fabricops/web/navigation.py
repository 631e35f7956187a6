"""The menu: six entries, each for one of an operator's questions, and the pages that are one step further in."""

from dataclasses import dataclass

from django.urls import reverse

from fabricops.accounts.models import Role


@dataclass(frozen=True)
class MenuLink:
    label: str
    url: str
    is_current: bool = False
    about: str = ""


@dataclass(frozen=True)
class MenuEntry:
    question: str
    # Labels and routes. The entry opens the first, and each of them links to the others.
    pages: dict[str, str]
    # The first parts of the addresses that belong to it.
    folders: str


MENU = {
    "Fabrics": MenuEntry(
        "May I take this out now?",
        {"All fabrics": "fabrics", "Fleet dashboard": "fleet-dashboard"},
        "fabrics dashboard revisions uploads overlays jobs",
    ),
    "Changes": MenuEntry(
        "What is planned, and what is running?",
        {
            "All changes": "changes",
            "Inbox": "inbox",
            "Calendar": "calendar",
            "Runs": "runs",
            "Standard changes": "templates",
        },
        "changes inbox calendar periods runs templates",
    ),
    "Drills": MenuEntry(
        "Can I prove that it recovers?", {"All drills": "drills"}, "drills actions"
    ),
    "Health": MenuEntry(
        "Is anything wrong?",
        {
            "Triage": "triage-overview",
            "Alerts": "alerts",
            "SLOs": "slos",
            "Rules": "rules",
            "Baselines": "baselines",
            "Tool outputs": "tool-outputs",
        },
        "triage cases probes probe-rounds alerts slos rules baselines tool-outputs",
    ),
    "Records": MenuEntry(
        "What was done, and by whom?",
        {"Reports and bundles": "records", "Audit log": "events"},
        "records events",
    ),
    "Set-up": MenuEntry(
        "Who works here, and what is FabricOps connected to?",
        {"Set-up": "set-up"},
        "set-up people teams policies ownerships runbooks connectors sources alertmanagers live-sources connections "
        "identities webhooks channels",
    ),
}


@dataclass(frozen=True)
class SettingsEntry:
    label: str
    route: str
    about: str
    role: str = Role.VIEWER


SET_UP = {
    "People and rules": [
        SettingsEntry(
            "People and teams", "people", "Who can log in, and who may plan, approve or administer."
        ),
        SettingsEntry(
            "Approval and ownership",
            "policies",
            "How many approvals a change needs, and which team owns what.",
        ),
        SettingsEntry(
            "Runbooks",
            "runbooks",
            "The steps of each kind of work, with their checks and their undo.",
        ),
    ],
    "Your network": [
        SettingsEntry(
            "Live sources",
            "live-sources",
            "Keep each fabric's cabling and port states current, with no uploads.",
        ),
        SettingsEntry(
            "Telemetry sources",
            "sources",
            "The Prometheus and Alertmanager that dashboards and runs read.",
        ),
        SettingsEntry(
            "Device access",
            "connectors",
            "Let FabricOps act on switches and hosts, and read jobs from Slurm or Kubernetes.",
        ),
    ],
    "Other systems": [
        SettingsEntry(
            "Ticket systems", "connections", "Keep changes in step with Jira or ServiceNow."
        ),
        SettingsEntry(
            "Webhooks and notices",
            "webhooks",
            "Tell chat, pagers and your own programs what happens.",
            Role.ADMIN,
        ),
        SettingsEntry(
            "API",
            "api:docs",
            "Every route, to try in the browser. Tokens are on your account page.",
        ),
    ],
}


def menu_for(path: str) -> list[MenuLink]:
    folder = path.split("/")[1]
    links = []
    for label, entry in MENU.items():
        first_route = next(iter(entry.pages.values()))
        links.append(
            MenuLink(label, reverse(first_route), folder in entry.folders.split(), entry.question)
        )
    return links


def pages_beside(route: str) -> list[MenuLink]:
    """The pages of the entry that has this one. Empty if no entry has it, or if it is alone there."""
    for entry in MENU.values():
        if route in entry.pages.values() and len(entry.pages) > 1:
            return [
                MenuLink(label, reverse(each), each == route) for label, each in entry.pages.items()
            ]
    return []


def is_under_set_up(route: str) -> bool:
    return any(setting.route == route for settings in SET_UP.values() for setting in settings)

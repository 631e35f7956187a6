"""A fabric's six tabs, and the pages under each."""

from django.urls import reverse

from fabricops.accounts.models import User
from fabricops.web.navigation import MenuLink
from topology.models import Fabric

# Labels and routes. A tab opens its first page.
TABS = {
    "Map": {"Map": "fabric"},
    "Status": {
        "Dashboard": "fabric-dashboard",
        "Present faults": "faults",
        "Triage": "triage",
        "Probes": "probes",
    },
    "Risks": {
        "Failure domains": "failures",
        "Findings": "findings",
        "What if": "whatif",
        "Drill coverage": "coverage",
    },
    "Jobs": {"Running jobs": "jobs", "Placement": "placement"},
    "Inventory": {
        "Devices": "revision",
        "Racks and power": "overlays",
        "Sources": "fabric-sources",
        "Aliases": "aliases",
        "Cabling checks": "revision-lint",
        "Routing tables": "fabric-tables",
    },
    "History": {"Capacity and captures": "fabric-history", "Drift": "fabric-compare"},
}
# Pages that are reached from another, and shown under it.
PARENTS = {
    "fabric-map": "fabric",
    "may-i": "fabric",
    "domain": "failures",
    "capacity-history": "fabric-history",
}


def tabs_of(fabric: Fabric, user: User, route: str) -> tuple[list[MenuLink], list[MenuLink]]:
    """The tabs, and the pages of the tab that has `route`."""
    current = PARENTS.get(route, route)
    ids = {"revision": fabric.working_revision_id, "revision-lint": fabric.newest_revision_id}
    has_tables = fabric.technology == Fabric.Technology.INFINIBAND and user.can_operate

    def link(label: str, to: str, is_current: bool) -> MenuLink:
        return MenuLink(label, reverse(to, args=[ids.get(to, fabric.pk)]), is_current)

    tabs, beside = [], []
    for name, pages in TABS.items():
        routes = list(pages.values())
        tabs.append(link(name, routes[0], current in routes))
        if current in routes and len(routes) > 1:
            beside = [
                link(label, to, to == current)
                for label, to in pages.items()
                if to != "fabric-tables" or has_tables
            ]
    return tabs, beside

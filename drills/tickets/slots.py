"""Lets the pages of lower apps show a change's ticket and its record."""

from typing import Any

from drills.changes.models import Change
from drills.tickets.models import Connection, Ticket


def ticket_panel(change: Change) -> dict[str, Any]:
    ticket = Ticket.objects.select_related("connection").filter(change=change).first()
    return {
        "change": change,
        "ticket": ticket,
        "can_link": ticket is None and Connection.objects.filter(is_active=True).exists(),
        "bundles": change.bundles.defer("content").reverse(),
    }

from drills.tickets.models.connections import Connection, Identity
from drills.tickets.models.deliveries import Attempt, Channel, Delivery, Topic, Webhook
from drills.tickets.models.tickets import Bundle, SeenDecision, Ticket, TicketNote

__all__ = [
    "Attempt",
    "Bundle",
    "Channel",
    "Connection",
    "Delivery",
    "Identity",
    "SeenDecision",
    "Ticket",
    "TicketNote",
    "Topic",
    "Webhook",
]

from django.apps import AppConfig


class TicketsConfig(AppConfig):
    name = "drills.tickets"

    def ready(self) -> None:
        from drills.changes.services.gate import BEFORE_START, GATE_CHECKS
        from drills.changes.services.planning import CONFIRMED_TICKETS
        from drills.runbooks.services.paging import PAGERS
        from drills.tickets.services.deliveries import measure_deliveries
        from drills.tickets.services.linking import confirmed_key
        from drills.tickets.services.notices import (
            chat_hears_of_failed_rollbacks,
            deliver_chats,
            deliver_emails,
        )
        from drills.tickets.services.outbox import add_to_outbox, make_due_bundles, route_events
        from drills.tickets.services.start_checks import read_before_start, ticket_checks
        from drills.tickets.services.syncing import sync_due_tickets
        from drills.tickets.services.webhooks import deliver_webhooks
        from drills.tickets.slots import ticket_panel
        from fabricops.audit.services import PUBLISHERS
        from fabricops.server.duties import Duty, Lane, register_duties
        from fabricops.server.metrics import METRICS
        from fabricops.web.slots import fill_slot

        register_duties(
            Duty(route_events, Lane.INWARD),
            Duty(deliver_webhooks, Lane.OUTWARD),
            Duty(deliver_emails, Lane.OUTWARD),
            Duty(deliver_chats, Lane.OUTWARD),
            Duty(sync_due_tickets, Lane.OUTWARD),
            Duty(make_due_bundles, Lane.INWARD),
        )
        PUBLISHERS.register(add_to_outbox)
        PAGERS.register(chat_hears_of_failed_rollbacks)
        BEFORE_START.register(read_before_start)
        GATE_CHECKS.register(ticket_checks)
        CONFIRMED_TICKETS.register(confirmed_key)
        METRICS.register(measure_deliveries)
        fill_slot("ticket-and-record", "tickets/panel.html", ticket_panel)

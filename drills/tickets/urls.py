from django.urls import path

from drills.tickets.models import Channel, Webhook
from drills.tickets.views import connections, records, webhooks

urlpatterns = [
    path("records/", records.records, name="records"),
    path("changes/<int:pk>/report/", records.report, name="change-report"),
    path("changes/<int:pk>/bundle/", records.bundle, name="change-bundle"),
    path("changes/<int:pk>/ticket/", connections.link, name="ticket-link"),
    path("tickets/<int:pk>/confirm/", connections.confirm, name="ticket-confirm"),
    path("tickets/<int:pk>/sync/", connections.sync, name="ticket-sync"),
    path("tickets/<int:pk>/unlink/", connections.unlink, name="ticket-unlink"),
    path("connections/", connections.connection_list, name="connections"),
    path("connections/new/", connections.edit_connection, name="connection-new"),
    path("connections/<int:pk>/", connections.edit_connection, name="connection-edit"),
    path("identities/new/", connections.new_identity, name="identity-new"),
    path("identities/<int:pk>/delete/", connections.delete_identity, name="identity-delete"),
    path("webhooks/", webhooks.overview, name="webhooks"),
    path("webhooks/new/", webhooks.new_webhook, name="webhook-new"),
    path("webhooks/<int:pk>/", webhooks.edit_webhook, name="webhook-edit"),
    path("webhooks/<int:pk>/rotate/", webhooks.rotate, name="webhook-rotate"),
    path("webhooks/<int:pk>/delete/", webhooks.delete, {"model": Webhook}, "webhook-delete"),
    path("channels/new/", webhooks.edit_channel, name="channel-new"),
    path("channels/<int:pk>/", webhooks.edit_channel, name="channel-edit"),
    path("channels/<int:pk>/delete/", webhooks.delete, {"model": Channel}, "channel-delete"),
    path("deliveries/<int:pk>/replay/", webhooks.replay, name="delivery-replay"),
]

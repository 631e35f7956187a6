from django.urls import path
from rest_framework.routers import SimpleRouter

from drills.tickets.api import connections, records, webhooks

router = SimpleRouter()
router.register("webhooks", webhooks.WebhookViewSet)
router.register("channels", webhooks.ChannelViewSet)
router.register("deliveries", webhooks.DeliveryViewSet)
router.register("connections", connections.ConnectionViewSet)
router.register("identities", connections.IdentityViewSet)
router.register("tickets", connections.TicketViewSet)
router.register("bundles", records.BundleViewSet)
urlpatterns = [
    *router.urls,
    path(
        "connections/<int:pk>/callback/",
        connections.CallbackView.as_view(),
        name="connection-callback",
    ),
    path("changes/<int:pk>/report/", records.ReportView.as_view(), name="change-report"),
    path("changes/<int:pk>/bundle/", records.BundleView.as_view(), name="change-bundle"),
    path("export/", records.ExportView.as_view(), name="export"),
]

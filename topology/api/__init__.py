from django.urls import path
from rest_framework.routers import SimpleRouter

from topology.api.conditions import FaultViewSet, JobViewSet
from topology.api.fabrics import FabricViewSet
from topology.api.overlays import OverlayViewSet
from topology.api.questions import DesignerViewSet
from topology.api.revisions import RevisionViewSet
from topology.api.sources import LiveSourceViewSet, NetBoxSourceViewSet, PushView

router = SimpleRouter()
router.register("fabrics", FabricViewSet)
router.register("revisions", RevisionViewSet)
router.register("faults", FaultViewSet)
router.register("jobs", JobViewSet)
router.register("overlays", OverlayViewSet)
router.register("live-sources", LiveSourceViewSet)
router.register("netbox-sources", NetBoxSourceViewSet, basename="netboxsource")
router.register("designer", DesignerViewSet, basename="designer")
urlpatterns = [*router.urls, path("fabrics/<path:fabric>/push/", PushView.as_view(), name="push")]

from django.urls import path
from rest_framework.routers import SimpleRouter

from drills.changes.api.changes import ChangeViewSet
from drills.changes.api.gate import GateView, MayIView, OpticView
from drills.changes.api.policies import CalendarView, OwnershipViewSet, PeriodViewSet, PolicyViewSet
from drills.changes.api.standard import TemplateViewSet
from drills.changes.api.waves import AbortWavesView, AliveView, NextWaveView, WaveDoneView

router = SimpleRouter()
router.register("changes", ChangeViewSet)
router.register("templates", TemplateViewSet)
router.register("policies", PolicyViewSet)
router.register("ownerships", OwnershipViewSet)
router.register("periods", PeriodViewSet)
urlpatterns = [
    *router.urls,
    path("calendar/", CalendarView.as_view(), name="calendar"),
    path("gate/", GateView.as_view(), name="gate"),
    path("waves/next/", NextWaveView.as_view(), name="wave-next"),
    path("waves/done/", WaveDoneView.as_view(), name="wave-done"),
    path("waves/alive/", AliveView.as_view(), name="wave-alive"),
    path("waves/abort/", AbortWavesView.as_view(), name="wave-abort"),
    path("fabrics/<path:fabric>/may-i/", MayIView.as_view(), name="may-i"),
    path("fabrics/<path:fabric>/optic/", OpticView.as_view(), name="optic"),
]

from django.urls import path
from rest_framework.routers import SimpleRouter

from drills.telemetry.api.alerts import AlertmanagerViewSet, AlertViewSet, SilenceViewSet
from drills.telemetry.api.baselines import BaselineViewSet
from drills.telemetry.api.outputs import ToolOutputViewSet
from drills.telemetry.api.rules import PrometheusRulesView, RuleViewSet, SloViewSet
from drills.telemetry.api.series import (
    PrometheusSourceViewSet,
    TraceSerializer,
    samples_response,
    samples_schema,
)

__all__ = ["TraceSerializer", "samples_response", "samples_schema", "urlpatterns"]

router = SimpleRouter()
router.register("sources", PrometheusSourceViewSet)
router.register("tool-outputs", ToolOutputViewSet)
router.register("baselines", BaselineViewSet)
router.register("rules", RuleViewSet)
router.register("slos", SloViewSet)
router.register("alertmanagers", AlertmanagerViewSet)
router.register("alerts", AlertViewSet)
router.register("silences", SilenceViewSet)
urlpatterns = [
    path("prometheus-rules/", PrometheusRulesView.as_view(), name="prometheus-rules"),
    *router.urls,
]

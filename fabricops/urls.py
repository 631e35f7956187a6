from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from fabricops.server.views import healthz, metrics, ready

APPS = [
    "fabricops.accounts",
    "fabricops.audit",
    "fabricops.server",
    "topology",
    "drills.telemetry",
    "drills.runbooks",
    "drills.changes",
    "drills.exercises",
    "drills.triage",
    "drills.tickets",
    "drills.overview",
]

api_patterns: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    *(path("", include(f"{app}.api")) for app in APPS),
]

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("healthz/ready", ready, name="healthz-ready"),
    path("metrics", metrics, name="metrics"),
    path("api/v1/", include((api_patterns, "api"))),
    *(path("", include(f"{app}.urls")) for app in APPS),
]

handler500 = "fabricops.server.failures.server_error"

from django.urls import path

from drills.overview.views import dashboards, home, optics

urlpatterns = [
    path("", home.home, name="home"),
    path("set-up/", home.set_up, name="set-up"),
    path("search/", home.search_page, name="search"),
    path("dashboard/", dashboards.fleet, name="fleet-dashboard"),
    path("fabrics/<int:pk>/dashboard/", dashboards.fabric_page, name="fabric-dashboard"),
    path("fabrics/<int:pk>/dashboard/device/", dashboards.device_page, name="device-dashboard"),
    path("fabrics/<int:pk>/dashboard/link/", dashboards.link_page, name="link-dashboard"),
    path("fabrics/<int:pk>/optic/", optics.optic_page, name="optic"),
    path("jobs/<int:pk>/dashboard/", dashboards.job_page, name="job-dashboard"),
    path("fabrics/<int:pk>/dashboard/capacity/", dashboards.capacity, name="dashboard-capacity"),
    path("fabrics/<int:pk>/dashboard/counters/", dashboards.counters, name="dashboard-counters"),
    path(
        "fabrics/<int:pk>/dashboard/panels/<slug:name>/", dashboards.panel, name="dashboard-panel"
    ),
    path("fabrics/<int:pk>/dashboard/queries/", dashboards.query_list, name="panel-queries"),
    path(
        "fabrics/<int:pk>/dashboard/queries/<slug:metric>/",
        dashboards.edit_query,
        name="panel-query",
    ),
]

from django.urls import path

from drills.triage.views import cases, monitoring, probes

urlpatterns = [
    path("triage/", cases.overview, name="triage-overview"),
    path("fabrics/<int:pk>/triage/", cases.triage, name="triage"),
    path("fabrics/<int:pk>/triage/assess/", cases.assess, name="triage-assess"),
    path("fabrics/<int:pk>/monitoring/", monitoring.settings, name="monitoring"),
    path("fabrics/<int:pk>/monitoring/test/", monitoring.test, name="monitoring-test"),
    path("fabrics/<int:pk>/monitoring/chart/", monitoring.chart, name="monitoring-chart"),
    path("cases/<int:pk>/", cases.case_page, name="case"),
    path("cases/<int:pk>/raise/", cases.raise_from_case, name="case-raise"),
    path("cases/<int:pk>/dismiss/", cases.dismiss, name="case-dismiss"),
    path("cases/<int:pk>/reopen/", cases.reopen, name="case-reopen"),
    path("fabrics/<int:pk>/triage/adapters/", cases.adapters, name="triage-adapters"),
    path("fabrics/<int:pk>/probes/", probes.probe_list, name="probes"),
    path("fabrics/<int:fabric_id>/probes/new/", probes.edit_probe, name="probe-new"),
    path("probes/<int:pk>/", probes.probe_page, name="probe"),
    path("probes/<int:pk>/edit/", probes.edit_probe, name="probe-edit"),
    path("probes/<int:pk>/start/", probes.start_round, name="probe-start"),
    path("probes/<int:pk>/retire/", probes.retire, name="probe-retire"),
    path("probe-rounds/<int:pk>/", probes.round_page, name="probe-round"),
    path("probe-rounds/<int:pk>/stop/", probes.stop_round, name="probe-round-stop"),
]

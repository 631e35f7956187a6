from django.urls import path

from drills.runbooks.services import control
from drills.runbooks.views import connectors, runbooks, runs

urlpatterns = [
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:pk>/", runs.console, name="run"),
    path("runs/<int:pk>/card/", runs.console, {"template": "runbooks/card.html"}, name="run-card"),
    path("runs/<int:pk>/chart/", runs.chart, name="run-chart"),
    path("runs/<int:pk>/abort/", runs.command, {"service": control.abort}, name="run-abort"),
    path("runs/<int:pk>/abort-reason/", runs.explain_abort, name="run-abort-reason"),
    path("runs/<int:pk>/hold/", runs.command, {"service": control.hold}, name="run-hold"),
    path("runs/<int:pk>/resume/", runs.command, {"service": control.resume}, name="run-resume"),
    path("runs/<int:pk>/go-on/", runs.go_on, name="run-go-on"),
    path(
        "runs/<int:pk>/acknowledge/",
        runs.command,
        {"service": control.acknowledge},
        name="run-acknowledge",
    ),
    path(
        "runs/<int:pk>/acknowledge-rollback/",
        runs.acknowledge_rollback,
        name="run-acknowledge-rollback",
    ),
    path("runs/<int:pk>/add-step/", runs.add_step, name="run-add-step"),
    path("runbooks/", runbooks.runbook_list, name="runbooks"),
    path("runbooks/_new/", runbooks.edit, name="runbook-new"),
    path("runbooks/<slug:name>/", runbooks.detail, name="runbook"),
    path("runbooks/<slug:name>/edit/", runbooks.edit, name="runbook-edit"),
    path("connectors/", connectors.connector_list, name="connectors"),
    path("connectors/new/", connectors.edit, name="connector-new"),
    path("connectors/<slug:name>/read-jobs/", connectors.read_jobs, name="connector-read-jobs"),
    path("connectors/<slug:name>/test/", connectors.test_now, name="connector-test"),
    path("connectors/<int:pk>/", connectors.edit, name="connector-edit"),
    path("actions/<int:pk>/restored/", runs.restored, name="action-restored"),
    path("prompts/<int:pk>/", runs.answer, name="prompt"),
]

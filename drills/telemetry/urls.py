from django.urls import path

from drills.telemetry.views import alerts, baselines, outputs, rules, sources

urlpatterns = [
    path("sources/", sources.sources, name="sources"),
    path("sources/new/", sources.edit_source, name="source-new"),
    path("sources/<int:pk>/", sources.edit_source, name="source-edit"),
    path("sources/<int:pk>/test/", sources.check, name="source-test"),
    path("sources/<int:pk>/retire/", sources.retire, name="source-retire"),
    path("alertmanagers/new/", sources.edit_alertmanager, name="alertmanager-new"),
    path("alertmanagers/<int:pk>/", sources.edit_alertmanager, name="alertmanager-edit"),
    path("tool-outputs/", outputs.output_list, name="tool-outputs"),
    path("tool-outputs/new/", outputs.new_output, name="tool-output-new"),
    path("tool-outputs/<int:pk>/", outputs.detail, name="tool-output"),
    path("tool-outputs/<int:pk>/withdraw/", outputs.withdraw, name="tool-output-withdraw"),
    path("baselines/", baselines.baseline_list, name="baselines"),
    path("baselines/new/", baselines.from_trace, name="baseline-new"),
    path("baselines/from-query/", baselines.from_query, name="baseline-from-query"),
    path("baselines/from-outputs/", baselines.from_outputs, name="baseline-from-outputs"),
    path("baselines/<int:pk>/", baselines.detail, name="baseline"),
    path("baselines/<int:pk>/approve/", baselines.approve, name="baseline-approve"),
    path("baselines/<int:pk>/compare/", baselines.compare, name="baseline-compare"),
    path(
        "baselines/<int:pk>/compare-window/",
        baselines.compare_window,
        name="baseline-compare-window",
    ),
    path(
        "baselines/<int:pk>/compare-trace/", baselines.compare_trace, name="baseline-compare-trace"
    ),
    path("baselines/<int:pk>/retire/", baselines.retire, name="baseline-retire"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules/new/", rules.edit_rule, name="rule-new"),
    path("rules/<int:pk>/", rules.rule_detail, name="rule"),
    path("rules/<int:pk>/edit/", rules.edit_rule, name="rule-edit"),
    path("rules/<int:pk>/delete/", rules.delete_rule, name="rule-delete"),
    path("slos/", rules.slo_list, name="slos"),
    path("slos/new/", rules.edit_slo, name="slo-new"),
    path("slos/<int:pk>/", rules.slo_detail, name="slo"),
    path("slos/<int:pk>/edit/", rules.edit_slo, name="slo-edit"),
    path("slos/<int:pk>/delete/", rules.delete_slo, name="slo-delete"),
    path("alerts/", alerts.alert_list, name="alerts"),
    path("alerts/<int:pk>/silence/", alerts.silence, name="alert-silence"),
    path("alerts/<int:pk>/end/", alerts.end, name="alert-end"),
    path("silences/<int:pk>/remove/", alerts.remove, name="silence-remove"),
]

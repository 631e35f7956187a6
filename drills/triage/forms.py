from typing import Any

from django import forms

from drills.runbooks.models import Connector
from drills.triage.models import Monitoring, Probe
from fabricops.web.forms import ShareField


class MonitoringForm(forms.ModelForm):
    class Meta:
        model = Monitoring
        fields = [
            "source",
            "host_label",
            "matchers",
            "job_query",
            "job_label",
            "failing_below",
            "node_label",
            "every_minutes",
        ]
        field_classes = {"failing_below": ShareField}


class ProbeForm(forms.ModelForm):
    class Meta:
        model = Probe
        fields = [
            "name",
            "pattern",
            "connector",
            "reading",
            "hosts",
            "hosts_per_round",
            "baseline",
            "specification_gbps",
            "every_minutes",
        ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = Connector.objects.values_list("name", flat=True)
        self.fields["connector"].widget = forms.Select(choices=[("", "---------"), *((name, name) for name in names)])
        baselines: Any = self.fields["baseline"]
        baselines.queryset = self.instance.fabric.baselines.select_related("series").defer("distributions")

from typing import Any

from django import forms

from drills.runbooks.services.connectors import connector_names
from drills.triage.core.ports import UnplacedAdapter
from drills.triage.models import Monitoring, Probe
from fabricops.common.hostlists import fold_hosts
from fabricops.web.forms import ShareField


class MonitoringForm(forms.ModelForm):
    class Meta:
        model = Monitoring
        fields = [
            "source",
            "host_label",
            "matchers",
            "exporter",
            "throughput_query",
            "errors_query",
            "job_query",
            "job_label",
            "failing_below",
            "node_label",
            "every_minutes",
            "judges_load",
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
            "runs_as_job",
        ]
        labels = {"connector": "Device access"}
        help_texts = {"connector": "What runs the benchmark."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = connector_names(self.instance.fabric)
        self.fields["connector"].widget = forms.Select(
            choices=[("", "---------"), *((name, name) for name in names)]
        )
        baselines: Any = self.fields["baseline"]
        baselines.queryset = (
            self.instance.fabric.baselines.filter(retired_at=None)
            .select_related("series")
            .defer("distributions")
        )


class AdaptersForm(forms.Form):
    """A field for each adapter, under its name."""

    def __init__(self, data: Any, adapters: list[UnplacedAdapter]) -> None:
        super().__init__(data)
        for each in adapters:
            self.fields[each.name] = forms.ChoiceField(
                label=f"{each.name} is",
                required=False,
                choices=[
                    ("", "Not known, or on another network"),
                    *((port, port) for port in each.free_ports),
                ],
                help_text=f"On {fold_hosts(each.hosts)[:300]}",
            )

from typing import Any

from django import forms
from django.utils import timezone

from drills.telemetry.core.context import BaselineContext
from drills.telemetry.core.rules import MAX_CONDITIONS
from drills.telemetry.core.tools import TOOL_FORMATS
from drills.telemetry.models import Alertmanager, Rule, Slo, Source, ToolOutput
from drills.telemetry.services.silences import MAX_SILENCE_HOURS
from fabricops.web.forms import MinuteInput, NamesField, ReasonForm, ShareField
from topology.models import Fabric


class SourceForm(forms.ModelForm):
    class Meta:
        model = Source
        fields = ["name", "url", "token_variable"]


class TraceForm(forms.Form):
    file = forms.FileField(
        label="Trace", help_text="A CSV or xlsx file of times and throughput, in any one unit."
    )
    column = forms.CharField(
        required=False, help_text="The heading of the throughput, if there are several columns."
    )
    time_zone = forms.CharField(
        initial=timezone.get_current_timezone_name, help_text="For times that name no zone."
    )


class OutputForm(forms.Form):
    fabric = forms.ModelChoiceField(Fabric.objects.all(), empty_label=None)
    file = forms.FileField(required=False, help_text=", ".join(TOOL_FORMATS.values()))
    text = forms.CharField(
        label="Or paste it",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 9, "data-code": ""}),
    )
    host = forms.CharField(
        required=False, max_length=255, help_text="Where the tool ran, as the topology names it."
    )
    peer = forms.CharField(
        required=False,
        max_length=255,
        help_text="For a benchmark between two hosts: the other one.",
    )
    captured_at = forms.DateTimeField(
        required=False,
        widget=MinuteInput,
        help_text="Empty means the last time in the output, or else now.",
    )
    time_zone = forms.CharField(
        required=False,
        initial=timezone.get_current_timezone_name,
        help_text="For times in the output that name no zone.",
    )
    format = forms.ChoiceField(
        label="Tool",
        required=False,
        choices=[("", "Recognise it from the content"), *TOOL_FORMATS.items()],
    )

    def clean(self) -> None:
        if "file" not in self.errors and bool(self.cleaned_data["file"]) == bool(
            self.data.get("text", "").strip()
        ):
            raise forms.ValidationError("Either choose a file or paste the output.")


class StatedContextForm(forms.Form):
    """What a series of numbers cannot say of itself. It is cleaned to `stated`."""

    fabric = forms.ModelChoiceField(Fabric.objects.all(), empty_label=None)
    node_count = forms.IntegerField(required=False, min_value=1, max_value=10**7)
    rank_placement = forms.CharField(
        required=False, max_length=200, help_text="Such as: 8 on each of 64 hosts"
    )
    software_versions = NamesField(
        required=False, max_length=100, help_text="Such as: nccl 2.27.5, firmware 3.12"
    )

    def clean_software_versions(self) -> dict[str, str]:
        pairs = [
            entry.replace("=", " ").rsplit(maxsplit=1)
            for entry in self.cleaned_data["software_versions"]
        ]
        if any(len(pair) != 2 for pair in pairs):
            raise forms.ValidationError("Give each as a name and a version, such as nccl 2.27.5.")
        return dict(pairs)

    def clean(self) -> None:
        names = self.cleaned_data.keys() & {"node_count", "rank_placement", "software_versions"}
        self.cleaned_data["stated"] = BaselineContext(
            **{name: self.cleaned_data.pop(name) for name in names}
        )


class TraceWindowForm(TraceForm):
    since = forms.DateTimeField(
        required=False, widget=MinuteInput, help_text="Empty means the trace's beginning."
    )
    until = forms.DateTimeField(
        required=False, widget=MinuteInput, help_text="Empty means its end."
    )


class BaselineForm(StatedContextForm, TraceWindowForm):
    field_order = ["fabric"]


class WindowForm(forms.Form):
    hours = forms.FloatField(label="Over (hours)", initial=1, min_value=0.01, max_value=2160)
    until = forms.DateTimeField(required=False, widget=MinuteInput, help_text="Empty means now.")
    source = forms.ModelChoiceField(
        Source.objects.filter(retired_at=None), label="Prometheus", empty_label=None
    )
    query = forms.CharField(max_length=4000, help_text="PromQL, in the baseline's own unit.")


class QueryBaselineForm(StatedContextForm):
    source = forms.ModelChoiceField(
        Source.objects.filter(retired_at=None), label="Prometheus", empty_label=None
    )
    name = forms.CharField(max_length=255, help_text="What it measures, such as bus bandwidth.")
    query = forms.CharField(
        max_length=4000, help_text="PromQL. It may give a series for each host, rail or path."
    )
    hours = forms.FloatField(label="Over (hours)", initial=24, min_value=0.01, max_value=2160)
    until = forms.DateTimeField(required=False, widget=MinuteInput, help_text="Empty means now.")
    host_label = forms.CharField(initial="instance", required=False)
    rail_label = forms.CharField(initial="device", required=False)
    peer_label = forms.CharField(
        required=False, help_text="For paths: the label that names the far end."
    )
    lower_is_better = forms.BooleanField(required=False)

    field_order = [
        "fabric",
        "source",
        "name",
        "query",
        "hours",
        "until",
        "host_label",
        "rail_label",
        "peer_label",
        "lower_is_better",
    ]


class ChosenOutputsForm(forms.Form):
    """The boxes that are ticked in a table of outputs."""

    outputs = forms.ModelMultipleChoiceField(
        ToolOutput.objects.defer("text"), error_messages={"required": "Tick at least one output."}
    )


class RuleForm(forms.ModelForm):
    hours = forms.FloatField(
        label="Try it on the last (hours)", initial=24, min_value=0.1, max_value=720
    )

    class Meta:
        model = Rule
        fields = ["name", "fabric", "source", "severity", "for_s", "match_on", "least_series"]
        field_classes = {"match_on": NamesField}

    def __init__(self, data: Any, instance: Rule) -> None:
        super().__init__(data, instance=instance)
        stored = [*instance.conditions, *[None] * MAX_CONDITIONS][:MAX_CONDITIONS]
        self.conditions = [
            ConditionForm(data, prefix=f"c{index}", initial=each)
            for index, each in enumerate(stored)
        ]

    def clean(self) -> None:
        if all(form.is_valid() for form in self.conditions):
            given = [form.cleaned_data for form in self.conditions if form.cleaned_data["query"]]
            given = [
                {name: value for name, value in each.items() if value not in (None, "")}
                for each in given
            ]
            self.cleaned_data["conditions"] = self.instance.conditions = given
        else:
            raise forms.ValidationError("Correct the conditions marked below.")


class ConditionForm(forms.Form):
    query = forms.CharField(
        required=False, help_text="PromQL, such as node_infiniband_symbol_error_total"
    )
    rate_over_s = forms.IntegerField(
        label="As a rate, over (s)",
        required=False,
        min_value=1,
        help_text="For a counter. Resets are allowed for.",
    )
    direction = forms.ChoiceField(
        label="Is", choices=[("above", "above"), ("below", "below")], required=False
    )
    threshold = forms.FloatField(label="A fixed threshold", required=False)
    times_median = forms.FloatField(
        label="Or a multiple of its median", required=False, help_text="Such as 10 or 0.8."
    )
    floor = forms.FloatField(
        label="But at least", required=False, help_text="The floor, for a median of zero."
    )
    median_over_s = forms.IntegerField(
        label="Median over (s)", required=False, help_text="Empty means 7 days."
    )

    def clean(self) -> None:
        # The direction always has a value, since it is a list to choose from.
        is_begun = any(
            value not in (None, "")
            for name, value in self.cleaned_data.items()
            if name != "direction"
        )
        if is_begun and self.cleaned_data.get("query") == "":
            self.add_error("query", "Give this condition a query, or empty its other fields.")


class SloForm(forms.ModelForm):
    class Meta:
        model = Slo
        fields = [
            "name",
            "fabric",
            "kind",
            "source",
            "query",
            "threshold",
            "objective",
            "period_days",
            "preset",
        ]
        field_classes = {"objective": ShareField}


class AlertmanagerForm(forms.ModelForm):
    class Meta:
        model = Alertmanager
        fields = [
            "name",
            "url",
            "token_variable",
            "fabric",
            "device_labels",
            "name_suffix",
            "port_label",
        ]
        field_classes = {"device_labels": NamesField}


class SilenceForm(ReasonForm):
    hours = forms.FloatField(
        label="For (hours)", initial=2, min_value=0.1, max_value=MAX_SILENCE_HOURS
    )

    field_order = ["hours"]

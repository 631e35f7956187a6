"""Forms that ask the model something, and change nothing."""

from typing import Any

from django import forms

from fabricops.web.forms import NamesField, ShareField
from topology.core.generate import KINDS, Design, parse_ratio
from topology.core.verdict import DEFAULT_FLOOR
from topology.models import Fabric, Job


class OutageForm(forms.Form):
    outage_s = forms.FloatField(
        label="Outage, in seconds",
        required=False,
        min_value=0,
        help_text="Compared with each job's NCCL timeout. Empty means long.",
    )


class WhatIfForm(OutageForm):
    fail = NamesField(
        required=False, help_text="Names or patterns: spine0[1-2], link:leaf01:5, power:pdu-a1"
    )
    slow = NamesField(required=False, help_text="Links at a lower rate, in Gb/s: link:leaf01:5=200")

    field_order = ["fail", "slow"]


class MapForm(forms.Form):
    fail = NamesField(
        label="If these fail",
        required=False,
        widget=forms.TextInput({"placeholder": "spine0[1-2], leaf01:5, rack:r12"}),
    )
    slow = NamesField(required=False, widget=forms.HiddenInput)
    pod = forms.CharField(required=False, strip=False, max_length=600, widget=forms.HiddenInput)
    device = forms.CharField(required=False, strip=False, max_length=600, widget=forms.HiddenInput)
    # Unless it is asked to fail things, a click opens them.
    click = forms.ChoiceField(required=False, choices=[("fail", "fail")], widget=forms.HiddenInput)


class PlacementForm(forms.Form):
    nodes = forms.IntegerField(min_value=2, help_text="How many the job needs.")
    against = forms.CharField(
        label="If this fails",
        initial="spine",
        max_length=600,
        help_text="Any one of a role or kind, or KIND:NAME.",
    )
    pattern = forms.ChoiceField(choices=Job.Pattern, initial=Job.Pattern.ALLTOALL)
    keep = ShareField(initial=1.0, help_text="The share of its bandwidth that the job must keep.")


class ComparisonForm(forms.Form):
    design = forms.IntegerField(label="From version", min_value=1, max_value=10**9)
    actual = forms.IntegerField(label="To version", min_value=1, max_value=10**9)

    def __init__(self, data: Any, fabric: Fabric) -> None:
        """By default the design against the newest capture."""
        newest = fabric.newest.number
        usual = {"design": fabric.revision.number, "actual": newest}
        super().__init__(usual | data.dict())


class DesignForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in KINDS], initial="rail-optimised")
    nodes = forms.IntegerField(initial=128)
    oversubscription = NamesField(
        initial="1:1, 2:1", help_text="At the leaves. List several to compare them."
    )
    radix = forms.IntegerField(initial=64, help_text="Ports on each switch.")
    gpus_per_node = forms.IntegerField(
        label="GPUs per node", initial=8, help_text="Each has a port of its own."
    )
    gbps = forms.FloatField(label="Gb/s of each link", initial=400)
    core_oversubscription = forms.CharField(
        initial="1:1", help_text="Between pods, where there are cores."
    )
    routing = forms.ChoiceField(
        choices=[("ecmp", "ECMP"), ("adaptive", "adaptive"), ("static", "static")]
    )
    nodes_per_rack = forms.IntegerField(initial=4)
    nodes_per_pod = forms.IntegerField(required=False, help_text="Empty takes the most that fit.")
    floor = ShareField(initial=DEFAULT_FLOOR, help_text="For the maintenance limits.")
    dual_tor = forms.BooleanField(label="Dual ToR: two ports for each GPU", required=False)

    def designs(self) -> list[Design]:
        values = {name: value for name, value in self.cleaned_data.items() if name != "floor"}
        values["core_oversubscription"] = parse_ratio(values["core_oversubscription"])
        ratios = dict.fromkeys(map(parse_ratio, values.pop("oversubscription")))
        return [Design(**values, oversubscription=ratio) for ratio in ratios]


class SaveDesignForm(forms.Form):
    name = forms.CharField(
        max_length=100, required=False, help_text="Empty names it by its kind and GPUs."
    )
    design = forms.TypedChoiceField(label="Oversubscription", coerce=int)

    def __init__(self, data: Any, designs: list[Design]) -> None:
        super().__init__(data, auto_id="save_%s")
        choices = [
            (index, f"{design.oversubscription:g}:1") for index, design in enumerate(designs)
        ]
        self.fields["design"].choices = choices  # type: ignore[attr-defined]

from django import forms

from fabricops.web.forms import NamesField, ShareField
from topology.models import Fabric, Fault, Job


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Fabric
        fields = [
            "name",
            "technology",
            "routing",
            "floor",
            "max_topology_age_days",
            "max_baseline_age_days",
            "outside_hosts",
        ]
        field_classes = {"floor": ShareField}
        labels = {
            "max_topology_age_days": "Oldest topology, in days",
            "max_baseline_age_days": "Oldest baseline, in days",
        }


class RetirementForm(forms.Form):
    targets = NamesField(
        label="Devices or cables",
        help_text="Only what the newest capture lacks: spine07, leaf01:33",
    )
    reason = forms.CharField(max_length=2000)


class FaultForm(forms.ModelForm):
    class Meta:
        model = Fault
        fields = ["name", "gbps", "note"]


class JobForm(forms.ModelForm):
    class Meta:
        model = Job
        fields = [
            "name",
            "owner",
            "hosts",
            "pattern",
            "communication_share",
            "step_time_s",
            "gpus",
            "nccl_ib_timeout",
            "tolerates_port_loss",
        ]
        field_classes = {"communication_share": ShareField}

from django import forms

from fabricops.web.forms import ShareField
from topology.models import Fabric, Fault, Job


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Fabric
        fields = ["name", "technology", "floor", "max_topology_age_days", "max_baseline_age_days"]
        field_classes = {"floor": ShareField}
        labels = {
            "max_topology_age_days": "Oldest topology, in days",
            "max_baseline_age_days": "Oldest baseline, in days",
        }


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

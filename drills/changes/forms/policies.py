from django import forms

from drills.changes.models import ApprovalPolicy, Ownership, Period
from fabricops.web.forms import MinuteInput, NamesField


class PolicyForm(forms.ModelForm):
    class Meta:
        model = ApprovalPolicy
        fields = ["approvals", "needs_owners", "functions"]
        field_classes = {"functions": NamesField}


class OwnershipForm(forms.ModelForm):
    class Meta:
        model = Ownership
        fields = ["team", "fabric", "patterns"]
        field_classes = {"patterns": NamesField}


class PeriodForm(forms.ModelForm):
    class Meta:
        model = Period
        fields = ["name", "kind", "fabric", "starts_at", "ends_at", "repeats", "repeats_until", "time_zone"]
        widgets = dict.fromkeys(["starts_at", "ends_at", "repeats_until"], MinuteInput)

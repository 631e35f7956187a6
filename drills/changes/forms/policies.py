from typing import Any

from django import forms
from django.utils import timezone

from drills.changes.models import ApprovalPolicy, Ownership, Period
from fabricops.accounts.models import Team
from fabricops.web.forms import MinuteInput, NamesField


class PolicyForm(forms.ModelForm):
    functions = forms.MultipleChoiceField(
        label="A team of each of these functions must always approve",
        choices=Team.Function.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = ApprovalPolicy
        fields = ["approvals", "needs_owners", "functions"]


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

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["starts_at"].help_text = f"Type all three times in {timezone.get_current_timezone_name()}."

"""Forms for approval policies, ownership, freezes, windows and standard changes."""

from typing import Any

from django import forms
from django.utils import timezone

from drills.changes.models import ApprovalPolicy, Ownership, Period, Template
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
        fields = [
            "name",
            "kind",
            "fabric",
            "starts_at",
            "ends_at",
            "repeats",
            "repeats_until",
            "time_zone",
        ]
        widgets = dict.fromkeys(["starts_at", "ends_at", "repeats_until"], MinuteInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields[
            "starts_at"
        ].help_text = f"Type all three times in {timezone.get_current_timezone_name()}."


class TemplateForm(forms.ModelForm):
    allowed_targets = NamesField(
        help_text="Roles, kinds, names or patterns that it may be used on: link, optic:*"
    )

    class Meta:
        model = Template
        fields = ["name", "allowed_targets", "max_targets", "max_risk", "includes_consents"]
        labels = {
            "max_targets": "Most targets at once",
            "max_risk": "Highest risk",
            "includes_consents": "Its approval also agrees to the steps that cannot be undone",
        }
        help_texts = {
            "includes_consents": "Such as a replacement. An approver reviews each use afterwards."
        }


class RaiseForm(forms.Form):
    targets = NamesField(help_text="Such as link:leaf01:5")
    window_start = forms.DateTimeField(
        label="Start", required=False, widget=MinuteInput, help_text="Empty means now."
    )
    external_id = forms.CharField(label="Ticket", max_length=100, required=False)

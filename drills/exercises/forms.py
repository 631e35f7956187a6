from django import forms

from drills.exercises.models import FollowUp
from drills.exercises.services.reviews import possible_owners
from drills.telemetry.forms import TraceForm


class DrillTraceForm(TraceForm):
    fault_at = forms.DateTimeField(
        label="The fault began",
        required=False,
        help_text="Such as 2026-01-31T14:00:05+00:00. Empty takes the times at which the steps were confirmed.",
    )
    repair_at = forms.DateTimeField(label="It was repaired", required=False)


class DrillReviewForm(forms.Form):
    findings = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 8}),
        help_text="Empty if there were none.",
    )


class FollowUpForm(forms.ModelForm):
    owner = forms.ModelChoiceField(possible_owners())

    class Meta:
        model = FollowUp
        fields = ["text", "owner", "due_on"]
        widgets = {"due_on": forms.DateInput({"type": "date"}, "%Y-%m-%d")}

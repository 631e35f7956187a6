from typing import Any

from django import forms

from drills.changes.models import Change, Review
from fabricops.web.forms import ReasonForm


class ReviewForm(forms.Form):
    decision = forms.ChoiceField(choices=Review.Decision.choices)
    comment = forms.CharField(max_length=10_000, required=False, widget=forms.Textarea)
    plan_hash = forms.CharField(required=False, widget=forms.HiddenInput)


class OverrideForm(ReasonForm):
    findings = forms.MultipleChoiceField(label="What you accept", widget=forms.CheckboxSelectMultiple)

    field_order = ["findings"]

    def __init__(self, *args: Any, findings: list[str]) -> None:
        super().__init__(*args)
        self.fields["findings"].choices = [(finding, finding) for finding in findings]  # type: ignore[attr-defined]


class ConsentForm(forms.Form):
    subject = forms.CharField(widget=forms.HiddenInput)
    statement = forms.CharField(label="What you agree to, in your words", max_length=4000, widget=forms.Textarea)


class CloseForm(forms.Form):
    outcome = forms.ChoiceField(choices=Change.Outcome.choices)
    note = forms.CharField(max_length=10_000, required=False, widget=forms.Textarea)

    def __init__(self, *args: Any, outcomes: list[str]) -> None:
        super().__init__(*args)
        # Only the menu is narrowed: the service says why another outcome is refused.
        self.fields["outcome"].widget.choices = [(each, Change.Outcome(each).label) for each in outcomes]

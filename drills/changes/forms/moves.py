"""Forms for what people do to a change and its waves."""

from typing import Any

from django import forms

from drills.changes.models import Change, Review
from fabricops.web.forms import UNCHOSEN, NamesField, ReasonForm


class ReviewForm(forms.Form):
    decision = forms.ChoiceField(choices=[UNCHOSEN, *Review.Decision.choices])
    comment = forms.CharField(max_length=10_000, required=False, widget=forms.Textarea)
    plan_hash = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        is_remark = self.cleaned_data.get("decision") in (
            Review.Decision.COMMENT,
            Review.Decision.POST_REVIEW,
        )
        if not (is_remark or self.cleaned_data.get("plan_hash")):
            raise forms.ValidationError(
                "This names no version of the plan. Decide on the change's own page."
            )


class OverrideForm(ReasonForm):
    findings = forms.MultipleChoiceField(
        label="What you accept", widget=forms.CheckboxSelectMultiple
    )
    plan_hash = forms.CharField(required=False, empty_value=None, widget=forms.HiddenInput)

    field_order = ["findings"]

    def __init__(self, *args: Any, findings: list[str], plan_hash: str) -> None:
        super().__init__(*args)
        self.fields["plan_hash"].initial = plan_hash
        self.fields["findings"].choices = [(finding, finding) for finding in findings]  # type: ignore[attr-defined]


class ConsentForm(forms.Form):
    subject = forms.CharField(widget=forms.HiddenInput)
    plan_hash = forms.CharField(widget=forms.HiddenInput)
    statement = forms.CharField(
        label="What you agree to, in your words", max_length=4000, widget=forms.Textarea
    )


class ProofCaptureForm(forms.Form):
    content = forms.CharField(
        label="The capture",
        strip=False,
        widget=forms.Textarea({"rows": 14, "data-code": True, "spellcheck": "false"}),
    )


class CloseForm(forms.Form):
    outcome = forms.ChoiceField(choices=Change.Outcome.choices)
    note = forms.CharField(max_length=10_000, required=False, widget=forms.Textarea)

    def __init__(self, *args: Any, outcomes: list[str]) -> None:
        super().__init__(*args)
        # Only the menu is narrowed: the service says why another outcome is refused.
        offered = [(each, Change.Outcome(each).label) for each in outcomes]
        self.fields["outcome"].widget.choices = [UNCHOSEN, *offered]


class MoveWavesForm(forms.Form):
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)
    fixed_waves = forms.CharField(
        label="Waves",
        required=False,
        max_length=500_000,
        widget=forms.Textarea({"rows": 12, "spellcheck": "false"}),
        help_text="One wave on each line, in the order in which they go. Empty leaves them to the planner.",
    )

    def clean_fixed_waves(self) -> list[list[str]]:
        lines = self.cleaned_data["fixed_waves"].splitlines()
        return [NamesField().clean(line) for line in lines if line.strip()]

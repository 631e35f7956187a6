import json
from collections.abc import Sequence
from typing import Any

import msgspec
import yaml
from django import forms
from django.conf import settings

from drills.runbooks.models import Connector, Prompt
from fabricops.common.documents import load_document
from fabricops.common.errors import InputError
from fabricops.web.forms import UNCHOSEN

CODE = {"rows": 28, "spellcheck": "false", "data-code": True}
MAX_SETTINGS_BYTES = 100_000


class AnswerForm(forms.Form):
    answer = forms.ChoiceField(choices=[UNCHOSEN, *Prompt.Answer.choices])
    note = forms.CharField(
        label="What you saw", max_length=4000, required=False, widget=forms.Textarea
    )
    reason = forms.CharField(
        label="Why, if it failed", max_length=2000, required=False, widget=forms.Textarea
    )
    done_at = forms.DateTimeField(
        label="When, if not just now",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}),
    )

    def __init__(self, *args: Any, to_record: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.labels = {f"record-{number}": label for number, label in enumerate(to_record)}
        for name, label in self.labels.items():
            self.fields[name] = forms.CharField(label=label, max_length=200, required=False)

    def clean(self) -> dict[str, Any]:
        recorded = {label: self.cleaned_data.pop(name, "") for name, label in self.labels.items()}
        reason = self.cleaned_data.pop("reason", "")
        if self.cleaned_data.get("answer") == Prompt.Answer.FAILED:
            note = self.cleaned_data.get("note", "")
            self.cleaned_data["note"] = f"{reason}\n{note}".strip()
        return {**self.cleaned_data, "recorded": recorded}


class AddedStepForm(forms.Form):
    text = forms.CharField(label="What you did", max_length=2000, widget=forms.Textarea)


class NoteForm(forms.Form):
    note = forms.CharField(
        label="What you did, and what you saw", max_length=4000, widget=forms.Textarea
    )


class RunbookForm(forms.Form):
    text = forms.CharField(label="YAML", widget=forms.Textarea(CODE))
    based_on = forms.IntegerField(widget=forms.HiddenInput)


class SettingsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        # With the innermost lists in brackets, a command reads as one line.
        return (
            yaml.safe_dump(value, default_flow_style=None, sort_keys=False, allow_unicode=True)
            if value
            else ""
        )

    def to_python(self, value: Any) -> Any:
        if not (value and value.strip()):
            return {}
        try:
            as_text = load_document(value, "settings.yaml", MAX_SETTINGS_BYTES)
            return _with_json_numbers(as_text, msgspec.yaml.decode(value.replace("\u00a0", " ")))
        except (InputError, ValueError, msgspec.DecodeError) as error:
            raise forms.ValidationError(str(error)) from error


def _with_json_numbers(as_text: Any, typed: Any, in_json: bool = False) -> Any:
    """Numbers stay text, as a command's words must. In a request's `json`, no schema would turn them back."""
    if isinstance(as_text, dict) and isinstance(typed, dict):
        return {
            key: _with_json_numbers(item, typed.get(key), in_json or key == "json")
            for key, item in as_text.items()
        }
    if isinstance(as_text, list) and isinstance(typed, list):
        return [_with_json_numbers(*pair, in_json) for pair in zip(as_text, typed, strict=True)]
    return (
        typed
        if in_json and isinstance(typed, int | float) and json.dumps(typed) == as_text
        else as_text
    )


class ConnectorForm(forms.ModelForm):
    driver = forms.ChoiceField(choices=lambda: [(name, name) for name in settings.ENABLED_DRIVERS])
    settings = SettingsField(
        required=False,
        widget=forms.Textarea(CODE),
        help_text="YAML. Name secrets; never paste them. Leave (hidden) to keep a value.",
    )

    class Meta:
        model = Connector
        fields = ["name", "driver", "fabrics", "fabric", "settings"]
        labels = {"fabrics": "Acts on", "fabric": "Keeps the job list of"}
        widgets = {"fabrics": forms.CheckboxSelectMultiple}

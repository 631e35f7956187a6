"""When a plan's later windows are, and when it recurs."""

from datetime import datetime
from typing import Any

from django import forms
from django.utils import timezone

from drills.changes.core.schedule import FREQUENCIES, as_stored, read_pauses
from fabricops.web.forms import MinuteInput

EXAMPLE = "2030-01-13 04:00 to 2030-01-19 22:00"


class PausesField(forms.CharField):
    def __init__(self) -> None:
        about = f"They divide the window into several. One on each line, as in {EXAMPLE}"
        super().__init__(
            required=False, max_length=10_000, widget=forms.Textarea({"rows": 2}), help_text=about
        )

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(f"{_typed(start)} to {_typed(end)}" for start, end in read_pauses(value))

    def clean(self, value: Any) -> list[list[str]]:
        moment, pauses = forms.DateTimeField(), []
        for line in filter(str.strip, super().clean(value).splitlines()):
            start, word, end = line.partition(" to ")
            if not word:
                raise forms.ValidationError(f"Write each pause as in {EXAMPLE}")
            pauses.append((moment.clean(start), moment.clean(end)))
        return as_stored(pauses)


def _typed(moment: datetime) -> str:
    return timezone.localtime(moment).strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00")


class RecurrenceForm(forms.Form):
    repeats = forms.ChoiceField(
        required=False, choices=[("", "Never"), *((name, name) for name in FREQUENCIES)]
    )
    until = forms.DateTimeField(
        required=False, widget=MinuteInput, help_text="Empty means until someone stops it."
    )

from datetime import timedelta

from django import forms

from drills.changes.core.readiness import DEFAULT_DURATION
from fabricops.common.errors import InputError
from fabricops.common.units import parse_duration
from fabricops.web.forms import NamesField


class MayIForm(forms.Form):
    targets = NamesField()
    duration = forms.CharField(required=False)
    empty_hosts = forms.BooleanField(required=False)

    def clean_duration(self) -> timedelta:
        try:
            return parse_duration(self.cleaned_data["duration"] or DEFAULT_DURATION)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

from django import forms

from drills.changes.models import Template
from fabricops.web.forms import MinuteInput, NamesField


class TemplateForm(forms.ModelForm):
    allowed_targets = NamesField(help_text="Roles, kinds, names or patterns that it may be used on: link, optic:*")

    class Meta:
        model = Template
        fields = ["name", "allowed_targets", "max_targets", "max_risk"]
        labels = {"max_targets": "Most targets at once", "max_risk": "Highest risk"}


class RaiseForm(forms.Form):
    targets = NamesField(help_text="Such as link:leaf01:5")
    window_start = forms.DateTimeField(label="Start", required=False, widget=MinuteInput, help_text="Empty means now.")
    external_id = forms.CharField(label="Ticket", max_length=100, required=False)

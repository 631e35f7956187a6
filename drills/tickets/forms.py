from typing import Any

from django import forms

from drills.tickets.core.workflow import (
    JIRA_FIELDS,
    JIRA_RISKS,
    JIRA_STATES,
    PARTS,
    RISKS,
    SERVICENOW_FIELDS,
    SERVICENOW_RISKS,
    SERVICENOW_STATES,
)
from drills.tickets.models import Channel, Connection, Identity, Topic, Webhook
from fabricops.web.forms import NamesField

WEBHOOK_FIELDS = ["name", "url", "events", "is_active"]
CHANNEL_FIELDS = ["name", "url_variable", "topics", "team", "is_active"]
CONNECTION_FIELDS = [
    *(
        "name",
        "kind",
        "url",
        "username",
        "token_variable",
        "callback_variable",
        "project",
        "issue_type",
    ),
    *("start_field", "end_field", "states", "plan_fields", "risks", "is_automatic", "is_active"),
]


class WebhookForm(forms.ModelForm):
    class Meta:
        model = Webhook
        fields = WEBHOOK_FIELDS
        field_classes = {"events": NamesField}


class ChannelForm(forms.ModelForm):
    topics = forms.MultipleChoiceField(
        choices=Topic.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="None ticked means all.",
    )

    class Meta:
        model = Channel
        fields = CHANNEL_FIELDS
        labels = {"url_variable": "URL variable"}


class MappingField(forms.CharField):
    """Lines of `our name = the ticket's`."""

    def __init__(self, example: str) -> None:
        help_text = f"Only where they differ from the defaults. One a line, as: {example}"
        super().__init__(required=False, widget=forms.Textarea({"rows": 3}), help_text=help_text)
        self.example = example

    def prepare_value(self, value: Any) -> Any:
        return (
            "\n".join(f"{state} = {name}" for state, name in value.items())
            if isinstance(value, dict)
            else value
        )

    def to_python(self, value: Any) -> Any:
        lines = [
            line.partition("=")
            for line in (super().to_python(self.prepare_value(value)) or "").splitlines()
        ]
        wrong = [state for state, equals, _ in lines if state.strip() and not equals]
        if wrong:
            raise forms.ValidationError(f"'{wrong[0]}' has no =. Write it as: {self.example}")
        return {state.strip().lower(): name.strip() for state, equals, name in lines if equals}


class ConnectionForm(forms.ModelForm):
    states = MappingField("running = In Progress")
    plan_fields = MappingField("backout_plan = Rollback steps")
    risks = MappingField("high = Critical")
    default_states = [
        (state, SERVICENOW_STATES[state], JIRA_STATES[state]) for state in JIRA_STATES
    ]
    default_fields = [(part, SERVICENOW_FIELDS[part], JIRA_FIELDS[part]) for part in PARTS]
    default_risks = [(risk, SERVICENOW_RISKS[risk], JIRA_RISKS[risk]) for risk in RISKS]

    class Meta:
        model = Connection
        fields = CONNECTION_FIELDS


class IdentityForm(forms.ModelForm):
    class Meta:
        model = Identity
        fields = ["connection", "external_name", "user"]


class LinkForm(forms.Form):
    connection = forms.ModelChoiceField(Connection.objects.filter(is_active=True), empty_label=None)
    key = forms.CharField(
        label="Ticket", required=False, max_length=100, help_text="Empty creates a new one."
    )


class ExportPeriodForm(forms.Form):
    first_day = forms.DateField(widget=forms.DateInput({"type": "date"}))
    last_day = forms.DateField(widget=forms.DateInput({"type": "date"}))

    def clean(self) -> None:
        days = [self.cleaned_data.get(name) for name in ("first_day", "last_day")]
        if any(day and not 2000 <= day.year < 2200 for day in days):
            raise forms.ValidationError("Check the year.")
        if days[0] and days[1] and days[1] < days[0]:
            self.add_error("last_day", "It cannot come before the first day.")

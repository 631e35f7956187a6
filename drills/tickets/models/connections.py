import re
from collections.abc import Collection

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from drills.tickets.core.systems import servicenow
from drills.tickets.core.workflow import (
    CLOSINGS,
    JIRA_FIELDS,
    JIRA_RISKS,
    JIRA_STATES,
    PARTS,
    RISKS,
    SERVICENOW_FIELDS,
    SERVICENOW_RISKS,
    SERVICENOW_STATES,
    alternatives,
)
from drills.tickets.models.fields import destination, variable, word
from fabricops.common import clock

# The fields by which a ticket is found, judged or closed. No part of a plan may overwrite one.
OWN_FIELDS = (
    "labels",
    "correlation_id",
    "number",
    "state",
    "type",
    "approval",
    "on_hold",
    "on_hold_reason",
    "start_date",
    "end_date",
    "close_code",
    "work_notes",
)


def validate_states(states: object) -> None:
    _validate_mapping(states, JIRA_STATES, "state")


def validate_plan_fields(fields: object) -> None:
    _validate_mapping(fields, PARTS, "field")


def validate_risks(risks: object) -> None:
    _validate_mapping(risks, RISKS, "risk")


def _validate_mapping(mapping: object, keys: Collection[str], what: str) -> None:
    if not isinstance(mapping, dict) or not all(
        key in keys and isinstance(name, str) and len(name) <= 100 and name.isprintable()
        for key, name in mapping.items()
    ):
        raise ValidationError(f"Give the ticket's {what} for any of: {', '.join(keys)}.")


class Connection(models.Model):
    """A ServiceNow instance or a Jira project."""

    class Kind(models.TextChoices):
        SERVICENOW = "servicenow", "ServiceNow"
        JIRA_CLOUD = "jira-cloud", "Jira Cloud"
        JIRA_DATA_CENTER = "jira-data-center", "Jira Data Center"

    name = models.SlugField(max_length=40, unique=True)
    kind = models.CharField(max_length=20, choices=Kind)
    url = destination("Such as https://example.service-now.com")
    username = models.CharField(
        max_length=200,
        blank=True,
        help_text="In Jira Cloud, the e-mail address. Empty sends a bearer token.",
    )
    token_variable = variable("the password or the token")
    callback_variable = variable(
        "the secret of callbacks; without one, tickets are only polled", blank=True
    )
    project = word("Jira's project key, or ServiceNow's assignment group.")
    issue_type = word("Jira only. Empty means Change.")
    start_field = word(
        "The window's start, such as customfield_10043. In ServiceNow, empty means start_date."
    )
    end_field = word("The window's end. In ServiceNow, empty means end_date.")
    states = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_states],
        help_text="Where they differ from the defaults.",
    )
    plan_fields = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_plan_fields],
        help_text="Where they differ from the defaults.",
    )
    risks = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_risks],
        help_text="Where they differ from the defaults.",
    )
    is_automatic = models.BooleanField(
        "automatic",
        default=False,
        help_text="Link each real change that names a ticket, and create one for each that is submitted without.",
    )
    is_active = models.BooleanField("active", default=True)
    # What comes from the ticket, such as a new window, is done in this service account's name.
    account = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.PROTECT, editable=False, related_name="+"
    )
    # After a rate limit or an outage, no ticket of it is tried until then.
    rests_until = models.DateTimeField(default=clock.now, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_automatic"],
                condition=models.Q(is_automatic=True),
                name="one_automatic_connection",
                violation_error_message="Only one connection can be automatic.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if "?" in self.url or "#" in self.url:
            raise ValidationError({"url": "Give the service's address alone, with no query."})
        if self.kind and not self.is_servicenow and not self.project:
            raise ValidationError({"project": "Jira needs a project's key."})
        if self.kind == self.Kind.JIRA_CLOUD and not self.username:
            raise ValidationError(
                {"username": "Jira Cloud needs the e-mail address that the token belongs to."}
            )
        if bool(self.start_field) != bool(self.end_field):
            raise ValidationError({"end_field": "Give both of the window's fields, or neither."})
        if isinstance(self.plan_fields, dict) and all(
            isinstance(name, str) for name in self.plan_fields.values()
        ):
            self._check_plan_fields()

    def _check_plan_fields(self) -> None:
        taken = {self.start_field.lower(), self.end_field.lower(), *OWN_FIELDS}
        for name in self.field_map.values():
            if self.is_servicenow and not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise ValidationError(
                    {"plan_fields": f"'{name}' is no column's name, such as u_backout_plan."}
                )
            if name.lower() in taken:
                raise ValidationError(
                    {"plan_fields": f"{name} is used for something else already."}
                )
            taken.add(name.lower())

    @property
    def is_servicenow(self) -> bool:
        return self.kind == self.Kind.SERVICENOW

    @property
    def default_states(self) -> dict[str, str]:
        return self._as_sent(SERVICENOW_STATES if self.is_servicenow else JIRA_STATES)

    @property
    def state_map(self) -> dict[str, str]:
        defaults, own = self.default_states, self._as_sent(self.states)
        # ServiceNow tells a failure by its close code. And where a site closes by hand, it closes failures too.
        if "closed" in own and (self.is_servicenow or not own["closed"]):
            defaults = defaults | dict.fromkeys(("partial", "failed"), own["closed"])
        if "failed" in own and not self.is_servicenow:
            defaults = defaults | {"partial": own["failed"]}
        return defaults | own

    def states_for(self, ticket_type: str, outcome: str) -> dict[str, str]:
        """The mapping for one ticket and its change."""
        names = self.state_map
        if ticket_type == "standard" and "submitted" not in self.states:
            # It is authorized in advance, and has no state in which to wait for that.
            names["submitted"] = servicenow.NEW
        return names | {"closed": names[CLOSINGS.get(outcome, "failed")]}

    def in_words(self, states: str) -> str:
        names = servicenow.NAMES if self.is_servicenow else {}
        return " or ".join(names.get(state, state) for state in alternatives(states))

    @property
    def field_map(self) -> dict[str, str]:
        """Of the parts of a plan that are written."""
        fields = (SERVICENOW_FIELDS if self.is_servicenow else JIRA_FIELDS) | self.plan_fields
        return {part: fields[part] for part in PARTS if fields[part]}

    @property
    def risk_map(self) -> dict[str, str]:
        risks = SERVICENOW_RISKS if self.is_servicenow else JIRA_RISKS
        return {risk: self.risks.get(risk, risks[risk]) for risk in RISKS}

    def _as_sent(self, states: dict[str, str]) -> dict[str, str]:
        """ServiceNow takes a state by its number."""
        numbers = servicenow.NUMBERS if self.is_servicenow else {}
        return {
            state: "|".join(numbers.get(name.lower(), name) for name in alternatives(names))
            for state, names in states.items()
        }


class Identity(models.Model):
    """Who a person in the ticket system is here. No approval counts without one."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="identities")
    external_name = models.CharField(
        "name there",
        max_length=200,
        help_text="ServiceNow's user ID, Jira Cloud's account ID, or Jira Data Center's username.",
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["connection__name", "external_name"]
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(
                fields=["connection", "external_name"], name="one_user_an_identity"
            )
        ]

    def __str__(self) -> str:
        return f"{self.external_name} in {self.connection} as {self.user}"

from datetime import datetime
from typing import Any

from rest_framework import serializers

from drills.changes.core.firmware import SwitchProgress
from drills.changes.core.prediction import Prediction
from drills.changes.core.schedule import FREQUENCIES
from drills.changes.core.waves import PlannedWave
from drills.changes.models import (
    Change,
    Consent,
    Override,
    PlanVersion,
    Recurrence,
    Reservation,
    Review,
)
from drills.changes.models.tuning import SETTINGS
from drills.changes.services.authority import Lapse, lapse_of
from drills.changes.services.firmware import progress_of
from drills.changes.services.planning import WRITABLE_FIELDS
from drills.runbooks.api.runbooks import RunbookField
from drills.runbooks.core.signals import ROLES
from drills.runbooks.core.steps import Step
from drills.telemetry.core.comparison import Proposal
from fabricops.web.api import NamesListField, ReasonSerializer, UsernameField
from fabricops.web.schema import StructField


def lapse_field() -> StructField:
    return StructField(
        Lapse, compute=lapse_of, help_text="Why it no longer counts. Empty while it does."
    )


class ReviewSerializer(serializers.ModelSerializer):
    reviewer = UsernameField(read_only=True)
    version = serializers.IntegerField(source="version.number", read_only=True)
    lapse = lapse_field()

    class Meta:
        model = Review
        fields = ["id", "reviewer", "decision", "comment", "version", "created_at", "lapse"]


class OverrideSerializer(serializers.ModelSerializer):
    admin = UsernameField(read_only=True)
    version = serializers.IntegerField(source="version.number", read_only=True)
    findings = StructField(list[str])
    lapse = lapse_field()

    class Meta:
        model = Override
        fields = ["id", "admin", "reason", "findings", "version", "created_at", "lapse"]


class ConsentSerializer(serializers.ModelSerializer):
    given_by = UsernameField(read_only=True)
    version = serializers.IntegerField(source="version.number", read_only=True)
    plan_hash = serializers.CharField(
        write_only=True, help_text="The hash of the plan that was read."
    )
    lapse = lapse_field()

    class Meta:
        model = Consent
        fields = ["subject", "statement", "plan_hash", "given_by", "version", "created_at", "lapse"]
        read_only_fields = ["created_at"]


class RecurrenceSerializer(serializers.ModelSerializer):
    repeats = serializers.ChoiceField(
        list(FREQUENCIES), allow_blank=True, help_text="Empty stops it."
    )

    class Meta:
        model = Recurrence
        fields = ["repeats", "until", "time_zone", "due_at", "last_error"]
        read_only_fields = ["due_at", "last_error"]


class ReservationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Reservation
        fields = ["wave", "connector", "starts_at", "ends_at", "is_placed", "last_error"]


class PlanSerializer(serializers.ModelSerializer):
    """What an author writes. Shares are fractions. A new plan that names a runbook is filled in."""

    title = serializers.CharField(
        max_length=200, required=False, help_text="Required, unless a runbook is named."
    )
    targets = NamesListField()
    fixed_waves = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="Each wave's targets, to arrange them by hand. Empty asks the planner.",
    )
    pauses = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(), min_length=2, max_length=2),
        required=False,
        help_text="They divide the window into several. Each is a start and an end, with a time zone.",
    )
    extra_classes = NamesListField()
    allowed_jobs = NamesListField()
    sacrificial_jobs = NamesListField()
    expected_alarms = NamesListField()
    guard_rules = NamesListField()
    unchecked = NamesListField()
    arguments = serializers.DictField(
        required=False, help_text="The values that the runbook asks for, by name."
    )
    signals = serializers.DictField(
        child=serializers.CharField(), required=False, help_text=", ".join(ROLES)
    )
    runbook = RunbookField(required=False, allow_null=True)
    rollback_owner = UsernameField(required=False, allow_null=True)
    decision_owner = UsernameField(required=False, allow_null=True)

    class Meta:
        model = Change
        fields = ["fabric", *WRITABLE_FIELDS]

    def build_property_field(self, field_name: str, model_class: Any) -> Any:
        if field_name in SETTINGS:
            return self.build_standard_field(field_name, SETTINGS[field_name])
        return super().build_property_field(field_name, model_class)


class ChangeSerializer(PlanSerializer):
    version = serializers.IntegerField(
        required=False, help_text="In an edit: refused unless it is still the version."
    )
    author = UsernameField(read_only=True)
    rollback_state = serializers.CharField(
        read_only=True, help_text="`rolling-back`, `rollback-failed` or empty."
    )
    simulated = serializers.BooleanField(read_only=True)
    reverse_by = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="The last safe time to reverse."
    )
    duration_minutes = serializers.FloatField(read_only=True)
    windows = StructField(list[tuple[datetime, datetime]])
    recurrence = RecurrenceSerializer(read_only=True, allow_null=True)
    reservations = ReservationSerializer(many=True, read_only=True)
    targets_done = serializers.IntegerField(read_only=True)
    scope = StructField(list[str])
    waves = StructField(list[PlannedWave])
    steps = StructField(list[Step])
    switches = StructField(
        list[SwitchProgress], compute=progress_of, help_text="Empty without a target version."
    )
    prediction = StructField(Prediction | None)
    proposal = StructField(
        Proposal | None, help_text="Values for the plan, from its baseline's noise."
    )
    reviews = ReviewSerializer(many=True, read_only=True)
    overrides = OverrideSerializer(many=True, read_only=True)
    consents = ConsentSerializer(many=True, read_only=True)

    class Meta:
        model = Change
        fields = [
            "id",
            "state",
            "rollback_state",
            "version",
            "plan_hash",
            "purpose",
            "simulated",
            "risk",
            "author",
            "created_at",
            *PlanSerializer.Meta.fields,
            "template",
            "rehearses",
            "revision",
            "occurrence_of",
            "recurrence",
            "reservations",
            "reserving_error",
            "windows",
            "reverse_by",
            "duration_minutes",
            "scope",
            "waves",
            "steps",
            "switches",
            "prediction",
            "proposal",
            "rechecked_answer",
            "reviews",
            "overrides",
            "consents",
            "run",
            "targets_done",
            "outcome",
            "closing_note",
            "closed_at",
        ]

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if not (self.instance or self.partial or "title" in values or values.get("runbook")):
            raise serializers.ValidationError({"title": "This field is required."}, code="required")
        return values


class PlanVersionSerializer(serializers.ModelSerializer):
    author = UsernameField(read_only=True)

    class Meta:
        model = PlanVersion
        fields = ["number", "plan_hash", "author", "created_at", "document"]


class CommentSerializer(serializers.Serializer):
    comment = serializers.CharField(max_length=10_000)
    plan_hash = serializers.CharField(required=False)


class ApprovalSerializer(serializers.Serializer):
    plan_hash = serializers.CharField(help_text="The hash of the plan that was read.")
    comment = serializers.CharField(max_length=10_000, required=False, allow_blank=True)


class GrantOverrideSerializer(ReasonSerializer):
    findings = NamesListField(
        help_text="Each as `SUBJECT: REASON` of a check. If absent, all that block now."
    )
    plan_hash = serializers.CharField(required=False)


class CloseSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Change.Outcome.choices)
    note = serializers.CharField(max_length=10_000, required=False, allow_blank=True)


class GateQuerySerializer(serializers.Serializer):
    wave = serializers.IntegerField(
        required=False, help_text="Judge only this wave, as just before it goes."
    )

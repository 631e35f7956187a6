from datetime import datetime, timedelta
from typing import Self

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse

from drills.changes.core.compiler import ASPECT_QUESTIONS
from drills.changes.core.prediction import Prediction
from drills.changes.core.states import EDITABLE, STATES
from drills.changes.core.waves import PlannedWave
from drills.changes.models.plans import ChangeClass, Plan
from drills.changes.models.policies import Risk, Template
from drills.runbooks.core.definition import Definition
from drills.runbooks.core.shipped import default_definition
from drills.runbooks.models import Run
from drills.telemetry.core.envelope import Proposal, propose
from drills.telemetry.models import Rule, Silence
from fabricops.common import clock
from topology.models import Fabric, Revision

MAX_ALARMS = 20
MAX_GUARD_RULES = 5
LISTED_FIELDS = (
    *("title", "purpose", "kind", "change_class", "risk", "driver", "state", "outcome", "rechecked_answer"),
    *("window_start", "window_end", "external_id", "fabric__name", "author__username"),
)


class ChangeQuerySet(models.QuerySet["Change"]):
    def brief(self) -> Self:
        """For lists: a plan for a large fabric holds megabytes that they do not show."""
        return self.select_related("fabric", "author").only(*LISTED_FIELDS)


class Change(Plan):
    class Purpose(models.TextChoices):
        MAINTENANCE = "maintenance"
        DRILL = "drill"

    class Outcome(models.TextChoices):
        SUCCESS = "success"
        PARTIAL = "partial", "Partial success"
        ROLLED_BACK = "rolled-back"
        FAILURE = "failure"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="changes")
    purpose = models.CharField(max_length=20, choices=Purpose, default=Purpose.MAINTENANCE, editable=False)
    template = models.ForeignKey(Template, models.PROTECT, null=True, editable=False, related_name="changes")
    external_id = models.CharField(
        "ticket", max_length=100, blank=True, db_index=True, help_text="Its ID in your ticket system."
    )
    related_to = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The number of a change whose redundancy freeze does not apply to this one.",
    )
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, editable=False, related_name="+")
    created_at = models.DateTimeField(default=clock.now, editable=False)

    # Worked out from the plan each time that it is saved.
    revision = models.ForeignKey(Revision, models.PROTECT, editable=False, related_name="+")
    waves = models.JSONField(default=list, editable=False)
    # The one role or kind of all its targets; empty if they differ.
    scope_kind = models.TextField(blank=True, editable=False)
    steps = models.JSONField(default=list, editable=False)
    prediction = models.JSONField(null=True, editable=False)
    risk = models.CharField(max_length=20, choices=Risk, blank=True, editable=False)
    version = models.PositiveIntegerField(default=0, editable=False)
    plan_hash = models.CharField(max_length=64, editable=False)

    state = models.CharField(
        max_length=20, choices=[(state, state) for state in STATES], default="draft", editable=False, db_index=True
    )
    # The gate's answer for an approved change since the fabric last changed.
    rechecked_answer = models.CharField(max_length=20, blank=True, editable=False)
    recheck_asked_at = models.DateTimeField(null=True, editable=False, db_index=True)
    run = models.OneToOneField(Run, models.PROTECT, null=True, editable=False, related_name="change")
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True, editable=False, db_index=True)
    closing_note = models.TextField(blank=True, editable=False)
    closed_at = models.DateTimeField(null=True, editable=False)

    objects = ChangeQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["fabric", "window_end"])]

    def __str__(self) -> str:
        return f"change {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("change", args=[self.pk])

    def clean(self) -> None:
        if self.window_start and self.window_end and self.window_end <= self.window_start:
            raise ValidationError({"window_end": "The window must end after it starts."})
        for field, choices in (("extra_classes", ChangeClass.values), ("unchecked", list(ASPECT_QUESTIONS))):
            if isinstance(names := getattr(self, field), list) and any(name not in choices for name in names):
                raise ValidationError({field: f"Choose from {', '.join(choices)}."})
        if isinstance(self.expected_alarms, list) and len(self.expected_alarms) > MAX_ALARMS:
            raise ValidationError({"expected_alarms": f"Name at most {MAX_ALARMS}."})
        if self.guard_rules and isinstance(self.guard_rules, list) and self.fabric_id:
            self._check_guard_rules()

    def _check_guard_rules(self) -> None:
        if len(self.guard_rules) > MAX_GUARD_RULES:
            raise ValidationError({"guard_rules": f"Name at most {MAX_GUARD_RULES}."})
        known = list(self.fabric.rules.values_list("name", flat=True))
        if unknown := [str(name) for name in self.guard_rules if name not in known]:
            raise ValidationError({"guard_rules": f"{self.fabric} has no rule named {', '.join(unknown)}."})

    @property
    def rule_list(self) -> list[Rule]:
        return list(self.fabric.rules.filter(name__in=self.guard_rules).select_related("source"))

    @property
    def silences(self) -> list[Silence]:
        return list(Silence.objects.filter(origin_url=self.get_absolute_url()).select_related("alertmanager"))

    @property
    def proposal(self) -> Proposal | None:
        """What the baseline's noise suggests. None without a prediction, or enough samples to show noise."""
        baseline, prediction = self.baseline, self.predicted
        if not (baseline and prediction and baseline.median > 0 and baseline.sample_count >= self.min_samples):
            return None
        levels = [wave.level for wave in prediction.waves if wave.level is not None]
        return propose(baseline.normal, min(levels), self.step_s) if levels else None

    @property
    def definition(self) -> Definition:
        return self.runbook.definition if self.runbook else default_definition(self.purpose)

    @property
    def simulated(self) -> bool:
        return self.driver == self.Driver.SIMULATOR

    @property
    def is_drill(self) -> bool:
        return self.purpose == self.Purpose.DRILL

    @property
    def is_editable(self) -> bool:
        return self.state in EDITABLE

    @property
    def new_objection(self) -> str:
        """The gate's answer, if it has turned against an approved change."""
        return self.rechecked_answer if self.state == "approved" and self.rechecked_answer != "go" else ""

    @property
    def classes(self) -> set[str]:
        return {self.change_class, *self.extra_classes} - {""}

    @property
    def wave_list(self) -> list[PlannedWave]:
        return msgspec.convert(self.waves, list[PlannedWave])

    @property
    def scope(self) -> list[str]:
        return [name for wave in self.wave_list for name in wave.subjects]

    @property
    def predicted(self) -> Prediction | None:
        return msgspec.convert(self.prediction, Prediction | None)

    @property
    def effective_floor(self) -> float:
        """Only a rehearsal may ask for less than the fabric's floor."""
        if self.floor is None:
            return self.fabric.floor
        return self.floor if self.simulated else max(self.floor, self.fabric.floor)

    @property
    def reverse_by(self) -> datetime | None:
        """The last safe time to reverse."""
        return self.window_end - timedelta(minutes=self.rollback_minutes) if self.window_end else None

    @property
    def duration_minutes(self) -> float:
        if self.is_drill:
            return (self.baseline_s + self.observe_s + self.settle_timeout_s) / 60
        return len(self.waves) * self.minutes_per_device

    @property
    def waves_done(self) -> int:
        if self.run is None:
            return 0
        ahead = (step["wave"] for step in self.run.steps[self.run.cursor :] if "wave" in step)
        return next(ahead, len(self.waves) + 1) - 1

    def waves_to_judge(self, only: int | None = None) -> list[tuple[int, PlannedWave]]:
        """With their numbers: those that are not done, or only that one."""
        numbered = list(enumerate(self.wave_list, 1))
        return numbered[self.waves_done :] if only is None else numbered[only - 1 : only]

    @property
    def targets_done(self) -> int:
        return sum(len(wave.subjects) for wave in self.wave_list[: self.waves_done])


class PlanVersion(models.Model):
    """The plan and its runbook as one edit left them. Approvals bind to this."""

    change = models.ForeignKey(Change, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    document = models.JSONField()
    plan_hash = models.CharField(max_length=64)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["change", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"version {self.number}"


class Claim(models.Model):
    """A running change's hold on one target. The constraint stands behind the fabric's lock."""

    change = models.ForeignKey(Change, models.PROTECT, related_name="claims")
    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="+")
    simulated = models.BooleanField()
    name = models.CharField(max_length=600)
    released_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["fabric", "simulated", "name"], condition=models.Q(released_at=None), name="one_active_claim"
            )
        ]

    def __str__(self) -> str:
        return self.name

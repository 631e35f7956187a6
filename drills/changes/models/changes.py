from datetime import datetime, timedelta
from typing import Self

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse

from drills.changes.core.compiler import ASPECT_QUESTIONS
from drills.changes.core.prediction import Prediction
from drills.changes.core.schedule import Span, are_in_order, as_stored, read_pauses, windows_of
from drills.changes.core.states import EDITABLE, STATES, objection_to, rollback_state_of
from drills.changes.core.waves import PlannedWave
from drills.changes.models.plans import ChangeClass, Plan
from drills.changes.models.policies import RiskLevel, Template
from drills.runbooks.core.definition import Definition
from drills.runbooks.core.shipped import default_definition
from drills.runbooks.models import Run
from drills.telemetry.core import promql
from drills.telemetry.core.comparison import Proposal, propose
from drills.telemetry.models import Rule, Silence
from drills.telemetry.models.base import as_error_of
from fabricops.common import clock
from topology.models import Fabric, Revision

MAX_QUERY_LENGTH = 4000
MAX_ALARMS = 20
MAX_GUARD_RULES = 5
LISTED_FIELDS = (
    *(
        "title",
        "purpose",
        "kind",
        "change_class",
        "risk",
        "driver",
        "state",
        "outcome",
        "rechecked_answer",
    ),
    *(
        "window_start",
        "window_end",
        "recheck_asked_at",
        "external_id",
        "fabric__name",
        "author__username",
    ),
    "run__state",
)
CONSENTED_IN_ADVANCE = models.Q(kind=Plan.Kind.STANDARD, template__includes_consents=True)


class ChangeQuerySet(models.QuerySet["Change"]):
    def brief(self) -> Self:
        """For lists: a plan for a large fabric holds megabytes that they do not show."""
        return self.select_related("fabric", "author", "run").only(*LISTED_FIELDS)


class Change(Plan):
    class Purpose(models.TextChoices):
        MAINTENANCE = "maintenance"
        DRILL = "drill"

    class Outcome(models.TextChoices):
        SUCCESS = "success"
        # Every step was done, and no reading afterwards shows that the fabric is as it was.
        UNPROVED = "unproved", "Done, but not proved"
        PARTIAL = "partial", "Partial success"
        ROLLED_BACK = "rolled-back"
        FAILURE = "failure"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="changes")
    purpose = models.CharField(
        max_length=20, choices=Purpose, default=Purpose.MAINTENANCE, editable=False
    )
    template = models.ForeignKey(
        Template, models.PROTECT, null=True, editable=False, related_name="changes"
    )
    # The real plan whose Rehearse button made this one.
    rehearses = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="rehearsals"
    )
    # The recurring plan that raised this one.
    occurrence_of = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="occurrences"
    )
    external_id = models.CharField(
        "ticket",
        max_length=100,
        blank=True,
        db_index=True,
        help_text="Its ID in your ticket system.",
    )
    related_to = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The number of a change whose redundancy freeze does not apply to this one.",
    )
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(default=clock.now, editable=False)

    # Worked out from the plan each time that it is saved.
    revision = models.ForeignKey(Revision, models.PROTECT, editable=False, related_name="+")
    waves = models.JSONField(default=list, editable=False)
    # The one role or kind of all its targets; empty if they differ.
    scope_kind = models.TextField(blank=True, editable=False)
    # With a target version: by each target's failure name, its `KnownVersion`.
    versions_before = models.JSONField(default=dict, editable=False)
    steps = models.JSONField(default=list, editable=False)
    prediction = models.JSONField(null=True, editable=False)
    risk = models.CharField(max_length=20, choices=RiskLevel, blank=True, editable=False)
    version = models.PositiveIntegerField(default=0, editable=False)
    plan_hash = models.CharField(max_length=64, editable=False)
    # By user ID, the names under which this version has its owners. A later rename must not alter the hash.
    owner_names = models.JSONField(default=dict, editable=False)

    state = models.CharField(
        max_length=20,
        choices=[(state, state) for state in STATES],
        default="draft",
        editable=False,
        db_index=True,
    )
    # The gate's answer when an approved change was last put to it.
    rechecked_answer = models.CharField(max_length=20, blank=True, editable=False)
    recheck_asked_at = models.DateTimeField(null=True, editable=False, db_index=True)
    rechecked_at = models.DateTimeField(null=True, editable=False)
    # The approvals, votes, consents and overrides that did not stand when it started, and why.
    lapsed_at_start = models.JSONField(default=dict, editable=False)
    run = models.OneToOneField(
        Run, models.PROTECT, null=True, editable=False, related_name="change"
    )
    # Every run that it has had: one for each window, and any that stood down. `run` is the present one.
    runs = models.ManyToManyField(Run, editable=False, related_name="+")
    silences = models.ManyToManyField(Silence, editable=False, related_name="+")
    # How many waves were done in earlier windows.
    waves_before = models.PositiveIntegerField(default=0, editable=False)
    # When the reservations of its hosts were last seen to, and why one could not be placed.
    reserving_tried_at = models.DateTimeField(default=Fabric.NEVER, editable=False)
    reserving_error = models.TextField(blank=True, editable=False)
    outcome = models.CharField(
        max_length=20, choices=Outcome, blank=True, editable=False, db_index=True
    )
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
        for field, choices in (
            ("extra_classes", ChangeClass.values),
            ("unchecked", list(ASPECT_QUESTIONS)),
        ):
            if isinstance(names := getattr(self, field), list) and any(
                name not in choices for name in names
            ):
                raise ValidationError({field: f"Choose from {', '.join(choices)}."})
        if isinstance(self.expected_alarms, list) and len(self.expected_alarms) > MAX_ALARMS:
            raise ValidationError({"expected_alarms": f"Name at most {MAX_ALARMS}."})
        if self.guard_rules and isinstance(self.guard_rules, list) and self.fabric_id:
            self._check_guard_rules()
        self._check_queries()
        self._check_pauses()

    def _check_pauses(self) -> None:
        with as_error_of("pauses"):
            self.pauses = as_stored(read_pauses(self.pauses or []))
        if self.pauses and self.is_drill:
            raise ValidationError({"pauses": "A drill has one window."})
        if self.pauses and not (self.windows and are_in_order(self.windows)):
            raise ValidationError(
                {"pauses": "Each pause must lie inside the window, and apart from the others."}
            )

    def _check_queries(self) -> None:
        signals = self.signals.values() if isinstance(self.signals, dict) else ()
        queries = [("query", self.query), ("freshness_query", self.freshness_query)]
        for field, query in [*queries, *(("signals", each) for each in signals)]:
            if query and isinstance(query, str):
                with as_error_of(field):
                    promql.check_query(query, MAX_QUERY_LENGTH)

    def _check_guard_rules(self) -> None:
        if len(self.guard_rules) > MAX_GUARD_RULES:
            raise ValidationError({"guard_rules": f"Name at most {MAX_GUARD_RULES}."})
        known = list(self.fabric.rules.values_list("name", flat=True))
        unknown = [str(name) for name in self.guard_rules if name not in known]
        if unknown:
            raise ValidationError(
                {"guard_rules": f"{self.fabric} has no rule named {', '.join(unknown)}."}
            )

    @property
    def rule_list(self) -> list[Rule]:
        return list(self.fabric.rules.filter(name__in=self.guard_rules).select_related("source"))

    @property
    def silence_list(self) -> list[Silence]:
        return list(self.silences.select_related("alertmanager"))

    @property
    def proposal(self) -> Proposal | None:
        """What the baseline's noise suggests. None without a prediction, or enough samples to show noise."""
        baseline, prediction = self.baseline, self.predicted
        if not (
            baseline
            and prediction
            and baseline.median > 0
            and baseline.sample_count >= self.min_samples
        ):
            return None
        levels = [wave.level for wave in prediction.waves if wave.level is not None]
        return propose(baseline.normal, min(levels), self.step_s) if levels else None

    @property
    def definition(self) -> Definition:
        return self.runbook.definition if self.runbook else default_definition(self.purpose)

    @property
    def argument_list(self) -> list[tuple[str, object]]:
        """For pages, where an argument named `items` would hide the method."""
        return sorted(self.arguments.items())

    @property
    def simulated(self) -> bool:
        return self.driver == self.Driver.SIMULATOR

    @property
    def needs_no_approval(self) -> bool:
        """A rehearsal of a real plan, for as long as no edit has made it real."""
        return self.simulated and self.rehearses_id is not None

    @property
    def has_consents_in_advance(self) -> bool:
        """Its template's approval includes the written ones, as long as the template covers it."""
        return (
            self.kind == self.Kind.STANDARD
            and self.template is not None
            and self.template.includes_consents
        )

    @property
    def is_drill(self) -> bool:
        return self.purpose == self.Purpose.DRILL

    @property
    def is_editable(self) -> bool:
        return self.state in EDITABLE

    @property
    def new_objection(self) -> str:
        return objection_to(self.state, self.rechecked_answer, is_due=bool(self.recheck_asked_at))

    @property
    def rollback_state(self) -> str:
        return rollback_state_of(self.run.state if self.run else None)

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
    def windows(self) -> list[Span]:
        if self.window_start is None or self.window_end is None:
            return []
        return windows_of(self.window_start, self.window_end, self.pauses)

    @property
    def windows_ahead(self) -> list[Span]:
        """From that of its run, or else from the first with time left for a wave. The last one always counts."""
        windows = self.windows
        if len(windows) < 2:
            return windows
        least_end = self.run.ends_by if self.run else clock.now() + self.wave_and_rollback
        return [window for window in windows[:-1] if window[1] >= least_end] + windows[-1:]

    @property
    def window(self) -> Span | None:
        """The present one, or the next."""
        return next(iter(self.windows_ahead), None)

    @property
    def wave_and_rollback(self) -> timedelta:
        return timedelta(minutes=self.minutes_per_device + self.rollback_minutes)

    @property
    def earlier_runs(self) -> list[Run]:
        """Those of its earlier windows."""
        if not self.pauses:
            return []
        own = self.runs.filter(ran_out_of_time=True)
        return [run for run in own.order_by("id") if run.pk != self.run_id]

    @property
    def reverse_by(self) -> datetime | None:
        """The last safe time to reverse, in the present or next window."""
        end = self.window[1] if self.window else self.window_end
        return end - timedelta(minutes=self.rollback_minutes) if end else None

    @property
    def duration_minutes(self) -> float:
        if self.is_drill:
            return (self.baseline_s + self.observe_s + self.settle_timeout_s) / 60
        return len(self.waves) * self.minutes_per_device

    @property
    def waves_done(self) -> int:
        if self.run is None:
            return self.waves_before
        ahead = (step["wave"] for step in self.run.steps[self.run.cursor :] if "wave" in step)
        return next(ahead, len(self.waves) + 1) - 1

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
        constraints = [
            models.UniqueConstraint(fields=["change", "number"], name="one_version_a_number")
        ]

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
                fields=["fabric", "simulated", "name"],
                condition=models.Q(released_at=None),
                name="one_active_claim",
            )
        ]

    def __str__(self) -> str:
        return self.name

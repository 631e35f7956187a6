from functools import cached_property

import msgspec
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from drills.changes.models import Change
from drills.telemetry.core import promql
from drills.telemetry.core.throughput import EXPORTERS, Timings, timings_for
from drills.telemetry.models import Source
from drills.telemetry.models.base import IN_USE, as_error_of
from drills.triage.core.cases import RECOMMENDATIONS, remedies_for
from drills.triage.core.coverage import MonitoringCoverage
from drills.triage.core.observations import Labels
from drills.triage.core.ports import UnplacedAdapter
from drills.triage.core.ranking import RankedHost
from fabricops.common import clock
from topology.models import Fabric
from topology.models.fabrics import SHARE

LABEL = RegexValidator(r"\A[A-Za-z_][A-Za-z0-9_]*\Z", "Give the name of a Prometheus label.")
MATCHER = r' *[A-Za-z_][A-Za-z0-9_]* *(?:=|!=|=~|!~) *"[^"\\\n]*" *'
MATCHERS = RegexValidator(
    rf"\A{MATCHER}(?:,{MATCHER})*\Z", 'Write it as cluster="hall-a", without braces.'
)
NODE_LABEL = RegexValidator(
    r"\A[A-Za-z0-9][A-Za-z0-9._/-]*\Z", "Give the key of a Kubernetes label."
)
# Counters older than this are shown as stale, and no host is shown as quiet.
FRESH_FOR_S = 1800
# Of a change.
ENDED_STATES = ("cancelled", "rejected", "review", "closed")
MAX_QUERY_LENGTH = 4000


class Monitoring(models.Model):
    """Where a fabric's counters are, and how they are labelled."""

    # A test holds only while these stay as they were.
    THROUGHPUT_SETTINGS = ("source", "matchers", "exporter", "throughput_query", "errors_query")

    fabric = models.OneToOneField(Fabric, models.PROTECT, related_name="monitoring")
    source = models.ForeignKey(
        Source, models.PROTECT, related_name="+", verbose_name="Prometheus", limit_choices_to=IN_USE
    )
    host_label = models.CharField(
        max_length=100,
        default="instance",
        validators=[LABEL],
        help_text="A port or a domain after the name is fine.",
    )
    matchers = models.CharField(
        max_length=500,
        blank=True,
        validators=[MATCHERS],
        help_text='Added to every selector: cluster="hall-a"',
    )
    job_query = models.CharField(
        "job health query",
        max_length=MAX_QUERY_LENGTH,
        blank=True,
        help_text="PromQL: each job's throughput as a share of its normal one. Without it, no cordon is recommended.",
    )
    job_label = models.CharField(
        max_length=100,
        default="job_name",
        validators=[LABEL],
        help_text="The label that holds a job's name or id.",
    )
    failing_below = models.FloatField("a job is failing below", default=0.8, validators=SHARE)
    node_label = models.CharField(
        max_length=300,
        blank=True,
        validators=[NODE_LABEL],
        help_text="The Kubernetes label that exporters need, such as nvsentinel.dgxc.nvidia.com/driver.installed",
    )
    every_minutes = models.PositiveIntegerField(
        "assess every (minutes)",
        default=5,
        validators=[MinValueValidator(1), MaxValueValidator(1440)],
    )
    judges_load = models.BooleanField(
        "judge load",
        default=True,
        help_text="Read the links' byte counters, and refuse work that the load would not fit.",
    )
    due_at = models.DateTimeField(default=clock.now, editable=False)

    exporter = models.CharField(
        "throughput from",
        max_length=40,
        blank=True,
        choices=[(code, exporter.label) for code, exporter in EXPORTERS.items()],
        help_text="Empty looks for the counters of InfiniBand, RoCE and EFA.",
    )
    throughput_query = models.CharField(
        "own throughput query",
        max_length=2000,
        blank=True,
        help_text="PromQL that gives one series, in its place.",
    )
    errors_query = models.CharField(
        max_length=2000,
        blank=True,
        help_text="PromQL: one rate of errors, which guards every real run.",
    )
    tested_at = models.DateTimeField(null=True, editable=False)
    test_error = models.TextField(blank=True, editable=False)
    tested_samples = models.JSONField(default=list, editable=False)
    # What the last good test found.
    tested_query = models.TextField(blank=True, editable=False)
    scrape_s = models.FloatField(null=True, editable=False)
    clock_offset_s = models.FloatField(null=True, editable=False)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "monitoring"

    def __str__(self) -> str:
        return f"the monitoring of {self.fabric}"

    def clean(self) -> None:
        if self.matchers:
            with as_error_of("matchers"):
                promql.check_query(f"up{{{self.matchers}}}")
        for field in ("job_query", "throughput_query", "errors_query"):
            query = getattr(self, field)
            if query:
                with as_error_of(field):
                    promql.check_query(query, MAX_QUERY_LENGTH)

    @property
    def timings(self) -> Timings | None:
        return timings_for(self.scrape_s) if self.scrape_s else None

    @property
    def labels(self) -> Labels:
        return Labels(
            self.host_label, self.matchers, self.job_query, self.job_label, self.node_label
        )


class Assessment(models.Model):
    """The latest look at a fabric."""

    fabric = models.OneToOneField(Fabric, models.PROTECT, related_name="assessment")
    assessed_at = models.DateTimeField()
    # What could not be read.
    problems = models.JSONField(default=list)
    # The rest is of the last time that counters could be read.
    counters_at = models.DateTimeField(null=True)
    simulated = models.BooleanField(default=False)
    ranking = models.JSONField(default=list)
    coverage = models.JSONField(null=True)
    unplaced_adapters = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"the assessment of {self.fabric}"

    @property
    def is_stale(self) -> bool:
        return (
            self.counters_at != self.assessed_at
            or clock.seconds_since(self.assessed_at) > FRESH_FOR_S
        )

    @cached_property
    def ranked_hosts(self) -> list[RankedHost]:
        return msgspec.convert(self.ranking, list[RankedHost])

    @property
    def adapter_list(self) -> list[UnplacedAdapter]:
        return msgspec.convert(self.unplaced_adapters, list[UnplacedAdapter])

    @cached_property
    def monitored(self) -> MonitoringCoverage | None:
        return msgspec.convert(self.coverage, MonitoringCoverage | None)


class Case(models.Model):
    """Something that is wrong. It stays one case for as long as assessments go on finding it."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="cases")
    kind = models.CharField(max_length=40)
    subject = models.CharField(max_length=600)
    title = models.TextField()
    recommendation = models.CharField(max_length=40, choices=RECOMMENDATIONS.items())
    evidence = models.JSONField()
    targets = models.JSONField()
    jobs = models.JSONField()
    commands = models.JSONField()
    fix = models.TextField()
    from_counters = models.BooleanField()
    simulated = models.BooleanField()
    opened_at = models.DateTimeField(default=clock.now)
    seen_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)
    # Set if a person closed it. Until assessments stop finding it, only a more urgent recommendation opens a new one.
    dismissed_reason = models.TextField(blank=True)
    dismissal_stands = models.BooleanField(default=False)
    # The last change that was raised from it.
    change = models.ForeignKey(Change, models.PROTECT, null=True, related_name="cases")
    remedy = models.CharField(max_length=40, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["fabric", "kind", "subject"],
                condition=models.Q(closed_at=None),
                name="one_open_case",
            )
        ]

    def __str__(self) -> str:
        return f"case {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("case", args=[self.pk])

    @property
    def remedies(self) -> list[str]:
        return [] if self.closed_at else remedies_for(self.recommendation)

    @property
    def has_live_change(self) -> bool:
        return self.change is not None and self.change.state not in ENDED_STATES

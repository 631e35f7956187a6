"""Stored results: the sweeps of revisions, and the answers to costly questions."""

from functools import cached_property
from typing import Literal

import msgspec
from django.db import models

from fabricops.common import clock
from fabricops.common.progress import Progress
from fabricops.server.models import Work
from topology.core.figures import Figures
from topology.core.findings import DomainFinding
from topology.core.limits import Limit
from topology.core.management import ServiceRisk
from topology.core.pairs import PairSearch
from topology.core.state import doubted_verdict
from topology.core.verdict import WORST_FIRST, Impact
from topology.models.fabrics import Revision

# A sweep whose healthy figures lack this one was made by an earlier model, and its verdicts may be too kind.
NEWEST_FIGURE = "storage_lost"


class AnalysisQuerySet(models.QuerySet["Analysis"]):
    def outdated(self) -> "AnalysisQuerySet":
        return self.filter(healthy__isnull=False).exclude(healthy__has_key=NEWEST_FIGURE)


class Analysis(models.Model):
    """The sweep of one revision over every failure domain."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        # Of a revision that is not the design: it starts when somebody asks for it.
        DEFERRED = "deferred"

    revision = models.OneToOneField(Revision, models.CASCADE, related_name="analysis")
    floor = models.FloatField()
    state = models.CharField(max_length=20, choices=State, default=State.RUNNING, db_index=True)
    error = models.TextField(blank=True)
    total = models.PositiveIntegerField()
    healthy = models.JSONField(null=True)
    # What to know about the intact fabric before trusting any verdict on it.
    warnings = models.JSONField(default=list)
    # The results so far, counted as they are stored, so that no page has to.
    count_by_kind = models.JSONField(default=dict)
    count_by_verdict = models.JSONField(default=dict)
    started_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True)

    objects = AnalysisQuerySet.as_manager()

    def __str__(self) -> str:
        return f"analysis of {self.revision}"

    @property
    def is_outdated(self) -> bool:
        return self.healthy is not None and NEWEST_FIGURE not in self.healthy

    @cached_property
    def done(self) -> int:
        if self.state == self.State.DONE:
            return self.total
        return self.parts.aggregate(done=models.Sum("done"))["done"] or 0

    @property
    def progress(self) -> Progress | None:
        return (
            Progress("Analysing failure domains", self.done, self.total)
            if self.state == self.State.RUNNING
            else None
        )

    @cached_property
    def healthy_figures(self) -> Figures | None:
        return msgspec.convert(self.healthy, Figures | None)

    @cached_property
    def insight_report(self) -> "InsightReport":
        found = (
            Insights.objects.filter(analysis=self).values(*InsightReport.__struct_fields__).first()
        )
        waiting = {
            "state": "failed" if self.state == self.State.FAILED else "running",
            "error": self.error,
        }
        return msgspec.convert(found or waiting, InsightReport)


class SweepPart(Work):
    """A slice of a sweep's failure names, for one worker."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="parts")
    start = models.PositiveIntegerField()
    stop = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)
    stored = models.BooleanField(default=False, db_index=True)

    def __str__(self) -> str:
        return f"domains {self.start} to {self.stop}"


class Insights(Work):
    """What a finished sweep means, for the fabric as designed. Each part is null until it has been worked out."""

    analysis = models.OneToOneField(Analysis, models.CASCADE, related_name="insights")
    state = models.CharField(
        max_length=20, choices=Analysis.State, default=Analysis.State.RUNNING, db_index=True
    )
    error = models.TextField(blank=True)
    findings = models.JSONField(null=True)
    service_risks = models.JSONField(null=True)
    limits = models.JSONField(null=True)
    pairs = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"insights into {self.analysis.revision}"


class InsightReport(msgspec.Struct, frozen=True):
    """Of the fabric as designed. A part is null until it has been worked out, which is after the sweep."""

    state: Literal["running", "done", "failed"]
    error: str
    findings: list[DomainFinding] | None = None
    service_risks: list[ServiceRisk] | None = None
    limits: list[Limit] | None = None
    pairs: PairSearch | None = None


class DomainResultQuerySet(models.QuerySet["DomainResult"]):
    def as_shown(self, *, is_doubted: bool, names_in_doubt: list[str]) -> "DomainResultQuerySet":
        """Adds `shown_verdict`, which is never better than unknown for what is in doubt."""
        lowered = [
            models.When(verdict=each, then=models.Value(doubted_verdict(each)))
            for each in WORST_FIRST
        ]
        if is_doubted:
            return self.annotate(shown_verdict=models.Case(*lowered))
        if not names_in_doubt:
            return self.annotate(shown_verdict=models.F("verdict"))
        sure = models.When(~models.Q(name__in=names_in_doubt), then=models.F("verdict"))
        return self.annotate(shown_verdict=models.Case(sure, *lowered))


class DomainResult(models.Model):
    """What one failure leaves. The columns beside `result` are for ranking and filtering."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="results")
    name = models.TextField()
    kind = models.TextField()
    # For a link, both its ends.
    label = models.TextField()
    verdict = models.CharField(
        max_length=20, choices=[(verdict, verdict) for verdict in WORST_FIRST]
    )
    severity = models.PositiveSmallIntegerField()
    hosts_lost = models.PositiveIntegerField()
    hosts_degraded = models.PositiveIntegerField()
    share = models.FloatField()
    switches_down = models.PositiveIntegerField()
    links_down = models.PositiveIntegerField()
    result = models.JSONField()

    objects = DomainResultQuerySet.as_manager()

    class Meta:
        ordering = ["severity", "-hosts_lost", "-hosts_degraded", "share", "id"]
        indexes = [
            models.Index(
                fields=["analysis", "severity", "-hosts_lost", "-hosts_degraded", "share", "id"],
                name="worst_first",
            ),
            models.Index(
                fields=[
                    "analysis",
                    "kind",
                    "severity",
                    "-hosts_lost",
                    "-hosts_degraded",
                    "share",
                    "id",
                ],
                name="worst_of_a_kind_first",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def impact(self) -> Impact:
        return msgspec.convert(self.result, Impact)


class StoredAnswer(Work):
    """What one function gave for one question about one topology. See services/answers.py."""

    class State(models.TextChoices):
        ASKED = "asked"
        ANSWERED = "answered"
        # No worker will answer it, so whoever needs it works it out, and meets the error if there is one.
        DECLINED = "declined"

    key = models.CharField(max_length=64, primary_key=True)
    state = models.CharField(max_length=20, choices=State, default=State.ASKED, db_index=True)
    # These three tell a worker what to do, and are empty once it is done.
    function = models.CharField(max_length=200)
    digest = models.CharField(max_length=64)
    question = models.BinaryField()
    # While it is still asked, how far the worker has come.
    answer = models.BinaryField()
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"answer {self.key[:12]}"

"""What a run saw."""

from django.conf import settings
from django.db import models

from drills.runbooks.core.signals import ROLES, SignalLevel
from drills.runbooks.models.runs import Run
from drills.telemetry.models import Series
from fabricops.common import clock


class Signal(models.Model):
    """A quantity that a run reads beside throughput."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="signals")
    role = models.CharField(max_length=20, choices=[(role, role) for role in ROLES])
    series = models.ForeignKey(Series, models.PROTECT, related_name="+")
    baseline = models.FloatField(null=True)
    band = models.FloatField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return ROLES[self.role].label

    @property
    def level(self) -> SignalLevel | None:
        return (
            None
            if self.baseline is None or self.band is None
            else SignalLevel(self.baseline, self.band)
        )


class Evidence(models.Model):
    class Kind(models.TextChoices):
        CHECK = "check"
        SIGNAL = "signal"
        ALARM = "alarm"
        TABLE = "table"
        BEFORE = "before"
        ERRORS_BEFORE = "errors-before"
        ROUTES_BEFORE = "routes-before"
        LINKS_AFTER = "links-after"
        VERSIONS_AFTER = "versions-after"
        ERRORS_AFTER = "errors-after"

    run = models.ForeignKey(Run, models.PROTECT, related_name="evidence")
    kind = models.CharField(max_length=20, choices=Kind)
    step_index = models.PositiveIntegerField(null=True)
    title = models.TextField()
    at = models.DateTimeField(default=clock.now)
    # Null where it could not be read, or passes no judgement.
    ok = models.BooleanField(null=True)
    # measured, typed in or simulated.
    provenance = models.CharField(max_length=20)
    # The aspects of the envelope that it speaks for.
    proves = models.JSONField(default=list)
    detail = models.TextField(blank=True)
    data = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "evidence"

    def __str__(self) -> str:
        return self.title

    @property
    def is_judged(self) -> bool:
        """False for what is only recorded."""
        return self.kind not in (
            self.Kind.TABLE,
            self.Kind.BEFORE,
            self.Kind.ERRORS_BEFORE,
            self.Kind.ROUTES_BEFORE,
        )


class Page(models.Model):
    """A call for the rollback owner. It is written with its cause, and sent afterwards."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="pages")
    recipient = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()

    def __str__(self) -> str:
        return f"page to {self.recipient}"

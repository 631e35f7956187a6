from datetime import datetime, timedelta
from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse

from drills.telemetry.core import recovery
from drills.telemetry.core.context import BaselineContext
from drills.telemetry.core.distributions import Distribution
from drills.telemetry.models.base import Retirable
from drills.telemetry.models.outputs import ToolOutput
from drills.telemetry.models.series import Provenance, Series
from fabricops.common import clock
from topology.models import Fabric, Revision


class Baseline(Retirable):
    """What the fabric did while it was healthy. Its figures never change."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="baselines")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    # Where it came from. It holds samples only where the baseline is of one series.
    series = models.ForeignKey(Series, models.PROTECT, related_name="+")
    outputs = models.ManyToManyField(ToolOutput, related_name="baselines")
    name = models.CharField(max_length=255)
    # Of its leading quantity, over the whole fabric.
    median = models.FloatField()
    band = models.FloatField()
    unit = models.CharField(max_length=40, blank=True)
    sample_count = models.PositiveIntegerField()
    step_s = models.FloatField()
    distributions = models.JSONField(default=list)
    context = models.JSONField(default=dict)
    # Of one from a query: the labels that name the host, the rail and the peer.
    place_labels = models.JSONField(default=list)
    taken_at = models.DateTimeField()
    created_at = models.DateTimeField(default=clock.now)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    approved_at = models.DateTimeField(null=True)
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.name} ({self.series.provenance}, {self.taken_at:%Y-%m-%d})"

    def get_absolute_url(self) -> str:
        return reverse("baseline", args=[self.pk])

    @property
    def normal(self) -> recovery.Normal:
        return recovery.Normal(self.median, self.band, self.step_s)

    @cached_property
    def distribution_list(self) -> list[Distribution]:
        return msgspec.convert(self.distributions, list[Distribution])

    @property
    def circumstances(self) -> BaselineContext:
        return msgspec.convert(self.context, BaselineContext)

    @property
    def simulated(self) -> bool:
        return self.series.provenance == Provenance.SIMULATED

    @property
    def stale_at(self) -> datetime:
        return self.taken_at + timedelta(days=self.fabric.max_baseline_age_days)

    @property
    def state(self) -> str:
        if self.retired_at:
            return "retired"
        if clock.now() > self.stale_at:
            return "stale"
        return "approved" if self.approved_at else "unapproved"

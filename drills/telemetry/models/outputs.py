from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse

from drills.telemetry.core.distributions import MeasuredValue, observations_of
from drills.telemetry.core.tools import TOOL_FORMATS, ToolReport
from drills.telemetry.core.tools.link_rates import SPEED_NOT_JUDGED
from drills.telemetry.models.series import Provenance
from fabricops.common import clock
from topology.models import Fabric, Revision


class ToolOutputQuerySet(models.QuerySet["ToolOutput"]):
    def brief(self) -> "ToolOutputQuerySet":
        """For lists: without the text and the report, which can be large."""
        return self.defer("text", "reading")


class ToolOutput(models.Model):
    """What a benchmark or a diagnostic tool printed, and what was read from it. It can be withdrawn, never edited."""

    class Health(models.TextChoices):
        HEALTHY = "healthy"
        SICK = "sick"
        UNKNOWN = "unknown"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="tool_outputs")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    # Where the tool ran. Empty if nobody said, or the output is of the whole subnet.
    host = models.CharField(max_length=255, blank=True)
    # The far end of a benchmark between two hosts, which perftest and OSU do not print.
    peer = models.CharField(max_length=255, blank=True)
    filename = models.CharField(max_length=255)
    format = models.CharField(max_length=40)
    health = models.CharField(max_length=20, choices=Health)
    # The worst finding.
    headline = models.TextField(blank=True)
    provenance = models.CharField(max_length=20, choices=Provenance)
    captured_at = models.DateTimeField()
    created_at = models.DateTimeField(default=clock.now)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    # The name of the live source that ran the tool. Only its outputs are ever deleted.
    read_by = models.CharField(max_length=100, blank=True)
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_reason = models.TextField(blank=True)
    # Without secrets.
    text = models.TextField()
    reading = models.JSONField()
    # The READER_VERSION that gave `health`, `headline` and `reading`.
    reader_version = models.PositiveSmallIntegerField(default=0)
    # What it was stored as, if a later reader judged it otherwise.
    first_health = models.CharField(max_length=20, choices=Health, blank=True)

    objects = ToolOutputQuerySet.as_manager()

    class Meta:
        ordering = ["-captured_at", "-id"]
        indexes = [
            models.Index(fields=["fabric", "format", "captured_at"], name="outputs_by_format")
        ]

    def __str__(self) -> str:
        return f"{self.tool} from {self.host or self.filename}" + (
            f" to {self.peer}" if self.peer else ""
        )

    def get_absolute_url(self) -> str:
        return reverse("tool-output", args=[self.pk])

    @property
    def tool(self) -> str:
        return TOOL_FORMATS.get(self.format, self.format)

    @property
    def simulated(self) -> bool:
        return self.provenance == Provenance.SIMULATED

    @property
    def flaw(self) -> str:
        """Why its numbers cannot be trusted, if so. That a figure awaits a baseline is no flaw."""
        if self.withdrawn_at:
            return f"{self} was withdrawn."
        report = self.report
        grave = (each for each in report.findings if each.severity in ("error", "gap"))
        return next(
            (
                f"{self} is {report.health}. {each.message}"
                for each in grave
                if each.code not in ("not-judged", SPEED_NOT_JUDGED)
            ),
            "",
        )

    @cached_property
    def observations(self) -> list[MeasuredValue]:
        return observations_of(self.report.measurements, self.host, self.peer)

    @cached_property
    def report(self) -> ToolReport:
        """Its `text` is left empty, so that a query may defer this row's."""
        return msgspec.convert(self.reading, ToolReport)

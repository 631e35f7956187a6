from django.core.exceptions import ValidationError
from django.db import models

from drills.overview.core.metrics import METRICS, check_metric_query
from drills.telemetry.models.base import as_error_of
from fabricops.common import clock
from fabricops.server.models import Work
from topology.models import Fabric


class PanelQuery(models.Model):
    """A site's own query for one of the dashboards' metrics, in place of the default."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="panel_queries")
    metric = models.CharField(max_length=40)
    query = models.TextField(
        help_text="PromQL, with $filter last among the labels of each selector."
    )

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "panel queries"
        constraints = [
            models.UniqueConstraint(
                fields=["fabric", "metric"],
                name="one_query_a_metric",
                violation_error_message="This fabric already has a query for that metric.",
            )
        ]

    def __str__(self) -> str:
        return f"the {self.metric} query of {self.fabric}"

    def clean(self) -> None:
        if self.metric not in METRICS:
            raise ValidationError({"metric": f"Choose from {', '.join(METRICS)}."})
        with as_error_of("query"):
            check_metric_query(self.query)


class LoadReading(Work):
    """What a fabric's link counters last showed. See services/load.py."""

    fabric = models.OneToOneField(Fabric, models.PROTECT, related_name="load")
    due_at = models.DateTimeField(default=clock.now)
    # Of the last read, if it failed. The rest is of the last one that did not.
    error = models.TextField(blank=True)
    read_at = models.DateTimeField(null=True)
    revision_number = models.PositiveIntegerField(default=0)
    has_counters = models.BooleanField(default=False)
    # It only grows, so that counters which vanish are missed.
    measured = models.JSONField(default=list)
    flows = models.JSONField(default=dict)
    # The address and the queries that gave the peaks.
    queries = models.JSONField(default=list)
    peaks = models.JSONField(default=dict)
    oldest_sample_at = models.DateTimeField(null=True)
    # The times of the last week that are not yet in the peaks, the oldest first.
    unread_spans = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"the load of {self.fabric}"

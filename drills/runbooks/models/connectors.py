from django.db import models

from fabricops.common import clock
from topology.models import Fabric


class Connector(models.Model):
    """A driver with its settings, such as one cluster's Slurm."""

    name = models.SlugField(max_length=40, unique=True, help_text="Plans choose it by this name.")
    driver = models.CharField(max_length=40)
    settings = models.JSONField(default=dict, blank=True)
    fabrics = models.ManyToManyField(
        Fabric,
        blank=True,
        related_name="connectors",
        help_text="The fabrics whose plans and probes may use it.",
    )
    fabric = models.ForeignKey(
        Fabric,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="schedulers",
        help_text="For a scheduler: the fabric whose job list it keeps.",
    )
    jobs_tried_at = models.DateTimeField(default=clock.now, editable=False)
    jobs_read_at = models.DateTimeField(null=True, editable=False)
    ports_tried_at = models.DateTimeField(default=clock.now, editable=False)
    jobs_error = models.TextField(blank=True, editable=False)
    # Set from Test now until its results are in.
    test_due_at = models.DateTimeField(null=True, editable=False)
    tested_at = models.DateTimeField(null=True, editable=False)
    test_results = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return f"device access {self.name}"

    @property
    def is_being_tested(self) -> bool:
        return self.test_due_at is not None

    @property
    def bound_fabrics(self) -> list[Fabric]:
        return list(dict.fromkeys(filter(None, [*self.fabrics.all(), self.fabric])))

"""A fabric and its revisions, which point at each other."""

from datetime import UTC, datetime
from typing import Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from fabricops.common import clock
from topology.core.verdict import DEFAULT_FLOOR
from topology.models.captures import Capture, Read

SHARE = [MinValueValidator(0), MaxValueValidator(1)]
DAYS = [MinValueValidator(1), MaxValueValidator(3650)]


class FabricQuerySet(models.QuerySet["Fabric"]):
    def in_use(self) -> Self:
        return self.filter(archived_at=None)


class Fabric(models.Model):
    class Technology(models.TextChoices):
        INFINIBAND = "infiniband", "InfiniBand"
        ROCE = "roce", "RoCE"
        EFA = "efa", "EFA"

    class Routing(models.TextChoices):
        ADAPTIVE = "adaptive", "Adaptive, as with ar_updn and ar_ftree"
        STATIC = "static", "Static, as with minhop, updn and ftree"
        ECMP = "ecmp", "ECMP, as on Ethernet"

    NEVER = datetime(1970, 1, 1, tzinfo=UTC)

    name = models.CharField(max_length=100, unique=True)
    technology = models.CharField(
        max_length=20,
        choices=Technology,
        blank=True,
        help_text="On InfiniBand the gate looks for a subnet manager.",
    )
    routing = models.CharField(
        max_length=20,
        choices=Routing,
        blank=True,
        help_text="If empty, what the fabric's files say. Where they do not, InfiniBand is judged both as static and "
        "as adaptive.",
    )
    floor = models.FloatField(
        default=DEFAULT_FLOOR,
        validators=SHARE,
        help_text="The share of healthy capacity that must be left.",
    )
    max_topology_age_days = models.PositiveIntegerField(
        default=30, validators=DAYS, help_text="The gate does not trust an older topology."
    )
    max_baseline_age_days = models.PositiveIntegerField(
        default=7, validators=DAYS, help_text="The gate does not trust an older baseline."
    )
    # Null only inside the transaction that makes the first revision; see `revision` and `newest`.
    working_revision = models.ForeignKey(
        "Revision", models.PROTECT, null=True, editable=False, related_name="+"
    )
    newest_revision = models.ForeignKey(
        "Revision", models.PROTECT, null=True, editable=False, related_name="+"
    )
    # When the topology was last known to be true: captured, or confirmed by a person. NEVER while there is a doubt.
    verified_at = models.DateTimeField(default=clock.now, editable=False)
    # Why the newest capture cannot be trusted, until a person confirms the topology or a better one comes.
    doubt = models.TextField(blank=True, editable=False)
    # When a person last changed the job list, or said that it is complete.
    jobs_listed_at = models.DateTimeField(null=True, editable=False)
    outside_hosts = models.TextField(
        max_length=200_000,
        blank=True,
        help_text="Hosts that run jobs and are not on this fabric: cpu*, login[1-4]",
    )
    archived_at = models.DateTimeField(null=True, editable=False)

    objects = FabricQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("fabric", args=[self.pk])

    @property
    def revision(self) -> "Revision":
        """The design with the overlays: what decisions use."""
        assert self.working_revision is not None
        return self.working_revision

    @property
    def newest(self) -> "Revision":
        """The newest capture, with the overlays."""
        assert self.newest_revision is not None
        return self.newest_revision


class Revision(Read):
    """The design, or one capture, with the fabric's overlays applied. It never changes."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField()
    capture = models.ForeignKey(Capture, models.PROTECT, related_name="revisions")
    # The file names of the overlays that it has.
    overlays = models.JSONField(default=list)
    counts = models.JSONField()
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["fabric", "number"], name="one_revision_a_number")
        ]

    def __str__(self) -> str:
        return f"{self.fabric} version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("revision", args=[self.pk])

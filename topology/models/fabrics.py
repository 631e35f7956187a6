from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from fabricops.common import clock
from topology.core.verdict import DEFAULT_FLOOR
from topology.core.wording import counted

if TYPE_CHECKING:
    from topology.models.revisions import Capture, Revision

SHARE = [MinValueValidator(0), MaxValueValidator(1)]
DAYS = [MinValueValidator(1), MaxValueValidator(3650)]


class Fabric(models.Model):
    class Technology(models.TextChoices):
        INFINIBAND = "infiniband", "InfiniBand"
        ROCE = "roce", "RoCE"
        EFA = "efa", "EFA"

    NEVER = datetime(1970, 1, 1, tzinfo=UTC)

    name = models.CharField(max_length=100, unique=True)
    technology = models.CharField(
        max_length=20, choices=Technology, blank=True, help_text="On InfiniBand the gate looks for a subnet manager."
    )
    floor = models.FloatField(
        default=DEFAULT_FLOOR, validators=SHARE, help_text="The share of healthy capacity that must be left."
    )
    max_topology_age_days = models.PositiveIntegerField(
        default=30, validators=DAYS, help_text="The gate does not trust an older topology."
    )
    max_baseline_age_days = models.PositiveIntegerField(
        default=7, validators=DAYS, help_text="The gate does not trust an older baseline."
    )
    # Null only inside the transaction that makes the first revision; see `revision` and `newest`.
    working_revision = models.ForeignKey("Revision", models.PROTECT, null=True, editable=False, related_name="+")
    newest_revision = models.ForeignKey("Revision", models.PROTECT, null=True, editable=False, related_name="+")
    # The working revision is then the design, and the newest capture's drift from it is among the present faults.
    has_design = models.BooleanField(default=False, editable=False)
    # When the topology was last known to be true: captured, or confirmed by a person. NEVER while there is a doubt.
    verified_at = models.DateTimeField(default=clock.now, editable=False)
    # Why the newest capture cannot be trusted, until a person confirms the topology or a better one comes.
    doubt = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("fabric", args=[self.pk])

    @property
    def revision(self) -> "Revision":
        """The revision that decisions use."""
        assert self.working_revision is not None
        return self.working_revision

    @property
    def newest(self) -> "Revision":
        """The newest capture, with the overlays. Without a design, decisions use it."""
        assert self.newest_revision is not None
        return self.newest_revision

    @property
    def design_capture(self) -> "Capture | None":
        return self.revision.capture if self.has_design else None

    @property
    def is_stale(self) -> bool:
        """Too long unverified to be trusted, as it always is while in doubt."""
        return clock.now() - self.verified_at > timedelta(days=self.max_topology_age_days)

    @property
    def caveat(self) -> str:
        """Why no figure from its topology is known to hold now. Empty where they do."""
        too_old = f"The topology is over {counted(self.max_topology_age_days, 'day')} old."
        return self.doubt or (too_old if self.is_stale else "")

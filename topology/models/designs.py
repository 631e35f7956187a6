"""What a fabric's revisions are made from: the steps of its design, its renames and its overlays."""

from django.db import models
from django.db.models.functions import Coalesce

from fabricops.common import clock
from topology.core.overlay.reapplying import OverlayFile
from topology.models.captures import Capture, Snapshot
from topology.models.fabrics import Fabric

# How a fabric's design came about, and what became of its names.


class DesignStep(models.Model):
    """The design is what its steps leave, taken in order. Without a withdrawn one, the later ones are taken again."""

    class Kind(models.TextChoices):
        # The design grows by what the capture shows, and what the capture lacks is down.
        CAPTURE = "capture"
        # It grows, and nothing is taken to be down or mended.
        ADDITION = "addition"
        RETIREMENT = "retirement"
        # A person has said that the design is this capture, and no more.
        RESTART = "restart"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="design_steps")
    kind = models.CharField(max_length=20, choices=Kind)
    capture = models.ForeignKey(Capture, models.PROTECT, null=True, related_name="design_steps")
    # A person has said that the capture is of this fabric, though it does not look so.
    same_fabric = models.BooleanField(default=False)
    retired = models.JSONField(default=list)
    # The design after this step, without overlays. Null until it has been worked out.
    design = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    # An unattended capture that left the design as it was, and only showed faults.
    is_passing = models.BooleanField(default=False)
    # A later passing capture says all that this one did, so no decision loads it.
    is_superseded = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=clock.now)
    withdrawn_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.kind} {self.capture or ', '.join(self.retired)}"


class Renaming(models.Model):
    """Plans, runs and overlays keep the names that they were written in, and are read through these."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="renamings")
    # The first revision with the new names.
    revision_number = models.PositiveIntegerField()
    renames = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"renames in version {self.revision_number}"


class Overlay(models.Model):
    """A partial fabric file or an inventory. It is applied again to each later capture."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="overlays")
    filename = models.CharField(max_length=255)
    content = models.BinaryField()
    # For an inventory, the column of each field, where a person had to say.
    columns = models.JSONField(default=dict)
    # It was written in the names of this revision.
    revision_number = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=clock.now)
    # For a file that replaced another: the id of the first in that line, whose place in the order it has.
    place = models.PositiveBigIntegerField(null=True, editable=False)
    # It holds what schedulers say of NVLink domains, and is rewritten when that changes.
    is_from_schedulers = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = [Coalesce("place", "id", output_field=models.BigIntegerField()).asc()]

    def __str__(self) -> str:
        return self.filename

    @property
    def file(self) -> OverlayFile:
        return OverlayFile(bytes(self.content), self.filename, self.columns)

    @property
    def download_name(self) -> str:
        return "".join(filter(str.isprintable, self.filename))

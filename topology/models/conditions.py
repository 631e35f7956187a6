"""What is true of a fabric now, beside its topology: what is broken, what runs have out, and which jobs run."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from fabricops.common import clock
from topology.models.captures import Capture
from topology.models.fabrics import SHARE, Fabric


class Fault(models.Model):
    """A link, device or domain that is known to be down, or a link that is slow."""

    class Origin(models.TextChoices):
        REPORTED = "reported"
        DRIFT = "drift"
        CONNECTOR = "connector"
        SOURCE = "source"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="faults")
    name = models.CharField(
        "failure", max_length=600, help_text="A device, DEVICE:PORT or KIND:NAME"
    )
    gbps = models.FloatField(
        "Gb/s, if only slow",
        null=True,
        blank=True,
        help_text="The rate of a slow link. Empty means down.",
    )
    # The link works, but the newest capture gives it no rate.
    rate_unknown = models.BooleanField(default=False, editable=False)
    note = models.CharField(max_length=500, blank=True)
    origin = models.CharField(
        max_length=20, choices=Origin, default=Origin.REPORTED, editable=False
    )
    opened_at = models.DateTimeField(default=clock.now, editable=False)
    # A person, a connector, a live source, or a capture's file.
    seen_by = models.CharField(max_length=255, blank=True, editable=False)
    # The last capture that showed it. No older one ends it.
    capture = models.ForeignKey(
        Capture, models.PROTECT, null=True, editable=False, related_name="+"
    )
    # The design has nothing of this name, so nobody knows what is down.
    unmatched = models.BooleanField(default=False, editable=False)
    cleared_at = models.DateTimeField(null=True, editable=False)
    # A person cleared it, so the evidence that opened it does not open it again.
    dismissed = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["fabric", "name", "origin"],
                condition=models.Q(cleared_at=None) & ~models.Q(origin="source"),
                name="one_open_fault",
            ),
            # What one source sees well, another may still see flapping.
            models.UniqueConstraint(
                fields=["fabric", "name", "seen_by"],
                condition=models.Q(cleared_at=None, origin="source"),
                name="one_open_fault_a_source",
            ),
        ]

    def __str__(self) -> str:
        if self.rate_unknown:
            return f"{self.name} at an unknown rate"
        return f"{self.name} at {self.gbps:g} Gb/s" if self.gbps else f"{self.name} down"

    @property
    def is_down(self) -> bool:
        return self.gbps is None and not self.rate_unknown


class Outage(models.Model):
    """What a run has out, or may have out. The executor writes it together with its journal."""

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="outages")
    run_number = models.PositiveBigIntegerField()
    # The references are those of this revision.
    revision_number = models.PositiveIntegerField()
    targets = models.JSONField()
    # Its targets are hosts that take no work, and are not down.
    is_cordon = models.BooleanField(default=False)
    # The run could not bring it back, so nobody knows when it will end.
    is_stuck = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=clock.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["fabric"], condition=models.Q(ended_at=None), name="open_outages")
        ]

    def __str__(self) -> str:
        return f"outage of run {self.run_number}"


class Job(models.Model):
    """A job that is running on the fabric."""

    class Pattern(models.TextChoices):
        RING = "ring", "Ring all-reduce"
        ALLTOALL = "alltoall", "All-to-all"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="jobs")
    name = models.CharField(max_length=200)
    owner = models.CharField(max_length=200, help_text="A team's name or a person's.")
    hosts = models.TextField(
        max_length=200_000, help_text="A host list in rank order, such as gpu[001-032]."
    )
    pattern = models.CharField(max_length=20, choices=Pattern, default=Pattern.RING)
    communication_share = models.FloatField(
        default=0.3, validators=SHARE, help_text="The share of a step that is spent communicating."
    )
    step_time_s = models.FloatField(
        "step time (s)",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.001), MaxValueValidator(1e6)],
    )
    gpus = models.PositiveIntegerField(
        "GPUs",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Empty counts those of its hosts.",
    )
    nccl_ib_timeout = models.PositiveSmallIntegerField(
        "NCCL_IB_TIMEOUT", default=20, validators=[MinValueValidator(1), MaxValueValidator(31)]
    )
    tolerates_port_loss = models.BooleanField(
        default=False,
        help_text="As with two ToRs: a host that loses a port slows the job and does not kill it.",
    )
    # The connector that read it from a scheduler; empty if a person listed it.
    scheduler = models.CharField(max_length=40, blank=True, editable=False)
    started_at = models.DateTimeField(default=clock.now, editable=False)
    ends_at = models.DateTimeField(
        null=True, editable=False, help_text="When its scheduler's time limit runs out."
    )
    ended_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["fabric", "name"], condition=models.Q(ended_at=None), name="one_job_a_name"
            )
        ]

    def __str__(self) -> str:
        return f"job {self.name}"

from functools import cached_property

import msgspec
from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from drills.telemetry.models import Baseline, ToolOutput
from drills.telemetry.models.base import Retirable
from drills.triage.core.host_pairs import VERDICTS, HostPair
from drills.triage.core.suspects import Suspect
from fabricops.common import clock
from topology.models import Fabric

VERDICT_CHOICES = [(verdict, verdict) for verdict in VERDICTS]


class Probe(Retirable):
    """A benchmark that is run between idle hosts."""

    class Pattern(models.TextChoices):
        RING = "ring", "Find slow links: a few hosts each round, in turn"
        RACKS = "racks", "Acceptance: every pair of racks"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="probes")
    name = models.CharField(max_length=100)
    pattern = models.CharField(max_length=20, choices=Pattern, default=Pattern.RING)
    connector = models.CharField(max_length=40, help_text="The name of a connector.")
    reading = models.CharField(
        max_length=60,
        help_text="Its reading that runs perftest, OSU or nccl-tests. It may take server and rail.",
    )
    hosts = models.TextField(
        max_length=200_000, blank=True, help_text="A host list. Empty means every compute host."
    )
    hosts_per_round = models.PositiveIntegerField(
        default=16,
        validators=[MinValueValidator(2), MaxValueValidator(1024)],
        help_text="Not for acceptance.",
    )
    baseline = models.ForeignKey(
        Baseline,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Of the same benchmark.",
    )
    specification_gbps = models.FloatField(
        "specification (Gb/s)",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.001), MaxValueValidator(1e6)],
        help_text="The least that a pair must reach. Acceptance needs it.",
    )
    every_minutes = models.PositiveIntegerField(
        "run every (minutes)",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(525_600)],
        help_text="Empty runs it only when asked. A schedule needs a scheduler's job list.",
    )
    runs_as_job = models.BooleanField(
        "the reading starts a job of its own",
        default=False,
        help_text="Then its hosts are not reserved for it, which would shut that job out.",
    )
    due_at = models.DateTimeField(default=clock.now, editable=False)
    # How many hosts earlier rounds have taken.
    turn = models.PositiveBigIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return f"probe {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("probe", args=[self.pk])


class ProbeRound(models.Model):
    """One time that a probe ran, or was due and could not."""

    probe = models.ForeignKey(Probe, models.PROTECT, related_name="rounds")
    # Here too, so that the database can keep two rounds from slowing each other.
    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="+")
    # Null for one on the schedule.
    started_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    started_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True)
    simulated = models.BooleanField(default=False)
    verdict = models.CharField(max_length=20, choices=VERDICT_CHOICES, default="unknown")
    note = models.TextField(blank=True)
    # For acceptance: each rack's hosts, and the figure, as they were.
    racks = models.JSONField(default=dict)
    specification_gbps = models.FloatField(null=True)
    suspects = models.JSONField(default=list)
    has_second_opinions = models.BooleanField(default=False)
    woken_at = models.DateTimeField(default=clock.now)
    leased_until = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["fabric"], condition=models.Q(finished_at=None), name="one_round_a_fabric"
            )
        ]

    def __str__(self) -> str:
        return f"round {self.pk} of {self.probe}"

    def get_absolute_url(self) -> str:
        return reverse("probe-round", args=[self.pk])

    @cached_property
    def suspect_list(self) -> list[Suspect]:
        return msgspec.convert(self.suspects, list[Suspect])


class ProbeResult(models.Model):
    """One benchmark between two hosts."""

    round = models.ForeignKey(ProbeRound, models.PROTECT, related_name="results")
    host = models.CharField(max_length=255)
    peer = models.CharField(max_length=255)
    rail = models.CharField(max_length=255, blank=True)
    # Set before the benchmark is sent, so that it is sent at most once.
    started_at = models.DateTimeField(null=True)
    verdict = models.CharField(max_length=20, choices=VERDICT_CHOICES, default="unknown")
    detail = models.TextField(default="Not run yet.")
    # The benchmark was sent, and its reading failed.
    has_crashed = models.BooleanField(default=False)
    gbps = models.FloatField(null=True)
    # Its performance as a share of what was expected, where it gave a figure that could be judged.
    share = models.FloatField(null=True)
    output = models.ForeignKey(ToolOutput, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.host} to {self.peer}" + (f" on {self.rail}" if self.rail else "")

    @property
    def pair(self) -> HostPair:
        return HostPair(self.host, self.peer, self.rail)

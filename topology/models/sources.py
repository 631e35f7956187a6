"""Where captures come from: files that wait in a preview, and live sources."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from fabricops.common import clock
from topology.core.formats.netbox.client import NetBoxError, api_address
from topology.core.sources import KINDS
from topology.core.sources.kind import SourceKind, SourceSettings
from topology.models.fabrics import Fabric

SHORTEST_INTERVAL_S, LONGEST_INTERVAL_S = 5, 365 * 86_400


def validate_netbox_address(url: str) -> None:
    try:
        api_address(url)
    except NetBoxError as error:
        raise ValidationError(str(error)) from None


class Upload(models.Model):
    """Files that one person has sent and not saved yet. No decision reads them."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Null for a new fabric.
    fabric = models.ForeignKey(Fabric, models.CASCADE, null=True, related_name="+")
    is_overlay = models.BooleanField(default=False)
    name = models.CharField(max_length=100, blank=True)
    format = models.CharField(max_length=40, blank=True)
    columns = models.JSONField(default=dict)
    corrections = models.JSONField(default=list)
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"upload {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])


class UploadedFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    filename = models.CharField(max_length=255)
    content = models.BinaryField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.filename


class LiveSource(models.Model):
    """Something that keeps a fabric current with nobody's help. It only reads."""

    class Outcome(models.TextChoices):
        UNREAD = "unread"
        GOOD = "good"
        FAILED = "failed"
        PARTIAL = "partial"

    name = models.CharField(max_length=100)
    fabric = models.ForeignKey(
        Fabric,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="sources",
        help_text="Empty makes a new fabric, with the source's name, at the first read.",
    )
    kind = models.CharField(max_length=20)
    settings = models.JSONField(default=dict, blank=True)
    every_s = models.PositiveIntegerField(
        "seconds between reads",
        null=True,
        blank=True,
        validators=[MinValueValidator(SHORTEST_INTERVAL_S), MaxValueValidator(LONGEST_INTERVAL_S)],
        help_text="Empty reads it only on demand.",
    )
    # Nothing reads it, and no answer waits for it.
    paused = models.BooleanField(default=False, editable=False)
    due_at = models.DateTimeField(null=True, editable=False)
    leased_until = models.DateTimeField(default=clock.now, editable=False)
    woken_at = models.DateTimeField(default=clock.now, editable=False)
    # Of the last attempt.
    outcome = models.CharField(
        max_length=10, choices=Outcome, default=Outcome.UNREAD, editable=False
    )
    read_at = models.DateTimeField(null=True, editable=False)
    # How old what the last good read saw may have been by then.
    lag_s = models.FloatField(default=0, editable=False)
    # What the last good read saw.
    summary = models.TextField(blank=True, editable=False)
    failed_at = models.DateTimeField(null=True, editable=False)
    last_error = models.TextField(blank=True, editable=False)
    # What the last forwarding tables that it gave allow: a `Routes`.
    routes = models.JSONField(null=True, editable=False)
    # The most links whose ports one read has covered. Far fewer is a partial read.
    links_covered = models.PositiveIntegerField(default=0, editable=False)
    # Until then, a read that lacks much of the fabric is taken as whole: a person has said that the loss is real.
    loss_accepted_until = models.DateTimeField(null=True, editable=False)
    # The time between the last two pushes.
    last_gap_s = models.FloatField(null=True, editable=False)

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["fabric", "name"],
                name="one_source_a_name",
                violation_error_message="The fabric already has a source of this name.",
            )
        ]

    def __str__(self) -> str:
        return f"source {self.name}"

    @property
    def type(self) -> SourceKind[Any]:
        return KINDS[self.kind]

    @property
    def typed_settings(self) -> SourceSettings:
        return self.type.parse(self.settings)

    @property
    def seen_at(self) -> datetime | None:
        """What its last good read saw is no older than this."""
        return self.read_at and self.read_at - timedelta(seconds=self.lag_s)

    @property
    def news_at(self) -> datetime | None:
        """A push that brings an old capture again is no news."""
        return self.read_at if self.type.is_polled else self.seen_at

    @property
    def is_due(self) -> bool:
        return self.due_at is not None and self.due_at <= clock.now()

    @property
    def is_failing(self) -> bool:
        return self.outcome in (self.Outcome.FAILED, self.Outcome.PARTIAL)

    @property
    def error(self) -> str:
        """Empty if the last attempt worked."""
        return self.last_error if self.is_failing else ""

    @property
    def is_overdue(self) -> bool:
        """Two reads in a row are missing, as when no worker runs or a site's cron job has stopped."""
        if self.every_s is None or self.news_at is None:
            return False
        return clock.seconds_since(self.news_at) > 2 * self.every_s + self.typed_settings.deadline_s

    @property
    def is_working(self) -> bool:
        return self.outcome == self.Outcome.GOOD and not self.is_overdue

    @property
    def is_relied_on(self) -> bool:
        """While such a source is not working, the fabric is in doubt. A partial read is a bad sign, however it came."""
        is_expected = self.every_s is not None or self.outcome == self.Outcome.PARTIAL
        return is_expected and self.type.is_live and not self.paused

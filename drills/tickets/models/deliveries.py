"""Who is told of events, and what came of each try."""

import uuid
from fnmatch import fnmatchcase

from django.conf import settings
from django.db import models

from drills.changes.models.plans import names
from drills.tickets.models.fields import destination, variable
from fabricops.accounts.models import Team
from fabricops.audit.models import Event
from fabricops.common import clock


class Topic(models.TextChoices):
    APPROVAL = "approval", "An approval is due"
    HANDOFF = "handoff", "A handoff waits"
    ABORT = "abort", "A run aborts"
    ROLLBACK_FAILED = "rollback-failed", "A rollback fails"
    BLOCKED = "blocked", "The gate turns against an approved or running change"
    AT_RISK = "at-risk", "Faults put a fabric at risk"
    FOLLOW_UP = "follow-up", "An action from a drill is given, or is overdue"


class Webhook(models.Model):
    name = models.CharField(max_length=100, unique=True)
    url = destination("Each event is posted here as JSON, signed as Standard Webhooks describes.")
    events = names("Actions or patterns, such as change.*, run.finished. Empty means all.")
    is_active = models.BooleanField("active", default=True)
    secret = models.CharField(max_length=100, editable=False)
    # After a rotation both sign for a while.
    old_secret = models.CharField(max_length=100, blank=True, editable=False)
    old_secret_until = models.DateTimeField(default=clock.now, editable=False)
    # After a failure it is left alone until then, so that it holds up no other.
    rests_until = models.DateTimeField(default=clock.now, editable=False)

    # Set only on the instance whose secret was just made.
    new_secret: str | None = None

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return f"webhook {self.name}"

    def wants(self, action: str) -> bool:
        return not self.events or any(fnmatchcase(action, pattern) for pattern in self.events)


class Channel(models.Model):
    """A chat room, or anything else that Apprise reaches."""

    name = models.CharField(max_length=100, unique=True)
    url_variable = variable("its Apprise URL")
    topics = names("What it is told of. Empty means all.")
    team = models.ForeignKey(
        Team,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="If set, only this team's handoffs, and the risks of fabrics that it owns.",
    )
    is_active = models.BooleanField("active", default=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return f"channel {self.name}"


class Delivery(models.Model):
    """One event for one webhook, channel or person."""

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    event = models.ForeignKey(Event, models.PROTECT, related_name="+")
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="deliveries")
    recipient = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    # The `webhook-id`: the same in every retry and replay.
    message_id = models.UUIDField(default=uuid.uuid4)
    title = models.TextField(blank=True)
    body = models.TextField()
    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    tries = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"event {self.event_id} to {self.destination}"

    @property
    def destination(self) -> str:
        return str(self.webhook or self.channel or f"e-mail of {self.recipient}")


class Attempt(models.Model):
    delivery = models.ForeignKey(Delivery, models.CASCADE, related_name="attempts")
    at = models.DateTimeField(default=clock.now)
    status = models.PositiveSmallIntegerField(
        null=True, help_text="The HTTP status, if an answer came."
    )
    error = models.TextField(blank=True, help_text="Empty if it was delivered.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.error or "delivered"

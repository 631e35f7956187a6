"""When changes run: windows, freezes, recurrences and hosts reserved ahead."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from drills.changes.core.schedule import FREQUENCIES, Span, occurrences
from drills.changes.models.changes import Change
from drills.changes.models.plans import validate_year
from fabricops.accounts.models import validate_time_zone
from topology.models import Fabric


class PeriodQuerySet(models.QuerySet["Period"]):
    def for_fabric(self, fabric: Fabric) -> "PeriodQuerySet":
        return self.filter(models.Q(fabric=None) | models.Q(fabric=fabric))


class Period(models.Model):
    """A freeze, or a standing maintenance window."""

    class Kind(models.TextChoices):
        FREEZE = "freeze", "Freeze: only emergency changes may run"
        WINDOW = "window", "Maintenance window: real changes must lie inside one"

    name = models.CharField(max_length=150)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.FREEZE)
    fabric = models.ForeignKey(
        Fabric,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty means every fabric.",
    )
    starts_at = models.DateTimeField(validators=[validate_year])
    ends_at = models.DateTimeField(validators=[validate_year])
    repeats = models.CharField(
        max_length=20, blank=True, choices=[(name, name) for name in FREQUENCIES]
    )
    repeats_until = models.DateTimeField(null=True, blank=True, validators=[validate_year])
    time_zone = models.CharField(
        max_length=64,
        default="UTC",
        validators=[validate_time_zone],
        help_text="It repeats by this zone's clocks.",
    )

    objects = PeriodQuerySet.as_manager()

    class Meta:
        ordering = ["starts_at", "id"]
        verbose_name = "freeze or window"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.starts_at and self.ends_at and self.ends_at <= self.starts_at:
            raise ValidationError({"ends_at": "It must end after it starts."})
        if self.starts_at and self.repeats_until and self.repeats_until < self.starts_at:
            raise ValidationError({"repeats_until": "This is before its first time."})

    def within(self, span: Span) -> list[Span]:
        return occurrences(
            (self.starts_at, self.ends_at), self.repeats, self.repeats_until, self.time_zone, span
        )


class Recurrence(models.Model):
    """A change or a drill that is planned again and again. It gives no authority, and is no part of the plan."""

    change = models.OneToOneField(Change, models.PROTECT, related_name="recurrence")
    repeats = models.CharField(max_length=20, choices=[(name, name) for name in FREQUENCIES])
    until = models.DateTimeField(null=True, blank=True, validators=[validate_year])
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    # The author of each occurrence.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # When the next occurrence is raised. Null once there are no more.
    due_at = models.DateTimeField(null=True, db_index=True)
    last_error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"the recurrence of change {self.change_id}"


class Reservation(models.Model):
    """A scheduler's reservation of one wave's hosts. It is written before it is sent, and deleted when gone."""

    change = models.ForeignKey(Change, models.PROTECT, related_name="reservations")
    version = models.PositiveIntegerField()
    wave = models.PositiveIntegerField()
    connector = models.CharField(max_length=40)
    sent_order = models.JSONField()
    starts_at = models.DateTimeField()
    # The scheduler ends it then by itself.
    ends_at = models.DateTimeField()
    # It was read back.
    is_placed = models.BooleanField(default=False)
    due_at = models.DateTimeField(db_index=True)
    last_error = models.TextField(blank=True)

    class Meta:
        ordering = ["wave"]
        constraints = [
            models.UniqueConstraint(fields=["change", "wave"], name="one_reservation_a_wave")
        ]

    def __str__(self) -> str:
        return f"the reservation for wave {self.wave} of change {self.change_id}"

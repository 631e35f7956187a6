import msgspec
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from drills.telemetry.core.rules import Logic, check_logic
from drills.telemetry.models.base import IN_USE, as_error_of, validate_alert_name
from drills.telemetry.models.series import Source
from topology.models import Fabric


class Rule(models.Model):
    """Conditions on metrics that, together, mean trouble. It is an alert, and a plan may name it as a guard."""

    class Severity(models.TextChoices):
        PAGE = "page"
        TICKET = "ticket"

    name = models.CharField(
        max_length=100,
        unique=True,
        validators=[validate_alert_name],
        help_text="Such as SymbolErrorsRising.",
    )
    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="rules")
    source = models.ForeignKey(
        Source, models.PROTECT, null=True, blank=True, related_name="rules", verbose_name="Prometheus",
        limit_choices_to=IN_USE,
        help_text="With none it can be exported, but it can neither be tried nor guard a run.",
    )  # fmt: skip
    conditions = models.JSONField(blank=True, default=list)
    match_on = models.JSONField(
        "on the same", default=list, blank=True,
        help_text="Labels that the conditions must share, such as instance. Empty means anywhere.",
    )  # fmt: skip
    for_s = models.PositiveIntegerField(
        "for (s)",
        default=300,
        validators=[MaxValueValidator(6 * 3600)],
        help_text="How long all must hold.",
    )
    least_series = models.PositiveIntegerField(
        "fewest series", default=1, validators=[MinValueValidator(1), MaxValueValidator(10_000_000)],
        help_text="With fewer, of the first condition, the rule has no data.",
    )  # fmt: skip
    severity = models.CharField(max_length=20, choices=Severity, default=Severity.TICKET)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("rule", args=[self.pk])

    def clean(self) -> None:
        with as_error_of():
            check_logic(self.logic)
        self.conditions = msgspec.to_builtins(self.logic.conditions)

    @property
    def logic(self) -> Logic:
        return msgspec.convert(self, Logic, from_attributes=True)

    @property
    def in_words(self) -> str:
        shared = f", on the same {' and '.join(self.match_on)}" if self.match_on else ""
        return f"{', and '.join(map(str, self.logic.conditions))}{shared}, for {self.for_s} s"

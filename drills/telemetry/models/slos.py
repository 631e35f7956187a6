import math
from collections.abc import Collection

import msgspec
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, validate_slug
from django.db import models
from django.urls import reverse

from drills.telemetry.core import promql, slos
from drills.telemetry.models.base import IN_USE, as_error_of
from drills.telemetry.models.series import Provenance, Series, Source
from fabricops.common import clock
from fabricops.common.units import format_number
from topology.models import Fabric

# It is read each minute, so a result this old means that the reading has stopped.
TRUSTED_FOR_S = 600


class Slo(models.Model):
    """The share of minutes in which the fabric must serve its jobs well. The rest is the error budget."""

    class Preset(models.TextChoices):
        DEFAULT = "default", "Page at 14× over 5m and 1h; ticket at 3× over 30m and 6h"
        WORKBOOK = "workbook", "The SRE workbook: page at 14.4× and 6×; ticket at 1×"

    name = models.CharField(
        max_length=100, unique=True, validators=[validate_slug], help_text="Such as pretrain-mfu."
    )
    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="slos")
    kind = models.CharField(
        max_length=20, choices=[(kind, each.label) for kind, each in slos.INDICATORS.items()]
    )
    # Null only where it is simulated.
    source = models.ForeignKey(
        Source,
        models.PROTECT,
        null=True,
        related_name="slos",
        verbose_name="Prometheus",
        limit_choices_to=IN_USE,
    )
    query = models.TextField(
        help_text="PromQL. The worst series decides a minute. Availability is a share from 0 to 1; drops are a rate."
    )
    threshold = models.FloatField(
        null=True, blank=True,
        help_text="A minute is bad under it, or for stragglers and drops over it. Availability has none; drops take 0.",
    )  # fmt: skip
    objective = models.FloatField(
        default=0.99,
        validators=[MinValueValidator(0.5), MaxValueValidator(0.99999)],
        help_text="The share of minutes that must be good.",
    )
    period_days = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(1), MaxValueValidator(90)]
    )
    preset = models.CharField("burn alerts", max_length=20, choices=Preset, default=Preset.DEFAULT)
    custom_burns = models.JSONField(default=list, blank=True, help_text="In place of the preset.")

    # Its minutes, kept here because Prometheus forgets them after 15 days unless told otherwise.
    series = models.OneToOneField(Series, models.PROTECT, editable=False, related_name="+")
    result = models.JSONField(null=True, editable=False)
    evaluated_at = models.DateTimeField(null=True, editable=False)
    # Null where there is nothing to read.
    due_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = "SLO"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("slo", args=[self.pk])

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        is_simulated = self.series_id is not None and self.simulated
        super().clean_fields({*(exclude or ()), *(["source"] if is_simulated else [])})

    def clean(self) -> None:
        with as_error_of("query"):
            promql.check_query(self.query)
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise ValidationError({"threshold": "Give a finite number."})
        if self.kind == "availability" and self.threshold is not None:
            raise ValidationError(
                {"threshold": "Availability has none: its query gives the good share."}
            )
        if self.kind not in ("availability", "drops") and self.threshold is None:
            raise ValidationError({"threshold": "Give the value at which a minute turns bad."})
        if self.kind == "mfu" and self.threshold is not None and not 0 < self.threshold <= 1:
            advice = "MFU is a share: write 38% as 0.38. If the metric is in per cent, divide the query by 100."
            raise ValidationError({"threshold": advice})
        if (
            self.objective
            and 0 < self.objective < 1
            and self.period_days
            and self.preset in slos.PRESETS
        ):
            with as_error_of():
                slos.check_burns(self.burns, self.objective, self.period_s)

    @property
    def period_s(self) -> int:
        return self.period_days * slos.DAY_S

    @property
    def burns(self) -> list[slos.Burn]:
        return msgspec.convert(self.custom_burns, list[slos.Burn]) or slos.PRESETS[self.preset]

    @property
    def badness(self) -> str:
        return slos.badness(self.kind, self.query, self.threshold)

    @property
    def simulated(self) -> bool:
        return self.series.provenance == Provenance.SIMULATED

    @property
    def in_words(self) -> str:
        bad_when = slos.INDICATORS[self.kind].bad_when
        period = "a day" if self.period_days == 1 else f"{self.period_days} days"
        if bad_when is None:
            return f"{self.objective * 100:.6g}% available, over {period}"
        bound = f"{'at least' if bad_when == 'below' else 'at most'} {format_number(self.threshold or 0)}"
        return f"{bound} in {self.objective * 100:.6g}% of minutes, over {period}"

    @property
    def budget(self) -> slos.Budget:
        """As last read; it asks nobody. A simulated one stays as it was made."""
        if self.evaluated_at is None:
            return slos.Budget("unknown", "It has not been read from Prometheus yet.")
        if clock.seconds_since(self.evaluated_at) > TRUSTED_FOR_S and not self.simulated:
            return slos.Budget(
                "unknown", f"It has not been read for over {TRUSTED_FOR_S // 60} minutes."
            )
        return msgspec.convert(self.result, slos.Budget)

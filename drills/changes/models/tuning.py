"""A plan's guard and timing settings, which few authors touch. They share one column, and are hashed by their names."""

import math
from collections.abc import Collection
from typing import Any, Generic, TypeVar

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

Value = TypeVar("Value", int, float)

# By name. Each is a model field with no column: forms and the API take their labels, defaults and limits from it.
SETTINGS: dict[str, Any] = {}


def between(least: float, most: float) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def number(label: str, default: float, least: float, most: float, help_text: str = "") -> Any:
    return models.FloatField(
        label, default=default, validators=between(least, most), help_text=help_text
    )


class Setting(Generic[Value]):
    """One value of `tuning`, read and written as an attribute of the plan."""

    def __init__(self, field: Any) -> None:
        self.field = field

    def __set_name__(self, owner: type, name: str) -> None:
        self.field.set_attributes_from_name(name)
        self.field.model = owner
        SETTINGS[name] = self.field

    def __get__(self, plan: Any, owner: type | None = None) -> Value:
        return self.field.default if plan is None else plan.tuning[self.field.name]

    def __set__(self, plan: Any, value: Value) -> None:
        # A new dictionary, since an edit works on a shallow copy of the stored plan.
        plan.tuning = {**plan.tuning, self.field.name: value}


def default_tuning() -> dict[str, float]:
    """Every value is stored, so that another default in a later version alters no plan."""
    return {name: field.default for name, field in SETTINGS.items()}


class Tuned(models.Model):
    tuning = models.JSONField(default=default_tuning, editable=False)

    # What aborts a run.
    abort_after_s = Setting[float](
        number("abort after (s)", 5, 0, 3600, "How long throughput may stay under the threshold.")
    )
    stale_after_s = Setting[float](number("data is stale after (s)", 15, 1, 3600))
    step_time_limit = Setting[float](
        number("step time may grow to", 2, 1, 1000, "A multiple of its baseline.")
    )
    errors_limit = Setting[float](
        number("errors may rise by", 10, 0, 1e15, "Above their baseline, in the query's unit.")
    )

    # How long each phase lasts.
    step_s = Setting[float](
        number("sampling step (s)", 1, 0.1, 600, "No finer than the scrape interval.")
    )
    baseline_s = Setting[float](number("baseline lasts (s)", 15, 1, 86_400))
    observe_s = Setting[float](
        number(
            "fault lasts (s)",
            20,
            0.1,
            86_400,
            "In a drill, and for each wave of a rehearsal. In maintenance, it is the soak.",
        )
    )
    settle_timeout_s = Setting[float](number("recovery may take (s)", 120, 1, 86_400))

    # What counts as stable.
    hold_s = Setting[float](
        number("hold (s)", 10, 0.5, 86_400, "How long throughput must stay inside the band.")
    )
    band_share = Setting[float](number("narrowest band", 0.05, 0, 1))
    band_sigmas = Setting[float](number("band, in standard deviations", 3, 0, 100))
    min_level = Setting[float](number("least useful level", 0.25, 0, 1))
    max_band_share = Setting[float](number("widest band", 0.25, 0, 1))
    min_samples = Setting[int](
        models.PositiveIntegerField("fewest samples", default=5, validators=between(2, 10_000))
    )
    max_gap_steps = Setting[float](number("longest gap (steps)", 3, 1, 1000))

    class Meta:
        abstract = True

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        errors: dict[str, Any] = {}
        try:
            super().clean_fields(exclude)
        except ValidationError as error:
            error.update_error_dict(errors)
        for name, field in SETTINGS.items():
            try:
                setattr(self, name, _cleaned(field, getattr(self, name)))
            except ValidationError as error:
                errors[name] = error.error_list
        if errors:
            raise ValidationError(errors)


def _cleaned(field: Any, value: object) -> float:
    cleaned = field.clean(value, None)
    # It passes every limit, and a guard with it would never trip.
    if math.isnan(cleaned):
        raise ValidationError("Give a number.")
    return cleaned

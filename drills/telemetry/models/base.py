"""What several models share: checks of their fields, and being retired."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from fabricops.common.errors import ConflictError, InputError

validate_alert_name = RegexValidator(
    r"\A[A-Za-z_][A-Za-z0-9_]*\Z",
    "Use letters, digits and underscores, as Prometheus does for an alert's name.",
)

IN_USE: dict[str, Any] = {"retired_at": None}


@contextmanager
def as_error_of(field: str | None = None) -> Iterator[None]:
    """A core's refusal, as a model's."""
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        raise ValidationError({field: str(error)} if field else str(error)) from None


class Retirable(models.Model):
    """Records refer to it, so it is never deleted. Once it is retired, nothing new relies on it."""

    retired_at = models.DateTimeField(null=True, editable=False)
    retired_reason = models.TextField(blank=True, editable=False)

    class Meta:
        abstract = True

    def require_in_use(self) -> None:
        if self.retired_at:
            raise ConflictError(
                f"The {self._meta.verbose_name} '{self}' is retired: {self.retired_reason}"
            )

from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from drills.telemetry.core import promql, recovery
from drills.telemetry.models.base import Retirable


def validate_service_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        # Each raises for what no request could be sent to.
        _ = parts.port, (parts.hostname or "").encode("idna")
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise ValidationError("Give an address such as http://prometheus:9090.")
    if parts.username is not None:
        raise ValidationError(
            "Leave credentials out of the address: everyone who can log in sees it."
        )


def token_variable_field(example: str) -> "models.CharField[str, str]":
    return models.CharField(
        max_length=100,
        blank=True,
        # The prefix keeps the database's password and the secret key from being named here.
        validators=[
            RegexValidator(r"\AFABRICOPS_TOKEN_\w+\Z", "The name must begin with FABRICOPS_TOKEN_.")
        ],
        help_text=f"The environment variable that holds a bearer token, such as {example}.",
    )


class Provenance(models.TextChoices):
    MEASURED = "measured"
    UPLOADED = "uploaded"
    SIMULATED = "simulated"


class Source(Retirable):
    """A Prometheus server. Only admins set addresses; plans give only a query."""

    name = models.CharField(max_length=100, unique=True)
    url = models.CharField(
        "URL",
        max_length=500,
        validators=[validate_service_url],
        help_text="Such as http://prometheus:9090",
    )
    token_variable = token_variable_field("FABRICOPS_TOKEN_PROMETHEUS")
    # Of the last test, which saving also makes.
    tested_at = models.DateTimeField(null=True, editable=False)
    last_error = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Series(models.Model):
    """Raw samples of one quantity, kept as evidence."""

    provenance = models.CharField(max_length=20, choices=Provenance)
    label = models.CharField(max_length=255)
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="+")
    query = models.TextField(blank=True)
    freshness_query = models.TextField(blank=True)
    step_s = models.FloatField(default=1)
    # Seconds since the Unix epoch: the source has been read up to here.
    read_until = models.FloatField(null=True)
    last_error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)
    # How far the source's clock was ahead of ours. The samples' times are corrected by it.
    clock_offset_s = models.FloatField(null=True)

    class Meta:
        verbose_name_plural = "series"

    def __str__(self) -> str:
        return self.label

    @property
    def sample_span_s(self) -> float:
        """A rate from raw counters speaks for the time since the scrape before it."""
        return self.step_s if self.source_id and promql.is_of_raw_counters(self.query) else 0

    def read(self, since: float = float("-inf")) -> list[recovery.TracePoint]:
        rows = self.samples.order_by("at")
        if since > float("-inf"):
            rows = rows.filter(at__gte=since)
        return [recovery.TracePoint(*row) for row in rows.values_list("at", "value")]


class Sample(models.Model):
    series = models.ForeignKey(Series, models.CASCADE, related_name="samples", db_index=False)
    # Seconds since the Unix epoch.
    at = models.FloatField()
    value = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["series", "at"], name="one_sample_a_time")]

    def __str__(self) -> str:
        return f"{self.value} at {self.at}"

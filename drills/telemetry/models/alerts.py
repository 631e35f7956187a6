import uuid

import msgspec
from django.db import models

from drills.telemetry.core import promql
from drills.telemetry.core.alertmanager import Matcher
from drills.telemetry.core.prometheus import show_labels
from drills.telemetry.models.base import as_error_of
from drills.telemetry.models.series import Provenance, token_variable_field, validate_service_url
from fabricops.common import clock
from topology.models import Fabric


def default_device_labels() -> list[str]:
    return ["instance"]


class Alertmanager(models.Model):
    """Where a real change's scope is silenced while it runs. Receiving alerts needs no record here."""

    name = models.CharField(max_length=100, unique=True)
    url = models.CharField(
        "URL",
        max_length=500,
        validators=[validate_service_url],
        help_text="Such as http://alertmanager:9093",
    )
    token_variable = token_variable_field("FABRICOPS_TOKEN_ALERTMANAGER")
    fabric = models.ForeignKey(
        Fabric,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty means every fabric.",
    )
    device_labels = models.JSONField(
        default=default_device_labels, blank=True,
        help_text="The labels that hold a device's name, such as instance. With none, nothing is silenced.",
    )  # fmt: skip
    name_suffix = models.CharField(
        max_length=200,
        blank=True,
        help_text="What those labels may add to a name, such as .dc1.example.com",
    )
    port_label = models.CharField(
        max_length=100,
        blank=True,
        help_text="The label that holds a port. With none, a single link is not silenced.",
    )
    # When its list of alerts is next read, and why that failed last time.
    due_at = models.DateTimeField(default=clock.now, editable=False)
    last_error = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = "Alertmanager"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        with as_error_of("device_labels"):
            for label in msgspec.convert(self.device_labels, list[str]):
                promql.check_label(label)
        if self.port_label:
            with as_error_of("port_label"):
                promql.check_label(self.port_label)


class Alert(models.Model):
    """One spell of one alert, as the webhook told of it."""

    name = models.TextField()
    # A hash of its labels.
    identity = models.CharField(max_length=64)
    labels = models.JSONField()
    annotations = models.JSONField(default=dict)
    provenance = models.CharField(max_length=20, choices=Provenance, default=Provenance.MEASURED)
    # As Prometheus dated them. The notification comes later.
    starts_at = models.DateTimeField(db_index=True)
    ends_at = models.DateTimeField(null=True)
    received_at = models.DateTimeField(default=clock.now)
    # The Alertmanager that was last seen to hold it. Only that one's silence can mean that it has ended.
    listed_by = models.ForeignKey(Alertmanager, models.SET_NULL, null=True, related_name="+")
    missing_since = models.DateTimeField(null=True)
    is_silenced = models.BooleanField(default=False)

    class Meta:
        ordering = ["-starts_at", "-id"]
        constraints = [
            models.UniqueConstraint(fields=["identity", "starts_at"], name="one_alert_a_spell")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> str:
        return "resolved" if self.ends_at else "firing"

    @property
    def place(self) -> str:
        return show_labels(
            {name: value for name, value in self.labels.items() if name != "alertname"}
        )


class Silence(models.Model):
    """It is written with its cause and sent afterwards, so that nothing ever waits for Alertmanager."""

    class State(models.TextChoices):
        SETTING = "setting"
        ACTIVE = "active"
        REMOVING = "removing"
        REMOVED = "removed"

    alertmanager = models.ForeignKey(Alertmanager, models.PROTECT, related_name="silences")
    # The page of what it is for.
    origin_url = models.CharField(max_length=200, db_index=True)
    comment = models.TextField()
    matchers = models.JSONField()
    mark = models.UUIDField(default=uuid.uuid4)
    created_at = models.DateTimeField(default=clock.now)
    # Alertmanager ends it then, even if FabricOps is down.
    ends_at = models.DateTimeField()
    state = models.CharField(max_length=20, choices=State, default=State.SETTING)
    last_error = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"silence {self.pk} in {self.alertmanager}"

    @property
    def matcher_list(self) -> list[Matcher]:
        return msgspec.convert(self.matchers, list[Matcher])

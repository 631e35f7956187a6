from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse

from drills.runbooks.core.states import FORWARD_STATES, RUN_TRANSITIONS
from drills.runbooks.core.steps import Guards, Step
from drills.telemetry.models import Baseline, Series
from fabricops.common import clock
from topology.models import Fabric, Revision


class Run(models.Model):
    """One execution of a list of steps. This row holds all of its state and all of its timers."""

    title = models.CharField(max_length=300)
    # The page of what the run is for.
    origin_url = models.CharField(max_length=200, blank=True)
    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="runs")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    simulated = models.BooleanField()
    steps = models.JSONField()
    guards = models.JSONField()
    rollback_steps = models.TextField(blank=True)
    # Each connector's `Pin`, by its name.
    pins = models.JSONField(default=dict)
    # Null where nothing live watches the run, and a person does.
    throughput = models.OneToOneField(Series, models.PROTECT, null=True, related_name="run")
    baseline = models.ForeignKey(Baseline, models.PROTECT, null=True, related_name="+")
    baseline_started_at = models.DateTimeField(null=True)
    # Null where the connector cannot tell which links are down.
    ports_down_before = models.JSONField(null=True)
    ports_read_at = models.DateTimeField(default=clock.now)

    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    rollback_owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decision_owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=clock.now)
    # The last safe time to reverse, and the end of the window.
    reverse_by = models.DateTimeField()
    ends_by = models.DateTimeField()
    # Set where a later window can take the rest: a wave begins only with this long left before the last safe time.
    wave_s = models.FloatField(null=True)
    # It ended for that reason, between two waves.
    ran_out_of_time = models.BooleanField(default=False)
    finished_at = models.DateTimeField(null=True)
    # It had ended, and then an action arrived late.
    was_reopened = models.BooleanField(default=False)

    state = models.CharField(
        max_length=20, choices=[(state, state) for state in RUN_TRANSITIONS], default="running"
    )
    cursor = models.PositiveIntegerField(default=0)
    hold_reason = models.TextField(blank=True)

    # What people have asked for. Only the executor turns a request into a state.
    hold_requested = models.BooleanField(default=False)
    may_overrun = models.BooleanField(default=False)
    abort_requested_at = models.DateTimeField(null=True)
    abort_reason = models.TextField(blank=True)

    due_at = models.DateTimeField(default=clock.now)
    woken_at = models.DateTimeField(default=clock.now)
    worker_seen_at = models.DateTimeField(default=clock.now)
    leased_until = models.DateTimeField(default=clock.now)
    epoch = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(finished_at=None), name="unfinished_runs"
            )
        ]

    def __str__(self) -> str:
        return f"run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @cached_property
    def step_list(self) -> list[Step]:
        return msgspec.convert(self.steps, list[Step])

    @cached_property
    def guard_settings(self) -> Guards:
        return msgspec.convert(self.guards, Guards)

    @property
    def is_going_forward(self) -> bool:
        return self.state in FORWARD_STATES and self.abort_requested_at is None

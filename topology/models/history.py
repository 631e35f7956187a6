"""A fabric's capacity over time. See services/history.py."""

from functools import cached_property

import msgspec
from django.db import models

from fabricops.common import clock
from fabricops.server.models import Work
from topology.core.causes import Basis, Cause
from topology.core.margins import Risk
from topology.models.fabrics import Fabric

# The state is looked at every few seconds. After this long without a look, the newest step is not known to hold.
STALE_AFTER_S = 120


class CapacityStep(Work):
    """One change of a fabric's state, and the capacity from then on."""

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    fabric = models.ForeignKey(Fabric, models.PROTECT, related_name="capacity_steps")
    at = models.DateTimeField(default=clock.now)
    revision_number = models.PositiveIntegerField()
    floor = models.FloatField()
    in_doubt = models.BooleanField()
    causes = models.JSONField()
    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    # What a worker needs: all that is out, and the faults alone. Null once it has been there.
    scenarios = models.JSONField(null=True)
    # By the model, doubt or not. Readers want `share` and `reserve`.
    modelled_share = models.FloatField(null=True)
    modelled_reserve = models.FloatField(null=True)
    hosts_lost = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                fields=["fabric"],
                condition=models.Q(state="pending"),
                name="pending_capacity_steps",
            )
        ]

    def __str__(self) -> str:
        return f"capacity step {self.pk}"

    @property
    def share(self) -> float | None:
        return None if self.in_doubt else self.modelled_share

    @property
    def reserve(self) -> float | None:
        return None if self.in_doubt else self.modelled_reserve

    @property
    def cause_list(self) -> list[Cause]:
        return msgspec.convert(self.causes, list[Cause])


class StateWatch(models.Model):
    """What was last seen of a fabric's state, and the risks that its owners know of."""

    fabric = models.OneToOneField(Fabric, models.PROTECT, related_name="watch")
    newest = models.OneToOneField(CapacityStep, models.PROTECT, related_name="+")
    basis = models.JSONField()
    looked_at = models.DateTimeField(default=clock.now)
    risks = models.JSONField(default=list)
    # The codes of those that could be neither found nor ruled out.
    unknown_risks = models.JSONField(default=list)
    # The risks are in the names of this revision.
    risks_revision_number = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"the watch on {self.fabric}"

    @cached_property
    def last_seen(self) -> Basis:
        return msgspec.convert(self.basis, Basis, str_keys=True)

    @cached_property
    def risk_list(self) -> list[Risk]:
        return msgspec.convert(self.risks, list[Risk])

    @property
    def is_stale(self) -> bool:
        return clock.seconds_since(self.looked_at) > STALE_AFTER_S

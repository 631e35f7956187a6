import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse

from drills.changes.models import Change
from drills.exercises.core.verdict import AspectResult
from drills.runbooks.models import Action, Run
from drills.telemetry.core.recovery import Marks, Recovery
from drills.telemetry.models import Series
from fabricops.common import clock


class Drill(models.Model):
    """A change whose work is a fault, and the measurement of it. It has its change's number."""

    class Verdict(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        ABORTED = "aborted"
        INCONCLUSIVE = "inconclusive"
        AWAITING_TRACE = "awaiting-trace"

    change = models.OneToOneField(Change, models.PROTECT, primary_key=True, related_name="drill")
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    reasons = models.JSONField(default=list)
    series = models.ForeignKey(Series, models.PROTECT, null=True, related_name="+")
    marks = models.JSONField(null=True)
    # The times of the fault and the repair came with the trace, and not from the run.
    marks_typed_in = models.BooleanField(default=False)
    recovery = models.JSONField(null=True)
    envelope = models.JSONField(default=list)
    # The shortfall under the baseline, as seconds of full speed.
    lost_seconds = models.FloatField(null=True)
    findings = models.TextField(blank=True)
    reviewed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    reviewed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-change_id"]

    def __str__(self) -> str:
        return f"drill {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("drill", args=[self.pk])

    @property
    def run(self) -> Run:
        """Only for a drill that has started."""
        assert self.change.run is not None
        return self.change.run

    @property
    def fault(self) -> Action | None:
        return next((action for action in self.run.actions.all() if action.step.is_outage), None)

    @property
    def aspects(self) -> list[AspectResult]:
        return msgspec.convert(self.envelope, list[AspectResult])

    @property
    def level(self) -> float | None:
        """Under the fault. A phase too short or too patchy to judge has none to set beside the model."""
        degraded = self.measured.degraded if self.measured else None
        if degraded is None or degraded.outcome == "inconclusive":
            return None
        return degraded.level if degraded.outcome == "stable" or self._lasted_the_hold() else None

    def _lasted_the_hold(self) -> bool:
        marks = self.marked
        if marks is None:
            return False
        return (
            marks.repair_asked_at or marks.repair_at
        ) - marks.fault_at >= self.run.guard_settings.thresholds.hold_s

    @property
    def model_error(self) -> float | None:
        """The measured level less the predicted one."""
        level = self.level
        return (
            None if level is None or self.predicted_level is None else level - self.predicted_level
        )

    @property
    def measured(self) -> Recovery | None:
        return msgspec.convert(self.recovery, Recovery | None)

    @property
    def marked(self) -> Marks | None:
        return msgspec.convert(self.marks, Marks | None)

    @property
    def predicted_level(self) -> float | None:
        prediction = self.change.predicted
        return prediction.waves[0].level if prediction else None

    @property
    def takes_trace(self) -> bool:
        """A trace may settle an open question, and never replaces a verdict."""
        is_open = self.verdict in (self.Verdict.AWAITING_TRACE, self.Verdict.INCONCLUSIVE)
        return is_open and self.change.state == "review" and not self.change.simulated


class FollowUp(models.Model):
    """An action that came of a drill."""

    drill = models.ForeignKey(Drill, models.PROTECT, related_name="follow_ups")
    text = models.TextField("action", max_length=4000)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="follow_ups")
    due_on = models.DateField(null=True, blank=True)
    done_at = models.DateTimeField(null=True, editable=False)
    # When its owner was last told that it is overdue.
    reminded_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text

    @property
    def is_overdue(self) -> bool:
        return self.done_at is None and self.due_on is not None and self.due_on < clock.now().date()

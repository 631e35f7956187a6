"""What a run has done, is doing and is waiting for."""

import msgspec
from django.conf import settings
from django.db import models

from drills.runbooks.core.driver import Order
from drills.runbooks.core.steps import AUTOMATION, Act
from drills.runbooks.models.runs import Run
from fabricops.common import clock
from topology.models import Outage


class StepRecord(models.Model):
    run = models.ForeignKey(Run, models.PROTECT, related_name="step_records")
    index = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True)
    # Of an action: what was read ahead of it, for each later check to be compared with.
    readings = models.JSONField(null=True)

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="one_record_a_step")]

    def __str__(self) -> str:
        return f"step {self.index + 1} of {self.run}"


class QueuedJob(msgspec.Struct, frozen=True):
    """Something that a device has accepted, and may not have done yet."""

    name: str
    is_undo: bool
    # As the device last said.
    is_running: bool = False


class ActionQuerySet(models.QuerySet["Action"]):
    def out(self) -> "ActionQuerySet":
        """Those that are, or may be, in place."""
        return self.exclude(state__in=[Action.State.UNDONE, Action.State.FINAL])


class Action(models.Model):
    """Committed before it is sent. The unique constraint is what keeps it from being sent twice."""

    class State(models.TextChoices):
        INTENDED = "intended"
        SENT = "sent"
        APPLIED = "applied"
        # It may or may not have reached the device.
        UNKNOWN = "unknown"
        UNDOING = "undoing"
        UNDO_FAILED = "undo-failed"
        # Its undo failed, and a person has taken it over.
        LEFT = "left"
        UNDONE = "undone"
        # The end of an action that cannot be undone.
        FINAL = "final"

    run = models.ForeignKey(Run, models.PROTECT, related_name="actions")
    step_index = models.PositiveIntegerField()
    state = models.CharField(max_length=20, choices=State, default=State.INTENDED)
    # All that the undo needs, so that it depends on no topology and no plan.
    sent_order = models.JSONField()
    # Null in a rehearsal, and for an action that takes nothing out.
    outage = models.OneToOneField(Outage, models.PROTECT, null=True, related_name="+")
    # What was last read back.
    detail = models.TextField(blank=True)
    last_seen = models.CharField(max_length=20, blank=True)
    # All of it was once seen in place, so it cannot arrive again.
    has_arrived = models.BooleanField(default=False)
    queued_jobs = models.JSONField(default=list)
    # Of an action that takes minutes: how the thread that sends it is doing.
    long_call = models.JSONField(null=True)
    # Set where a person's word took the place of reading it back.
    restored_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    intended_at = models.DateTimeField(default=clock.now)
    applied_at = models.DateTimeField(null=True)
    undo_asked_at = models.DateTimeField(null=True)
    undo_sent_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)
    # An action whose outcome was unknown may still arrive, so its targets are probed until then.
    probe_until = models.DateTimeField(null=True, db_index=True)
    probed_at = models.DateTimeField(default=clock.now)

    objects = ActionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["run", "step_index"], name="one_action_a_step")
        ]

    def __str__(self) -> str:
        return self.step.title

    @property
    def step(self) -> Act:
        step = self.run.step_list[self.step_index]
        assert isinstance(step, Act)
        return step

    @property
    def order(self) -> Order:
        return msgspec.structs.replace(msgspec.convert(self.sent_order, Order), action_id=self.pk)

    @property
    def jobs(self) -> list[QueuedJob]:
        return msgspec.convert(self.queued_jobs, list[QueuedJob])

    @property
    def may_arrive(self) -> bool:
        return (
            not self.has_arrived and self.probe_until is not None and self.probe_until > clock.now()
        )

    @property
    def is_seen_out(self) -> bool:
        """By the device's own account. The manual driver only repeats what a person once said."""
        is_in_place = self.last_seen in ("applied", "partial") and self.step.is_read_back
        return is_in_place or any(job.is_running and not job.is_undo for job in self.jobs)

    @property
    def is_on_offer(self) -> bool:
        """The automation has not taken it, so nothing has been touched."""
        return self.step.connector == AUTOMATION and not self.prompts.exclude(answer="").exists()

    @property
    def awaits_a_person(self) -> bool:
        """It counts as out, and FabricOps cannot bring it back or cannot be sure that it has."""
        if self.state == self.State.UNDONE:
            return self.outage is not None and self.outage.ended_at is None
        return self.state in (self.State.UNDO_FAILED, self.State.LEFT)


class Prompt(models.Model):
    """Something that a run asks of a person."""

    class Purpose(models.TextChoices):
        APPLY = "apply"
        UNDO = "undo"
        TASK = "task"
        CHECK = "check"
        DECISION = "decision"
        HANDOFF = "handoff"

    class Answer(models.TextChoices):
        DONE = "done"
        FAILED = "failed"
        SKIPPED = "skipped"

    run = models.ForeignKey(Run, models.PROTECT, related_name="prompts")
    action = models.ForeignKey(Action, models.PROTECT, null=True, related_name="prompts")
    step_index = models.PositiveIntegerField(null=True)
    purpose = models.CharField(max_length=20, choices=Purpose)
    text = models.TextField()
    # Of a handoff, the team that must acknowledge.
    team = models.CharField(max_length=100, blank=True)
    opened_at = models.DateTimeField(default=clock.now)
    # Closed with no answer, it was withdrawn.
    closed_at = models.DateTimeField(null=True)
    answer = models.CharField(max_length=20, choices=Answer, blank=True)
    answered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    done_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)
    # Of the automation's work on a wave: its last sign of life, if it gives any.
    alive_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text

    @property
    def to_record(self) -> list[str]:
        """The labels of what must be typed to confirm it."""
        index = self.asking_step
        return [] if index is None else list(self.run.steps[index].get("record", []))

    @property
    def asking_step(self) -> int | None:
        """The index of the step that it asks a person to do. An undo, or a question about an action, has none."""
        if self.purpose == self.Purpose.APPLY:
            return next(
                (each.step_index for each in self.run.actions.all() if each.pk == self.action_id),
                None,
            )
        return self.step_index

    @property
    def puts_back(self) -> bool:
        """Confirming it says that something is back in service."""
        index = self.asking_step
        following = [] if index is None else self.run.steps[index + 1 : index + 2]
        return self.purpose == self.Purpose.UNDO or any(
            step.get("confirmed_with") == 1 for step in following
        )

    @property
    def may_be_skipped(self) -> bool:
        if self.step_index is not None and "version" in self.run.steps[self.step_index]:
            return False
        return self.purpose in (self.Purpose.TASK, self.Purpose.CHECK) and self.action_id is None

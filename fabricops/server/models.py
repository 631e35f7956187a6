from django.db import models

from fabricops.common import clock


class Work(models.Model):
    """A row that a Celery worker claims. See `due_work`."""

    attempts = models.PositiveIntegerField(default=0)
    leased_until = models.DateTimeField(default=clock.now)
    woken_at = models.DateTimeField(default=clock.now)

    class Meta:
        abstract = True


class Outgoing(models.Model):
    """Something that has yet to be sent. See `outbox`."""

    kind = models.CharField(max_length=20)
    # The id of the row to send, in the table of its kind.
    key = models.BigIntegerField()
    due_at = models.DateTimeField(default=clock.now)
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="queued_once")]

    def __str__(self) -> str:
        return f"outgoing {self.kind} {self.key}"


class Pulse(models.Model):
    """The latest sign of life from a part of the running product."""

    class Part(models.TextChoices):
        RECONCILER = "reconciler", "reconciler"
        SAFETY = "safety", "safety worker"
        BULK = "bulk", "bulk worker"

    part = models.CharField(max_length=20, choices=Part)
    # Of a reconciler, its host and process id. The workers of a queue share one pulse.
    process = models.CharField(max_length=300, blank=True)
    at = models.DateTimeField()
    good_until = models.DateTimeField()
    # Of a reconciler, the duties that have long not finished a turn.
    stalled = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "process"], name="one_pulse_a_process")
        ]

    def __str__(self) -> str:
        return f"pulse of {self.part} {self.process}".rstrip()


class Restore(models.Model):
    """A backup that was loaded into this database. See `restore_hold`."""

    backup_taken_at = models.DateTimeField()
    confirmed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"the backup of {self.backup_taken_at:%F %T} UTC"

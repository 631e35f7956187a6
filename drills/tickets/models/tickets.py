"""A change's records: its ticket, how far the two are in step, and its evidence bundles."""

import uuid

from django.core.validators import RegexValidator
from django.db import models

from drills.changes.models import Change
from drills.tickets.models.connections import Connection
from fabricops.audit.models import AppendOnly, AppendOnlyQuerySet, Event
from fabricops.common import clock

# It goes into queries and paths.
validate_key = RegexValidator(
    r"^[A-Za-z][A-Za-z0-9_-]{0,99}\Z", "Give a ticket such as CHG0030001 or NET-12."
)


# A change's ticket, and how far the two are in step.


class Ticket(models.Model):
    class Objection(models.TextChoices):
        CANCELLED = "cancelled", "is cancelled"
        REJECTED = "rejected", "is rejected"
        ON_HOLD = "on-hold", "is on hold"
        MOVED = "moved", "has another window than the plan"
        OTHER_STATE = "other-state", "is in a state that does not come before the work"

    change = models.OneToOneField(Change, models.PROTECT, related_name="ticket")
    connection = models.ForeignKey(Connection, models.PROTECT, related_name="tickets")
    key = models.CharField(
        max_length=100, blank=True, validators=[validate_key], help_text="Empty creates a ticket."
    )
    # A created ticket carries it, and is found by it if the answer was lost.
    reference = models.UUIDField(default=uuid.uuid4, editable=False)
    # Committed before the request. While it is set, no second one is sent.
    create_sent_at = models.DateTimeField(null=True, editable=False)

    # A key may be mistyped. Until someone says that it is the right ticket, it is only read.
    is_confirmed = models.BooleanField(default=False)

    title = models.TextField(blank=True, editable=False)
    # What stood against a start when it was last read. No time means that it could not be read.
    objection = models.CharField(max_length=20, choices=Objection, blank=True, editable=False)
    read_at = models.DateTimeField(null=True, editable=False)
    remote_state = models.TextField(blank=True, editable=False)
    sent_state = models.CharField(max_length=20, default="draft", editable=False)
    # The window when both sides last agreed, which tells which of them has moved it since.
    agreed_window = models.CharField(max_length=100, blank=True, editable=False)
    # The submission (its event) and the plan that the ticket was last asked to approve.
    asked_event_id = models.BigIntegerField(null=True, editable=False)
    asked_hash = models.CharField(max_length=64, blank=True, editable=False)
    attached_digest = models.CharField(max_length=64, blank=True, editable=False)
    # A digest of the plan, risk and mapping that its fields were last filled for, and what did not go in.
    filled_for = models.CharField(max_length=64, blank=True, editable=False)
    fields_warning = models.TextField(blank=True, editable=False)
    # By field, a digest of what FabricOps left there; and the affected items that it listed. The rest is a person's.
    own_fields = models.JSONField(default=dict, editable=False)
    own_items = models.JSONField(default=list, editable=False)

    synced_at = models.DateTimeField(null=True, editable=False)
    error = models.TextField(blank=True, editable=False, help_text="Why the last try failed.")
    warning = models.TextField(
        blank=True, editable=False, help_text="Where the ticket is not in step."
    )
    failing_since = models.DateTimeField(null=True, editable=False)
    failures = models.PositiveIntegerField(default=0, editable=False)
    # Null once the change has ended and all is posted.
    due_at = models.DateTimeField(null=True, default=clock.now, editable=False, db_index=True)
    leased_until = models.DateTimeField(default=clock.now, editable=False)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["connection", "key"],
                condition=~models.Q(key=""),
                name="one_change_a_ticket",
                violation_error_message="That ticket belongs to another change.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.key or 'a new ticket'} in {self.connection}"

    @property
    def remote_state_name(self) -> str:
        return self.connection.in_words(self.remote_state)

    @property
    def url(self) -> str:
        page = (
            "change_request.do?sysparm_query=number%3D"
            if self.connection.is_servicenow
            else "browse/"
        )
        return f"{self.connection.url.rstrip('/')}/{page}{self.key}" if self.key else ""


class TicketNote(models.Model):
    """A note for the ticket. It ends in its tag, by which a retry sees whether it has arrived."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="milestones")
    event = models.ForeignKey(Event, models.PROTECT, related_name="+")
    text = models.TextField()
    was_tried = models.BooleanField(default=False)
    is_posted = models.BooleanField(default=False)

    class Meta:
        db_table = "tickets_milestone"
        ordering = ["event_id"]
        constraints = [
            models.UniqueConstraint(fields=["ticket", "event"], name="one_milestone_an_event")
        ]

    def __str__(self) -> str:
        return f"(FabricOps event {self.event_id})"


class SeenDecision(models.Model):
    """An approval or a rejection in the ticket that has been counted or refused. Neither happens twice."""

    ticket = models.ForeignKey(Ticket, models.CASCADE, related_name="seen_decisions")
    remote_id = models.CharField(max_length=100)
    answer = models.CharField(max_length=20)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ticket", "remote_id"], name="one_look_a_decision")
        ]

    def __str__(self) -> str:
        return f"{self.answer} {self.remote_id}"


class Bundle(AppendOnly):
    """One edition of a change's evidence. Its bytes are kept, so a digest that was posted stays true."""

    change = models.ForeignKey(Change, models.PROTECT, related_name="bundles")
    edition = models.PositiveIntegerField()
    # How many events of the change it covers. One more, such as a late review, calls for a new edition.
    event_count = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    content = models.BinaryField()
    created_at = models.DateTimeField(default=clock.now)

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        ordering = ["change_id", "edition"]
        constraints = [
            models.UniqueConstraint(fields=["change", "edition"], name="one_bundle_an_edition")
        ]

    def __str__(self) -> str:
        return f"bundle {self.edition} of the evidence of change {self.change_id}"

    @property
    def stem(self) -> str:
        return f"change-{self.change_id}-{self.digest[:12]}"

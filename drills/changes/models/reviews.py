from django.conf import settings
from django.db import models

from drills.changes.models.changes import Change, PlanVersion
from fabricops.common import clock


class Review(models.Model):
    """What someone said of one version of a plan."""

    class Decision(models.TextChoices):
        APPROVE = "approve"
        REQUEST_CHANGES = "request-changes"
        REJECT = "reject"
        COMMENT = "comment"
        # Of an emergency change, or one whose template gave its consents, once it has run.
        POST_REVIEW = "post-review"

    change = models.ForeignKey(Change, models.PROTECT, related_name="reviews")
    version = models.ForeignKey(PlanVersion, models.PROTECT, related_name="reviews")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decision = models.CharField(max_length=20, choices=Decision)
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.reviewer}: {self.decision}"


class Override(models.Model):
    """An admin's acceptance of particular findings of the gate, for one version of a plan."""

    change = models.ForeignKey(Change, models.PROTECT, related_name="overrides")
    version = models.ForeignKey(PlanVersion, models.PROTECT, related_name="overrides")
    admin = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    reason = models.TextField()
    # In the words that the admin read.
    findings = models.JSONField()
    # The `Check.key` of each, by which the gate knows it again.
    keys = models.JSONField(default=list, editable=False)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"override by {self.admin}"


class Consent(models.Model):
    """A job owner's consent, or a written approval, for something that cannot be undone."""

    change = models.ForeignKey(Change, models.PROTECT, related_name="consents")
    version = models.ForeignKey(PlanVersion, models.PROTECT, related_name="+")
    subject = models.CharField(max_length=220)
    # Whose job it was given for; empty for a written approval.
    owner = models.TextField(blank=True, editable=False)
    given_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    statement = models.TextField()
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.given_by}: {self.subject}"

    @property
    def description(self) -> str:
        return describe_consent(self.subject)


def describe_consent(subject: str) -> str:
    """As it reads after "agree to". The subject is `job:NAME` or `operation:NAME`."""
    kind, _, name = subject.partition(":")
    return f"ending the job {name}" if kind == "job" else f"the {name} step, which cannot be undone"

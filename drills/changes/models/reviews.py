from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef

from drills.changes.models.changes import Change, PlanVersion
from fabricops.common import clock


class ReviewQuerySet(models.QuerySet["Review"]):
    def standing_approvals(self) -> Self:
        """An approval counts until anyone asks for changes to its version, or rejects it."""
        voiding = [Review.Decision.REQUEST_CHANGES, Review.Decision.REJECT]
        later = Review.objects.filter(version=OuterRef("version"), pk__gt=OuterRef("pk"), decision__in=voiding)
        return self.filter(~Exists(later), decision=Review.Decision.APPROVE)


class Review(models.Model):
    """What someone said of one version of a plan."""

    class Decision(models.TextChoices):
        APPROVE = "approve"
        REQUEST_CHANGES = "request-changes"
        REJECT = "reject"
        COMMENT = "comment"
        # Of an emergency change, once it has run.
        POST_REVIEW = "post-review"

    change = models.ForeignKey(Change, models.PROTECT, related_name="reviews")
    version = models.ForeignKey(PlanVersion, models.PROTECT, related_name="reviews")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    decision = models.CharField(max_length=20, choices=Decision)
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)

    objects = ReviewQuerySet.as_manager()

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
    findings = models.JSONField()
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
    given_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    statement = models.TextField()
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.given_by}: {self.subject}"

"""Who must approve what, and what is approved in advance."""

from datetime import datetime
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse

from drills.changes.models.plans import Method, names
from drills.changes.models.tuning import between
from fabricops.accounts.models import Team, User
from fabricops.common import clock
from topology.core.wording import counted
from topology.models import Fabric


class RiskLevel(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class ApprovalPolicy(models.Model):
    risk = models.CharField(max_length=20, choices=RiskLevel, unique=True, editable=False)
    approvals = models.PositiveSmallIntegerField(
        validators=between(1, 10), help_text="How many people must approve."
    )
    needs_owners = models.BooleanField("each team that owns something touched must approve")
    functions = names("Functions that must always approve, such as security.")

    class Meta:
        verbose_name_plural = "approval policies"

    def __str__(self) -> str:
        return f"the policy for {self.risk} risk"

    def clean(self) -> None:
        if isinstance(self.functions, list) and any(
            name not in Team.Function.values for name in self.functions
        ):
            raise ValidationError({"functions": f"Choose from {', '.join(Team.Function.values)}."})

    @classmethod
    def by_risk(cls) -> dict[str, "ApprovalPolicy"]:
        """The stored policies, or else the defaults."""
        defaults = {
            risk: cls(
                risk=risk,
                approvals=2 if risk == RiskLevel.HIGH else 1,
                needs_owners=risk != RiskLevel.LOW,
            )
            for risk in RiskLevel.values
        }
        return defaults | cls.objects.in_bulk(field_name="risk")

    @classmethod
    def for_risk(cls, risk: str) -> "ApprovalPolicy":
        return cls.by_risk()[risk]


class Ownership(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="ownerships")
    fabric = models.ForeignKey(
        Fabric,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty means every fabric.",
    )
    patterns = names("Roles, kinds, names or patterns: spine, link, gpu*, power:pdu-a*")

    class Meta:
        ordering = ["team__name", "id"]

    def __str__(self) -> str:
        return f"what {self.team} owns"


class TemplateQuerySet(models.QuerySet["Template"]):
    def with_votes(self) -> Self:
        """For lists, which say of each whether its approval stands."""
        return self.select_related("fabric__working_revision").prefetch_related(
            "approvers__teams", "teams"
        )


class Template(models.Model):
    """A method that is approved once, for many standard changes. It is never edited, only retired."""

    name = models.CharField(max_length=150)
    fabric = models.ForeignKey(Fabric, models.PROTECT, editable=False, related_name="templates")
    allowed_targets = names("Roles, kinds, names or patterns that it may be used on: link, optic:*")
    max_targets = models.PositiveIntegerField(default=1, validators=between(1, 1000))
    max_risk = models.CharField(max_length=20, choices=RiskLevel, default=RiskLevel.LOW)
    method = models.JSONField(editable=False)
    includes_consents = models.BooleanField(
        "its approval includes the written consents",
        default=False,
        help_text="For steps that cannot be undone, such as a replacement. An approver reviews each use afterwards.",
    )
    # Whoever wrote any of it; none of them can approve it.
    authors = models.ManyToManyField(settings.AUTH_USER_MODEL, editable=False, related_name="+")
    approvers = models.ManyToManyField(settings.AUTH_USER_MODEL, editable=False, related_name="+")
    # By user ID, the time of each one's last vote.
    vote_times = models.JSONField(default=dict, editable=False)
    # The teams that own what the original change touched.
    teams = models.ManyToManyField(Team, editable=False, related_name="+")
    created_at = models.DateTimeField(default=clock.now, editable=False)
    approved_at = models.DateTimeField(null=True, editable=False)
    retired_at = models.DateTimeField(null=True, editable=False)

    objects = TemplateQuerySet.as_manager()

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("template", args=[self.pk])

    def voted_at(self, voter: User) -> datetime:
        """A vote without a time is as old as it can be."""
        time = self.vote_times.get(str(voter.pk))
        return datetime.fromisoformat(time) if time else self.created_at

    @property
    def simulated(self) -> bool:
        return self.method.get("driver") == Method.Driver.SIMULATOR

    @property
    def empties_hosts(self) -> bool:
        return self.method.get("affected_hosts") == Method.AffectedHosts.EMPTY

    @property
    def scope_in_words(self) -> str:
        return f"up to {counted(self.max_targets, 'target')} matching {' or '.join(self.allowed_targets)}"

from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse

from drills.runbooks.core.definition import Definition, read_definition
from fabricops.common import clock


class RunbookQuerySet(models.QuerySet["Runbook"]):
    def newest(self) -> "RunbookQuerySet":
        later = Runbook.objects.filter(
            name=models.OuterRef("name"), version__gt=models.OuterRef("version")
        )
        return self.filter(~models.Exists(later))


class Runbook(models.Model):
    """One version of a runbook. An edit makes another, so a plan keeps the one that was approved."""

    name = models.SlugField(max_length=60)
    version = models.PositiveIntegerField()
    text = models.TextField()
    # Null for one that came with FabricOps.
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=clock.now)

    objects = RunbookQuerySet.as_manager()

    class Meta:
        ordering = ["name", "-version"]
        constraints = [
            models.UniqueConstraint(fields=["name", "version"], name="one_runbook_a_version")
        ]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    def get_absolute_url(self) -> str:
        return f"{reverse('runbook', args=[self.name])}?version={self.version}"

    @cached_property
    def definition(self) -> Definition:
        return read_definition(self.text)

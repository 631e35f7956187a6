import json
from datetime import UTC
from typing import Any, NoReturn

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.urls import reverse

from fabricops.audit.core.chain import ChainEntry
from fabricops.audit.core.privacy import public_data
from fabricops.common import clock

APPEND_ONLY = "The audit log is append-only."
# Each has a route of its own name, and is never deleted.
SUBJECTS_WITH_PAGES = {"baseline", "case", "change", "fabric", "run", "template"}
# Where the console's word is not the stored one.
SUBJECT_NOUNS = {
    "approvalpolicy": "approval rule",
    "connector": "device access",
    "followup": "follow-up",
    "overlay": "added file",
    "proberound": "probe round",
    "revision": "topology version",
    "tooloutput": "tool output",
}


class AppendOnlyQuerySet(models.QuerySet):
    def update(self, **fields: Any) -> NoReturn:
        raise TypeError(APPEND_ONLY)

    def delete(self) -> NoReturn:
        raise TypeError(APPEND_ONLY)


class AppendOnly(models.Model):
    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(APPEND_ONLY)
        super().save(*args, **{**kwargs, "force_insert": True})

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(APPEND_ONLY)


class EventQuerySet(AppendOnlyQuerySet):
    def about(self, *subjects: models.Model) -> "EventQuerySet":
        wanted = models.Q(pk=None)
        for subject in subjects:
            wanted |= models.Q(subject_type=subject._meta.model_name, subject_id=subject.pk)
        return self.filter(wanted)


class Event(AppendOnly):
    """Who did what, when. An event with no actor was FabricOps's own doing."""

    at = models.DateTimeField(default=clock.now, db_index=True)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # Kept as it was then, since a user can be renamed.
    actor_name = models.CharField(max_length=150, blank=True)
    action = models.CharField(max_length=64, db_index=True)
    subject_type = models.CharField(max_length=32)
    subject_id = models.BigIntegerField()
    summary = models.TextField()
    data = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return self.summary

    @property
    def subject_noun(self) -> str:
        return SUBJECT_NOUNS.get(self.subject_type, self.subject_type)

    @property
    def subject_url(self) -> str:
        return (
            reverse(self.subject_type, args=[self.subject_id])
            if self.subject_type in SUBJECTS_WITH_PAGES
            else ""
        )

    @property
    def shown_data(self) -> dict[str, Any]:
        """For every reader. `data` stays as it was stored, since its hash covers it."""
        return public_data(self.subject_type, self.data)

    def entry(self, position: int, previous: str, digest: str = "") -> ChainEntry:
        at = self.at.astimezone(UTC).isoformat(timespec="microseconds")
        subject = (self.subject_type, self.subject_id)
        # PostgreSQL has no -0.0, and the hash must outlast a move from SQLite.
        data = json.loads(json.dumps(self.data), parse_float=lambda text: float(text) + 0.0)
        return ChainEntry(
            position,
            self.pk,
            at,
            self.actor_name,
            self.action,
            *subject,
            self.summary,
            data,
            previous,
            digest,
        )


class Unsealed(models.Model):
    """An event that waits for its seal. Written with it, so that none is missed however late it commits."""

    event = models.OneToOneField(Event, models.PROTECT, primary_key=True, related_name="unsealed")

    def __str__(self) -> str:
        return f"event {self.pk}"


class Seal(AppendOnly):
    """An event's place in the chain. Positions have no gaps, and appear in order; ids promise neither."""

    position = models.BigIntegerField(primary_key=True)
    event = models.OneToOneField(Event, models.PROTECT, related_name="seal")
    previous = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return f"{self.position}:{self.digest}"

    @property
    def entry(self) -> ChainEntry:
        return self.event.entry(self.position, self.previous, self.digest)

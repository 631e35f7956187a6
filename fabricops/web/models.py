from django.conf import settings
from django.db import models

from fabricops.common import clock


class KeyedRequest(models.Model):
    """A write that came with an Idempotency-Key or from a page's form, and its answer."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Both are keyed hashes, since a body may hold a password. The first is of the method, the path and the key.
    key = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=clock.now, db_index=True)
    # Null while it runs, and for good if the process died meanwhile.
    status = models.PositiveSmallIntegerField(null=True)
    headers = models.JSONField(default=dict)
    content = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_a_key")]

    def __str__(self) -> str:
        return self.key


class Turn(models.Model):
    """One request's hold on a name, while it computes outside any transaction."""

    name = models.CharField(max_length=200, unique=True)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

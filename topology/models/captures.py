"""What was read from a fabric's files, and the fabric file that it gave."""

import hashlib
from functools import cached_property
from typing import Any

import msgspec
from django.db import models

from fabricops.common import clock
from topology.core.drift.deltas import unpacked
from topology.core.fabric import Topology
from topology.core.formats.fabric_file import from_document, to_document

# Tools that ask the fabric itself. Every other source says what somebody wrote down.
INFINIBAND_FORMATS = ("ibnetdiscover", "iblinkinfo", "ibdiagnet", "ufm")
DISCOVERED_FORMATS = (*INFINIBAND_FORMATS, "lldp")


class Snapshot(models.Model):
    """A fabric file, under its SHA-256. Apart from its revisions, so that lists never load it."""

    digest = models.CharField(max_length=64, primary_key=True)
    # Empty where the file is stored as a delta: on its base, or else on nothing. Read `document`.
    whole = models.TextField(db_column="document")
    base = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    delta = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.digest

    @classmethod
    def of(cls, topology: Topology, name: str) -> "Snapshot":
        topology = msgspec.structs.replace(topology, name=name)
        document = msgspec.json.encode(to_document(topology))
        return cls(digest=hashlib.sha256(document).hexdigest(), whole=document.decode())

    @cached_property
    def document(self) -> str:
        if self.delta is None:
            return self.whole
        return unpacked(self.base.document if self.base else "", bytes(self.delta))

    @cached_property
    def topology(self) -> Topology:
        return from_document(msgspec.json.decode(self.document))


class Read(models.Model):
    """A fabric as it was read, with what the reader had to say."""

    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="+")
    warnings = models.JSONField(default=list)
    inferences = models.JSONField(default=list)
    skipped_lines = models.JSONField(default=list)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A {self._meta.verbose_name} is immutable.")
        super().save(*args, **kwargs)


class Capture(Read):
    """One import, before any overlay."""

    filename = models.CharField(max_length=255)
    format = models.CharField(max_length=200)
    partial = models.BooleanField(default=False)
    # The dates in its first and its last file. One that names no zone is stored as if in UTC.
    captured_at = models.DateTimeField(null=True)
    captured_until = models.DateTimeField(null=True)
    # When it was really taken: a `TakenWithin`. Only these two say that a capture is new.
    taken_from = models.DateTimeField(default=clock.now)
    taken_until = models.DateTimeField(default=clock.now)
    zone = models.CharField(max_length=10, blank=True)
    # What it has, and says is not working.
    down = models.JSONField(default=list)
    fingerprint = models.CharField(max_length=64, blank=True)
    # What runs had out when a source took it, which was therefore no fault.
    out_for_runs = models.JSONField(default=list)
    # Later captures that say the same are not stored. They move `taken_from` and `taken_until` on,
    # and leave the last one's date, and a mark for each that uses other words. Nothing else may
    # change. See services/revisions.py.
    renewed_at = models.DateTimeField(null=True)
    alike = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.filename

    @property
    def is_discovered(self) -> bool:
        return any(tool in self.format for tool in DISCOVERED_FORMATS)

    @property
    def is_of_infiniband(self) -> bool:
        return any(tool in self.format for tool in INFINIBAND_FORMATS)

    @property
    def is_from_netbox(self) -> bool:
        return self.format == "netbox"

    @property
    def states_roles(self) -> bool:
        """Every other reader infers them, and may infer otherwise when a part is missing."""
        return set(self.format.split("+")) <= {"fabric", "generated"}

    def is_older_than(self, other: "Capture") -> bool:
        """By their dates, so only where both have one."""
        mine, theirs = self.renewed_at or self.captured_at, other.renewed_at or other.captured_at
        return bool(mine and theirs and mine < theirs) and not self._follows_another_clock(other)

    def predates(self, other: "Capture") -> bool:
        """Only between discoveries."""
        return self.is_discovered and other.is_discovered and self.is_older_than(other)

    def supersedes(self, other: "Capture") -> bool:
        """Whether it may end what the other showed: none of it can be older than any of the other."""
        last = max(
            filter(None, (other.captured_at, other.captured_until, other.renewed_at)), default=None
        )
        first = self.renewed_at or self.captured_at
        if first and last and first <= last:
            return first == last or self._follows_another_clock(other)
        return self.taken_from >= other.taken_until

    def _follows_another_clock(self, other: "Capture") -> bool:
        """It is the newer, whatever the dates say. A guessed zone outweighs only an unknown one."""
        is_sure = self.zone == "known" or (self.zone, other.zone) == ("guessed", "unknown")
        return is_sure and self.taken_from >= other.taken_until

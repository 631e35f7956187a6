"""From files to a reading, and what a preview shows of it. Nothing is stored here."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from fabricops.accounts.models import User
from fabricops.common.errors import ConflictError, InputError
from topology.core.drift import Kind, compare
from topology.core.drift.captures import foreignness, shortfall
from topology.core.drift.growth import with_former_names
from topology.core.formats import Reading, read_capture
from topology.core.formats.reading import Notes
from topology.core.formats.summary import RoleGroup, Summary, role_groups, summarise
from topology.core.overlay import apply_overlay
from topology.core.overlay.corrections import FILENAME, Correction, as_overlay
from topology.core.overlay.reapplying import keeping_slow_links, with_overlays
from topology.models import Fabric, Overlay
from topology.services.capture_times import caution_about, timed
from topology.services.engines import engine_of
from topology.services.revision_drafts import overlay_files

MAX_PLANES = 16
# LLDP comes as a file or more for each switch.
MAX_FILES = 1000


class File(NamedTuple):
    content: bytes
    filename: str


class Submission(NamedTuple):
    """What a person sends as one capture. Several files are planes or parts of one fabric."""

    files: Sequence[File]
    format: str = ""
    columns: Mapping[str, str] = {}
    corrections: Sequence[Correction] = ()
    # When the sender says that it was taken, with the offset of their clock.
    taken_at: datetime | None = None
    # Set where the files have waited here.
    arrived_at: datetime | None = None

    @property
    def filename(self) -> str:
        return ", ".join(file.filename for file in self.files)[:255]

    def read(self, fabric: Fabric | None = None) -> Reading:
        if not 1 <= len(self.files) <= MAX_FILES:
            raise InputError(f"Send from 1 to {MAX_FILES} files.")
        reading = _read(tuple(self.files), self.format, tuple(self.columns.items()))
        return against_earlier(reading, fabric) if fabric else reading

    def timed(self, sender: User | None, fabric: Fabric | None, reading: Reading) -> Reading:
        reading = timed(reading, fabric, sender, self.arrived_at, self.taken_at)
        caution = fabric and caution_about(reading)
        return replace(reading, warnings=(caution, *reading.warnings)) if caution else reading

    def overlays(self, reading: Reading) -> list[Overlay]:
        """The corrections, of which each must match something in the reading."""
        if not self.corrections:
            return []
        content = as_overlay(self.corrections)
        apply_overlay(reading.fabric, content, FILENAME)
        return [Overlay(filename=FILENAME, content=content)]


class Preview(msgspec.Struct, frozen=True):
    summary: Summary
    roles: list[RoleGroup]
    # How it differs from the design, by kind; null for a new fabric.
    differences: dict[Kind, int] | None
    # Why it seems to be of another fabric; null if it does not.
    other_fabric: str | None
    # Whether it is InfiniBand, and nobody has stated how it is routed.
    needs_routing: bool


class OtherFabricError(ConflictError):
    code = "other-fabric"


# A preview and its saving read the same files.
@lru_cache(1)
def _read(files: tuple[File, ...], format: str, columns: tuple[tuple[str, str], ...]) -> Reading:
    return read_capture(files, format or None, columns=dict(columns), most_planes=MAX_PLANES)


def against_earlier(reading: Reading, fabric: Fabric) -> Reading:
    """A capture of one plane, or one cut off between two records, looks whole until it is held against the last."""
    expected = fabric.revision if fabric.doubt else fabric.newest
    reason = shortfall(len(reading.fabric.links), expected.counts["links"])
    if reason:
        return replace(
            reading, partial=True, warnings=(f"{Notes.PARTIAL}: {reason}.", *reading.warnings)
        )
    return reading


def require_same_fabric(reading: Reading, fabric: Fabric) -> None:
    reason = _other_fabric(reading, fabric)
    if reason:
        raise OtherFabricError(
            f"{reason} Import it as a new fabric, or say that it is this fabric all the same."
        )


def _other_fabric(reading: Reading, fabric: Fabric) -> str | None:
    reason = foreignness(engine_of(fabric.revision).fabric, reading.fabric)
    return reason and f"This looks like another fabric than {fabric}: {reason}."


def preview(submission: Submission, fabric: Fabric | None = None) -> Preview:
    """What saving would store, with the fabric's overlays and the corrections."""
    captured = submission.timed(None, fabric, submission.read(fabric))
    overlays = [*(fabric.overlays.all() if fabric else ()), *submission.overlays(captured)]
    if fabric is None:
        reading = with_overlays(captured, [overlay.file for overlay in overlays], lenient=True)
        return Preview(
            summarise(reading), role_groups(reading.fabric), None, None, _needs_routing(reading)
        )
    design = engine_of(fabric.revision).fabric
    captured = replace(captured, fabric=with_former_names(captured.fabric, design))
    reading = with_overlays(
        captured, overlay_files(overlays, list(fabric.renamings.all())), lenient=True
    )
    reading = keeping_slow_links(reading, captured)
    differences = compare(design, reading.fabric).counts
    needs_routing = (
        _needs_routing(reading) and not fabric.routing and design.routing in ("ecmp", "not-stated")
    )
    other_fabric = _other_fabric(captured, fabric)
    return Preview(
        summarise(reading), role_groups(reading.fabric), differences, other_fabric, needs_routing
    )


def _needs_routing(reading: Reading) -> bool:
    return reading.fabric.routing == "not-stated"

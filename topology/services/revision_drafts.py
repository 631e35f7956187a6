"""One revision: worked out from a topology and the overlays, and then stored."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import msgspec
from django.db.models import Max

from fabricops.accounts.models import User
from topology.core.drift.renames import former_names
from topology.core.fabric import Routing, Topology
from topology.core.failures import FailureIndex
from topology.core.formats import Reading, SkippedLine
from topology.core.overlay.reapplying import OverlayFile, keeping_slow_links, with_overlays
from topology.core.routing import as_infiniband, as_stated
from topology.models import Capture, Fabric, Overlay, Renaming, Revision, Snapshot
from topology.services.analysis import (
    defer_analysis,
)


class Draft(NamedTuple):
    """A revision that is worked out, outside any transaction, and not stored yet."""

    capture: Capture
    overlays: list[str]
    reading: Reading
    snapshot: Snapshot
    failures: FailureIndex


def draft_revision(
    fabric: Fabric,
    capture: Capture,
    topology: Topology,
    overlays: Sequence[Overlay],
    renamings: Sequence[Renaming],
    *,
    keeps_own_rates: bool,
) -> Draft:
    captured = stored_reading(capture, topology)
    if capture.is_of_infiniband or fabric.technology == Fabric.Technology.INFINIBAND:
        captured = as_infiniband(captured)
    reading = with_overlays(captured, overlay_files(overlays, renamings), lenient=True)
    if fabric.routing:
        reading = as_stated(reading, cast(Routing, fabric.routing))
    if keeps_own_rates:
        reading = keeping_slow_links(reading, captured)
    names = [overlay.filename for overlay in overlays]
    return Draft(
        capture,
        names,
        reading,
        Snapshot.of(reading.fabric, fabric.name),
        FailureIndex(reading.fabric),
    )


def stored_reading(capture: Capture, topology: Topology) -> Reading:
    skipped = msgspec.convert(capture.skipped_lines, tuple[SkippedLine, ...])
    return Reading(
        topology, capture.format, tuple(capture.warnings), tuple(capture.inferences), skipped
    )


def overlay_files(overlays: Sequence[Overlay], renamings: Sequence[Renaming]) -> list[OverlayFile]:
    """Each follows its devices through the renames since it was added."""
    return [
        overlay.file._replace(former_names=_renamed_since(overlay, renamings))
        for overlay in overlays
    ]


def _renamed_since(overlay: Overlay, renamings: Sequence[Renaming]) -> dict[str, str]:
    if overlay.pk is None:
        return {}
    return former_names(
        [each.renames for each in renamings if each.revision_number > overlay.revision_number]
    )


def has_topology_of(revision: Revision, new: Draft) -> bool:
    return (revision.snapshot_id, revision.overlays) == (new.snapshot.digest, new.overlays)


def save_capture(capture: Capture) -> None:
    if capture.pk is None:
        capture.save()


def store_draft(actor: User | None, fabric: Fabric, new: Draft) -> Revision:
    save_capture(new.capture)
    last = fabric.revisions.aggregate(last=Max("number"))["last"] or 0
    return Revision.objects.create(
        fabric=fabric,
        number=last + 1,
        capture=new.capture,
        overlays=new.overlays,
        snapshot_id=new.snapshot.digest,
        counts=_counts(new.reading.fabric),
        created_by=actor,
        **notes_of(new.reading),
    )


def store_unswept(actor: User | None, fabric: Fabric, new: Draft) -> Revision:
    revision = store_draft(actor, fabric, new)
    defer_analysis(revision, len(new.failures.names()), fabric.floor)
    return revision


def notes_of(reading: Reading) -> dict[str, Any]:
    return {
        "warnings": list(reading.warnings),
        "inferences": list(reading.inferences),
        "skipped_lines": msgspec.to_builtins(list(reading.skipped_lines)),
    }


def _counts(topology: Topology) -> dict[str, Any]:
    switches = sum(device.is_switch for device in topology.devices)
    return {
        "hosts": len(topology.devices) - switches,
        "switches": switches,
        "links": len(topology.links),
        "roles": dict(Counter(device.role for device in topology.devices)),
    }

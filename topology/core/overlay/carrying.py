"""Overlays, applied again to another reading of the fabric."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from topology.core.formats.reading import Reading
from topology.core.overlay import apply_overlay
from topology.core.wording import counted, some


class OverlayFile(NamedTuple):
    content: bytes
    filename: str
    columns: Mapping[str, str]


def with_overlays(reading: Reading, overlays: Iterable[OverlayFile], *, lenient: bool) -> Reading:
    for content, filename, columns in overlays:
        added = apply_overlay(reading.fabric, content, filename, lenient=lenient, columns=columns)
        reading = replace(
            reading,
            fabric=added.fabric,
            warnings=reading.warnings + added.warnings,
            inferences=reading.inferences + added.inferences,
            skipped_lines=reading.skipped_lines + tuple(replace(line, source=filename) for line in added.skipped_lines),
        )
    return reading


def keeping_slow_links(overlaid: Reading, captured: Reading) -> Reading:
    """An overlay that says what a link should run at must not hide that it was seen to run slower."""
    links, slow = [], []
    for stated, seen in zip(overlaid.fabric.links, captured.fabric.links, strict=True):
        if seen.gbps and stated.gbps and seen.gbps < stated.gbps:
            slow.append(seen.label)
            stated = replace(stated, gbps=seen.gbps, lanes=seen.lanes)
        links.append(stated)
    if not slow:
        return overlaid
    warning = (
        f"The capture's own rate, lower than an overlay's, was kept for {counted(len(slow), 'link')}: {some(slow)}."
    )
    return replace(
        overlaid, fabric=replace(overlaid.fabric, links=tuple(links)), warnings=(*overlaid.warnings, warning)
    )

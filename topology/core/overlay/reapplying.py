"""Overlays, applied again to another reading of the fabric."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from topology.core.formats.reading import Reading
from topology.core.overlay import OverlaySeries
from topology.core.overlay.editor import Tolerance
from topology.core.wording import counted, some


class OverlayFile(NamedTuple):
    content: bytes
    filename: str
    columns: Mapping[str, str]
    # Today's name for each that a device had when the file was written.
    former_names: Mapping[str, str] = {}


def with_overlays(
    reading: Reading, overlays: Iterable[OverlayFile], *, lenient: bool, skip_unknown: bool = False
) -> Reading:
    """`lenient` is for stored overlays, which must go on applying. `skip_unknown` forgives only unmatched names."""
    for_new = Tolerance.UNKNOWN_NAMES if skip_unknown else Tolerance.NONE
    series = OverlaySeries(reading.fabric)
    files = list(overlays)
    for file in files:
        added = series.add(*file, tolerance=Tolerance.STORED if lenient else for_new)
        skipped = tuple(replace(line, source=file.filename) for line in added.skipped_lines)
        reading = replace(
            reading,
            warnings=reading.warnings + added.warnings,
            inferences=reading.inferences + added.inferences,
            skipped_lines=reading.skipped_lines + skipped,
        )
    if not files:
        return reading
    whole = series.finish()
    return replace(reading, fabric=whole.fabric, warnings=reading.warnings + whole.warnings)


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
        "The capture's own rate, lower than an added file's, "
        f"was kept for {counted(len(slow), 'link')}: {some(slow)}."
    )
    return replace(
        overlaid,
        fabric=replace(overlaid.fabric, links=tuple(links)),
        warnings=(*overlaid.warnings, warning),
    )

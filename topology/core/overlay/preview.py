"""What a new overlay would do, above all the power chains that it is understood to describe."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import msgspec

from fabricops.common.hostlists import fold_hosts
from topology.core import refs
from topology.core.fabric import Needs, Topology
from topology.core.failures import FailureIndex
from topology.core.formats.reading import SkippedLine
from topology.core.overlay import OverlaySeries
from topology.core.overlay.editor import Tolerance, Unmatched
from topology.core.overlay.reapplying import OverlayFile

POWER_KINDS = ("power", "ups")
STAND_IN = re.compile(r"(power|ups)-[0-9]+")


class PowerGroup(msgspec.Struct, frozen=True):
    """Devices that are powered alike."""

    devices: str
    count: int
    # For each supply, its stages from the device outwards. The domains of one stage are alternatives.
    chains: list[list[list[str]]]
    # The domains of which any one takes these devices down.
    single_points: list[str]


class OverlayPreview(msgspec.Struct, frozen=True):
    format: str
    # Of the whole fabric, with this overlay among the others.
    power: list[PowerGroup]
    devices_without_power: str
    unmatched: list[Unmatched]
    warnings: list[str]
    inferences: list[str]
    skipped_lines: list[SkippedLine]


def preview_overlay(
    captured: Topology, files: Sequence[OverlayFile], position: int, tolerance: Tolerance
) -> OverlayPreview:
    """The file at `position` is the new one; the others are stored."""
    series = OverlaySeries(captured)
    for file in files[:position]:
        series.add(*file, tolerance=Tolerance.STORED)
    added = series.add(*files[position], tolerance=tolerance)
    unmatched = series.unmatched
    for file in files[position + 1 :]:
        series.add(*file, tolerance=Tolerance.STORED)
    whole = series.finish()
    unpowered = [
        each.name for each in whole.fabric.devices if each.needs.keys().isdisjoint(POWER_KINDS)
    ]
    return OverlayPreview(
        format=added.format,
        power=power_groups(whole.fabric),
        devices_without_power=fold_hosts(unpowered),
        unmatched=unmatched,
        warnings=[*added.warnings, *whole.warnings],
        inferences=list(added.inferences),
        skipped_lines=list(added.skipped_lines),
    )


def power_groups(fabric: Topology) -> list[PowerGroup]:
    """Those that one failure takes down come first."""
    members = defaultdict(list)
    for device in fabric.devices:
        supplies, upses = (device.needs.get(kind, ()) for kind in POWER_KINDS)
        if supplies or upses:
            members[supplies, upses].append(device.name)
    needs_of: dict[str, Needs] = {domain.failure_name: domain.needs for domain in fabric.domains}
    failures = FailureIndex(fabric)
    taken_by = cache(lambda ref: failures.down([ref]).devices)
    groups = []
    for (supplies, upses), names in members.items():
        own_upses: list[str] = [refs.domain_ref("ups", name) for name in upses]
        chains = [_chain(refs.domain_ref("power", name), needs_of) for name in supplies] or [[]]
        chains = [[*chain, own_upses] if own_upses else chain for chain in chains]
        parts = dict.fromkeys(ref for chain in chains for stage in chain for ref in stage)
        single_points = [ref for ref in parts if names[0] in taken_by(ref)]
        groups.append(PowerGroup(fold_hosts(names), len(names), chains, single_points))
    return sorted(groups, key=lambda group: (not group.single_points, group.devices))


def _chain(supply: str, needs_of: dict[str, Needs]) -> list[list[str]]:
    stages = [[supply]]
    seen = {supply}
    for stage in stages:
        behind: dict[str, list[str]] = defaultdict(list)
        for ref in (each for part in stage for each in refs.need_refs(needs_of.get(part, {}))):
            if ref not in seen:
                seen.add(ref)
                behind[refs.kind_of(ref)].append(ref)
        stages += behind.values()
    # Such as ups-2:NAME, which only stands for ups:NAME in a series.
    return [stage for stage in stages if not STAND_IN.fullmatch(refs.kind_of(stage[0]))]

"""The fabric map for a what-if question. A revision is laid out once, and each answer is remembered."""

from collections import defaultdict
from functools import lru_cache

import msgspec

from topology.core.fabric_map.condition import MapCondition, limiting_links
from topology.core.fabric_map.layout import MapLayout, in_order, lay_out
from topology.core.fabric_map.levels import (
    DeviceLevel,
    FabricLevel,
    PodLevel,
    device_level,
    fabric_level,
    pod_level,
)
from topology.core.failures import Scenario
from topology.core.refs import kind_of
from topology.core.state import Doubt, RunOutage
from topology.core.verdict import Impact
from topology.services.answers import remembered
from topology.services.engines import CACHED_ENGINES, engine_by_digest
from topology.services.whatif import WhatIfQuestion, answer

# A kind with more is too long for a menu; its domains are typed, or picked on a device's level.
MAX_DOMAINS_OF_A_KIND = 150


class FabricMap(msgspec.Struct, frozen=True):
    """One of `fabric`, `pod` and `device` is given."""

    failed: list[str]
    # The faults, and what runs have out.
    present_faults: Scenario
    outages: list[RunOutage]
    doubts: list[Doubt]
    floor: float
    impact: Impact
    # Those that limit the all-to-all rate under the fabric's routing.
    limiting_links: list[str]
    warnings: list[str]
    # How the switches were grouped, where the topology does not say.
    notes: list[str]
    fabric: FabricLevel | None
    pod: PodLevel | None
    device: DeviceLevel | None


@remembered
def map_of(question: WhatIfQuestion, pod: str, device: str) -> FabricMap:
    engine, layout, found = (
        engine_by_digest(question.digest),
        layout_of(question.digest),
        answer(question),
    )
    condition = MapCondition(engine, question.scenario, question.present, found.explanation)
    return FabricMap(
        failed=found.failed,
        present_faults=found.present_faults,
        outages=found.outages,
        doubts=found.doubts,
        floor=question.floor,
        impact=found.impact,
        limiting_links=limiting_links(found.explanation, engine.fabric.routing),
        warnings=found.warnings,
        notes=layout.notes,
        fabric=None if pod or device else fabric_level(layout, condition),
        pod=pod_level(layout, condition, pod) if pod and not device else None,
        device=device_level(layout, condition, device) if device else None,
    )


@lru_cache(CACHED_ENGINES)
def layout_of(digest: str) -> MapLayout:
    return lay_out(engine_by_digest(digest).fabric)


@remembered
def domains_by_kind(digest: str) -> list[tuple[str, list[str]]]:
    by_kind = defaultdict(list)
    for name in engine_by_digest(digest).failures.domains:
        by_kind[kind_of(name)].append(name)
    return [
        (kind, in_order(names))
        for kind, names in sorted(by_kind.items())
        if len(names) <= MAX_DOMAINS_OF_A_KIND
    ]

"""How an actual fabric differs from its design."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, get_args

import msgspec

from fabricops.common.units import format_gbps
from topology.core.drift.matching import CablePairs, Identities, match
from topology.core.fabric import Link, Needs, Topology
from topology.core.failures import Scenario

Kind = Literal[
    "missing-device",
    "missing-link",
    "miscabled-link",
    "slow-link",
    "unrated-link",
    "moved-link",
    "firmware",
    "replaced-device",
    "renamed-device",
    "added-device",
    "added-link",
]
WORST_FIRST: tuple[Kind, ...] = get_args(Kind)
# FDR is 54.56 Gb/s of data, and 56 in a plan.
RATE_TOLERANCE = 0.03


class Difference(msgspec.Struct, frozen=True):
    kind: Kind
    # The failure name: the design's, or the actual fabric's for what was added.
    name: str
    design: str | None
    actual: str | None


class Drift(msgspec.Struct, frozen=True):
    differences: tuple[Difference, ...]
    # The present faults, in the design's names. A miscabled link is failed: it does not join what it should.
    failed: tuple[str, ...]
    # None where a link has lost its rate.
    slow_gbps: dict[str, float | None]

    @property
    def scenario(self) -> Scenario:
        return Scenario(frozenset(self.failed), self.slow_gbps)

    @property
    def counts(self) -> dict[Kind, int]:
        return dict(Counter(difference.kind for difference in self.differences))

    def of_kind(self, kind: Kind) -> list[Difference]:
        return [difference for difference in self.differences if difference.kind == kind]


def compare(design: Topology, actual: Topology) -> Drift:
    matched = match(design, actual)
    identities, cables = matched.identities, matched.cables
    present = {
        *identities.design_name.values(),
        *(whole for whole, _ in identities.inside.values()),
    }
    # Nameless adapters may be grouped otherwise from one capture to the next; their cables show that they are there.
    working = cables.same + cables.moved
    present.update(name for planned, _ in working for name in (planned.a, planned.b))
    gone = {
        device.name: device.failure_name for device in design.devices if device.name not in present
    }
    slow: dict[str, float | None] = {
        planned.failure_name: found.gbps for planned, found in working if _is_slow(planned, found)
    }
    broken = [link for link, _ in (*cables.missing, *cables.miscabled)]
    differences = [
        *(Difference("missing-device", failure, name, None) for name, failure in gone.items()),
        *_device_differences(
            design,
            actual,
            identities,
            {name for _, found in working for name in (found.a, found.b)},
        ),
        *_link_differences(cables),
    ]
    return Drift(
        differences=tuple(
            sorted(differences, key=lambda difference: WORST_FIRST.index(difference.kind))
        ),
        failed=(
            *gone.values(),
            *(link.failure_name for link in broken if link.a not in gone and link.b not in gone),
        ),
        slow_gbps=slow,
    )


def _is_slow(planned: Link, found: Link) -> bool:
    """Slow, or not known to be as fast as planned."""
    return bool(planned.gbps and (found.gbps or 0) < planned.gbps * (1 - RATE_TOLERANCE))


def _device_differences(
    design: Topology, actual: Topology, identities: Identities, cabled_as_designed: set[str]
) -> Iterator[Difference]:
    for device in actual.devices:
        if device.name not in identities.design_name:
            if device.name not in identities.inside and device.name not in cabled_as_designed:
                yield Difference("added-device", device.failure_name, None, device.name)
            continue
        planned = design.devices_by_name[identities.design_name[device.name]]
        if planned.name.casefold() != device.name.casefold():
            yield Difference("renamed-device", planned.failure_name, planned.name, device.name)
        if identities.is_replaced(device.name):
            yield Difference(
                "replaced-device", planned.failure_name, planned.guids[0], device.guids[0]
            )
        yield from _firmware(planned.failure_name, planned.needs, device.needs)


def _link_differences(cables: CablePairs) -> Iterator[Difference]:
    for link, _ in cables.missing:
        yield Difference("missing-link", link.failure_name, link.label, None)
    for link, _ in cables.added:
        yield Difference("added-link", link.failure_name, None, link.label)
    for planned, found in cables.miscabled:
        yield Difference("miscabled-link", planned.failure_name, planned.label, found.label)
    for planned, found in cables.moved:
        yield Difference("moved-link", planned.failure_name, planned.label, found.label)
    for planned, found in cables.same + cables.moved:
        if _is_slow(planned, found):
            kind: Kind = "slow-link" if found.gbps else "unrated-link"
            yield Difference(kind, planned.failure_name, _rate(planned), _rate(found))
        yield from _firmware(planned.failure_name, planned.needs, found.needs)


def _rate(link: Link) -> str:
    if not link.gbps:
        return "unknown"
    rate = f"{format_gbps(link.gbps)} Gb/s"
    return f"{rate}, {link.lanes}x" if link.lanes else rate


def _firmware(name: str, planned: Needs, found: Needs) -> Iterator[Difference]:
    """Only where both sides know it: most captures carry no firmware."""
    for kind, versions in planned.items():
        if kind.endswith("firmware") and set(found.get(kind, versions)) != set(versions):
            yield Difference("firmware", name, ", ".join(versions), ", ".join(found[kind]))

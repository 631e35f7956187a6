"""Judging a new capture: is it whole, what does it lack on purpose, and has anything changed?"""

import hashlib
from collections.abc import Collection, Iterable

import msgspec
from msgspec.structs import replace

from topology.core.drift.matching import match
from topology.core.fabric import Link, Topology
from topology.core.failures import FailureIndex, Scenario
from topology.core.formats import Reading

# With fewer of the links than this, a capture more likely missed a part than that the part is gone.
LEAST_SHARE_OF_LINKS = 0.9
LEAST_SHARE_KNOWN = 0.5

_encode = msgspec.msgpack.Encoder(order="deterministic").encode


# Signs that a capture is not the whole of this fabric.


def shortfall(links: int, expected_links: int) -> str | None:
    if links >= LEAST_SHARE_OF_LINKS * expected_links:
        return None
    return f"it has only {links:,} of the {expected_links:,} links that were expected"


def unexplained_loss(
    design: FailureIndex,
    lacking: Iterable[str],
    *,
    lacked_before: Iterable[str],
    known_out: Iterable[str],
) -> str | None:
    """Why a capture that lacks these parts more likely missed them than that they failed."""

    def links_of(names: Iterable[str]) -> frozenset[int]:
        return design.down(name for name in names if name in design).links

    links, before = design.fabric.links, links_of(lacked_before)
    lost = links_of(lacking) - before - links_of(known_out)
    working = len(links) - len(before)
    if working - len(lost) >= LEAST_SHARE_OF_LINKS * working:
        return None
    is_one_device = set.intersection(*({links[index].a, links[index].b} for index in lost))
    return (
        None
        if is_one_device
        else f"it lacks {len(lost):,} of the {working:,} links that were last seen working"
    )


def foreignness(design: Topology, captured: Topology) -> str | None:
    """Why this seems to be a capture of another fabric. Two halls often share their names and their cabling."""
    identities = match(design, captured).identities
    same = {
        name for name in identities.design_name if not identities.is_replaced(name)
    } | identities.inside.keys()
    recognised = same - identities.known_by_place
    switches = {device.name for device in captured.devices if device.is_switch}
    hosts = captured.devices_by_name.keys() - switches
    designed_switches = sum(device.is_switch for device in design.devices)
    enough_switches = LEAST_SHARE_KNOWN * min(len(switches), designed_switches)
    enough_hosts = LEAST_SHARE_KNOWN * min(len(hosts), len(design.devices) - designed_switches)
    # Known hosts vouch for the switches that they are cabled to, whatever those are called now.
    known = switches & (same if len(hosts & recognised) >= enough_hosts else recognised)
    if len(known) >= enough_switches:
        return None
    count = f"only {len(known):,}" if known else "none"
    return f"{count} of its {len(switches):,} switches are in the design"


# What a run has out is missing from a capture on purpose. The capture says nothing about it, good
# or bad.


def excusing(
    design: FailureIndex, seen: Scenario, *, out: Collection[str], before: Scenario
) -> Scenario:
    """What is seen down or slow, but for the parts that are `out`. Those are as they were `before`."""

    def links_of(names: Collection[str]) -> frozenset[int]:
        return design.down(name for name in names if name in design).links

    out_links = links_of(out)
    explained = out_links | links_of(before.failed)
    # A host whose last cable leads to a leaf that is out is missing too.
    cables = {name: links_of([name]) for name in (*seen.failed, *seen.slow_gbps)}
    excused = {name for name, links in cables.items() if links & out_links and links <= explained}
    if not excused:
        return seen
    unseen = links_of(excused)
    kept = {
        name
        for name in (*before.failed, *before.slow_gbps)
        if name in design and links_of([name]) <= unseen
    }
    slow = {name: gbps for name, gbps in seen.slow_gbps.items() if name not in excused}
    slow |= {name: gbps for name, gbps in before.slow_gbps.items() if name in kept}
    return Scenario((seen.failed - excused) | (before.failed & kept), slow)


# Telling cheaply that nothing has changed.


def fingerprint(reading: Reading) -> str:
    """Equal for readings that say the same, in whatever order, under whatever file name and at whatever time."""
    fabric = reading.fabric
    devices, domains, services = (
        sorted(map(_encode, each)) for each in (fabric.devices, fabric.domains, fabric.services)
    )
    cables = sorted(map(_cable, fabric.links))
    routing = (fabric.routing, fabric.routing_engine) if fabric.routing_engine else fabric.routing
    whole = (
        reading.format,
        routing,
        fabric.detours,
        devices,
        cables,
        domains,
        services,
        sorted(reading.down),
    )
    return hashlib.sha256(_encode(whole)).hexdigest()


def _cable(link: Link) -> bytes:
    one, other = (link.a, link.a_port, link.a_guid or ""), (link.b, link.b_port, link.b_guid or "")
    return _encode((min(one, other), max(one, other), link.gbps, link.lanes, link.needs))


def differ_only_in_guids(one: Topology, other: Topology) -> bool:
    """As after a repair. Every failure then has the same result in both."""
    return len(one.links) == len(other.links) and _without_guids(one) == _without_guids(other)


def _without_guids(fabric: Topology) -> Topology:
    devices = tuple(replace(device, guids=()) for device in fabric.devices)
    links = tuple(replace(link, a_guid=None, b_guid=None) for link in fabric.links)
    return replace(fabric, devices=devices, links=links)

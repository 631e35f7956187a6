"""A device that the inventory leaves out may be in any rack, and on any feed."""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import msgspec

from fabricops.common.hostlists import fold_hosts
from topology.core import refs
from topology.core.fabric import Device
from topology.core.failures import FailureIndex
from topology.core.wording import MOST_CHARACTERS_SHOWN, listed

# Domains that only some parts belong to. A part that names none is in none.
OPTIONAL_KINDS = {"rail", "chassis", "line-card", "nvlink", "block", "optic", "panel"}
# As in `ups-2`, the second of several that are all needed.
PLACE_IN_SERIES = re.compile(r"-[0-9]+\Z")
# What people write for a supply with no UPS, and what NetBox's reader writes for no known feed.
MAINS, UNTRACED = "power:mains", "power:unknown"


class InventoryGap(msgspec.Struct, frozen=True):
    """Devices that may go down with a domain, because nothing says what they have in its place."""

    # Such as `PDU or feed`, `feed`, `UPS` or `rack`.
    missing: str
    # A host list.
    devices: str
    reason: str
    remedy: str


class _Layer(NamedTuple):
    """Domains of which any could take another's place."""

    noun: str
    # What a device names under `independent_of`.
    kind: str


PDU, FEED, UPS = _Layer("PDU or feed", "power"), _Layer("feed", "power"), _Layer("UPS", "power")


def inventory_gaps(failures: FailureIndex, failed: Iterable[str]) -> list[InventoryGap]:
    """While there is one, no answer about these failures is better than unknown."""
    layers = {_layer_of(failures, name) for name in failed if name in failures.domains}
    left_out = {layer: _left_out(failures, layer) for layer in sorted(filter(None, layers))}
    return [_describe(layer, names) for layer, names in left_out.items() if names]


def domains_in_doubt(failures: FailureIndex) -> list[str]:
    """Those that have a gap."""
    left_out = cache(partial(_left_out, failures))
    layers = {name: _layer_of(failures, name) for name in sorted(failures.domains)}
    return [name for name, layer in layers.items() if layer and left_out(layer)]


def gap_warnings(gaps: Iterable[InventoryGap]) -> list[str]:
    return [f"{gap.reason} {gap.remedy}" for gap in gaps]


def _kind_of(name: str) -> str:
    return PLACE_IN_SERIES.sub("", refs.kind_of(name)).casefold()


def _layer_of(failures: FailureIndex, domain: str) -> _Layer | None:
    kind = _kind_of(domain)
    if kind in OPTIONAL_KINDS:
        return None
    if kind == "ups":
        return UPS
    if kind in ("power", "pdu"):
        return FEED if _feeds_a_pdu(failures, domain) and kind == "power" else PDU
    parts = _dependants(failures, domain)
    if parts and all(map(refs.is_link, parts)):
        return None
    return _Layer(kind, kind)


def _left_out(failures: FailureIndex, layer: _Layer) -> list[str]:
    fabric = failures.fabric
    traced = _depending_on(failures, _domains_of(failures, layer))
    serving = {instance.device for service in fabric.services for instance in service.instances}

    def matters(device: Device) -> bool:
        if layer.kind == "firmware":
            # A host does not run a switch's firmware.
            return device.is_switch
        return device.role != "management" or device.name in serving

    def is_traced(device: Device) -> bool:
        if layer == UPS and "ups" in device.needs:
            return True
        # A second supply that leads nowhere may hang on the same feed as the first.
        supplies = device.needs.get("power", ()) if layer in (FEED, UPS) else ()
        return device.failure_name in traced and all(
            refs.domain_ref("power", name) in traced for name in supplies
        )

    return [
        device.name
        for device in fabric.devices
        if matters(device) and layer.kind not in device.independent_of and not is_traced(device)
    ]


def _domains_of(failures: FailureIndex, layer: _Layer) -> set[str]:
    kinds = {PDU: {"power", "pdu"}, FEED: {"power"}, UPS: {"ups"}}.get(layer, {layer.kind})
    domains = {name for name in failures.domains if _kind_of(name) in kinds}
    if layer == FEED:
        feeds = {name for name in domains if _feeds_a_pdu(failures, name)}
        fed = {part for feed in feeds for part in _dependants(failures, feed)}
        domains = feeds - fed - {UNTRACED}
    if layer in (FEED, UPS):
        domains.update(name for name in failures.domains if name.casefold() == MAINS)
    return domains


def _feeds_a_pdu(failures: FailureIndex, domain: str) -> bool:
    """A PDU's stand-in in a series has its name."""
    return any(
        _kind_of(part) == "power" and refs.name_of(part) != refs.name_of(domain)
        for part in _dependants(failures, domain)
    )


def _dependants(failures: FailureIndex, domain: str) -> list[str]:
    return [part for part, _ in failures.dependants.get(domain, ())]


def _depending_on(failures: FailureIndex, domains: set[str]) -> set[str]:
    """The domains, and all that needs one of them, however indirectly."""
    found, newest = set(domains), domains
    while newest:
        newest = {part for name in newest for part in _dependants(failures, name)} - found
        found |= newest
    return found


def _describe(layer: _Layer, names: list[str]) -> InventoryGap:
    devices = fold_hosts(names)
    pattern = devices if len(devices) <= MOST_CHARACTERS_SHOWN else "NAMES"
    mains = ", or 'mains' for none," if layer in (FEED, UPS) else ""
    return InventoryGap(
        missing=layer.noun,
        devices=devices,
        reason=f"No {layer.noun} is known for {listed(names)}, which may go down too.",
        remedy=(
            f"Give each its {layer.noun}{mains} in an inventory, under the fabric's Inventory → "
            "Racks and power. If they depend on none of those listed, add this there as a file: "
            f'devices: [{{name: "{pattern}", independent_of: {layer.kind}}}]'
        ),
    )

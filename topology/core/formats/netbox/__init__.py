"""A fabric from NetBox's REST API, with its racks, power chains and patch panels as failure domains."""

import re
from collections import defaultdict
from datetime import UTC, datetime

from topology.core import refs
from topology.core.fabric import Link
from topology.core.formats import management
from topology.core.formats.netbox.client import Client, NetBoxError
from topology.core.formats.netbox.objects import (
    DeviceStatus,
    Interface,
    NetBoxDevice,
    Ref,
    Statuses,
    Trace,
    label,
    unique_labels,
)
from topology.core.formats.netbox.power import PowerChains
from topology.core.formats.patch_panels import in_series
from topology.core.formats.rates import parse_rate
from topology.core.formats.reading import Notes, Reading
from topology.core.inference import infer_fabric
from topology.core.inference.wiring import DraftDevice, DraftFabric
from topology.core.wording import some

__all__ = ["NetBoxError", "read_netbox"]

PANEL_PORTS = ("dcim.frontport", "dcim.rearport")
FIRMWARE_FIELDS = ("firmware", "firmware_version", "software_version", "os_version")
# A bare infiniband-ndr is left out: NetBox has meant one lane by it, and its users four.
RATE_IN_TYPE = re.compile(r"([0-9.]+g)base-.*|infiniband-([a-z]dr(?:10)?-[0-9]+x)")


def read_netbox(
    url: str,
    token: str,
    *,
    site: str | None = None,
    tag: str | None = None,
    name: str | None = None,
    timeout_s: float = 60,
    deadline_s: float = 1800,
) -> Reading:
    """`site` and `tag` are slugs that narrow the devices. Only GET requests are sent, and only to `url`."""
    notes = Notes()
    notes.captured_at = datetime.now(UTC)
    wiring = DraftFabric(name or site or "netbox")
    in_site = {"site": site} if site else {}
    client = Client(url, token, timeout_s, deadline_s)
    devices = client.all("dcim/devices/", NetBoxDevice, in_site | ({"tag": tag} if tag else {}))
    names = unique_labels(devices)
    # PDUs and patch panels seldom have the fabric's tag.
    statuses = Statuses(client.all("dcim/devices/", DeviceStatus, in_site) if tag else devices)
    interfaces = client.all("dcim/interfaces/", Interface, in_site | {"cabled": "true"})
    for near, far in _pairs(interfaces, {device.id: device for device in devices}, notes):
        panels = _panels(client, near)
        planned = [
            each for each in (near.device, far.device, *panels) if statuses.leaves_out_device(each)
        ]
        if not planned:
            _connect(wiring, names, near, far, panels)
            _check_panels(panels, statuses)
    if not wiring.links:
        raise NetBoxError(
            "NetBox has no connected data cables between these devices; check their status, the site, tag and token"
        )
    nodes = {
        device.id: wiring.nodes[names[device.id]]
        for device in devices
        if names[device.id] in wiring.nodes
    }
    PowerChains(client, in_site, wiring, statuses).add_to(nodes, notes)
    racks = unique_labels(device.rack for device in devices if device.rack)
    for device in devices:
        if device.id in nodes:
            _describe(nodes[device.id], device, racks)
            statuses.check(refs.device_ref(names[device.id]), device.status)
    statuses.report(notes)
    return notes.reading(infer_fabric(wiring, notes), "netbox")


def _pairs(
    interfaces: list[Interface], devices: dict[int, NetBoxDevice], notes: Notes
) -> list[tuple[Interface, Interface]]:
    """From the far end of each whole path, not from cables, which may stop at a panel or fan out."""
    by_id = {interface.id: interface for interface in interfaces if interface.device.id in devices}
    pairs, not_data = [], set()
    left_out = defaultdict(list)
    for near in by_id.values():
        ends = near.connected_endpoints or []
        far = (
            by_id.get(ends[0].id)
            if ends and near.connected_endpoints_type == "dcim.interface"
            else None
        )
        where = f"{label(near.device)}:{label(near)}"
        if any(_is_management(end, devices) for end in (near, far) if end):
            not_data.add(min(near.id, far.id) if far else near.id)
        elif len(ends) > 1 or (far and len(far.connected_endpoints or []) > 1):
            left_out["lead to more than one far end"].append(where)
        elif (
            not near.connected_endpoints_reachable or not near.enabled or (far and not far.enabled)
        ):
            left_out["are disabled, or on a path that is planned or incomplete"].append(where)
        elif far is None:
            left_out["lead outside the chosen devices"].append(where)
        elif near.id < far.id:
            pairs.append((near, far))
    management.note_management_links(len(not_data), notes)
    notes.warnings += [
        f"Left out, as they {reason}: {some(ports)}." for reason, ports in left_out.items()
    ]
    return pairs


def _is_management(interface: Interface, devices: dict[int, NetBoxDevice]) -> bool:
    role = devices[interface.device.id].role
    return interface.mgmt_only or bool(role and management.is_management_device(label(role)))


def _panels(client: Client, near: Interface) -> list[Ref]:
    if near.link_peers_type not in PANEL_PORTS:
        return []
    trace: Trace = client.one(f"dcim/interfaces/{near.id}/trace/", Trace)
    return [end.device for _, _, far_ends in trace[:-1] for end in far_ends if end.device]


def _check_panels(panels: list[Ref], statuses: Statuses) -> None:
    """A panel in another site was not read. The path through it is connected, which is all that is known."""
    for panel in panels:
        if panel.id in statuses.of_devices:
            statuses.check(refs.domain_ref("panel", label(panel)), statuses.of_devices[panel.id])


def _connect(
    wiring: DraftFabric, names: dict[int, str], near: Interface, far: Interface, panels: list[Ref]
) -> None:
    needs, domains = in_series("panel", map(label, panels))
    wiring.domains.update((domain.failure_name, domain) for domain in domains)
    stated = [end.speed / 1e6 for end in (near, far) if end.speed and end.speed >= 1000]
    by_type = [_rate_of_type(end) for end in (near, far)]
    gbps = min(filter(None, [*stated, *by_type]), default=None)
    wiring.connect(
        Link(names[near.device.id], label(near), names[far.device.id], label(far), gbps, needs)
    )


def _rate_of_type(interface: Interface) -> float | None:
    match = (
        RATE_IN_TYPE.fullmatch(interface.type.value)
        if interface.type and not interface.speed
        else None
    )
    if interface.type and interface.type.value.startswith("1000base") and not interface.speed:
        return 1.0
    return parse_rate(match[1] or match[2].replace("-", " ")) if match else None


def _describe(node: DraftDevice, device: NetBoxDevice, racks: dict[int, str]) -> None:
    if device.role:
        management.describe(node, label(device.role))
    node.need("rack", [racks[device.rack.id]] if device.rack else [])
    versions = [
        str(device.custom_fields[field])
        for field in FIRMWARE_FIELDS
        if device.custom_fields.get(field)
    ]
    node.need("firmware", versions[:1])
    node.need("platform", [label(device.platform)] if device.platform else [])
    node.owner = label(device.tenant) if device.tenant else None

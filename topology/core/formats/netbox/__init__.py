"""A fabric from NetBox's REST API, with its racks, power chains and patch panels as failure domains."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from topology.core.fabric import Link
from topology.core.formats import management
from topology.core.formats.netbox.client import Client, NetBoxError, open_http
from topology.core.formats.netbox.objects import Device, Interface, Ref, Trace, label
from topology.core.formats.netbox.power import PowerChains
from topology.core.formats.rates import parse_rate
from topology.core.formats.reading import Notes, Reading
from topology.core.formats.series import in_series
from topology.core.inference import infer_fabric
from topology.core.inference.wiring import Node, Wiring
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
    wiring = Wiring(name or site or "netbox")
    in_site = {"site": site} if site else {}
    with open_http(url, token, timeout_s) as http:
        client = Client(http, deadline_s)
        devices = client.all("dcim/devices/", Device, in_site | ({"tag": tag} if tag else {}))
        names = _unique_labels(devices)
        interfaces = client.all("dcim/interfaces/", Interface, in_site | {"cabled": "true"})
        for near, far in _pairs(interfaces, {device.id: device for device in devices}, notes):
            _connect(client, wiring, names, near, far)
        if not wiring.links:
            raise NetBoxError(
                "NetBox has no connected data cables between these devices; check the site, tag and token"
            )
        nodes = {device.id: wiring.nodes[names[device.id]] for device in devices if names[device.id] in wiring.nodes}
        PowerChains(client, in_site, wiring).add_to(nodes, notes)
    racks = _unique_labels(device.rack for device in devices if device.rack)
    for device in devices:
        if device.id in nodes:
            _describe(nodes[device.id], device, racks)
    return notes.reading(infer_fabric(wiring, notes), "netbox")


def _unique_labels(refs: Iterable[Ref]) -> dict[int, str]:
    """Names may repeat between sites, tenants and rooms."""
    labels = {ref.id: label(ref) for ref in refs}
    uses = Counter(labels.values())
    return {key: text if uses[text] == 1 else f"{text}-{key}" for key, text in labels.items()}


def _pairs(interfaces: list[Interface], devices: dict[int, Device], notes: Notes) -> list[tuple[Interface, Interface]]:
    """From the far end of each whole path, not from cables, which may stop at a panel or fan out."""
    by_id = {interface.id: interface for interface in interfaces if interface.device.id in devices}
    pairs, not_data = [], set()
    left_out = defaultdict(list)
    for near in by_id.values():
        ends = near.connected_endpoints or []
        far = by_id.get(ends[0].id) if ends and near.connected_endpoints_type == "dcim.interface" else None
        where = f"{label(near.device)}:{label(near)}"
        if any(_is_management(end, devices) for end in (near, far) if end):
            not_data.add(min(near.id, far.id) if far else near.id)
        elif len(ends) > 1 or (far and len(far.connected_endpoints or []) > 1):
            left_out["lead to more than one far end"].append(where)
        elif not near.connected_endpoints_reachable or not near.enabled or (far and not far.enabled):
            left_out["are disabled, or on a path that is planned or incomplete"].append(where)
        elif far is None:
            left_out["lead outside the chosen devices"].append(where)
        elif near.id < far.id:
            pairs.append((near, far))
    management.note_management_links(len(not_data), notes)
    notes.warnings += [f"Left out, as they {reason}: {some(ports)}." for reason, ports in left_out.items()]
    return pairs


def _is_management(interface: Interface, devices: dict[int, Device]) -> bool:
    role = devices[interface.device.id].role
    return interface.mgmt_only or bool(role and management.is_management_device(label(role)))


def _connect(client: Client, wiring: Wiring, names: dict[int, str], near: Interface, far: Interface) -> None:
    panels = []
    if near.link_peers_type in PANEL_PORTS:
        trace: Trace = client.one(f"dcim/interfaces/{near.id}/trace/", Trace)
        panels = [label(end.device) for _, _, far_ends in trace[:-1] for end in far_ends if end.device]
    needs, domains = in_series("panel", panels)
    wiring.domains.update((domain.failure_name, domain) for domain in domains)
    stated = [end.speed / 1e6 for end in (near, far) if end.speed and end.speed >= 1000]
    by_type = [_rate_of_type(end) for end in (near, far)]
    gbps = min(filter(None, [*stated, *by_type]), default=None)
    wiring.connect(Link(names[near.device.id], label(near), names[far.device.id], label(far), gbps, needs))


def _rate_of_type(interface: Interface) -> float | None:
    match = RATE_IN_TYPE.fullmatch(interface.type.value) if interface.type and not interface.speed else None
    if interface.type and interface.type.value.startswith("1000base") and not interface.speed:
        return 1.0
    return parse_rate(match[1] or match[2].replace("-", " ")) if match else None


def _describe(node: Node, device: Device, racks: dict[int, str]) -> None:
    if device.role:
        management.describe(node, label(device.role))
    node.need("rack", [racks[device.rack.id]] if device.rack else [])
    versions = [str(device.custom_fields[field]) for field in FIRMWARE_FIELDS if device.custom_fields.get(field)]
    node.need("firmware", versions[:1])
    node.need("platform", [label(device.platform)] if device.platform else [])
    node.owner = label(device.tenant) if device.tenant else None

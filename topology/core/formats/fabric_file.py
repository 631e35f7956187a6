"""The fabric file: FabricOps' own format, in YAML or JSON."""

from collections.abc import Collection
from functools import partial
from typing import Any

import msgspec

from fabricops.common.errors import InputError
from topology.core.fabric import Device, Domain, Link, Topology
from topology.core.formats import fields
from topology.core.formats.fields import name_of, needs_of, optional
from topology.core.formats.reading import InputFile, Notes

DEVICE_KEYS = frozenset(Device.__struct_fields__)
LINK_KEYS = frozenset(Link.__struct_fields__)


def read(source: InputFile, notes: Notes) -> Topology:
    return from_document(source.document, source.fabric_name, notes.warnings)


def from_document(
    document: object, default_name: str = "fabric", warnings: list[str] | None = None
) -> Topology:
    """Check a loaded fabric file. Unknown keys are reported in `warnings`."""
    entries = fields.Entries(document, [] if warnings is None else warnings)
    top = entries.top
    devices = entries.each(top.get("devices"), "devices", DEVICE_KEYS, _device)
    if not devices:
        raise InputError("not a fabric file: it lists no 'devices'")
    if "links" not in top:
        raise InputError(
            "it has no 'links'. It may be truncated; if it only adds to a fabric, "
            "give it under Racks and power, or with --overlay"
        )
    fields.refuse_repeats([device.name for device in devices], "devices")
    names = {device.name for device in devices}
    links = _tidy_links(top["links"], names) or entries.each(
        top["links"], "links", LINK_KEYS, partial(_link, names, {})
    )
    services = [service for service in entries.services() if service.instances]
    for service in services:
        for instance in service.instances:
            _known_device(instance.device, names, f"services ({service.name}): ")
    return Topology(
        name=optional(name_of, top, "name") or default_name,
        devices=tuple(devices),
        links=tuple(links),
        domains=tuple(entries.domains()),
        services=tuple(services),
        routing=optional(fields.routing_of, top, "routing") or "ecmp",
        detours=optional(fields.flag_of, top, "detours"),
        routing_engine=optional(fields.routing_engine_of, top, "routing_engine"),
    )


def to_document(fabric: Topology) -> dict[str, Any]:
    """Ready for JSON or YAML. Equal fabrics give equal documents, and `from_document` gives the fabric back."""
    document: dict[str, Any] = {
        "format": fields.FORMAT_NUMBER,
        "name": fabric.name,
        "routing": fabric.routing,
    }
    if fabric.routing_engine:
        document["routing_engine"] = fabric.routing_engine
    if fabric.detours is not None:
        document["detours"] = fabric.detours
    document["devices"] = [_entry(device) for device in fabric.devices]
    document["links"] = [_entry(link) for link in fabric.links]
    if fabric.domains:
        document["domains"] = [_entry(domain) for domain in fabric.domains]
    if fabric.services:
        document["services"] = msgspec.json.decode(msgspec.json.encode(fabric.services))
    return document


def _entry(part: Device | Link | Domain) -> dict[str, Any]:
    entry = msgspec.to_builtins(part)
    if part.needs:
        entry["needs"] = {
            kind: names[0] if len(names) == 1 else list(names)
            for kind, names in sorted(part.needs.items())
        }
    for key in entry.keys() & {"guids", "aliases", "former_names", "independent_of"}:
        entry[key] = list(entry[key])
    if "gbps" in entry and entry["gbps"] == int(entry["gbps"]):
        entry["gbps"] = int(entry["gbps"])
    return entry


def _device(entry: dict[str, Any]) -> Device:
    return Device(
        name=name_of(entry.get("name"), "name"),
        role=fields.role_of(entry.get("role"), "role"),
        needs=needs_of(entry.get("needs")),
        guids=optional(fields.guids_of, entry, "guids") or (),
        gpus=optional(fields.count_of, entry, "gpus"),
        pod=optional(name_of, entry, "pod"),
        owner=optional(name_of, entry, "owner"),
        aliases=optional(fields.names_of, entry, "aliases") or (),
        former_names=optional(fields.names_of, entry, "former_names") or (),
        port_aliases=optional(fields.name_pairs_of, entry, "port_aliases") or {},
        independent_of=optional(fields.kinds_of, entry, "independent_of") or (),
    )


def _known_device(name: str, names: Collection[str], place: str = "") -> str:
    if name not in names:
        raise InputError(
            f"{place}'{name}' is not among the devices.{fields.suggestion(name, names)}"
        )
    return name


class _TidyLink(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    a: str
    a_port: str
    b: str
    b_port: str
    gbps: str | int | float | None = None
    needs: dict[str, Any] | None = None
    lanes: str | int | None = None
    a_guid: str | None = None
    b_guid: str | None = None


def _tidy_links(entries: object, names: set[str]) -> list[Link] | None:
    """Links as a program writes them, checked in bulk. None leaves the tidying, and every message, to `_link`."""
    try:
        rows = msgspec.convert(entries, list[_TidyLink])
        ports = {row.a_port for row in rows} | {row.b_port for row in rows}
        rates = {text: fields.gbps_of(text, "gbps") for text in {row.gbps for row in rows} - {None}}
        lanes = {
            text: fields.count_of(text, "lanes") for text in {row.lanes for row in rows} - {None}
        }
        links = [
            Link(
                row.a,
                row.a_port,
                row.b,
                row.b_port,
                rates.get(row.gbps),
                needs_of(row.needs) if row.needs else {},
                lanes.get(row.lanes),
                fields.guid_of(row.a_guid, "a_guid") if row.a_guid else None,
                fields.guid_of(row.b_guid, "b_guid") if row.b_guid else None,
            )
            for row in rows
        ]
        is_tidy = all(name_of(port, "port") == port for port in ports)
    except (msgspec.ValidationError, InputError, UnicodeError):
        return None
    ends = {f"{row.a}:{row.a_port}" for row in rows}
    ends.update([f"{row.b}:{row.b_port}" for row in rows])
    devices = {row.a for row in rows} | {row.b for row in rows}
    return links if is_tidy and len(ends) == 2 * len(rows) and devices <= names else None


def _link(names: set[str], taken: dict[str, Link], entry: dict[str, Any]) -> Link:
    link = Link(
        a=_known_device(name_of(entry.get("a"), "a"), names),
        a_port=name_of(entry.get("a_port"), "a_port"),
        b=_known_device(name_of(entry.get("b"), "b"), names),
        b_port=name_of(entry.get("b_port"), "b_port"),
        gbps=optional(fields.gbps_of, entry, "gbps"),
        needs=needs_of(entry.get("needs")),
        lanes=optional(fields.count_of, entry, "lanes"),
        a_guid=optional(fields.guid_of, entry, "a_guid"),
        b_guid=optional(fields.guid_of, entry, "b_guid"),
        could_be_gbps=optional(fields.gbps_of, entry, "could_be_gbps"),
        could_be_lanes=optional(fields.count_of, entry, "could_be_lanes"),
    )
    for end in (f"{link.a}:{link.a_port}", f"{link.b}:{link.b_port}"):
        if end in taken:
            raise InputError(
                f"the port {end} is used twice; it already has the cable {taken[end].label}"
            )
        taken[end] = link
    return link

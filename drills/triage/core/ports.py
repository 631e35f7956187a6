"""Ports and adapters, as tools and exporters report them."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from topology.core import refs
from topology.core.fabric import Link
from topology.core.names import Resolver
from topology.core.spellings import full_guid

# Beside the host's label, those by which exporters name a port.
GUID_LABELS = ("guid", "local_guid")
PORT_LABELS = ("device", "port", "local_port", *GUID_LABELS)


# A port as a tool or an exporter reports it.


class PortName(NamedTuple):
    """As much as the source gives."""

    host: str = ""
    device: str = ""
    port: str = ""
    guid: str = ""
    # The port is named as the topology names it.
    is_exact: bool = False

    def __str__(self) -> str:
        node = f"{self.host} {self.device}".strip() or self.guid
        return f"{node} port {self.port}" if self.port else node


def labelled_port(labels: dict[str, str], host_label: str) -> PortName:
    port = labels.get("port") or labels.get("local_port", "")
    guid = labels.get("guid") or labels.get("local_guid")
    # An exporter of switches runs on some host, which is not the port's.
    if guid:
        return PortName(port=port, guid=full_guid(guid) or guid)
    return PortName(labels.get(host_label, ""), labels.get("device", ""), port)


def port_of_link(ref: str) -> PortName:
    device, port = refs.port_of(ref)
    return PortName(device, port=port, is_exact=True)


def device_at(names: Resolver, port: PortName) -> str | None:
    return names.device_with_guid(port.guid) or names.reported(port.host)


def cable_at(names: Resolver, port: PortName) -> Link | None:
    """None where it would be a guess: a technician pulls the cable that this names."""
    index = names.link_with_guid(port.guid)
    if index is not None:
        return names.fabric.links[index]
    device = device_at(names, port)
    if device is None:
        return None
    if port.is_exact or names.fabric.devices_by_name[device].is_switch:
        return names.link_at(device, port.port)
    # Every adapter has a port 1, so on a host the number alone says nothing.
    if not port.device:
        return None
    return names.link_at(device, adapter_of(port)) or names.link_at(
        device, f"{port.device}/{port.port}"
    )


def adapter_of(port: PortName) -> str:
    """As a topology would name a host's port: an adapter's first goes by the adapter's name."""
    return port.device if port.port in ("", "1") else f"{port.device}/{port.port}"


# Adapters that Prometheus names, and that the resolver cannot match with a cabled port.


class UnplacedAdapter(Struct, frozen=True):
    name: str
    hosts: list[str]
    # The ports of those hosts that no adapter has been matched with.
    free_ports: list[str]


def unplaced_adapters(reported: Iterable[PortName], names: Resolver) -> list[UnplacedAdapter]:
    """Once all of a host's cables are matched, its other adapters are on some other network."""
    by_host: dict[str, list[PortName]] = {}
    for port in reported:
        if port.device and port.host in names.fabric.devices_by_name:
            by_host.setdefault(port.host, []).append(port)
    hosts: dict[str, list[str]] = {}
    free_ports: dict[str, set[str]] = {}
    for host, ports in sorted(by_host.items()):
        cables = {adapter_of(port): cable_at(names, port) for port in ports}
        matched = {link.failure_name for link in cables.values() if link}
        free = {
            name
            for name, index in names.ports(host).items()
            if names.fabric.links[index].failure_name not in matched
        }
        for adapter, link in cables.items():
            if free and link is None:
                hosts.setdefault(adapter, []).append(host)
                free_ports.setdefault(adapter, set()).update(free)
    return [
        UnplacedAdapter(adapter, hosts[adapter], sorted(free_ports[adapter]))
        for adapter in sorted(hosts)
    ]

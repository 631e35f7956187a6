"""A fabric's pods and ports, and the labels under which exporters report them."""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from drills.overview.core.questions import any_of
from drills.triage.core.ports import GUID_LABELS, cable_at, device_at, labelled_port
from fabricops.common.errors import InputError
from fabricops.common.hostlists import expand_hosts, fold_hosts
from topology.core import refs
from topology.core.fabric import SWITCH_TIERS, Device, Link
from topology.core.names import Resolver

# dcgm-exporter has used both, and in Kubernetes `instance` is a pod's address.
HOSTNAME_LABELS = ("hostname", "Hostname")
Among = tuple[tuple[str, str], ...]


class Spot(NamedTuple):
    """Where a series was measured. Without a link, the port is as the exporter names it."""

    device: str
    port: str
    link: Link | None

    def __hash__(self) -> int:
        return hash((self.device, self.port))


class DashboardLayout:
    def __init__(self, names: Resolver, pods: dict[str, list[str]]) -> None:
        self.names, self.fabric = names, names.fabric
        devices = self.fabric.devices_by_name
        self.pods = {pod: [devices[name] for name in members] for pod, members in pods.items()}
        self.pod_of = {name: pod for pod, members in pods.items() for name in members}
        self.hosts_in = lru_cache(4096)(self._hosts_in)
        self.hosts_under = cache(self._hosts_under)
        self.failures_at = lru_cache(64)(self._failures_at)
        self.folded = lru_cache(64)(fold_hosts)

    def devices_in(self, pod: str) -> Collection[Device]:
        """Without a pod, all of them."""
        if pod and pod not in self.pods:
            raise InputError(f"{self.fabric.name} has no pod '{pod[:80]}'.")
        return self.pods[pod] if pod else self.fabric.devices

    def switches_above(self, pod: str) -> list[Device]:
        """Those outside the pod that its leaves are cabled to."""
        leaves = [device.name for device in self.pods.get(pod, ()) if device.role == "leaf"]
        peers = {peer for leaf in leaves for peer in self.fabric.switch_graph.neighbors(leaf)}
        return [
            self.fabric.devices_by_name[name]
            for name in sorted(peers)
            if self.pod_of.get(name) != pod
        ]

    def device(self, name: str) -> Device:
        found = self.names.devices(name)
        if not found:
            raise InputError(f"{self.fabric.name} has no device '{name[:80]}'.")
        if len(found) > 1:
            raise InputError(
                f"'{name[:80]}' could be {found[0]} or {found[1]}. Name one of them in full."
            )
        return self.fabric.devices_by_name[found[0]]

    def link(self, name: str) -> Link:
        found = self.names.find(name)
        if len(found) != 1 or not refs.is_link(found[0]):
            raise InputError(
                f"{self.fabric.name} has no link '{name[:80]}'. A link is named link:DEVICE:PORT."
            )
        device, port = refs.port_of(found[0])
        return self.fabric.links[self.fabric.ports_of(device)[port]]

    def spellings(self, parts: Iterable[str]) -> frozenset[str]:
        """Every reference under which a case or a fault of these parts may have been stored."""
        return frozenset(spelling for part in parts for spelling in self.names.spellings(part))

    def hosts_among(self, names: Iterable[str], labels: Iterable[str]) -> Among:
        """A port or a domain may follow a name."""
        pattern = (
            f"(?i){any_of(each for name in names for each in self.names.known_as(name))}([.:].*)?"
        )
        return tuple((label, pattern) for label in dict.fromkeys(labels))

    def ports_among(self, devices: Collection[Device], host_label: str) -> Among:
        guids = {guid for device in devices for guid in device.guids}
        for device in devices:
            for link in self.fabric.cables_of(device.name):
                port_guid = link.a_guid if link.a == device.name else link.b_guid
                if port_guid:
                    guids.add(port_guid)
        by_guid = f"(?i)(0x)?0*{any_of(re.sub('^0x0*', '', guid) for guid in guids)}"
        by_name = self.hosts_among((device.name for device in devices), [host_label])
        return (*by_name, *((label, by_guid) for label in GUID_LABELS if guids))

    def host_of(self, labels: dict[str, str], host_label: str) -> str | None:
        names = (labels.get(label) for label in (*HOSTNAME_LABELS, host_label))
        return next(filter(None, map(self.names.reported, filter(None, names))), None)

    def spot_of(self, labels: dict[str, str], host_label: str) -> Spot | None:
        """None for a series of some other fabric."""
        port = labelled_port(labels, host_label)
        device, link = device_at(self.names, port), cable_at(self.names, port)
        if device is None:
            return None
        if link is None:
            return Spot(
                device, "/".join(dict.fromkeys(filter(None, (port.device, port.port)))), None
            )
        return Spot(device, link.port_on(device), link)

    def leaf_of(self, spot: Spot) -> str:
        """The leaf at either end of its cable; where there is none, or no cable is known, its own device."""
        ends = [spot.device, spot.link.a, spot.link.b] if spot.link else []
        return next(
            (name for name in ends if self.fabric.devices_by_name[name].role == "leaf"), spot.device
        )

    def _hosts_in(self, host_list: str) -> frozenset[str]:
        """By their names of today. One that cannot be placed keeps its own, and shows as a host with no data."""
        return frozenset(self.names.reported(host) or host for host in expand_hosts(host_list))

    def _hosts_under(self, name: str) -> frozenset[str]:
        """A host itself, or those that a switch reaches going only down."""
        devices = self.fabric.devices_by_name
        if not devices[name].is_switch:
            return frozenset([name])
        tier = SWITCH_TIERS[devices[name].role]
        peers = self.fabric.graph.neighbors(name)
        below = (peer for peer in peers if SWITCH_TIERS.get(devices[peer].role, 0) < tier)
        return frozenset[str]().union(*map(self.hosts_under, below))

    def _failures_at(self, devices: frozenset[str]) -> frozenset[str]:
        """The failure names of these devices, their cables and the domains that they need."""
        known = [device for name in devices if (device := self.fabric.devices_by_name.get(name))]
        links = (
            link.failure_name for device in known for link in self.fabric.cables_of(device.name)
        )
        domains = (name for device in known for name in refs.need_refs(device.needs))
        return self.spellings([*(device.failure_name for device in known), *links, *domains])

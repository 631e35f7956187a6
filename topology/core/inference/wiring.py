"""A fabric while it is being read: devices whose roles may still be open, and their cables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
from msgspec.structs import replace

from fabricops.common.errors import InputError
from topology.core.fabric import (
    SWITCH_TIERS,
    Device,
    Domain,
    Link,
    Needs,
    Role,
    Routing,
    Service,
    Topology,
)
from topology.core.formats.fields import name_of
from topology.core.graphs import cable_graph, graph_among

DIGITS = re.compile(r"([0-9]+)")


def natural_key(name: str) -> tuple[str, str]:
    """Sorts leaf2 before leaf10."""
    return DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold()), name


@dataclass(slots=True)
class DraftDevice:
    name: str
    is_switch: bool | None = None
    role: Role | None = None
    needs: Needs = field(default_factory=dict)
    guids: tuple[str, ...] = ()
    gpus: int | None = None
    pod: str | None = None
    owner: str | None = None
    aliases: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    port_aliases: dict[str, str] = field(default_factory=dict)
    independent_of: tuple[str, ...] = ()
    # False if the source had no name for it, and the name was made from a GUID.
    named: bool = True

    def set_role(self, role: Role) -> None:
        self.role, self.is_switch = role, role in SWITCH_TIERS

    def need(self, kind: str, names: Iterable[str]) -> None:
        listed = tuple(dict.fromkeys(name_of(name, kind) for name in names if name))
        if listed:
            self.needs = self.needs | {kind: listed}


class DraftFabric:
    def __init__(self, name: str) -> None:
        self.name = name
        self.nodes: dict[str, DraftDevice] = {}
        self.links: list[Link] = []
        self.domains: dict[str, Domain] = {}
        self.services: list[Service] = []
        self.routing: Routing = "ecmp"
        self.detours: bool | None = None
        self._taken: dict[str, Link] = {}

    def node(self, name: str) -> DraftDevice:
        if name not in self.nodes:
            if name_of(name, "device name") != name:
                raise InputError(f"the device name '{name}' starts or ends with a space")
            self.nodes[name] = DraftDevice(name)
        return self.nodes[name]

    def cable_at(self, device: str, port: str) -> Link | None:
        return self._taken.get(f"{device}:{port}")

    def connect(self, link: Link) -> None:
        for device, port in ((link.a, link.a_port), (link.b, link.b_port)):
            self.node(device)
            if name_of(port, "port") != port:
                raise InputError(f"the port '{port}' starts or ends with a space")
            other = self.cable_at(device, port)
            if other:
                raise InputError(
                    f"the port {device}:{port} is used twice, by {other.label} and by {link.label}"
                )
            self._taken[f"{device}:{port}"] = link
        self.links.append(link)

    def free_port(self, device: str, port: str) -> str:
        """For sources that name no ports: `port`, numbered if it is taken."""
        port = port[:240].strip()
        if self.cable_at(device, port):
            return f"{port}.{len(self.links)}"
        return port

    @cached_property
    def graph(self) -> nx.MultiGraph:
        """As `Topology.graph`, without loopbacks. Ask only once every cable is connected."""
        cables = ((index, link) for index, link in enumerate(self.links) if link.a != link.b)
        return cable_graph({name: {} for name in self.nodes}, cables)

    @cached_property
    def switch_graph(self) -> nx.Graph:
        """As `Topology.switch_graph`. Ask only once it is known which devices are switches."""
        return graph_among(self.graph, (node.name for node in self.switches()))

    def switches(self) -> list[DraftDevice]:
        return [node for node in self.nodes.values() if node.is_switch]

    def end_nodes(self) -> list[DraftDevice]:
        return [node for node in self.nodes.values() if not node.is_switch]

    def fabric(self) -> Topology:
        """In an order that owes nothing to the source's: by tier and name, each cable from its lower end."""
        # The fabric builds graphs of its own, and a large import should not hold both.
        for cached in ("graph", "switch_graph"):
            vars(self).pop(cached, None)
        devices = sorted(
            map(_device, self.nodes.values()),
            key=lambda d: (SWITCH_TIERS.get(d.role, 0), natural_key(d.name)),
        )
        rank = {device.name: place for place, device in enumerate(devices)}
        ports = {port for link in self.links for port in (link.a_port, link.b_port)}
        port_rank = {port: place for place, port in enumerate(sorted(ports, key=natural_key))}
        links = [
            link
            if (rank[link.a], port_rank[link.a_port]) < (rank[link.b], port_rank[link.b_port])
            else _reversed(link)
            for link in self.links
        ]
        links.sort(key=lambda link: (rank[link.a], port_rank[link.a_port]))
        domains = tuple(self.domains[name] for name in sorted(self.domains))
        return Topology(
            self.name,
            tuple(devices),
            tuple(links),
            domains,
            tuple(self.services),
            self.routing,
            self.detours,
        )


def _device(node: DraftDevice) -> Device:
    assert node.role, "every role is stated or inferred first"
    return Device(
        name=node.name,
        role=node.role,
        needs=node.needs,
        guids=tuple(sorted(node.guids)),
        gpus=node.gpus,
        pod=node.pod,
        owner=node.owner,
        aliases=node.aliases,
        former_names=node.former_names,
        port_aliases=node.port_aliases,
        independent_of=node.independent_of,
    )


def _reversed(link: Link) -> Link:
    return replace(
        link,
        a=link.b,
        a_port=link.b_port,
        b=link.a,
        b_port=link.a_port,
        a_guid=link.b_guid,
        b_guid=link.a_guid,
    )

"""A fabric: its devices, cables and domains.

The structs are the fabric file's schema. Questions about its structure are put to `Topology.graph` and
`Topology.needs_graph`, each built once and frozen.
"""

from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import Literal

import msgspec
import networkx as nx

from topology.core import graphs
from topology.core.refs import Ref, device_ref, domain_ref, link_ref

Role = Literal["compute", "storage", "management", "leaf", "spine", "core"]
Routing = Literal["ecmp", "adaptive", "static", "not-stated"]
STATED_ROUTINGS: tuple[Routing, ...] = ("ecmp", "adaptive", "static")
# InfiniBand whose routing nobody has stated is judged both as static and as adaptive.
MAY_BE_STATIC: tuple[Routing, ...] = ("static", "not-stated")
MAY_BE_ADAPTIVE: tuple[Routing, ...] = ("adaptive", "not-stated")
# The engines of OpenSM whose tables can be foretold.
RoutingEngine = Literal["minhop", "updn"]
# By kind, the domains of which at least one must be up.
Needs = dict[str, tuple[str, ...]]

SWITCH_TIERS = {"leaf": 1, "spine": 2, "core": 3}


def possible_routings(routing: Routing) -> tuple[Routing, ...]:
    return ("static", "adaptive") if routing == "not-stated" else (routing,)


class Device(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    role: Role
    needs: Needs = {}
    guids: tuple[str, ...] = ()
    gpus: int | None = None
    pod: str | None = None
    owner: str | None = None
    aliases: tuple[str, ...] = ()
    # What earlier captures called it.
    former_names: tuple[str, ...] = ()
    # For each other name of a port, the name that its link has.
    port_aliases: dict[str, str] = {}
    # Kinds of domain of which it is known to need none but those that it lists.
    independent_of: tuple[str, ...] = ()

    @property
    def is_switch(self) -> bool:
        return self.role in SWITCH_TIERS

    @property
    def failure_name(self) -> Ref:
        return device_ref(self.name)


class Link(msgspec.Struct, frozen=True, omit_defaults=True):
    a: str
    a_port: str
    b: str
    b_port: str
    gbps: float | None = None
    needs: Needs = {}
    # The link's width, where the source gives it.
    lanes: int | None = None
    # The port GUID of an end that is an adapter: it outlasts the adapter's name.
    a_guid: str | None = None
    b_guid: str | None = None
    # What both ends support, where the source says that the link runs under it.
    could_be_gbps: float | None = None
    could_be_lanes: int | None = None

    @property
    def failure_name(self) -> Ref:
        return link_ref(self.a, self.a_port)

    @property
    def label(self) -> str:
        return f"{self.a}:{self.a_port} ↔ {self.b}:{self.b_port}"

    def port_on(self, device: str) -> str:
        return self.a_port if device == self.a else self.b_port

    def peer_of(self, device: str) -> str:
        return self.b if device == self.a else self.a


class Domain(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    name: str
    needs: Needs = {}

    @property
    def failure_name(self) -> Ref:
        return domain_ref(self.kind, self.name)


class Instance(msgspec.Struct, frozen=True, omit_defaults=True):
    device: str
    priority: int | None = None


class Service(msgspec.Struct, frozen=True):
    """A management service, such as `subnet-manager`, that works while one of its instances does."""

    name: str
    instances: tuple[Instance, ...]


class Topology(msgspec.Struct, frozen=True, omit_defaults=True, dict=True):
    name: str
    devices: tuple[Device, ...]
    links: tuple[Link, ...]
    domains: tuple[Domain, ...] = ()
    services: tuple[Service, ...] = ()
    routing: Routing = "ecmp"
    detours: bool | None = None
    # Under static routing, the engine that runs, with its default settings. If None, it may be `ftree` as well.
    routing_engine: RoutingEngine | None = None

    @cached_property
    def devices_by_name(self) -> dict[str, Device]:
        return {device.name: device for device in self.devices}

    @cached_property
    def hosts(self) -> tuple[str, ...]:
        """The compute devices: the only hosts that the figures count."""
        return tuple(device.name for device in self.devices if device.role == "compute")

    @cached_property
    def allows_detours(self) -> bool:
        if self.detours is None:
            return not any(device.role == "spine" for device in self.devices)
        return self.detours

    @cached_property
    def graph(self) -> nx.MultiGraph:
        """A node for each device, with its `role`; an edge for each cable, keyed by its index in `links`."""
        roles = {device.name: {"role": device.role} for device in self.devices}
        return graphs.cable_graph(roles, enumerate(self.links))

    @cached_property
    def switch_graph(self) -> nx.Graph:
        """The part of `graph` that forwards: the switches, with one edge for each pair that is cabled together."""
        return graphs.graph_among(
            self.graph, (device.name for device in self.devices if device.is_switch)
        )

    @cached_property
    def needs_graph(self) -> nx.DiGraph:
        """By reference, every domain and all that needs one. An edge runs from a part to a domain that it needs."""
        devices = [device for device in self.devices if device.needs]
        links = [link for link in self.links if link.needs]
        return graphs.needs_graph([*devices, *links, *self.domains])

    def ports_of(self, device: str) -> Mapping[str, int]:
        """Each cabled port of a device, with the index of its link."""
        if device in self._ports:
            return self._ports[device]
        ports = {}
        for index in sorted(chain.from_iterable(self.graph[device].values())):
            link = self.links[index]
            if link.a == device:
                ports[link.a_port] = index
            if link.b == device:
                ports[link.b_port] = index
        self._ports[device] = ports
        return ports

    def cables_of(self, device: str) -> list[Link]:
        return [self.links[index] for index in dict.fromkeys(self.ports_of(device).values())]

    @cached_property
    def _ports(self) -> dict[str, Mapping[str, int]]:
        """Filled as devices are asked for: a dashboard asks once for each series that it reads."""
        return {}

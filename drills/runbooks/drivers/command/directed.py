"""Reaching an InfiniBand port in band, by a directed route, which needs no subnet manager."""

import re
import threading
from collections.abc import Collection
from typing import Any, NamedTuple

import networkx as nx

from drills.runbooks.core.driver import Order, Port
from drills.runbooks.drivers.command.runner import Runner, place_of
from drills.runbooks.drivers.common.placeholders import port_number
from drills.runbooks.drivers.common.recipes import Recipe
from drills.runbooks.drivers.common.safeguards import Safeguard
from fabricops.common.calls import Deadline, DriverError
from fabricops.common.errors import InputError
from topology.core.spellings import full_guid

DISCOVER = ["ibnetdiscover", "-p"]
IDENTIFY = ["smpquery", "-D", "nodeinfo", "{route}"]
_END = r"(SW|CA|RT) +\d+ +(\d+) (0x[0-9a-f]+)"
_CABLE = re.compile(rf"^{_END} [^-'\n]*- {_END}", re.MULTILINE)
_PORT_GUID = re.compile(r"^PortGuid:\.+(0x[0-9a-f]+)", re.MULTILINE)

# The ports to leave by, after a 0 for this host.
Route = tuple[str, ...]


class DirectedEnd(NamedTuple):
    guid: str
    port: int | None


class DiscoveredSubnet(NamedTuple):
    own_guid: str
    switches: set[str]
    # Both ways round.
    cables: dict[DirectedEnd, DirectedEnd]

    def routes(self, without: Collection[DirectedEnd] = ()) -> dict[str, Route]:
        """To each switch that can be reached without these ports' cables."""
        graph = nx.DiGraph()
        graph.add_node(self.own_guid)
        for near, far in sorted(self.cables.items()):
            if far.guid in self.switches and near not in without and far not in without:
                graph.add_edge(near.guid, far.guid, port=str(near.port))
        routes: dict[str, Route] = {self.own_guid: ("0",)}
        for near_guid, far_guid in nx.bfs_edges(graph, self.own_guid):
            routes[far_guid] = (*routes[near_guid], graph.edges[near_guid, far_guid]["port"])
        return {guid: route for guid, route in routes.items() if guid in self.switches}


class Router:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._lock = threading.Lock()
        self._found_again: dict[str, Route] | None = None

    def discover(self, deadline: Deadline) -> DiscoveredSubnet:
        subnet = DiscoveredSubnet(self._guid_at(("0",), deadline), set(), {})
        for match in _CABLE.finditer(self.runner.listing(DISCOVER, {}, deadline)):
            kind, port, guid, _, peer_port, peer_guid = match.groups()
            subnet.cables[DirectedEnd(full_guid(guid), int(port))] = DirectedEnd(
                full_guid(peer_guid), int(peer_port)
            )
            if kind == "SW":
                subnet.switches.add(full_guid(guid))
        return subnet

    def confirmed(self, guid: str, kept: Route, deadline: Deadline) -> Route:
        """A route names no device: after recabling it would lead to another switch's port."""
        guid = full_guid(guid)
        if self._leads_to(guid, kept, deadline):
            return kept
        with self._lock:
            if self._found_again is None:
                self._found_again = self.discover(deadline).routes()
        route = self._found_again.get(guid)
        if route is None or not self._leads_to(guid, route, deadline):
            raise DriverError(f"The switch {guid} cannot be reached in band.")
        return route

    def _leads_to(self, guid: str, route: Route, deadline: Deadline) -> bool:
        try:
            return self._guid_at(route, deadline) == guid
        except DriverError:
            return False

    def _guid_at(self, route: Route, deadline: Deadline) -> str:
        match = _PORT_GUID.search(self.runner.listing(IDENTIFY, {"route": route}, deadline))
        if match is None:
            raise DriverError("smpquery gave no GUID.")
        return full_guid(match[1])


class ConnectedEnds(Safeguard):
    """Chooses, for `per: cable`, the end that can still be reached when all the order's cables are out."""

    def __init__(self, runner: Runner, recipe: Recipe[list[str]]) -> None:
        self.runner = runner

    @staticmethod
    def fits(recipe: Recipe[list[str]]) -> bool:
        return recipe.per == "cable"

    def describe(self, order: Order) -> list[str]:
        return [
            f"find the end that stays connected, and its ROUTE: {self.runner.show(DISCOVER, {})}"
        ]

    def snapshot(self, order: Order, deadline: Deadline) -> dict[str, Any]:
        subnet = Router(self.runner).discover(deadline)
        ports = {
            f"{port.device}:{port.port}": port for target in order.targets for port in target.ports
        }
        routes = subnet.routes(without={end for port in ports.values() for end in _ends(port)})
        chosen = {}
        for name, port in ports.items():
            near, far = _ends(port)
            if _is_miscabled(subnet, near, far) or _is_miscabled(subnet, far, near):
                raise DriverError(
                    f"{name} is not cabled as the topology says. Import a fresh capture."
                )
            end = next((end for end in (near, far) if end.port and end.guid in routes), None)
            if end is None:
                raise DriverError(
                    f"Nothing was sent: with {name} out, its ends could not be reached to undo it."
                )
            chosen[name] = {"is_far": end != near, "route": list(routes[end.guid])}
        return {"ends": chosen}


class UnsafePortState(Safeguard):
    """`-G` asks a subnet manager, which may be gone by the undo; `enable` resets a link that is healthy."""

    def __init__(self, runner: Runner, recipe: Recipe[list[str]]) -> None:
        pass

    @staticmethod
    def fits(recipe: Recipe[list[str]]) -> bool:
        is_unsafe = not {"-G", "--Guid", "enable", "reset"}.isdisjoint(recipe.undo or ())
        return is_unsafe and place_of(recipe.undo, {"ibportstate"}) is not None

    def check(self, order: Order) -> None:
        raise InputError(
            f"The undo of '{order.operation}' might not reach its port, or would reset a healthy link. "
            "Have an admin copy `isolate` from the preset `ibportstate` or `ibportstate-spines` "
            "into this device access."
        )


def _ends(port: Port) -> tuple[DirectedEnd, DirectedEnd]:
    near = DirectedEnd(full_guid(port.guid or ""), port_number(port.port))
    return near, DirectedEnd(full_guid(port.peer_guid or ""), port_number(port.peer_port))


def _is_miscabled(subnet: DiscoveredSubnet, near: DirectedEnd, far: DirectedEnd) -> bool:
    """Only switches are compared, since a topology may know an adapter by another of its GUIDs."""
    found = subnet.cables.get(near)
    if found is None or not far.guid or subnet.switches.isdisjoint((found.guid, far.guid)):
        return False
    return found.guid != far.guid or far.port not in (None, found.port)

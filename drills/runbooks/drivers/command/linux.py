"""What `ip link` does, and fails to do, beyond what its probe shows."""

from typing import Any

import msgspec

from drills.runbooks.core.driver import Observation, Order
from drills.runbooks.drivers.command.runner import Runner, place_of
from drills.runbooks.drivers.common.placeholders import Values, places
from drills.runbooks.drivers.common.recipes import Recipe
from drills.runbooks.drivers.common.safeguards import Safeguard, ours
from fabricops.common.calls import Deadline, DriverError, for_all, listed
from fabricops.common.secrets import excerpt

# Set by hand (`ip` names no protocol), by a network manager, or by FRR's staticd.
STATIC_PROTOCOLS = {None, "boot", "static", "196"}


class LinkDown(Safeguard):
    """`ip link set down` drops the port's static routes and IPv6 addresses, and `up` does not bring them back."""

    def __init__(self, runner: Runner, recipe: Recipe[list[str]]) -> None:
        self.runner, self.per = runner, recipe.per
        apply = recipe.template("apply")
        ip, port = apply[: apply.index("link")], apply[-2]
        self.list_addresses = [*ip, "-j", "address", "show", "dev", port]
        self.list_routes = [*ip, "-j", "route", "show", "table", "all", "dev", port]

    @staticmethod
    def fits(recipe: Recipe[list[str]]) -> bool:
        apply = recipe.apply or []
        place = place_of(apply, {"ip"})
        return place is not None and {"link", "set"} <= set(apply[place:]) and apply[-1] == "down"

    def describe(self, order: Order) -> list[str]:
        where = places(order, self.per, is_reading=False).values()
        templates = (self.list_addresses, self.list_routes)
        return [
            f"compare: {self.runner.show(template, values)}"
            for template in templates
            for values in where
        ]

    def snapshot(self, order: Order, deadline: Deadline) -> dict[str, Any]:
        where = places(order, self.per, is_reading=False)
        found = for_all(
            where,
            lambda name: self._settings_of(where[name], deadline),
            self.runner.settings.parallel,
        )
        return {"port_settings": {name: settings for name, settings in found.items() if settings}}

    def review(self, order: Order, seen: Observation, deadline: Deadline) -> Observation:
        if seen.state != "absent":
            return seen
        where, before = (
            places(order, self.per, is_reading=False),
            order.before.get("port_settings", {}),
        )
        parallel = self.runner.settings.parallel
        now = for_all(
            ours(order, before), lambda name: self._settings_of(where[name], deadline), parallel
        )
        lost = [
            f"{name} {setting}"
            for name in now
            for setting in before[name]
            if setting not in now[name]
        ]
        if lost:
            return Observation(
                "waiting", f"The ports are up, but have lost these; add them again: {listed(lost)}."
            )
        return seen

    def _settings_of(self, values: Values, deadline: Deadline) -> list[str]:
        ports = _rows(self.runner.listing(self.list_addresses, values, deadline))
        routes = _rows(self.runner.listing(self.list_routes, values, deadline))
        addresses = [
            f"address {address['local']}/{address['prefixlen']}"
            for port in ports
            for address in port.get("addr_info", ())
            if address.get("scope") == "global" and not address.get("dynamic")
        ]
        return addresses + [
            _route_in_words(route) for route in routes if route.get("protocol") in STATIC_PROTOCOLS
        ]


def _rows(output: str) -> list[dict[str, Any]]:
    try:
        return msgspec.json.decode(output, type=list[dict[str, Any]])
    except msgspec.DecodeError:
        raise DriverError(f"This is not what `ip -j` prints: {excerpt(output)}") from None


def _route_in_words(route: dict[str, Any]) -> str:
    gateways = [
        hop.get("gateway") or hop.get("via", {}).get("host")
        for hop in route.get("nexthops", [route])
    ]
    via = "".join(f" via {gateway}" for gateway in gateways if gateway)
    table = f" table {route['table']}" if "table" in route else ""
    return f"route {route['dst']}{via}{table}"

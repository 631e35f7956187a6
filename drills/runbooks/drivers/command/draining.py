"""Asking BGP's neighbours to go elsewhere is no proof that they went. The switch's counters are."""

import json
from typing import Any

from drills.runbooks.core.driver import Observation, Order
from drills.runbooks.drivers.command.runner import CommandRecipe, DrainCounters, Runner
from drills.runbooks.drivers.common.placeholders import places
from drills.runbooks.drivers.common.safeguards import Safeguard
from fabricops.common.calls import Deadline, DriverError, for_all, listed
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt

# A switch may read its chip's counters only every two seconds.
TRAFFIC_WATCH_S = 3
IP_LINK = DrainCounters(read=["ip", "-s", "-j", "link", "show"], format="ip-link")


def _counters_for(recipe: CommandRecipe) -> DrainCounters | None:
    """None for an action that is no drain. FRR's is one whether or not its admin says so."""
    return recipe.drain or (IP_LINK if "bgp graceful-shutdown" in (recipe.apply or ()) else None)


def _read_ip(output: str) -> dict[str, int]:
    rows = json.loads(output)
    return {row["ifname"]: row["stats64"]["rx"]["packets"] for row in rows if "stats64" in row}


def _read_portstat(output: str) -> dict[str, int]:
    # Once the counters have been cleared, a line about that comes first.
    ports = json.loads(output[output.index("{") :])
    counts = {name: port["RX_OK"].replace(",", "") for name, port in ports.items()}
    return {name: int(count) for name, count in counts.items() if count.isdigit()}


def _read_eapi(output: str) -> dict[str, int]:
    ports = json.loads(output)["result"][0]["interfaces"]
    return {name: port["inUcastPkts"] for name, port in ports.items() if "inUcastPkts" in port}


# By format: what operators call the command, and its reader.
READERS = {
    "ip-link": ("ip link", _read_ip),
    "portstat": ("portstat", _read_portstat),
    "eapi": ("show interfaces counters", _read_eapi),
}


class GracefulShutdown(Safeguard):
    """It only asks neighbours to prefer other paths. One that has none, or ignores the request, keeps sending."""

    def __init__(self, runner: Runner, recipe: CommandRecipe) -> None:
        counters = _counters_for(recipe)
        assert counters
        self.runner, self.kinds, self.counters = runner, recipe.kinds, counters
        self.name, self.read = READERS[counters.format]

    @staticmethod
    def fits(recipe: CommandRecipe) -> bool:
        return recipe.per == "device" and _counters_for(recipe) is not None

    def check(self, order: Order) -> None:
        for target in order.targets:
            if target.kind not in ("spine", "core", *self.kinds):
                raise InputError(
                    f"A graceful shutdown does not isolate {listed(target.devices)} from hosts that have no other "
                    f"path. Take its ports down instead; or, if all have one, add {target.kind} to the `kinds` of "
                    f"'{order.operation}'."
                )

    def describe(self, order: Order) -> list[str]:
        where = places(order, "device", is_reading=False)
        return [
            f"probe: {self.runner.show(self.counters.read, values)}" for values in where.values()
        ]

    def snapshot(self, order: Order, deadline: Deadline) -> dict[str, Any]:
        """Counters that cannot be read are found out before the action."""
        self._packets(order, deadline)
        return {}

    def review(self, order: Order, seen: Observation, deadline: Deadline) -> Observation:
        if seen.state != "applied":
            return seen
        first = self._packets(order, deadline)
        deadline.wait(TRAFFIC_WATCH_S)
        second = self._packets(order, deadline)
        rates = {port: (second[port] - first[port]) / TRAFFIC_WATCH_S for port in first}
        most = self.runner.settings.quiet_packets_per_s
        busy = [
            f"{port} ({rate:,.0f} packets a second)"
            for port, rate in rates.items()
            if not 0 <= rate <= most
        ]
        if busy:
            return Observation("partial", f"Traffic has not left: {listed(busy)}.")
        return Observation("applied", f"{seen.detail} Traffic has left.")

    def _packets(self, order: Order, deadline: Deadline) -> dict[str, int]:
        """Those received so far, on each cabled port."""
        where = places(order, "device", is_reading=False)

        def counters_of(device: str) -> dict[str, int]:
            output = self.runner.listing(self.counters.read, where[device], deadline)
            try:
                return self.read(output)
            except (ValueError, LookupError, TypeError, AttributeError):
                raise DriverError(
                    f"This is not what `{self.name}` prints: {excerpt(output)}"
                ) from None

        counters = for_all(where, counters_of, self.runner.settings.parallel)
        ports = {
            f"{port.device}:{port.port}": port for target in order.targets for port in target.ports
        }
        unknown = [name for name, port in ports.items() if port.port not in counters[port.device]]
        if unknown:
            raise DriverError(
                f"`{self.name}` does not list {listed(unknown)}, so it cannot be seen that traffic has left."
            )
        return {name: counters[port.device][port.port] for name, port in ports.items()}

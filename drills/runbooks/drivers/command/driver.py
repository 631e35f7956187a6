"""Commands that an admin wrote, run here or over SSH. A plan gives only values."""

from typing import Any

from drills.runbooks.core.balance import ROUTES
from drills.runbooks.core.driver import Operation, Order, Readout
from drills.runbooks.drivers.command.directed import ConnectedEnds, Router, UnsafePortState
from drills.runbooks.drivers.command.draining import GracefulShutdown
from drills.runbooks.drivers.command.linux import LinkDown
from drills.runbooks.drivers.command.presets import PRESETS
from drills.runbooks.drivers.command.runner import CommandSettings, Runner
from drills.runbooks.drivers.command.subnet_checks import (
    MASTERS,
    STANDBYS,
    STOP,
    Forwarding,
    Managers,
)
from drills.runbooks.drivers.common.placeholders import Values, named_operation
from drills.runbooks.drivers.common.recipes import DeviceReply, compiled
from drills.runbooks.drivers.common.safeguards import Safeguard
from drills.runbooks.drivers.common.templated import TemplatedDriver
from fabricops.common.calls import Deadline, for_all
from fabricops.common.secrets import masked

SAFEGUARDS = (UnsafePortState, ConnectedEnds, LinkDown, GracefulShutdown)


class CommandDriver(TemplatedDriver[list[str]]):
    Settings = CommandSettings
    settings: CommandSettings
    presets = PRESETS

    def __init__(self, settings: CommandSettings) -> None:
        super().__init__(settings)
        self._runner = Runner(settings)
        self._router = Router(self._runner)
        self._managers = Managers.of(self._runner)
        self._forwarding = Forwarding.of(self._runner)

    def show(self, template: list[str], values: Values) -> str:
        return self._runner.show(template, values)

    def send(self, template: list[str], values: Values, timeout_s: float) -> DeviceReply:
        route = values.get("route")
        if isinstance(route, tuple):
            deadline = Deadline(timeout_s)
            values = {
                **values,
                "route": self._router.confirmed(str(values["guid"]), route, deadline),
            }
            timeout_s = deadline.allowance_s()
        return self._runner.run(template, values, timeout_s)

    def safeguards(self, operation: str) -> list[Safeguard]:
        recipe = named_operation(self.settings.operations, operation)
        fitting: list[Safeguard] = [
            each(self._runner, recipe) for each in SAFEGUARDS if each.fits(recipe)
        ]
        return [*fitting, self._managers] if operation == STOP and self._managers else fitting

    def operation(self, name: str) -> Operation:
        if self._tables(name):
            return Operation(is_reading=True, follows_tables=True)
        return (
            Operation(is_reading=True) if self._standby_counter(name) else super().operation(name)
        )

    def describe(self, order: Order) -> list[str]:
        special = self._standby_counter(order.operation) or self._tables(order.operation)
        return special.describe(order) if special else super().describe(order)

    def read_before(self, order: Order, during: str) -> dict[str, Any]:
        if self._standby_counter(order.operation):
            return {}
        tables = self._tables(order.operation)
        if tables:
            return {} if during else tables.before(order, self.settings.deadline())
        if self._managers and (order.operation, during) == (MASTERS, STOP):
            return {"master": self._managers.master(order, self.settings.deadline())}
        return super().read_before(order, during)

    def read(self, order: Order) -> Readout:
        managers = self._standby_counter(order.operation)
        if managers:
            standbys = managers.standbys(order, self.settings.deadline())
            return Readout(bool(standbys), str(len(standbys)))
        tables = self._tables(order.operation)
        if tables:
            return tables.read(order, self.settings.deadline())
        if self._managers and "master" in order.before:
            return self._managers.taken_over(order, self.settings.deadline())
        return super().read(order)

    def ports_down(self) -> set[tuple[str, str]] | None:
        listing, deadline = self.settings.ports_down, self.settings.deadline()
        if listing is None:
            return None

        def list_at(device: str) -> str:
            return masked(
                self.send(listing.read, {"device": device}, deadline.allowance_s()).checked()
            )

        outputs = for_all(listing.devices or ["all"], list_at, self.settings.parallel)
        return {
            (match.groupdict().get("device") or device, match["port"])
            for device, output in outputs.items()
            for match in compiled(listing.pattern).finditer(output)
        }

    def _standby_counter(self, operation: str) -> Managers | None:
        """The reading `sm-standbys` comes with `sm-masters`, unless the admin has written one."""
        return (
            self._managers
            if operation == STANDBYS and STANDBYS not in self.settings.operations
            else None
        )

    def _tables(self, operation: str) -> Forwarding | None:
        return self._forwarding if operation == ROUTES else None

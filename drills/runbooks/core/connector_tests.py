"""Test now: what a connector would read before its actions, on one target of each kind. It changes nothing."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import msgspec

from drills.runbooks.core.driver import AlreadyInPlaceError, Driver, NotYetError, Order
from drills.runbooks.core.steps import Verify
from drills.runbooks.core.targets import order_for
from drills.telemetry.core.tools.redaction import without_secrets
from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from fabricops.common.secrets import excerpt
from topology.core.failures import FailureIndex
from topology.core.refs import device_ref, label_of

# Other readings may start a job or load the fabric.
HARMLESS_READINGS = ("version", "link-state")
HOST_ACTIONS = ("cordon",)


class ConnectorFinding(msgspec.Struct, frozen=True):
    subject: str
    ok: bool
    detail: str


def try_out(driver: Driver, failures: FailureIndex) -> Iterator[ConnectorFinding]:
    switches, hosts = _samples(failures)
    for name in (*driver.action_names(), *HARMLESS_READINGS):
        try:
            operation = driver.operation(name)
        except InputError:
            continue
        is_harmless = operation.is_reading == (name in HARMLESS_READINGS)
        if is_harmless and not (operation.arguments or operation.needs):
            yield _operation(
                driver, name, hosts if name in HOST_ACTIONS else [*switches, *hosts], failures
            )


def try_listings(driver: Driver) -> Iterator[ConnectorFinding]:
    for subject, listing in (
        ("Links that are down", driver.ports_down),
        ("Running jobs", driver.running_jobs),
    ):
        try:
            found = listing()
        except Exception as error:
            yield failed(subject, error)
        else:
            if found is not None:
                yield ConnectorFinding(subject, True, f"It lists {len(found):,}.")


def failed(subject: str, error: Exception) -> ConnectorFinding:
    return ConnectorFinding(subject, False, without_secrets(str(error) or type(error).__name__))


def _samples(failures: FailureIndex) -> tuple[list[str], list[str]]:
    fabric = failures.fabric
    first = {device.role: device_ref(device.name) for device in reversed(fabric.devices)}
    switches = [first[role] for role in ("spine", "core", "leaf") if role in first]
    hosts: list[str] = [first["compute"]] if "compute" in first else []
    return [*switches, *(link.failure_name for link in fabric.links[:1])], hosts


def _operation(
    driver: Driver, name: str, targets: Sequence[str], failures: FailureIndex
) -> ConnectorFinding:
    """On the first of the targets that it takes."""
    refusals: list[Exception] = []
    for target in targets:
        order = order_for(
            Verify(title=name, connector="", operation=name, targets=(target,)), failures
        )
        try:
            driver.describe(order)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        read = _reading if name in HARMLESS_READINGS else _state
        return _finding(f"{name} on {label_of(target)}", partial(read, driver, order))
    return failed(
        name, refusals[0] if refusals else InputError("The fabric has nothing to try it on.")
    )


def _finding(subject: str, read: Callable[[], str]) -> ConnectorFinding:
    try:
        return ConnectorFinding(subject, True, without_secrets(read()))
    except Exception as error:
        return failed(subject, error)


def _reading(driver: Driver, order: Order) -> str:
    readout = driver.read(order)
    if not readout.ok:
        raise DriverError(excerpt(readout.output))
    return excerpt(readout.output)


def _state(driver: Driver, order: Order) -> str:
    try:
        driver.snapshot(order)
    except (AlreadyInPlaceError, NotYetError) as found:
        return str(found)
    return "Its state can be read."

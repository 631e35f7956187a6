"""Connectors: a driver, with the settings that an admin gave it. Plans name a connector."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Q

from drills.runbooks.core.connector_tests import ConnectorFinding, failed, try_listings, try_out
from drills.runbooks.core.driver import Driver, NoSettings
from drills.runbooks.core.pinning import Pin, pin_of, settings_for
from drills.runbooks.core.schema_errors import in_words
from drills.runbooks.core.steps import DriverStep
from drills.runbooks.drivers.manual import AutomationDriver, ManualDriver
from drills.runbooks.models import Action, Connector, Run
from fabricops.accounts.models import Role, User
from fabricops.audit.services import record, save_audited
from fabricops.common import clock
from fabricops.common.errors import ConflictError, InputError
from fabricops.common.hooks import Hook
from fabricops.common.masking import hidden, likely_secrets, with_stored_values
from fabricops.common.secrets import also_mask
from fabricops.server import due_work
from topology.models import Fabric
from topology.services.engines import engine_of

ENTRY_POINT_GROUP = "fabricops.drivers"

CONNECTOR_CHANGED: Hook[[], None] = Hook()
BUILT_IN_CONNECTORS: Hook[[], Iterable[tuple[str, type[Driver]]]] = Hook()

LEASE_S = 600


def built_in_connectors() -> dict[str, type[Driver]]:
    """Those that every site has. They take no settings, and act on any fabric."""
    return {
        "manual": ManualDriver,
        "automation": AutomationDriver,
        **dict(BUILT_IN_CONNECTORS.gather()),
    }


def driver_class(name: str) -> type[Driver]:
    """Whoever runs the server decides which drivers are on, since a driver acts with the server's rights."""
    if name not in settings.ENABLED_DRIVERS:
        raise InputError(
            f"The driver '{name}' is not on. Add it to FABRICOPS_DRIVERS, and restart every process."
        )
    return _installed(name)


@cache
def _installed(name: str) -> type[Driver]:
    """Finding an entry point reads every installed package's metadata."""
    found = entry_points(group=ENTRY_POINT_GROUP, name=name)
    if not found:
        raise InputError(f"No driver named '{name}' is installed.")
    return found[name].load()


def load_driver(connector_name: str) -> Driver:
    built_in = built_in_connectors().get(connector_name)
    if built_in:
        return built_in(NoSettings())
    connector = _find(connector_name)
    return _configured(connector.driver, connector.settings)


def driver_for_readers(connector_name: str) -> Driver:
    """Only to describe orders to people: its settings are those that a reader sees, with no secret in them."""
    driver = load_driver(connector_name)
    if connector_name in built_in_connectors():
        return driver
    shown = hidden(_find(connector_name).settings)
    try:
        return type(driver)(msgspec.convert(shown, driver.Settings, strict=False))
    except msgspec.ValidationError:
        # It takes no `(hidden)` there. The caller's masking must do.
        return driver


def pins_for(run: Run) -> dict[str, Any]:
    names = {step.connector for step in run.step_list if isinstance(step, DriverStep)}
    connectors = Connector.objects.filter(name__in=names)
    return {
        each.name: msgspec.to_builtins(pin_of(each.driver, each.settings)) for each in connectors
    }


def driver_of(run: Run, connector_name: str, operation: str) -> Driver:
    """One that reaches the devices that the run began with, wherever its connector points by now."""
    if connector_name in built_in_connectors() or connector_name not in run.pins:
        return load_driver(connector_name)
    pin, connector = msgspec.convert(run.pins[connector_name], Pin), _find(connector_name)
    values = settings_for(pin, connector.driver, connector.settings, operation)
    if values is None:
        raise InputError(
            f"The hidden settings of {connector} have changed since {run} began. Put them back."
        )
    return _configured(pin.driver, values)


def connector_names(fabric: Fabric | int) -> list[str]:
    """Those that are bound to it. Keeping its job list binds one too."""
    bound = Connector.objects.filter(Q(fabrics=fabric) | Q(fabric=fabric))
    return list(bound.distinct().values_list("name", flat=True))


def is_bound(connector_name: str, fabric: Fabric | int) -> bool:
    return connector_name in built_in_connectors() or connector_name in connector_names(fabric)


def require_bound(connector_name: str, fabric: Fabric) -> None:
    if not is_bound(connector_name, fabric):
        raise InputError(
            f"The {_find(connector_name)} does not act on {fabric}. If it should, an admin can bind it."
        )


def default_fabrics() -> list[Fabric]:
    """For a new connector: the only fabric, if there is just one."""
    fabrics = list(Fabric.objects.in_use()[:2])
    return fabrics if len(fabrics) == 1 else []


@transaction.atomic
def save_connector(actor: User, connector: Connector, values: dict[str, Any]) -> Connector:
    actor.require(Role.ADMIN)
    name = values.get("name", connector.name)
    if name in built_in_connectors():
        raise InputError(f"'{name}' is built in; choose another name.")
    if connector.pk and name != Connector.objects.get(pk=connector.pk).name:
        raise InputError("Device access keeps its name, because plans and runs refer to it.")
    if "settings" in values:
        values = {**values, "settings": with_stored_values(values["settings"], connector.settings)}
    _configured(values.get("driver", connector.driver), values.get("settings", connector.settings))
    if connector.pk:
        _check_runs_keep_their_way(name, values.get("settings", connector.settings))
    elif "fabrics" not in values and not values.get("fabric"):
        values = {**values, "fabrics": default_fabrics()}
    connector.test_due_at, connector.tested_at, connector.test_results = None, None, []
    connector = save_audited(actor, connector, values)
    CONNECTOR_CHANGED.call()
    return connector


def _check_runs_keep_their_way(name: str, new_settings: dict[str, Any]) -> None:
    digest = pin_of("", new_settings).private_digest
    for run in Run.objects.filter(finished_at=None, pk__in=Action.objects.out().values("run")).only(
        "pins"
    ):
        if name in run.pins and run.pins[name]["private_digest"] != digest:
            raise ConflictError(
                f"Hidden values, such as headers, cannot change while {run} has something out. It needs them "
                "to reach the same device. Wait for it, or acknowledge its rollback if that has failed."
            )


def _find(name: str) -> Connector:
    connector = Connector.objects.filter(name=name).first()
    if connector is None:
        raise InputError(f"There is no device access named '{name}'.")
    return connector


def _configured(driver: str, values: object) -> Driver:
    chosen = driver_class(driver)
    if isinstance(values, dict):
        also_mask(likely_secrets(values))
    try:
        return chosen(msgspec.convert(values, chosen.Settings, strict=False))
    except msgspec.ValidationError as error:
        raise InputError(
            f"The settings do not fit the {driver} driver: {in_words(error)}"
        ) from None


# Test now, for a connector. A reconciler carries it out, since a web process may lack the
# connector's secrets.


@transaction.atomic
def request_test(actor: User, connector: Connector) -> None:
    actor.require(Role.ADMIN)
    Connector.objects.filter(pk=connector.pk).update(
        test_due_at=clock.now(), tested_at=None, test_results=[]
    )
    record(actor, "connector.test_requested", connector, f"Asked for a test of {connector}")


def run_due_tests() -> None:
    for connector in Connector.objects.filter(test_due_at__lte=clock.now()):
        # If the connector is edited, or tested again, meanwhile, the claim is lost and nothing is stored.
        claim = due_work.WorkClaim(connector, "test_due_at")
        if claim.save(test_due_at=clock.after(LEASE_S)):
            results = msgspec.to_builtins(_findings(connector))
            claim.save(test_due_at=None, tested_at=clock.now(), test_results=results)


def _findings(connector: Connector) -> list[ConnectorFinding]:
    try:
        driver = load_driver(connector.name)
    except InputError as error:
        return [failed("Settings", error)]
    found = list(try_listings(driver))
    for fabric in connector.bound_fabrics:
        found += try_out(driver, engine_of(fabric.revision).failures)
    reason = "Nothing could be read. Bind it to a fabric, and give it an action that can be undone, or a version."
    return found or [ConnectorFinding("Nothing was tested", False, reason)]

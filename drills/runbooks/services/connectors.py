"""Connectors: a driver, with the settings that an admin gave it. Plans name a connector."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any

import msgspec
from django.conf import settings
from django.utils.module_loading import import_string

from drills.runbooks.core.complaints import in_words
from drills.runbooks.core.driver import Driver, NoSettings
from drills.runbooks.models import Connector
from fabricops.accounts.models import Role, User
from fabricops.audit.services import save_audited
from fabricops.common.errors import InputError

ENTRY_POINT_GROUP = "fabricops.drivers"


def driver_class(name: str) -> type[Driver]:
    """Whoever runs the server decides which drivers are on, since a driver acts with the server's rights."""
    if name not in settings.ENABLED_DRIVERS:
        raise InputError(f"The driver '{name}' is not on. Add it to FABRICOPS_DRIVERS, and restart every process.")
    return _installed(name)


@cache
def _installed(name: str) -> type[Driver]:
    """Finding an entry point reads every installed package's metadata."""
    found = entry_points(group=ENTRY_POINT_GROUP, name=name)
    if not found:
        raise InputError(f"No driver named '{name}' is installed.")
    return found[name].load()


def load_driver(connector_name: str) -> Driver:
    if path := settings.BUILT_IN_CONNECTORS.get(connector_name):
        return import_string(path)(NoSettings())
    connector = Connector.objects.filter(name=connector_name).first()
    if connector is None:
        raise InputError(f"There is no connector '{connector_name}'.")
    return _configured(connector.driver, connector.settings)


def connector_names() -> list[str]:
    return list(Connector.objects.values_list("name", flat=True))


def save_connector(actor: User, connector: Connector, values: dict[str, Any]) -> Connector:
    actor.require(Role.ADMIN)
    name = values.get("name", connector.name)
    if name in settings.BUILT_IN_CONNECTORS:
        raise InputError(f"'{name}' is built in; choose another name.")
    if connector.pk and name != Connector.objects.get(pk=connector.pk).name:
        raise InputError("A connector keeps its name, because plans and runs refer to it.")
    _configured(values.get("driver", connector.driver), values.get("settings", connector.settings))
    return save_audited(actor, connector, values)


def _configured(driver: str, values: object) -> Driver:
    chosen = driver_class(driver)
    try:
        return chosen(msgspec.convert(values, chosen.Settings, strict=False))
    except msgspec.ValidationError as error:
        raise InputError(f"The settings do not fit the {driver} driver: {in_words(error)}") from None

"""A run keeps its connectors' settings as they were at its start, so that an edit cannot send it to another device."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import msgspec

from fabricops.common.masking import hidden, with_stored_values

Settings = dict[str, Any]

# These cannot change which device is read back, so an admin may mend them while something is out.
MENDABLE = {"deadline_s", "timeout_s", "parallel", "jobs", "ca_file", "secrets"}
MENDABLE |= {"token_variable", "token_header", "token_scheme"}
MENDABLE_IN_SSH = {"user", "identity_file", "known_hosts_file"}
MENDABLE_IN_AN_OPERATION = {"undo", "applied_if", "absent_if"}


class Pin(msgspec.Struct, frozen=True):
    driver: str
    # As a reader sees them.
    settings: Settings
    # Of the hidden values. They are not copied, and they may choose the device, so they must not change.
    private_digest: str


def pin_of(driver: str, settings: Settings) -> Pin:
    shown = hidden(settings)
    private = json.dumps(sorted(_hidden_values(settings, shown, "")))
    return Pin(driver, shown, hashlib.sha256(private.encode()).hexdigest())


def settings_for(pin: Pin, driver: str, settings: Settings, operation: str) -> Settings | None:
    """Today's settings if they reach what the pinned ones did, and otherwise those. None if neither can be had."""
    today = pin_of(driver, settings)
    if today.private_digest != pin.private_digest:
        return None
    if today.driver == pin.driver and _reach(today.settings, operation) == _reach(
        pin.settings, operation
    ):
        return settings
    return with_stored_values(pin.settings, settings)


def _hidden_values(stored: Any, shown: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(stored, dict | list):
        for key in stored if isinstance(stored, dict) else range(len(stored)):
            yield from _hidden_values(stored[key], shown[key], f"{path}/{key}")
    elif stored != shown:
        yield path, str(stored)


def _reach(settings: Settings, operation: str) -> list[Settings]:
    """All that decides where the operation is read back."""
    recipe = settings.get("operations", {}).get(operation, {})
    return [
        _without(settings, {*MENDABLE, "ssh", "operations"}),
        _without(settings.get("ssh") or {}, MENDABLE_IN_SSH),
        _without(recipe, MENDABLE_IN_AN_OPERATION),
    ]


def _without(settings: Settings, names: set[str]) -> Settings:
    return {name: value for name, value in settings.items() if name not in names}

"""What no event stores, and no reader gets of an event that an earlier release stored."""

from typing import Any
from urllib.parse import urlsplit

from fabricops.common.masking import HIDDEN, REFERENCE

# Records that say how to reach another system. A secret may have been pasted anywhere in one, in
# any shape, so of their values an event keeps only those that are known to be harmless.
CONNECTIONS = ("connector", "livesource", "netboxsource", "source", "alertmanager", "connection")
# Names of FabricOps's own records, choices from a list, and names of labels and fields.
HARMLESS = {"name", "driver", "kind", "fabric", "fabrics", "preset", "transport", "site", "tag"}
HARMLESS |= {"project", "issue_type", "start_field", "end_field", "states", "plan_fields", "risks"}
HARMLESS |= {"device_labels", "port_label", "name_suffix"}
# How the names of harmless numbers end. Any other number may be a PIN.
MEASURES = ("_s", "_minutes", "port", "parallel", "drops")


def public_data(subject_type: str, data: dict[str, Any]) -> dict[str, Any]:
    values = data.get("values")
    if not isinstance(values, dict):
        return data
    if subject_type in CONNECTIONS:
        return {**data, "values": _harmless_of(values)}
    if subject_type == "user" and values.get("email"):
        return {**data, "values": {**values, "email": HIDDEN}}
    return data


def changed_names(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """With a value hidden, only this tells that it was edited."""
    names = []
    for name, new in after.items():
        old = before.get(name)
        if name == "settings" and isinstance(old, dict) and isinstance(new, dict):
            names += [f"settings.{key}" for key in old | new if old.get(key) != new.get(key)]
        elif old != new:
            names.append(name)
    return sorted(names)


def _harmless_of(values: dict[str, Any]) -> dict[str, Any]:
    return {name: _harmless(name, value) for name, value in values.items()}


def _harmless(name: str, value: Any) -> Any:
    if name == "settings" and isinstance(value, dict):
        return _harmless_of(value)
    if name in HARMLESS or not value or value is True:
        return value
    if isinstance(value, int | float) and name.endswith(MEASURES):
        return value
    if isinstance(value, str) and name == "url":
        return _origin(value)
    return value if isinstance(value, str) and REFERENCE.fullmatch(value) else HIDDEN


def _origin(url: str) -> str:
    """A path often holds a secret."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return HIDDEN
    if not parts.hostname:
        return HIDDEN
    path = f"/{HIDDEN}" if parts.path.strip("/") or parts.query or parts.fragment else parts.path
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

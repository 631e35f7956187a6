"""The values that an order gives to `{placeholders}`."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeVar

import msgspec

from drills.runbooks.core.definition import is_of_kind
from drills.runbooks.core.driver import Operation, Order, Port, Scalar, Target
from fabricops.common.errors import InputError

Named = TypeVar("Named")
Per = Literal["port", "end", "cable", "device", "once"]
Values = Mapping[str, Scalar | tuple[str, ...] | None]

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
_NUMBERED_PORT = re.compile(r"0*([1-9][0-9]{0,2})|(?:mlx\d+_\w+|ibp\w+|HCA-\d+)(?:/([12]))?")
_PORT_FIELDS = {"run_id", *Port.__struct_fields__, "port_number", "peer_port_number", "guid_digits"}
FIELDS: dict[Per, set[str]] = {
    "port": _PORT_FIELDS,
    "end": _PORT_FIELDS,
    "cable": _PORT_FIELDS | {"route"},
    "device": {"run_id", "device", "guid", "guid_digits"},
    "once": {"run_id", "devices"},
}


def check_placeholders(texts: Iterable[str], known: set[str]) -> None:
    unknown = {name for text in texts for name in PLACEHOLDER.findall(text)} - known
    if unknown:
        raise ValueError(
            f"{{{min(unknown)}}} has no value here; there are: {', '.join(sorted(known)) or 'none'}"
        )


def named_operation(operations: Mapping[str, Named], name: str) -> Named:
    if name not in operations:
        raise InputError(
            f"This device access has no operation '{name}'; it has: {', '.join(operations)}."
        )
    return operations[name]


def check_arguments(order: Order, operation: Operation) -> None:
    unknown = order.arguments.keys() - operation.arguments.keys()
    if unknown:
        raise InputError(f"'{order.operation}' takes no argument '{min(unknown)}'.")
    for name, kind in operation.arguments.items():
        if not is_of_kind(order.arguments.get(name), kind):
            raise InputError(f"'{order.operation}' needs the argument '{name}' ({kind}).")


def fill(template: str, values: Values, encode: Callable[[str], str] = str) -> str:
    """One pass, so that a value is never read as a template. A list is joined by commas."""

    def replacement(match: re.Match[str]) -> str:
        value = value_of(match[1], values)
        return ",".join(map(encode, value)) if isinstance(value, tuple) else encode(str(value))

    return PLACEHOLDER.sub(replacement, template)


def value_of(name: str, values: Values) -> Scalar | tuple[str, ...]:
    value = values[name]
    if value is None or value == ():
        place = ":".join(str(values[part]) for part in ("device", "port") if part in values)
        raise InputError(f"The topology gives no {{{name}}} for {place or 'these targets'}.")
    return value


def places(order: Order, per: Per, is_reading: bool) -> dict[str, Values]:
    """Each place where a template is carried out, by name, with its values."""
    shared = {**order.arguments, "run_id": order.run_id}
    if per == "once":
        devices = sorted({device for target in order.targets for device in target.devices})
        return {"all": {**shared, "devices": tuple(devices)}}
    if not order.targets:
        raise InputError(f"'{order.operation}' needs a target.")
    found: dict[str, Values] = {}
    for target in order.targets:
        if per == "cable":
            own = _cables(target, order.before.get("ends", {}))
        else:
            own = (
                _devices(target, is_reading)
                if per == "device"
                else _ports(target, both_ends=per == "end")
            )
        if not own:
            raise InputError(
                f"'{order.operation}' works on each {per}, and does not cover {target.name}."
            )
        found |= {name: {**shared, **values} for name, values in own.items()}
    return found


def _ports(target: Target, both_ends: bool) -> dict[str, Values]:
    ends = list(target.ports)
    if both_ends:
        ends += map(_far_end, target.ports)
    return {f"{end.device}:{end.port}": _values_of(end) for end in ends}


def _cables(target: Target, chosen: Mapping[str, Any]) -> dict[str, Values]:
    """Until a snapshot has chosen the end and its route, a dry run shows a switch's end that would stay up."""
    found: dict[str, Values] = {}
    for port in target.ports:
        name = f"{port.device}:{port.port}"
        choice = chosen.get(name, {"is_far": port.device in target.devices, "route": ["ROUTE"]})
        found[name] = {
            **_values_of(_far_end(port) if choice["is_far"] else port),
            "route": tuple(choice["route"]),
        }
    return found


def _far_end(end: Port) -> Port:
    return Port(end.peer, end.peer_port, end.device, end.port, end.peer_guid, end.guid)


def _values_of(end: Port) -> Values:
    numbers = {"port_number": port_number(end.port), "peer_port_number": port_number(end.peer_port)}
    return msgspec.structs.asdict(end) | numbers | _guid_values(end.guid)


def _guid_values(guid: str | None) -> dict[str, str | None]:
    return {"guid": guid, "guid_digits": guid and guid.lower().removeprefix("0x").zfill(16)}


def port_number(port: str) -> int | None:
    """InfiniBand's tools would take the label 1/26/2 for port 1, and 010 for port 8."""
    match = _NUMBERED_PORT.fullmatch(port)
    return int(match[1] or match[2] or 1) if match else None


def _devices(target: Target, is_reading: bool) -> dict[str, Values]:
    guids = {port.device: port.guid for port in target.ports}
    others = guids.keys() - set(target.devices)
    # Acting on whole devices would take out more than a cable, or leave the cable in.
    if others and not is_reading:
        return {}
    return {
        device: {"device": device, **_guid_values(guids.get(device))}
        for device in (*target.devices, *sorted(others))
    }

"""lldpd in its three machine forms, and Linux's own view of its ports."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from topology.core.formats.lldp.report import (
    LldpNeighbour,
    PortState,
    Report,
    as_mac,
    listed,
    mapping,
    text,
)
from topology.core.formats.rates import parse_rate

KEY_VALUE = re.compile(r"(?:lldp\.[^\s=]+|local-chassis\.[^\s=]+)=")
INTERFACE_KEY = re.compile(r"lldp\.(.{1,64}?)\.(via|status|(?:chassis|port)\.[a-z-]+)")
SYSFS = re.compile(r"/sys/class/net/([^/\s]+)/(speed|operstate):(\S*)$")
ID_TYPES = ("ifname", "ifalias", "local", "mac", "ip")

# The facts of one interface or chassis, under the names that `-f keyvalue` gives them.
Facts = dict[str, str]


def from_json(document: object) -> Report | None:
    if isinstance(document, list):
        return _ip_links(document)
    document = mapping(document)
    if "local-chassis" in document:
        return _local_chassis(_chassis_facts(_first(document["local-chassis"]).get("chassis")))
    if list(document) == ["lldp"] and _first(document["lldp"]).keys() <= {"interface"}:
        return _interfaces(list(_json_interfaces(_first(document["lldp"]).get("interface"))))
    return None


def from_key_values(lines: list[str]) -> Iterator[Report]:
    """One report for each run of lines that one command printed."""
    pairs = [line.partition("=")[::2] for line in lines]
    for is_chassis, run in groupby(pairs, lambda pair: pair[0].startswith("local-chassis.")):
        if is_chassis:
            yield _local_chassis(
                {key.removeprefix("local-chassis."): text(value) for key, value in run}
            )
            continue
        for _, interfaces in groupby(_key_value_interfaces(run), lambda entry: _is_own(entry[1])):
            yield from map(_interfaces, _by_device(interfaces))


def _key_value_interfaces(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, Facts]]:
    interfaces: list[tuple[str, Facts]] = []
    for key, value in pairs:
        match = INTERFACE_KEY.fullmatch(key)
        if match:
            port, fact = text(match[1]), match[2]
            has_begun = interfaces and interfaces[-1][0] == port
            if not has_begun or (fact in ("via", "status") and _id(interfaces[-1][1], "chassis")):
                interfaces.append((port, {}))
            interfaces[-1][1].setdefault(fact, text(value))
    return interfaces


def _by_device(interfaces: Iterable[tuple[str, Facts]]) -> Iterator[list[tuple[str, Facts]]]:
    """lldpcli lists a port's neighbours together, so a port that comes again begins the next device's output."""
    output: list[tuple[str, Facts]] = []
    ports: set[str] = set()
    for port, facts in interfaces:
        if port in ports and port != output[-1][0]:
            yield output
            output, ports = [], set()
        output.append((port, facts))
        ports.add(port)
    yield output


def _is_own(facts: Facts) -> bool:
    """`show interfaces` has the shape of `show neighbors`, but describes the device itself."""
    return "status" in facts or facts.get("via") == "unknown"


def from_sysfs(lines: list[str]) -> Report:
    """What `grep -H . /sys/class/net/*/speed` prints."""
    report = Report("sysfs")
    for match in filter(None, map(SYSFS.match, lines)):
        port = report.ports.setdefault(text(match[1]), PortState())
        if match[2] == "speed":
            # Old drivers give the greatest 16-bit number for "unknown".
            port.gbps = None if match[3] == "65535" else parse_rate(match[3], "m")
        elif match[3] != "unknown":
            port.is_up = match[3] == "up"
    return report


def _ip_links(entries: list[Any]) -> Report | None:
    if not any("operstate" in mapping(entry) for entry in entries):
        return None
    report = Report("ip link")
    for entry in map(mapping, entries):
        state = entry.get("operstate")
        is_up = state == "UP" or (state == "UNKNOWN" and "LOWER_UP" in listed(entry.get("flags")))
        aliases = tuple(filter(None, map(text, listed(entry.get("altnames")))))
        # The members of a bond share its address, and lldpd sends each one's own.
        mac = as_mac(text(entry.get("permaddr") or entry.get("address")))
        report.ports[text(entry.get("ifname"))] = PortState(is_up, None, mac, aliases)
    return report


def _first(value: object) -> dict[str, Any]:
    """json0 wraps everything in a list."""
    return mapping(next(iter(listed(value)), None))


def _value(value: object) -> str:
    return text(value) or text(_first(value).get("value"))


def _json_interfaces(entries: object) -> Iterator[tuple[str, Facts]]:
    for entry in map(mapping, listed(entries)):
        # `-f json` makes the name a key.
        named = {entry["name"]: entry} if isinstance(entry.get("name"), str) else entry
        for name, interface in named.items():
            interface = mapping(interface)
            port = _first(interface.get("port"))
            facts = _chassis_facts(interface.get("chassis"))
            facts |= {"port.local": _value(port.get("id")), "port.descr": _value(port.get("descr"))}
            facts |= {key: _value(interface[key]) for key in ("via", "status") if key in interface}
            yield text(name), facts


def _chassis_facts(value: object) -> Facts:
    chassis = _first(value)
    name = _value(chassis.get("name"))
    if len(chassis) == 1 and "id" not in chassis and not name:
        [(name, inner)] = chassis.items()
        chassis = mapping(inner)
    return {
        "chassis.name": text(name),
        "chassis.local": _value(chassis.get("id")),
        "chassis.descr": _value(chassis.get("descr")),
    }


def _id(facts: Facts, part: str) -> str:
    return next(filter(None, (facts.get(f"{part}.{kind}") for kind in ID_TYPES)), "")


def _local_chassis(facts: Facts) -> Report:
    return Report("lldpd chassis", facts.get("chassis.name", ""), _id(facts, "chassis"))


def _interfaces(interfaces: list[tuple[str, Facts]]) -> Report:
    if interfaces and all(_is_own(facts) for _, facts in interfaces):
        report = _local_chassis(interfaces[0][1])
        report.kind = "lldpd interfaces"
        report.ports = {
            port: PortState(mac=as_mac(_id(facts, "port"))) for port, facts in interfaces
        }
        return report
    neighbours = [
        LldpNeighbour(
            local_port=port,
            name=facts.get("chassis.name", ""),
            port_id=_id(facts, "port"),
            port_description=facts.get("port.descr", ""),
            chassis_id=_id(facts, "chassis"),
            description=facts.get("chassis.descr", ""),
        )
        for port, facts in interfaces
    ]
    return Report("lldpd neighbours", neighbours=neighbours)

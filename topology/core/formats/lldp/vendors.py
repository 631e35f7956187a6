"""The JSON of Cumulus NVUE and Arista EOS, and SONiC's tables."""

import re
from typing import Any

from fabricops.common.errors import InputError
from topology.core.formats.lldp.report import (
    LldpNeighbour,
    PortState,
    Report,
    as_mac,
    listed,
    mapping,
    text,
)
from topology.core.formats.rates import bare_number, parse_rate

SONIC_HEADING = re.compile(r"\s*+(?:LocalPort\s++RemoteDevice|Interface\s++Lanes\s++Speed)\s")
SONIC_TOTAL = re.compile(r"\s*+Total entries displayed:\s*+([0-9]{1,9})")
SONIC_ROW = re.compile(r"\s*+[A-Za-z][\w/.-]*+\s\s")


def from_json(document: object) -> Report | None:
    document = mapping(document)
    if "lldpNeighbors" in document:
        return _arista_neighbours(document["lldpNeighbors"])
    ports = mapping(document.get("interfaceStatuses") or document.get("interfaces"))
    if any(mapping(port).keys() & {"lineProtocolStatus", "linkStatus"} for port in ports.values()):
        return Report(
            "Arista ports",
            is_switch=True,
            ports={text(name): _arista_port(ports[name]) for name in ports},
        )
    if any(_is_nvue_port(mapping(port)) for port in document.values()):
        return _nvue(document)
    # `show hostname` on Arista, and `nv show system`.
    if text(document.get("hostname")) and document.keys() & {"fqdn", "uptime", "build"}:
        return Report("hostname", text(document.get("fqdn")) or text(document["hostname"]))
    return None


def _arista_neighbours(table: object) -> Report:
    if isinstance(table, list):
        keys = ("port", "neighborDevice", "neighborPort")
        brief = [LldpNeighbour(*(text(mapping(row).get(key)) for key in keys)) for row in table]
        return Report("Arista neighbours", is_switch=True, neighbours=brief)
    neighbours = []
    for port, heard in mapping(table).items():
        for entry in map(mapping, listed(mapping(heard).get("lldpNeighborInfo"))):
            far = mapping(entry.get("neighborInterfaceInfo"))
            neighbour = LldpNeighbour(
                local_port=text(port),
                name=text(entry.get("systemName")),
                # The older field has quotes round a name.
                port_id=text(far.get("interfaceId_v2") or far.get("interfaceId")).strip('" '),
                port_description=text(far.get("interfaceDescription")),
                chassis_id=text(entry.get("chassisId")),
                description=text(entry.get("systemDescription")),
            )
            neighbours.append(neighbour)
    return Report("Arista neighbours in detail", is_switch=True, neighbours=neighbours)


def _arista_port(value: object) -> PortState:
    port = mapping(value)
    state = port.get("lineProtocolStatus") or port.get("linkStatus")
    bits = bare_number(text(port.get("bandwidth"))) or 0
    gbps = parse_rate(f"{bits / 1e6:.0f}", "m")
    return PortState(state in ("up", "connected"), gbps, as_mac(text(port.get("physicalAddress"))))


def _is_nvue_port(port: dict[str, Any]) -> bool:
    has_link = mapping(port.get("link")).keys() & {"oper-status", "state", "speed"}
    return bool(has_link) or "neighbor" in mapping(port.get("lldp"))


def _nvue(document: dict[str, Any]) -> Report:
    ports, neighbours = {}, []
    for name, port in document.items():
        link = mapping(mapping(port).get("link"))
        # Early releases have only `state`, as {"up": {}}.
        state = text(link.get("oper-status")) or next(
            iter(mapping(link.get("state"))), text(link.get("state"))
        )
        is_up = None if state in ("", "unknown") else state == "up"
        mac = as_mac(text(link.get("mac-address") or link.get("mac")))
        ports[text(name)] = PortState(is_up, parse_rate(text(link.get("speed"))), mac)
        for key, heard in mapping(mapping(mapping(port).get("lldp")).get("neighbor")).items():
            chassis, far = (
                mapping(mapping(heard).get("chassis")),
                mapping(mapping(heard).get("port")),
            )
            neighbour = LldpNeighbour(
                local_port=text(name),
                name=text(chassis.get("system-name") or key),
                port_id=text(far.get("name")),
                port_description=text(far.get("description")),
                chassis_id=text(chassis.get("chassis-id")),
                description=text(chassis.get("system-description")),
            )
            neighbours.append(neighbour)
    has_state = any(port.is_up is not None for port in ports.values())
    kind = "NVUE ports" if has_state else "NVUE neighbours"
    return Report(
        kind, is_switch=True, neighbours=neighbours or (None if has_state else []), ports=ports
    )


def sonic_table(lines: list[str], start: int) -> tuple[Report, int]:
    """The table whose heading is at `start`, and the index of the line after it."""
    ruler = lines[start + 1] if start + 1 < len(lines) else ""
    if not ruler.strip().startswith("--"):
        raise InputError(
            "SONiC's table has no line of dashes under its heading; it may be truncated"
        )
    edges = [0, *(match.start() for match in re.finditer(r"(?<=- )\s*-", ruler))]
    headings = _cells(lines[start].lower(), edges)
    end = start + 2
    while end < len(lines) and SONIC_ROW.match(lines[end]):
        end += 1
    rows = [
        dict(zip(headings, _cells(line, edges), strict=True)) for line in lines[start + 2 : end]
    ]
    if headings[0] == "interface":
        ports = {row["interface"]: _sonic_port(row) for row in rows}
        return Report("SONiC ports", is_switch=True, ports=ports), end
    for index in range(end, min(end + 3, len(lines))):
        total = SONIC_TOTAL.match(lines[index])
        if total and int(total[1]) == len(rows):
            keys = ("localport", "remotedevice", "remoteportid", "remoteportdescr")
            neighbours = [LldpNeighbour(*(row.get(key, "") for key in keys)) for row in rows]
            return Report("SONiC neighbours", is_switch=True, neighbours=neighbours), index + 1
    raise InputError(
        "the rows of SONiC's LLDP table do not end in their 'Total entries displayed'; it is truncated"
    )


def _cells(line: str, edges: list[int]) -> list[str]:
    """By the gaps if no cell is empty, as pasting can shift a line; otherwise by the columns of dashes."""
    cells = re.split(r"\s{2,}", line.strip())
    if len(cells) != len(edges):
        cells = [line[left:right] for left, right in zip(edges, [*edges[1:], None], strict=True)]
    return list(map(text, (cell.strip() for cell in cells)))


def _sonic_port(row: dict[str, str]) -> PortState:
    alias, state = row.get("alias", ""), row.get("oper", "").lower()
    aliases = () if alias in ("", "N/A", row["interface"]) else (alias,)
    return PortState(
        {"up": True, "down": False}.get(state), parse_rate(row.get("speed", "")), aliases=aliases
    )

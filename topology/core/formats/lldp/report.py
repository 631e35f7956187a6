"""What a device says of itself, its ports and its neighbours, whichever vendor made it."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from topology.core.formats.fields import MAX_NAME_LENGTH

MAC = re.compile(
    r"(?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2}|(?:[0-9a-f]{4}[.-]){2}[0-9a-f]{4}", re.IGNORECASE
)


class LldpNeighbour(NamedTuple):
    # Where it was heard.
    local_port: str
    name: str
    # What it calls its own port: a name, an alias or a MAC address.
    port_id: str
    port_description: str = ""
    chassis_id: str = ""
    description: str = ""


@dataclass(slots=True)
class PortState:
    is_up: bool | None = None
    gbps: float | None = None
    mac: str = ""
    aliases: tuple[str, ...] = ()


@dataclass(slots=True)
class Report:
    """The output of one command, or all of a device's outputs together."""

    # Which command printed it. No device has two outputs of one kind.
    kind: str = ""
    own_name: str = ""
    chassis_id: str = ""
    # True if only a switch has the command.
    is_switch: bool = False
    # None if they were not listed, which is not the same as having none.
    neighbours: list[LldpNeighbour] | None = None
    ports: dict[str, PortState] = field(default_factory=dict)

    def add(self, other: "Report") -> None:
        self.own_name = self.own_name or other.own_name
        self.chassis_id = self.chassis_id or other.chassis_id
        self.is_switch |= other.is_switch
        if other.neighbours is not None:
            # A detailed list and a brief one may both be given.
            fullest_last = sorted(
                [*(self.neighbours or ()), *other.neighbours], key=lambda each: sum(map(bool, each))
            )
            self.neighbours = list({each[:3]: each for each in fullest_last}.values())
        for name, new in other.ports.items():
            port = self.ports.setdefault(name, PortState())
            if port.is_up is not False and new.is_up is not None:
                port.is_up = new.is_up
            port.gbps = min(filter(None, (port.gbps, new.gbps)), default=None)
            port.mac = port.mac or new.mac
            port.aliases = port.aliases or new.aliases


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def text(value: object) -> str:
    """A neighbour can send any bytes as its name, and must not stop the fabric from being read."""
    if not isinstance(value, str):
        return ""
    return "".join(filter(str.isprintable, value[: MAX_NAME_LENGTH - 20])).strip()


def as_mac(spelling: str) -> str:
    """Twelve digits, or nothing if it is no MAC address."""
    return re.sub(r"[:.-]", "", spelling).lower() if MAC.fullmatch(spelling) else ""

"""Chips and cables as the InfiniBand tools see them, by GUID."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fabricops.common.errors import InputError
from topology.core.formats.reading import Notes
from topology.core.wording import counted

# The data rate of one lane, after encoding.
LANE_GBPS = {
    "SDR": 2,
    "DDR": 4,
    "QDR": 8,
    "FDR10": 10,
    "FDR": 13.64,
    "EDR": 25,
    "HDR": 50,
    "NDR": 100,
    "XDR": 200,
}
WIDTHS = (1, 2, 4, 8, 12)

Kind = Literal["switch", "adapter", "router"]


@dataclass(slots=True, eq=False)
class Chip:
    # The node GUID; for an adapter, its port's GUID where the format gives no other.
    guid: str
    kind: Kind
    description: str
    system_guid: str | None = None
    firmware: str | None = None
    port_guids: dict[int, str] = field(default_factory=dict)

    @property
    def is_aggregation_node(self) -> bool:
        return self.kind == "adapter" and "aggregation node" in self.description.casefold()


class CableEnd(NamedTuple):
    guid: str
    port: int


class Rate(NamedTuple):
    gbps: float
    lanes: int


def rate_of(width: str | int, speed: str) -> Rate | None:
    lanes, lane_gbps = int(width), LANE_GBPS.get(speed.upper())
    return Rate(round(lanes * lane_gbps, 2), lanes) if lane_gbps and lanes in WIDTHS else None


def guid_from(digits: str) -> str:
    return f"0x{digits.lower().removeprefix('0x'):0>16}"


class Subnet:
    def __init__(self) -> None:
        self.chips: dict[str, Chip] = {}
        self.far_ends: dict[CableEnd, CableEnd] = {}
        self.rates: dict[CableEnd, Rate] = {}
        # What a cable's two ends support, where the tool says that it runs under that. By its lesser end.
        self.could_be: dict[CableEnd, Rate] = {}
        # The ends that had a line of their own, and its number.
        self.listed_at: dict[CableEnd, int] = {}
        # The GUID of each chip that runs a subnet manager, with its priority.
        self.managers: dict[str, int] = {}

    def add_chip(self, guid: str, kind: Kind, description: str) -> Chip:
        if guid not in self.chips:
            printable = "".join(char if char.isprintable() else " " for char in description[:128])
            self.chips[guid] = Chip(guid, kind, " ".join(printable.split()))
        return self.chips[guid]

    def add_cable(self, near: CableEnd, far: CableEnd, rate: Rate | None, line_number: int) -> None:
        for one, other in ((near, far), (far, near)):
            if one == other or self.far_ends.setdefault(one, other) != other:
                raise InputError(
                    f"line {line_number}: port {one.port} of {one.guid} has two different cables. Either a GUID is "
                    "duplicated in the fabric, or the file holds more than one capture"
                )
        self.listed_at[near] = line_number
        if rate:
            first = min(near, far)
            self.rates[first] = min(rate, self.rates.get(first, rate))

    def cables(self) -> list[tuple[CableEnd, CableEnd, Rate | None]]:
        return [
            (near, far, self.rates.get(near)) for near, far in self.far_ends.items() if near < far
        ]

    def check_both_ends_listed(self, notes: Notes) -> None:
        """The tools list every cable from both ends, which is how a cut-off file shows itself."""
        recorded = {end.guid for end in self.listed_at}
        lone = [
            (number, self.far_ends[end])
            for end, number in self.listed_at.items()
            if self.far_ends[end] not in self.listed_at
        ]
        absent = [(number, far.guid) for number, far in lone if far.guid not in recorded]
        if absent:
            number, guid = absent[0]
            raise InputError(
                f"line {number}: the port leads to {guid}, which has no record of its own. The capture is truncated "
                f"({counted(len({guid for _, guid in absent}), 'node')} missing); capture it again"
            )
        if lone:
            notes.warn_partial(
                f"only one end is listed for {counted(len(lone), 'cable')}, first at line {lone[0][0]}"
            )


def skip_line(notes: Notes, number: int, line: str) -> None:
    """Besides banners and prompts, a capture may hold the tool's own complaints."""
    notes.skip(number, line)
    if not notes.partial and re.search(
        r"timed out|bad status|mad_rpc.{0,80}failed|ibwarn", line[:500], re.IGNORECASE
    ):
        notes.warn_partial(
            f"the tool could not reach a node (line {number}), and misses what lies behind it"
        )

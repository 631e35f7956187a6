"""The headings that people give the columns of a cable plan."""

from collections.abc import Mapping
from typing import NamedTuple

from fabricops.common.tables import Table
from topology.core.formats.columns import ColumnMappingError, chosen_columns, needed_kind, words

FIELDS = {
    "a": "Device at one end",
    "a_port": "Its port",
    "b": "Device at the other end",
    "b_port": "Its port",
    "speed": "Rate",
    "a_rack": "Rack at one end",
    "b_rack": "Rack at the other end",
    "a_role": "Role at one end",
    "b_role": "Role at the other end",
    "link_type": "Data or management",
}
SIDES = (
    ("a", {"a"}),
    ("b", {"b", "z"}),
    ("a", {"start", "from", "source", "src", "local", "near", "left", "origin", "1", "本端", "源"}),
    (
        "b",
        {
            "to",
            "dest",
            "destination",
            "dst",
            "remote",
            "peer",
            "far",
            "right",
            "target",
            "2",
            "对端",
            "目的",
            "目标",
        },
    ),
    ("b", {"end", "neighbor", "neighbour", "connected"}),
)
SIDE_WORDS = {word for _, side_words in SIDES for word in side_words}
NOUNS = {
    "device",
    "switch",
    "host",
    "hostname",
    "node",
    "server",
    "system",
    "equipment",
    "leaf",
    "spine",
    "core",
    "tor",
    "设备",
}
NAME = {"name", "名称", "id", "endpoint"}
# By the suffix of the field's name; the device itself has none.
PARTS = {
    "_port": {
        "port",
        "interface",
        "intf",
        "iface",
        "if",
        "nic",
        "hca",
        "termination",
        "端口",
        "接口",
    },
    "_rack": {"rack", "cabinet", "机柜"},
    "_role": {"role"},
    "_type": {"type"},
}
SPEED = {"speed", "bandwidth", "rate", "gbps", "mbps", "kbps", "bw", "速率"}
UNITS = {"k": {"kbps", "kb", "kbit"}, "m": {"mbps", "mb", "mbit"}, "g": {"gbps", "gb", "gbit", "g"}}
LINK_TYPES = ({"link", "type"}, {"linktype"}, {"network"}, {"purpose"}, {"usage"})
SERIES_KINDS = {"panel": {"panel"}, "optic": {"optic", "optics", "transceiver"}}


class Heading(NamedTuple):
    column: int
    side: str | None
    # A key of PARTS, "" for a device, or "name", which may be either a device or a port.
    part: str
    nouns: set[str]


def is_heading(text: str) -> bool:
    """For finding the header. "device1" is one, but "leaf1" is a name, and "2" a port."""
    if any(map(str.isdigit, text)) and not words(text) & {"device"}:
        return False
    return bool(_heading(0, text) or words(text) & SPEED)


def find_columns(table: Table, columns: Mapping[str, str]) -> dict[str, int]:
    found = chosen_columns(
        table, {field: heading for field, heading in columns.items() if field in FIELDS}
    )
    free = {index: text for index, text in enumerate(table.header) if index not in found.values()}
    headings = [heading for index, text in free.items() if (heading := _heading(index, text))]
    unclear = []
    for part in ("", *PARTS):
        candidates = [heading for heading in headings if heading.part == part]
        if part in ("", "_port"):
            sides = {heading.side for heading in candidates}
            # NetBox calls the port side_a_name; where nothing else names the device, a name does.
            candidates += [
                h
                for h in headings
                if h.part == "name" and h.side not in sides and h.column not in found.values()
            ]
        unclear += _assign(part, candidates, found, table)
    for index, text in free.items():
        if words(text) & SPEED:
            found.setdefault("speed", index)
        elif words(text) in LINK_TYPES:
            found.setdefault("link_type", index)
    wanted = [
        field
        for field in FIELDS
        if (field in ("a", "b") and field not in found)
        or (field in unclear and field.endswith("port"))
    ]
    if wanted:
        raise ColumnMappingError(
            "cannot tell which columns hold the two ends of each cable",
            table,
            FIELDS,
            wanted,
            found,
        )
    return found


def stated_unit(heading: str) -> str | None:
    return next((unit for unit, unit_words in UNITS.items() if words(heading) & unit_words), None)


def series_kind(heading: str) -> str | None:
    """Panels and optics that are named, not their ports, types or counts."""
    rest = words(heading) - SIDE_WORDS - NAME - {"patch", "serial"}
    return next(
        (
            kind
            for kind, nouns in SERIES_KINDS.items()
            if rest and rest <= nouns and not needed_kind(heading)
        ),
        None,
    )


def _heading(index: int, text: str) -> Heading | None:
    found = words(text)
    side = next((side for side, side_words in SIDES if found & side_words), None)
    rest = found - SIDE_WORDS - {"ib"}
    nouns = rest & NOUNS
    for part, part_words in PARTS.items():
        if rest & part_words and rest <= part_words | NOUNS | NAME:
            return Heading(index, side, part, nouns)
    if nouns and rest <= NOUNS | NAME:
        return Heading(index, side, "", nouns)
    if side and rest <= NAME:
        return Heading(index, side, "name", nouns)
    return None


def _assign(part: str, candidates: list[Heading], found: dict[str, int], table: Table) -> list[str]:
    """Adds to `found`, and returns the fields that more than one column could hold."""
    unsided = [heading for heading in candidates if heading.side is None]
    open_sides = [
        side
        for side in "ab"
        if side + part not in found and all(heading.side != side for heading in candidates)
    ]
    choices = {
        side: [heading.column for heading in candidates if heading.side == side] for side in "ab"
    }
    for place, heading in enumerate(unsided):
        side = _side_by_noun(heading, found, table) if part else None
        if side is None and len(unsided) == len(open_sides):
            side = open_sides[place]
        elif side is None and part:
            side = _side_by_position(part, heading, found)
        if side in open_sides:
            choices[side].append(heading.column)
    unclear = []
    for side, indexes in choices.items():
        if len(indexes) == 1:
            found.setdefault(side + part, indexes[0])
        elif indexes and side + part not in found:
            unclear.append(side + part)
    return unclear


def _side_by_noun(heading: Heading, found: dict[str, int], table: Table) -> str | None:
    """ "Spine port" goes with "Spine"."""
    sides = [
        side for side in "ab" if side in found and heading.nouns & words(table.header[found[side]])
    ]
    return sides[0] if len(sides) == 1 else None


def _side_by_position(part: str, heading: Heading, found: dict[str, int]) -> str | None:
    """A port follows its device; a lone rack column counts only if it leads the first device."""
    devices = sorted((found[side], side) for side in "ab" if side in found)
    before = [side for index, side in devices if index < heading.column]
    if part == "_port":
        return before[-1] if before else None
    return devices[0][1] if part == "_rack" and devices and not before else None

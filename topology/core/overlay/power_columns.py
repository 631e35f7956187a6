"""The power columns of an inventory: the stage and the side of each, and so which is behind which."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from fabricops.common.tables import Table
from topology.core.formats.columns import needed_kind, words
from topology.core.overlay.cells import supplies_in


class PowerStage(IntEnum):
    """From the device outwards."""

    # The heading says only that it powers the device.
    SUPPLY = 0
    PDU = 1
    CIRCUIT = 2
    FEED = 3
    UPS = 4

    @property
    def kind(self) -> str:
        return "ups" if self == PowerStage.UPS else "power"

    @property
    def field(self) -> str:
        """Its name where columns are mapped, less the side."""
        return {PowerStage.UPS: "ups", PowerStage.FEED: "feed", PowerStage.CIRCUIT: "feed"}.get(
            self, "power"
        )


STAGE_WORDS = {
    PowerStage.SUPPLY: {"power", "psu", "psus", "supply", "supplies"},
    PowerStage.PDU: {"pdu", "pdus", "strip"},
    PowerStage.CIRCUIT: {"circuit", "circuits", "breaker"},
    PowerStage.FEED: {"feed", "feeds", "busway"},
    PowerStage.UPS: {"ups", "upses"},
}
FILLER = {"rack", "r", "source", "input", "upstream", "fed", "by", "from"}
# Sides that go by several names. Nothing says whether left is A or B.
SAME_SIDE = {
    "1": "a",
    "2": "b",
    "3": "c",
    "4": "d",
    "primary": "a",
    "secondary": "b",
    "redundant": "b",
    "backup": "b",
}
SIDES = {*SAME_SIDE, *"abcd5678", "left", "right", "red", "blue"}
# Which of a device's supplies a row is about, or what it draws.
SLOT_OR_LOAD = re.compile(r"(psu?|(power )?supply)?[ #_-]?([0-9.,]+|[a-d])", re.IGNORECASE)

MAPPED_STAGES = {
    "power": (PowerStage.PDU, "PDU"),
    "feed": (PowerStage.FEED, "Feed"),
    "ups": (PowerStage.UPS, "UPS"),
}
MAPPED = {
    f"{field}_{side}".rstrip("_"): (stage, tuple(side), f"{label} {side.upper()}".strip())
    for side in ("", *"abcd")
    for field, (stage, label) in MAPPED_STAGES.items()
}
LABELS = {field: label for field, (_, _, label) in MAPPED.items()}


class PowerColumn(NamedTuple):
    stage: PowerStage
    # Such as ("a", "2") for PDU A2. Empty where the heading names none.
    side: tuple[str, ...]
    position: int
    heading: str

    @property
    def kind(self) -> str:
        return self.stage.kind


def from_heading(index: int, heading: str, qualifiers: set[str]) -> PowerColumn | None:
    kind = needed_kind(heading)
    if kind and kind not in ("power", "ups"):
        return None
    found = words(kind or heading)
    stages = [stage for stage, own in STAGE_WORDS.items() if found & own]
    if not stages or found.difference(*STAGE_WORDS.values(), FILLER, SIDES, qualifiers):
        return None
    side = sorted(found & SIDES, key=lambda word: (word.isdigit(), word))
    return PowerColumn(max(stages), tuple(side), index, heading)


def from_fields(chosen: Mapping[str, int], table: Table) -> list[PowerColumn]:
    return [
        PowerColumn(stage, side, chosen[field], table.header[chosen[field]] or label)
        for field, (stage, side, label) in MAPPED.items()
        if field in chosen
    ]


def as_fields(columns: list[PowerColumn]) -> dict[str, int]:
    """All or none: a column that is left out of a mapping is not used."""
    fields = {
        "_".join((column.stage.field, *_usual_side(column))): column.position for column in columns
    }
    all_fit = len(fields) == len(columns) and fields.keys() <= MAPPED.keys()
    return fields if all_fit and _have_same_sides(columns) else {}


def without_labels(columns: list[PowerColumn], table: Table) -> list[PowerColumn]:
    """Beside a PDU, a column such as PSU or Power often holds `PSU1` or a wattage."""
    if all(column.stage == PowerStage.SUPPLY for column in columns):
        return columns
    return [
        column
        for column in columns
        if column.stage != PowerStage.SUPPLY or _names_a_source(column, table)
    ]


def columns_behind(columns: list[PowerColumn]) -> dict[PowerColumn, list[PowerColumn]]:
    """For each column, those of the next stage on its side. Several are alternatives."""
    stages = [[each for each in columns if each.stage == stage] for stage in PowerStage]
    has_same_sides = _have_same_sides(columns)
    sides = {each: _usual_side(each) if has_same_sides else each.side for each in columns}
    behind = {}
    for column in columns:
        twins = [each for each in stages[column.stage] if sides[each] == sides[column]]
        by_stage = (_on_side(sides[column], stage, sides) for stage in stages[column.stage + 1 :])
        found = next(filter(None, by_stage), [])
        # Headings that repeat, as in PDU, UPS, PDU, UPS, pair up in their order.
        behind[column] = [found[twins.index(column)]] if _pair_up(twins, found, sides) else found
    return behind


def _pair_up(
    twins: list[PowerColumn], found: list[PowerColumn], sides: Mapping[PowerColumn, tuple[str, ...]]
) -> bool:
    return len(twins) == len(found) and len({sides[each] for each in found}) == 1


def _on_side(
    side: tuple[str, ...], stage: list[PowerColumn], sides: Mapping[PowerColumn, tuple[str, ...]]
) -> list[PowerColumn]:
    """UPS A serves PDU A1, and a UPS of no side serves all. A PDU of no side has both UPS A and UPS B."""
    for length in range(len(side), -1, -1):
        found = [each for each in stage if sides[each] == side[:length]]
        if found:
            return found
    return [each for each in stage if sides[each][: len(side)] == side]


def _usual_side(column: PowerColumn) -> tuple[str, ...]:
    return tuple(SAME_SIDE.get(word, word) for word in column.side)


def _names_a_source(column: PowerColumn, table: Table) -> bool:
    cells = {row.cells[column.position] for row in table.rows}
    return any(
        not SLOT_OR_LOAD.fullmatch(name) for cell in cells for name in supplies_in(cell).names
    )


def _have_same_sides(columns: list[PowerColumn]) -> bool:
    """PDU 1 and 2 go with UPS A and B, but not if there is a PDU 3."""
    stages = {column.stage for column in columns if column.side}
    sides = {
        frozenset(_usual_side(each) for each in columns if each.stage == stage) for stage in stages
    }
    return len(sides) < 2

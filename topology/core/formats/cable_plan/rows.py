"""The rows of one table of a cable plan, as cables."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from fabricops.common.tables import Row, Table
from topology.core.formats.cable_plan.headings import series_kind, stated_unit
from topology.core.formats.columns import cell, names_in, needed_kind
from topology.core.formats.rates import bare_number, parse_rate, unit_by_size
from topology.core.formats.reading import Notes
from topology.core.wording import counted, some

# In the order tried, for cells that hold a device and its port: "leaf01:33", "leaf01 port 33", "leaf01-33".
JOINED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"([^:]+):(.+)",
        r"(.+?)[ _-](port ?[0-9/]+)",
        r"(.+) (\S+)",
        r"([^/]+)/(.+)",
        r"(.+)[-_.]([^-_.]+)",
    )
]
NUMBERED_PORT = re.compile(r"(?:port ?)?0*([0-9]+)(?:[.,]0+)?", re.IGNORECASE)
DIRECTOR_PORT = re.compile(r"blade ?([0-9]+)[ _]port ?([0-9]+)/([0-9]+)", re.IGNORECASE)
UNIT_NAMES = {"k": "kbit/s", "m": "Mb/s", "g": "Gb/s"}

MOST_PANELS = 16
OTHER_FACE = {"frontport": "rearport", "rearport": "frontport"}


@dataclass(slots=True)
class PlannedEnd:
    device: str
    port: str
    rack: str
    role: str
    # NetBox's kind of termination, such as dcim.frontport.
    type: str


@dataclass(slots=True)
class PlannedCable:
    place: str
    a: PlannedEnd
    b: PlannedEnd
    gbps: float | None
    link_type: str
    # By kind: parts of which every one is needed, and parts of which any one is enough.
    series: list[tuple[str, str]]
    alternatives: list[tuple[str, list[str]]]


def read_cables(table: Table, found: dict[str, int], notes: Notes) -> list[PlannedCable]:
    rates = _rates(table, found.get("speed"), notes)
    series = {index: kind for index, text in enumerate(table.header) if (kind := series_kind(text))}
    alternatives = {
        index: kind for index, text in enumerate(table.header) if (kind := needed_kind(text))
    }
    cables: list[PlannedCable] = []
    for row in table.rows:
        a, b = (_end(row, side, found) for side in "ab")
        if cables and a.port and b.port:
            _fill_down(a, cables[-1].a, row, found["a"], notes)
            _fill_down(b, cables[-1].b, row, found["b"], notes)
        if not all(
            end.device and (end.port or f"{side}_port" not in found)
            for side, end in (("a", a), ("b", b))
        ):
            notes.skip(row.number, ", ".join(filter(None, row.cells)), table.sheet)
            continue
        cables.append(
            PlannedCable(
                place=table.place(row),
                a=a,
                b=b,
                gbps=rates.get(cell(row, found.get("speed"))),
                link_type=cell(row, found.get("link_type")),
                series=[
                    (kind, name)
                    for index, kind in series.items()
                    for name in names_in(cell(row, index))
                ],
                alternatives=[
                    (kind, names_in(cell(row, index))) for index, kind in alternatives.items()
                ],
            )
        )
    if "a_port" not in found and "b_port" not in found:
        _split_joined_cells(cables, notes)
    tidy = cache(tidy_port)
    for end in (end for cable in cables for end in (cable.a, cable.b)):
        # NVIDIA's files repeat the host's name in its port, and some the port in the host's name.
        end.device = end.device.removesuffix(f" {end.port}")
        end.port = tidy(end.port.removeprefix(f"{end.device} "))
    return cables


def _end(row: Row, side: str, found: dict[str, int]) -> PlannedEnd:
    return PlannedEnd(
        *(cell(row, found.get(side + part)) for part in ("", "_port", "_rack", "_role", "_type"))
    )


def _fill_down(end: PlannedEnd, above: PlannedEnd, row: Row, column: int, notes: Notes) -> None:
    """Merged cells leave a device's name on its first row only."""
    if not row.cells[column]:
        end.device, end.rack, end.role = (
            above.device,
            end.rack or above.rack,
            end.role or above.role,
        )
        notes.warnings.append(
            "Where a cable has both ports but a blank device, the device of the row above was taken."
        )


def tidy_port(port: str) -> str:
    match = DIRECTOR_PORT.fullmatch(port)
    if match:
        return f"L{match[1]}/U{match[2]}/{match[3]}"
    if len(port) >= 20:
        return port
    match = NUMBERED_PORT.fullmatch(port)
    return match[1] if match else port


def _split_joined_cells(cables: list[PlannedCable], notes: Notes) -> None:
    """A cell that has one far end is a port; one that has many is a device."""
    far_ends = defaultdict(set)
    for cable in cables:
        far_ends[cable.a.device].add(cable.b.device)
        far_ends[cable.b.device].add(cable.a.device)
    are_ports = sum(len(ends) == 1 for ends in far_ends.values()) > 0.98 * len(far_ends) or all(
        ":" in text for text in far_ends
    )
    splits = {
        text: next(filter(None, (form.fullmatch(text[:300]) for form in JOINED)), None)
        for text in far_ends
    }
    if not cables or not are_ports or not all(splits.values()):
        notes.warnings.append(
            "No column gives ports, so each row was taken as one cable, even if another row repeats it."
        )
        return
    for end in (end for cable in cables for end in (cable.a, cable.b)):
        match = splits[end.device]
        if match:
            end.device, end.port = match[1].strip(), match[2].strip()
    notes.inferences.append(
        "No column gives ports, so each cell was split into a device and its port."
    )


def _rates(table: Table, column: int | None, notes: Notes) -> dict[str, float | None]:
    if column is None:
        return {}
    texts = {cell(row, column) for row in table.rows} - {""}
    unit = stated_unit(table.header[column])
    numbers = [number for number in map(bare_number, texts) if number]
    if unit is None and numbers:
        units = {unit_by_size(number) for number in numbers}
        # A column with both 400 and 400000 was typed by several hands, and is read value by value.
        unit = units.pop() if len(units) == 1 else None
        reading = UNIT_NAMES[unit] if unit else "Gb/s or Mb/s"
        notes.inferences.append(
            f"The rates have no unit; from their size, they were read as {reading}."
        )
    if any(re.fullmatch(r"(?i)[a-z]dr(10)?", text) for text in texts):
        notes.inferences.append("A generation with no width, such as NDR, was read as four lanes.")
    rates = {text: parse_rate(text, unit) for text in texts}
    unread = [repr(text[:40]) for text, gbps in rates.items() if gbps is None]
    if unread:
        notes.warnings.append(
            f"These rates were not understood, and are left unknown: {some(unread)}."
        )
    return rates


# Cables that meet at patch panels, joined into links from device to device.


def termination(end: PlannedEnd) -> str:
    """dcim.frontport and "Front port" are the same."""
    return end.type.lower().removeprefix("dcim.").replace(" ", "")


def join_through_panels(cables: list[PlannedCable], notes: Notes) -> list[PlannedCable]:
    """A front port is taken to lead to the rear port of the same name: a list of cables says no more."""
    at_panel = {
        (near.device, near.port, termination(near)): (cable, far)
        for cable in cables
        for near, far in ((cable.a, cable.b), (cable.b, cable.a))
        if termination(near) in OTHER_FACE
    }
    joined, loose = [], 0
    for cable in cables:
        start, end = sorted((cable.a, cable.b), key=lambda end: termination(end) in OTHER_FACE)
        if termination(start) in OTHER_FACE:
            continue
        series = list(cable.series)
        for _ in range(MOST_PANELS):
            onward = at_panel.get((end.device, end.port, OTHER_FACE.get(termination(end), "")))
            if not onward:
                break
            series += [("panel", end.device), *onward[0].series]
            end = onward[1]
        if termination(end) in OTHER_FACE:
            loose += 1
        else:
            joined.append(
                PlannedCable(
                    cable.place, start, end, cable.gbps, cable.link_type, series, cable.alternatives
                )
            )
    if loose:
        notes.warn_partial(
            f"{counted(loose, 'cable')} end at a patch panel with no cable beyond, and were left out"
        )
    return joined

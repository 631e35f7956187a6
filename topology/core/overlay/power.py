"""Power chains from an inventory: a device needs one of its PDUs, and each PDU what is behind it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from fabricops.common.tables import Row, Table
from topology.core.formats.fields import name_of
from topology.core.overlay.cells import Supplies, supplies_in
from topology.core.overlay.editor import Editor
from topology.core.overlay.headings import Columns
from topology.core.overlay.power_columns import PowerColumn, PowerStage, columns_behind
from topology.core.wording import some

Cells = dict[PowerColumn, Supplies]


class PowerLayout(NamedTuple):
    """The power columns of one sheet."""

    sheet: str
    behind: dict[PowerColumn, list[PowerColumn]]


class _Source(NamedTuple):
    names: frozenset[str]
    place: str
    # True where it is not known which of them it is, so that the loss of any must count.
    needs_all: bool


class Power:
    """Gathers the rows of every sheet of one file, and then applies them."""

    def __init__(self, editor: Editor) -> None:
        self.editor, self.known = editor, editor.known_power
        # By device, sheet and stage.
        self.supplies: dict[str, dict[str, dict[PowerStage, set[str]]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        self.in_column: dict[tuple[str, str, PowerColumn], tuple[str, ...]] = {}
        self.called: dict[str, str] = {}
        self.stages: set[PowerStage] = set()
        # By PDU or feed, and the kind of its source.
        self.sources: dict[tuple[str, str], _Source] = {}
        self.ignored: set[str] = set()

    def layout(self, table: Table, found: Columns) -> PowerLayout:
        behind = columns_behind(found.power)
        cause = _unclear(behind)
        if cause:
            self.editor.ambiguous(found.unclear(cause, table, ["power_a", "power_b"]))
            behind = {column: _next_stage(column, found.power) for column in found.power}
        self.stages.update(column.stage for column in behind)
        self._prefer_common_spellings(table, found.power)
        pairs = [
            f"'{each.heading}' behind '{column.heading}'"
            for column in behind
            for each in behind[column]
        ]
        if pairs:
            self.editor.notes.inferences.append(f"Power was read with {', '.join(pairs)}.")
        return PowerLayout(table.sheet, behind)

    def add_devices(self, devices: list[str], called: str, row: Row, layout: PowerLayout) -> None:
        cells = self.add_chains(row, layout)
        nearest = _nearest(cells)
        for device in devices if nearest else ():
            self.editor.spend(len(nearest))
            if not self._is_same_device(device, called):
                continue
            for column in nearest:
                if self._agrees(device, layout.sheet, column, cells[column].names):
                    self.supplies[device][layout.sheet].setdefault(column.stage, set()).update(
                        cells[column].names
                    )

    def add_pdu(self, name: str, row: Row, layout: PowerLayout) -> None:
        """An export may list a PDU as one more device."""
        pdu = self.editor.names.name("power", name)
        cells = self.add_chains(row, layout)
        nearest = _nearest(cells)
        if nearest:
            self._put_behind([pdu], nearest[0].kind, _names(cells, nearest))

    def add_chains(self, row: Row, layout: PowerLayout) -> Cells:
        cells = {column: self._read(row, column) for column in layout.behind}
        served: dict[tuple[PowerColumn, ...], set[str]] = defaultdict(set)
        for column, cell in cells.items():
            sources = _named_behind(column, cells, layout)
            for kind in sorted({each.kind for each in sources if cell.names}):
                served[tuple(each for each in sources if each.kind == kind)].update(cell.names)
            feeds = layout.behind[column]
            if feeds and all(each.kind == "power" and cells[each].is_absent for each in feeds):
                self.known.unfed.update(cell.names)
        for columns, names in served.items():
            self._put_behind(names, columns[0].kind, _names(cells, columns))
        return cells

    def apply(self) -> None:
        self.editor.place = ""
        stages_of = {device: self._stages_of(device) for device in self.supplies}
        for device, stages in stages_of.items():
            self._connect(device, stages)
        self._check_loops()
        for (name, kind), source in self.sources.items():
            self.editor.set_source(name, kind, source.names, needs_all=source.needs_all)
            self.known.traced.add((name, kind))
            if kind == "power":
                self.known.unfed.discard(name)
        for device in stages_of:
            self._check_upses(device)
        if self.ignored:
            texts = some((repr(text[:40]) for text in self.ignored), 10)
            self.editor.notes.warnings.append(
                f"These name no working supply, and are not counted as one: {texts}."
            )

    def _prefer_common_spellings(self, table: Table, columns: list[PowerColumn]) -> None:
        for kind in ("power", "ups"):
            cells = (
                row.cells[each.position]
                for row in table.rows
                for each in columns
                if each.kind == kind
            )
            uses = Counter(name for cell in cells for name in supplies_in(cell).names)
            self.editor.names.prefer(kind, (name for name, _ in uses.most_common()))

    def _read(self, row: Row, column: PowerColumn) -> Supplies:
        cell = supplies_in(row.cells[column.position])
        self.ignored.update(cell.ignored)
        self.editor.spend(len(cell.names))
        names = {
            self.editor.names.name(column.kind, name_of(name, column.kind)) for name in cell.names
        }
        return cell._replace(names=tuple(sorted(names)))

    def _is_same_device(self, device: str, called: str) -> bool:
        """A namesake in another hall must not lend this device its PDUs."""
        first = self.called.setdefault(device, called)
        if first.casefold() == called.casefold() or "." not in first + called:
            return True
        self.editor.ambiguous(f"both {first} and {called} could be {device}; name it in one way")
        return False

    def _agrees(self, device: str, sheet: str, column: PowerColumn, names: tuple[str, ...]) -> bool:
        """Rows add supplies, but a second row for side A is more likely a leftover than a third supply."""
        first = self.in_column.setdefault((device, sheet, column), names) if column.side else names
        if first != names:
            self.editor.ambiguous(
                f"{device} is given two values for '{column.heading}': {some(first)} and {some(names)}. "
                "If it has both, list them in one cell"
            )
        return first == names

    def _put_behind(self, names: Collection[str], kind: str, sources: Collection[str]) -> None:
        needs_all = len(names) > 1 and len(sources) > 1
        if needs_all:
            self.editor.ambiguous(_which_is_which(names, sources))
        self.editor.spend(len(names) * len(sources))
        for name in sorted(names):
            source = _Source(
                frozenset(sources) - ({name} if kind == "power" else set()),
                self.editor.place,
                needs_all,
            )
            first = self.sources.setdefault((name, kind), source) if source.names else source
            if first.names != source.names:
                self.editor.ambiguous(
                    f"{name} is fed by {some(source.names)} here, and by {some(first.names)} on {first.place}. "
                    "If these are two things, give each its own name; if it can switch over, list both in one cell"
                )
                self.sources[name, kind] = _Source(
                    first.names | source.names, first.place, needs_all=True
                )

    def _stages_of(self, device: str) -> dict[PowerStage, set[str]]:
        """One sheet or file may give a device's PDUs, and another its feeds."""
        stages: dict[PowerStage, set[str]] = defaultdict(set)
        for in_sheet in self.supplies[device].values():
            stages[min(in_sheet)] |= in_sheet[min(in_sheet)]
        stage, names = self.known.supplies.get(device, (PowerStage.SUPPLY, ()))
        is_restated = stage in self.stages or PowerStage.SUPPLY in (stage, *stages)
        if not is_restated and names == self.editor.devices[device].needs.get("power"):
            stages[stage].update(names)
        return dict(sorted(stages.items()))

    def _connect(self, device: str, stages: dict[PowerStage, set[str]]) -> None:
        self.editor.place = f"the rows of {device}"
        upses = stages.pop(PowerStage.UPS, None)
        if upses:
            self.editor.change_device(device, {"ups": tuple(sorted(upses))})
        if not stages:
            return
        supplies = tuple(sorted(stages[min(stages)]))
        self.editor.change_device(device, {"power": supplies})
        self.known.supplies[device] = min(stages), supplies
        for names, sources in pairwise(stages.values()):
            if set().union(*(self._feeds_of(name) for name in names)) != sources:
                self._put_behind(names, "power", sources)

    def _feeds_of(self, name: str) -> Collection[str]:
        source = self.sources.get((name, "power"))
        return source.names if source else self.editor.source_of(name, "power")

    def _check_upses(self, device: str) -> None:
        """Two PDUs and two UPSes, each listed for the device, would let side A's PDU run on side B's UPS."""
        self.editor.place = f"the rows of {device}"
        needs = self.editor.devices[device].needs
        supplies, upses = needs.get("power", ()), needs.get("ups", ())
        untraced = [name for name in supplies if not self.editor.sources_behind(name, "ups")]
        if len(supplies) > 1 and len(upses) > 1 and untraced:
            self.editor.ambiguous(_which_is_which(supplies, upses))
            for name in untraced:
                self.editor.set_source(name, "ups", upses, needs_all=True)

    def _check_loops(self) -> None:
        self.editor.place = ""
        feeds = {
            name: source.names for (name, kind), source in self.sources.items() if kind == "power"
        }
        for group in nx.strongly_connected_components(nx.DiGraph(feeds)):
            if len(group) > 1:
                self.editor.ambiguous(
                    f"{some(group)} feed each other; two columns may be swapped in a row"
                )


def _unclear(behind: dict[PowerColumn, list[PowerColumn]]) -> str | None:
    stages = {column.stage for column in behind}
    if {PowerStage.SUPPLY, PowerStage.PDU} <= stages:
        return f"cannot tell whether '{min(behind).heading}' is a second supply, or what is behind the PDU"
    placed = {each for columns in behind.values() for each in columns}
    strays = [column for column in behind if column.stage > min(stages) and column not in placed]
    return f"cannot tell which side '{strays[0].heading}' is on" if strays else None


def _next_stage(column: PowerColumn, columns: list[PowerColumn]) -> list[PowerColumn]:
    stage = min((each.stage for each in columns if each.stage > column.stage), default=None)
    return [each for each in columns if each.stage == stage]


def _nearest(cells: Cells) -> list[PowerColumn]:
    """The columns of the first stage that names anything. A side that begins further out is not known to work."""
    for stage in PowerStage:
        columns = [column for column in cells if column.stage == stage]
        named = [column for column in columns if cells[column].names]
        if named:
            return named
        if any(cells[column].is_absent for column in columns):
            break
    return []


def _named_behind(column: PowerColumn, cells: Cells, layout: PowerLayout) -> list[PowerColumn]:
    """A blank feed is passed over, so that the PDU still has its UPS."""
    found: list[PowerColumn] = []
    pending = layout.behind[column]
    while pending:
        found += [each for each in pending if cells[each].names]
        pending = sorted(
            {
                further
                for each in pending
                if not cells[each].names
                for further in layout.behind[each]
            }
        )
    return found


def _names(cells: Cells, columns: Iterable[PowerColumn]) -> set[str]:
    return {name for column in columns for name in cells[column].names}


def _which_is_which(names: Collection[str], sources: Collection[str]) -> str:
    return (
        f"cannot tell which of {some(sources)} is behind which of {some(names)}. "
        "Give each side its own columns or row in one sheet, or add a sheet with a row for each PDU"
    )

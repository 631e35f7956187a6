"""An inventory in CSV or xlsx: a row for each device or port, with its rack, power, firmware and owner."""

from collections import defaultdict

from fabricops.common.errors import InputError
from fabricops.common.tables import Row, Table, read_tables
from topology.core.fabric import Domain, Needs
from topology.core.formats import fields
from topology.core.formats.cable_plan.headings import FIELDS as CABLE_FIELDS
from topology.core.formats.cable_plan.rows import tidy_port
from topology.core.formats.columns import ColumnMappingError, cell, names_in, read_each_table, words
from topology.core.formats.reading import InputFile
from topology.core.inference import names
from topology.core.overlay.cells import is_placeholder, supplies_in
from topology.core.overlay.editor import Editor, Tolerance
from topology.core.overlay.headings import (
    NO_COLUMN,
    SINGLE_FIELDS,
    Columns,
    columns_by_heading,
    find_columns,
    is_heading,
)
from topology.core.overlay.power import Power, PowerLayout
from topology.core.wording import some

TOTALS = {"total", "totals", "subtotal", "grand total", "sum"}
CABLE_KINDS = ("panel", "optic")
ATTRIBUTES = ("role", "owner", "pod", "gpus")
# A CDU and its loop are both needed, so a loop is not listed with the CDUs.
LOOP_KIND = "cooling-2"
# A row that names a device of the fabric is no header, however like headings its PDUs look.
DEVICE_WEIGHT = -5

Values = dict[str, list[str]]


def _tables(source: InputFile, editor: Editor) -> list[Table]:
    headings = {heading.strip().casefold() for heading in source.columns.values()} - {NO_COLUMN}
    chosen = {heading for heading in headings if not heading.isdigit()}

    def weight(text: str) -> int:
        if text.casefold() in chosen or is_heading(text):
            return 1
        return DEVICE_WEIGHT if editor.resolver.devices(text) else 0

    return read_tables(source.content, source.filename, weight)


def apply_inventory(source: InputFile, editor: Editor) -> None:
    mapping = {
        field: heading for field, heading in source.columns.items() if field not in CABLE_FIELDS
    }

    def columns_of(table: Table) -> Columns:
        return find_columns(table, mapping, lambda text: bool(editor.resolver.devices(text)))

    inventory = _Inventory(editor)
    sheets = read_each_table(_tables(source, editor), columns_of, editor.notes)
    layouts = [inventory.power.layout(table, found) for table, found in sheets]
    try:
        for (table, found), layout in zip(sheets, layouts, strict=True):
            _note_unused(table, found, editor)
            for row in table.rows:
                editor.place = table.place(row)
                inventory.add(table, row, found, layout)
        inventory.apply()
    except InputError as error:
        raise InputError(editor.placed(error)) from None
    editor.refuse_unmatched()
    if not (inventory.devices or inventory.power.sources or editor.tolerance == Tolerance.STORED):
        raise InputError(
            f"no row names a device of {editor.original.name}, or what is behind a PDU"
        )


def column_choices(source: InputFile, editor: Editor) -> ColumnMappingError:
    """What a person needs to choose columns that were not in doubt: those of the devices' sheet."""
    sheets = [(table, columns_by_heading(table)) for table in _tables(source, editor)]
    table, found = max(sheets, key=lambda sheet: (sheet[1].names_devices, len(sheet[0].rows)))
    return found.unclear("", table, [])


def _note_unused(table: Table, found: Columns, editor: Editor) -> None:
    used = {index for indexes in found.by_field.values() for index in indexes}
    used.update(column.position for column in found.power)
    unused = [text for index, text in enumerate(table.header) if text and index not in used]
    if unused:
        advice = " Head one 'needs KIND' to make it a domain." if found.names_devices else ""
        editor.notes.warnings.append(f"Columns that were not used: {some(unused, 10)}.{advice}")


class _Inventory:
    """Gathers the rows first: a device may have a row for each power supply, and a cable one for each end."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.power = Power(editor)
        self.devices: dict[str, Values] = {}
        self.links: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def add(self, table: Table, row: Row, found: Columns, layout: PowerLayout) -> None:
        if found.names_devices:
            self._add_devices(table, row, found, layout)
            return
        cells = self.power.add_chains(row, layout)
        first_stage = min(found.power).stage
        if not any(cells[column].names for column in found.power if column.stage == first_stage):
            self._skip(table, row)

    def _skip(self, table: Table, row: Row) -> None:
        self.editor.notes.skip(row.number, ", ".join(filter(None, row.cells)), table.sheet)

    def _add_devices(self, table: Table, row: Row, found: Columns, layout: PowerLayout) -> None:
        identities = _texts(row, found, "guid") + _texts(row, found, "device")
        known = next(filter(self.editor.named, identities), None)
        if not identities or (not known and identities[0].casefold() in TOTALS):
            self._skip(table, row)
            return
        identity = known or identities[-1]
        if not known and found.power and self.editor.names.knows("power", identity):
            self.power.add_pdu(identity, row, layout)
            return
        devices = self.editor.find_devices(identity)
        if not devices:
            return
        values = self._values(table, row, found)
        ports = _texts(row, found, "port")
        if ports:
            parts = {kind: values.pop(kind, []) for kind in CABLE_KINDS}
            for index in self.editor.find_links(identity, tidy_port(ports[0]), None, None):
                for kind, listed in parts.items():
                    self.links[index][kind].update(listed)
        for device in devices:
            self._record(device, values)
        if found.power:
            self.power.add_devices(devices, identity, row, layout)

    def apply(self) -> None:
        self.editor.place = ""
        unknown_roles = set()
        for device, stated in self.devices.items():
            role, owner, pod, gpus = (
                next(iter(stated.pop(field, ())), None) for field in ATTRIBUTES
            )
            if role and not names.stated_role(role):
                unknown_roles.add(role)
            self.editor.change_device(
                device,
                self._needs(device, stated),
                role=names.stated_role(role or ""),
                owner=owner,
                pod=pod,
                gpus=int(gpus) if gpus else None,
            )
        for index, parts in self.links.items():
            needs: Needs = {}
            for kind, listed in parts.items():
                needs |= self.editor.in_series(kind, listed)
            self.editor.change_link(index, needs)
        self.power.apply()
        if unknown_roles:
            self.editor.notes.warnings.append(
                f"These roles say no tier or kind of host, and changed nothing: {some(unknown_roles)}."
            )

    def _values(self, table: Table, row: Row, found: Columns) -> Values:
        values: Values = defaultdict(list)
        for field, indexes in found.by_field.items():
            for index in indexes if field not in ("device", "guid", "port") else ():
                is_loop = field == "cooling" and "loop" in words(table.header[index])
                values[LOOP_KIND if is_loop else fields.kind_of(field, "column")] += self._read(
                    row, index, field
                )
        return values

    def _read(self, row: Row, index: int, field: str) -> list[str]:
        text = cell(row, index)
        if not text:
            return []
        if field in ATTRIBUTES:
            return [
                str(fields.count_of(text, field))
                if field == "gpus"
                else fields.name_of(text, field)
            ]
        if field == "cooling":
            supplies = supplies_in(row.cells[index])
            self.power.ignored.update(supplies.ignored)
            listed = list(supplies.names)
        else:
            listed = [text] if field in SINGLE_FIELDS else names_in(text)
        kind = self.editor.names.kind(field)
        real = [fields.name_of(name, field) for name in listed if not is_placeholder(name)]
        return [self.editor.names.name(kind, name) for name in real]

    def _record(self, device: str, values: Values) -> None:
        stated = self.devices.setdefault(device, {})
        for field, listed in values.items():
            self.editor.spend(1 + len(listed))
            known = stated.setdefault(field, [])
            if field not in SINGLE_FIELDS or not known:
                known += listed
            elif listed and listed[0].casefold() != known[0].casefold():
                self.editor.ambiguous(
                    f"{device} is given two values for {field}: {known[0]} and {listed[0]}"
                )

    def _needs(self, device: str, stated: Values) -> Needs:
        needs = {kind: tuple(sorted(set(listed))) for kind, listed in stated.items() if listed}
        for kind in CABLE_KINDS:
            needs |= self.editor.in_series(kind, needs.pop(kind, ()))
        loops = needs.pop(LOOP_KIND, ())
        if loops and "cooling" not in needs:
            needs["cooling"] = loops
        elif len(loops) > 1 and len(needs["cooling"]) > 1:
            self.editor.ambiguous(
                f"cannot tell which loop each CDU of {device} is on; give the loops under 'domains' in a fabric file"
            )
            needs |= self.editor.in_series("cooling", (*needs["cooling"], *loops))
        elif loops:
            needs[LOOP_KIND] = loops
            for loop in loops:
                self.editor.add_domain(Domain(LOOP_KIND, loop, {"cooling": (loop,)}))
        return needs


def _texts(row: Row, found: Columns, field: str) -> list[str]:
    return [text for index in found.by_field.get(field, ()) if (text := cell(row, index))]

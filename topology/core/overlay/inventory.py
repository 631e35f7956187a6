"""An inventory in CSV or xlsx: a row for each device or port, with its rack, power, firmware and owner."""

from collections import defaultdict
from collections.abc import Mapping

from fabricops.common.errors import InputError
from fabricops.common.tables import Row, Table, read_tables
from topology.core.formats import fields
from topology.core.formats.cable_plan.headings import FIELDS as CABLE_FIELDS
from topology.core.formats.cable_plan.rows import tidy_port
from topology.core.formats.columns import (
    ColumnMappingError,
    cell,
    chosen_columns,
    names_in,
    needed_kind,
    read_each_table,
    words,
)
from topology.core.formats.reading import Source
from topology.core.formats.series import in_series
from topology.core.inference import names
from topology.core.overlay.editor import Editor
from topology.core.wording import some

# The first field whose words a heading has, and which has no other words but qualifiers, takes the column.
HEADINGS = {
    "guid": {"guid"},
    "port": {"port", "interface", "端口"},
    "role": {"role", "function"},
    "rack": {"rack", "cabinet", "机柜"},
    "power": {"power", "pdu", "pdus", "feed", "feeds", "psu", "supply", "circuit"},
    "ups": {"ups"},
    "cooling": {"cooling", "cdu", "loop"},
    "firmware": {"firmware", "fw", "version", "software", "os", "nos", "platform"},
    "panel": {"panel", "patch"},
    "optic": {"optic", "optics", "transceiver", "serial"},
    "rail": {"rail"},
    "chassis": {"chassis"},
    "owner": {"owner", "team", "tenant"},
    "pod": {"pod", "su"},
    "gpus": {"gpus", "gpu", "count"},
    "device": {
        "device",
        "name",
        "hostname",
        "host",
        "node",
        "switch",
        "server",
        "devices",
        "hosts",
        "nodes",
        "设备",
        "名称",
    },
}
# These words name nothing on their own.
WEAK = {"serial", "count", "patch"}
QUALIFIERS = HEADINGS["device"] | {
    "id",
    "a",
    "b",
    "1",
    "2",
    "3",
    "4",
    "primary",
    "secondary",
    "redundant",
    "left",
    "right",
}
FIELDS = {field: field.capitalize() for field in ("device", *HEADINGS)} | {"guid": "GUID", "ups": "UPS", "gpus": "GPUs"}
SINGLE_KINDS = ("rack", "firmware", "rail", "chassis")
TOTALS = {"total", "totals", "subtotal", "grand total", "sum"}
CABLE_KINDS = ("panel", "optic")

Columns = dict[str, list[int]]


def apply_inventory(source: Source, editor: Editor) -> None:
    columns = {field: heading for field, heading in source.columns.items() if field not in CABLE_FIELDS}
    chosen = {heading.strip().casefold() for heading in columns.values() if not heading.strip().isdigit()}
    tables = read_tables(source.content, source.filename, lambda text: text.casefold() in chosen or _is_heading(text))
    inventory = _Inventory(editor)
    for table, found in read_each_table(tables, lambda table: _find_columns(table, columns), editor.notes):
        used = {index for indexes in found.values() for index in indexes}
        if unused := [text for index, text in enumerate(table.header) if text and index not in used]:
            editor.notes.warnings.append(
                f"Columns that were not used: {some(unused, 10)}. Head one 'needs KIND' to make it a domain."
            )
        for row in table.rows:
            try:
                inventory.add(table, row, found)
            except InputError as error:
                raise InputError(f"{table.place(row)}: {error}") from None
    if not (inventory.devices or inventory.links or editor.unmatched):
        raise InputError("no row names a device")
    inventory.apply()


def _is_heading(text: str) -> bool:
    """For finding the header: "rack1" and "pdu-2" are more likely values."""
    return bool(_field(text)) and not any(map(str.isdigit, text))


def _field(heading: str) -> str | None:
    found = words(heading)
    matches = (field for field, own in HEADINGS.items() if found & (own - WEAK) and found <= own | QUALIFIERS)
    return needed_kind(heading) or next(matches, None)


def _find_columns(table: Table, columns: Mapping[str, str]) -> Columns:
    chosen = chosen_columns(table, columns)
    found: Columns = {field: [index] for field, index in chosen.items()}
    for index, heading in enumerate(table.header):
        if index not in chosen.values() and (field := _field(heading)) and field not in chosen:
            found.setdefault(field, []).append(index)
    single = ("device", "port", "role", "owner", "pod", "gpus", *SINGLE_KINDS)
    wanted = [field for field in single if len(found.get(field, [])) > 1]
    guess = {field: indexes[0] for field, indexes in found.items()}
    if not found.keys() & {"device", "guid"}:
        raise ColumnMappingError("cannot tell which column names the devices", table, FIELDS, ["device"], guess)
    if wanted:
        raise ColumnMappingError(f"more than one column could hold the {wanted[0]}", table, FIELDS, wanted, guess)
    if found.keys() <= {"device", "guid", "port"}:
        raise ColumnMappingError("no column says anything about the devices", table, FIELDS, ["rack"], guess)
    return found


class _Inventory:
    """Gathers the rows first: a device may have a row for each power supply, and a cable one for each end."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.devices: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
        self.links: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def add(self, table: Table, row: Row, found: Columns) -> None:
        values = {field: [text for index in indexes if (text := cell(row, index))] for field, indexes in found.items()}
        identities, ports = values.pop("guid", []) + values.pop("device", []), values.pop("port", [])
        if not identities or (identities[0].casefold() in TOTALS and not self.editor.named(identities[0])):
            self.editor.notes.skip(row.number, ", ".join(filter(None, row.cells)), table.sheet)
            return
        identity = next(filter(self.editor.named, identities), identities[-1])
        if ports:
            parts = {kind: values.pop(kind, []) for kind in CABLE_KINDS}
            for index in self.editor.find_links(identity, tidy_port(ports[0]), None, None):
                for kind, texts in parts.items():
                    self.links[index][kind].update(name for text in texts for name in names_in(text))
        for device in self.editor.find_devices(identity):
            for field, texts in values.items():
                self._record(device, field, texts)

    def _record(self, device: str, field: str, texts: list[str]) -> None:
        self.editor.spend(1)
        known = self.devices[device][fields.kind_of(field, "column")]
        single = field in (*SINGLE_KINDS, "role", "owner", "pod", "gpus")
        for name in texts if single else [name for text in texts for name in names_in(text)]:
            known[fields.name_of(name, field)] = None
            if field == "gpus":
                fields.count_of(name, field)
        if single and len(known) > 1:
            raise InputError(f"{device} is given two values for {field}: {' and '.join(known)}")

    def apply(self) -> None:
        unknown_roles = set()
        for device, stated in self.devices.items():
            role, owner, pod, gpus = (
                next(iter(stated.pop(field, ())), None) for field in ("role", "owner", "pod", "gpus")
            )
            if role and not names.stated_role(role):
                unknown_roles.add(role)
            series = self._in_series({kind: set(stated.pop(kind, ())) for kind in CABLE_KINDS})
            self.editor.change_device(
                device,
                {kind: tuple(sorted(found)) for kind, found in stated.items() if found} | series,
                role=names.stated_role(role or ""),
                owner=owner,
                pod=pod,
                gpus=fields.count_of(gpus, "gpus") if gpus else None,
            )
        for index, parts in self.links.items():
            self.editor.change_link(index, self._in_series(parts))
        if unknown_roles:
            self.editor.notes.warnings.append(
                f"These roles say no tier or kind of host, and changed nothing: {some(unknown_roles)}."
            )

    def _in_series(self, parts: Mapping[str, set[str]]) -> dict[str, tuple[str, ...]]:
        needs: dict[str, tuple[str, ...]] = {}
        for kind, found in parts.items():
            stages, domains = in_series(kind, found)
            needs |= stages
            for domain in domains:
                self.editor.add_domain(domain)
        return needs

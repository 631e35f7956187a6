"""Which column of an inventory holds what."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from fabricops.common.tables import Table
from topology.core.formats.columns import (
    ColumnMappingError,
    cell,
    chosen_columns,
    needed_kind,
    words,
)
from topology.core.overlay import power_columns
from topology.core.overlay.power_columns import PowerColumn

DEVICE_WORDS = {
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
}
# The first field whose words a heading has, and which has no other words but qualifiers, takes the column.
HEADINGS = {
    "guid": {"guid"},
    "port": {"port", "interface", "端口"},
    "role": {"role", "function"},
    "rack": {"rack", "cabinet", "机柜"},
    "cooling": {"cooling", "cdu", "loop"},
    "firmware": {"firmware", "fw", "version", "software", "os", "nos", "platform"},
    "panel": {"panel", "patch"},
    "optic": {"optic", "optics", "transceiver", "serial"},
    "rail": {"rail"},
    "chassis": {"chassis"},
    "nvlink": {"nvlink", "clique", "domain"},
    "owner": {"owner", "team", "tenant"},
    "pod": {"pod", "su"},
    "gpus": {"gpus", "gpu", "count"},
    "device": DEVICE_WORDS | {"设备", "名称"},
}
# These words name nothing on their own.
WEAK = {"serial", "count", "patch", "domain"}
SIDES = {"a", "b", "1", "2", "3", "4", "primary", "secondary", "redundant", "left", "right"}
QUALIFIERS = HEADINGS["device"] | SIDES | {"id"}
LABELS = {field: field.capitalize() for field in ("device", *HEADINGS)} | {
    "guid": "GUID",
    "gpus": "GPUs",
    "nvlink": "NVLink domain",
}
FIELDS = LABELS | power_columns.LABELS
SINGLE_FIELDS = ("role", "owner", "pod", "gpus", "rack", "firmware", "rail", "chassis", "nvlink")
# A sheet with any other field is about devices, and has lost the column that names them.
OF_A_PDU = {"rack", "owner", "pod"}
# Such as rack1, PDU-2 and pdu-a.
LIKE_A_VALUE = re.compile(r"[^\s0-9][0-9]|\A[a-z]+-[a-z]\Z")
# Its capitals and digits would otherwise part it into words.
NVLINK = re.compile(r"nv ?link|nvl ?[0-9]*", re.IGNORECASE)
ROWS_SAMPLED = 200
# In a mapping: no column holds this field, whatever the headings say.
NO_COLUMN = "-"


class Columns(NamedTuple):
    by_field: dict[str, list[int]]
    power: list[PowerColumn]

    @property
    def names_devices(self) -> bool:
        """Otherwise the sheet says what is behind each PDU."""
        return bool(self.by_field.keys() & {"device", "guid"})

    def unclear(self, cause: str, table: Table, required: list[str]) -> ColumnMappingError:
        guess = {
            field: indexes[0] for field, indexes in self.by_field.items()
        } | power_columns.as_fields(self.power)
        return ColumnMappingError(cause, table, FIELDS, required, guess)


def is_heading(text: str) -> bool:
    """For finding the header."""
    return bool(_field(text) or _power_column(0, text)) and not LIKE_A_VALUE.search(text)


def columns_by_heading(table: Table, mapping: Mapping[str, str] = {}) -> Columns:
    """The chosen columns, and the others as their headings say."""
    chosen = chosen_columns(
        table, {field: text for field, text in mapping.items() if text != NO_COLUMN}
    )
    declined = {field for field, text in mapping.items() if text == NO_COLUMN}
    by_field = {
        field: [index] for field, index in chosen.items() if field not in power_columns.LABELS
    }
    power = power_columns.from_fields(chosen, table)
    settled = {*chosen, *declined, *(column.stage.field for column in power)}
    for index, heading in enumerate(table.header):
        if index in chosen.values():
            continue
        column, field = _power_column(index, heading), _field(heading)
        if column:
            power += [] if column.stage.field in settled else [column]
        elif field and field not in settled:
            by_field.setdefault(field, []).append(index)
    return Columns(by_field, power_columns.without_labels(power, table))


def find_columns(
    table: Table, mapping: Mapping[str, str], is_device: Callable[[str], bool]
) -> Columns:
    found = columns_by_heading(table)
    # Columns that were chosen for the devices' sheet are not meant for the PDUs' sheet beside it.
    if mapping and not (
        mapping.keys() & {"device", "guid"} and _is_pdu_sheet(table, found, is_device)
    ):
        found = columns_by_heading(table, mapping)
    if _is_pdu_sheet(table, found, is_device, were_chosen=bool(mapping)):
        return Columns({}, found.power)
    if not found.names_devices:
        raise found.unclear("cannot tell which column names the devices", table, ["device"])
    repeated = [
        field
        for field in ("device", "port", *SINGLE_FIELDS)
        if len(found.by_field.get(field, [])) > 1
    ]
    if repeated:
        raise found.unclear(f"more than one column could hold the {repeated[0]}", table, repeated)
    if found.by_field.keys() <= {"device", "guid", "port"} and not found.power:
        raise found.unclear("no column says anything about the devices", table, ["rack"])
    return found


def _is_pdu_sheet(
    table: Table, found: Columns, is_device: Callable[[str], bool], were_chosen: bool = False
) -> bool:
    if found.names_devices or len({column.stage for column in found.power}) < 2:
        return False
    has_a_header = any(map(is_heading, table.header))
    if not were_chosen and not (has_a_header and found.by_field.keys() <= OF_A_PDU):
        return False
    others = set(range(len(table.header))) - {column.position for column in found.power}
    return not any(
        is_device(cell(row, index)) for row in table.rows[:ROWS_SAMPLED] for index in others
    )


def _field(heading: str) -> str | None:
    found = words(NVLINK.sub(" nvlink ", heading))
    matches = (
        field
        for field, own in HEADINGS.items()
        if found & (own - WEAK) and found <= own | QUALIFIERS
    )
    return needed_kind(heading) or next(matches, None)


def _power_column(index: int, heading: str) -> PowerColumn | None:
    return power_columns.from_heading(index, heading, HEADINGS["device"] | {"id"})

"""Other names for devices and ports: typed, or read from a file of GUIDs and names. They are kept as an overlay."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from fabricops.common.errors import InputError
from fabricops.common.tables import Table, is_workbook, read_tables
from fabricops.common.text import decode_text
from topology.core import refs
from topology.core.formats.fields import name_of
from topology.core.formats.reading import naming_file
from topology.core.names import Resolver
from topology.core.spellings import as_typed_guid

MAX_BYTES = 32 * 2**20
# A GUID and a name, or a name and a GUID, with only spaces between them.
SPACED_PAIR = re.compile(r'\s*([^\s",;|]+)[ \t]+(?:"([^"]*)"|([^",;|#\t]+?))\s*(?:#.*)?')
NAME_HEADING = re.compile(
    r"(host|node|device|switch)?[ _-]?name|host|node|server|device|switch|alias", re.IGNORECASE
)


class Alias(NamedTuple):
    # A device or a port, in any spelling.
    of: str
    alias: str


def read_alias_file(content: bytes, filename: str) -> list[Alias]:
    """An OpenSM node-name map, or a table of GUIDs and host names."""
    with naming_file(filename):
        if len(content) > MAX_BYTES:
            raise InputError(f"it is over the limit of {MAX_BYTES // 2**20} MiB")
        spaced = [] if is_workbook(content) else _spaced_pairs(decode_text(content))
        aliases = spaced or [
            each for table in read_tables(content, filename, _is_heading) for each in _rows(table)
        ]
        if not aliases:
            raise InputError(
                'it has no line with a GUID and a name, such as 0x0002c90300200001 "leaf01"'
            )
        return aliases


def _spaced_pairs(text: str) -> list[Alias]:
    """None at all if it is a table of another kind. What stands above the first pair is a title."""
    pairs: list[Alias] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        match = SPACED_PAIR.fullmatch(line[:2000])
        first, second = (match[1], match[3] or match[2]) if match else ("", "")
        guid = as_typed_guid(first)
        if guid:
            pairs.append(Alias(guid, second.strip()))
        elif guid := as_typed_guid(second):
            pairs.append(Alias(guid, first))
        elif pairs:
            raise InputError(f"line {number} is not a GUID and a name: {line.strip()[:80]}")
    return pairs


def _is_heading(cell: str) -> int:
    """Without a header, the first row of data stands in for it."""
    return (
        2
        if as_typed_guid(cell)
        else int("guid" in cell.lower() or bool(NAME_HEADING.fullmatch(cell))) * 3
    )


def _rows(table: Table) -> Iterable[Alias]:
    named = [index for index, cell in enumerate(table.header) if NAME_HEADING.fullmatch(cell)]
    rows = [(table.place(row), row.cells) for row in table.rows]
    if any(map(as_typed_guid, table.header)):
        rows.insert(0, ("the first row", table.header))
    elif not named:
        raise InputError("no column is headed 'name' or 'host'")
    for place, cells in rows:
        guids = [guid for cell in cells if (guid := as_typed_guid(cell))]
        names = [
            cell
            for cell in ([cells[named[0]]] if named else cells)
            if cell and not as_typed_guid(cell)
        ]
        if not guids or len(names) != 1:
            raise InputError(
                f"{place} needs a GUID and one name. With more columns, head that of the names 'name'"
            )
        yield from (Alias(guid, names[0]) for guid in guids)


class AliasOverlay:
    """Gathers aliases into a partial fabric file."""

    def __init__(self, names: Resolver, aliases: Iterable[Alias]) -> None:
        self.names = names
        self.entries: dict[str, dict[str, Any]] = defaultdict(
            lambda: {"aliases": [], "port_aliases": {}}
        )
        self.unmatched: list[str] = []
        for of, alias in aliases:
            self._add(of.strip(), name_of(alias, "alias"))

    @property
    def content(self) -> bytes:
        devices = [
            {"name": name} | {key: value for key, value in entry.items() if value}
            for name, entry in self.entries.items()
        ]
        return json.dumps({"format": 1, "devices": devices}, indent=2).encode()

    def _add(self, of: str, alias: str) -> None:
        if as_typed_guid(of) and (device := self.names.device(of)):
            self._add_description(device, of, alias)
            return
        found = self.names.find(of)
        if len(found) != 1 or not (refs.is_device(found[0]) or refs.is_link(found[0])):
            self.unmatched.append(of)
        elif refs.is_device(found[0]):
            self._name_device(refs.name_of(found[0]), alias)
        else:
            owner, _, port = (refs.name_of(of) if refs.is_link(of) else of).rpartition(":")
            device = self.names.device(owner) or refs.port_of(found[0]).device
            self._name_port(
                device, self.names.links_at(device, port or refs.port_of(found[0]).name)[0], alias
            )

    def _add_description(self, device: str, guid: str, description: str) -> None:
        """An adapter's is its host's name and then its own, as in `gpu01 HCA-1`."""
        if self.names.fabric.devices_by_name[device].is_switch:
            self._name_device(device, description)
            return
        host, _, adapter = description.partition(" ")
        self._name_device(device, host)
        if adapter and (index := self.names.link_with_guid(guid)) is not None:
            self._name_port(device, index, adapter.strip().replace(" ", "-"))

    def _name_device(self, device: str, alias: str) -> None:
        meant = self.names.devices(alias)
        others = [name for name in meant if name != device and name.casefold() == alias.casefold()]
        if others:
            raise InputError(
                f"'{alias}' cannot be an alias of {device}: it is the name of {others[0]}."
            )
        if alias != device and alias not in self.entries[device]["aliases"]:
            self.entries[device]["aliases"].append(alias)

    def _name_port(self, device: str, index: int, alias: str) -> None:
        ports = self.names.ports(device)
        if ports.get(alias, index) != index:
            raise InputError(
                f"'{alias}' cannot be an alias of that port: {device} has another port of that name."
            )
        if alias not in ports:
            self.entries[device]["port_aliases"][alias] = next(
                port for port in ports if ports[port] == index
            )

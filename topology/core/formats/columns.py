"""Which column of a table holds what: by its heading, or as the user says."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from fabricops.common.errors import InputError
from fabricops.common.spreadsheet import original_text
from fabricops.common.tables import Row, Table
from topology.core.formats.fields import suggestion
from topology.core.formats.reading import Notes

T = TypeVar("T")

WORD = re.compile(
    r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|本端|对端|源|目的|目标|设备|端口|接口|机柜|速率|名称|[^\W0-9_A-Za-z]"
)
FILLER = {"side", "no", "num", "number", "the", "of", "号"}
BLANKS = {"-", "--", "–", "—", "n/a", "#n/a", "na", "none", "null", "tbd", "?"}


class ColumnMappingError(InputError):
    """The headings do not say enough. Ask which column holds each field, and read again with `columns`."""

    code = "columns-unclear"

    def __init__(
        self,
        cause: str,
        table: Table,
        fields: Mapping[str, str],
        required: Collection[str],
        found: Mapping[str, int],
    ) -> None:
        self.cause = cause
        self.headers = list(table.header)
        # Every field that can be mapped, with a label for it.
        self.fields = dict(fields)
        self.required = tuple(required)
        # Field to heading, as far as it could be told.
        self.guess = {
            field: table.header[index] for field, index in found.items() if field in fields
        }
        self.sample_rows = [row.cells[: len(table.header)] for row in table.rows[:5]]
        headings = ", ".join(repr(heading[:40]) for heading in table.header[:20])
        super().__init__(
            f"{cause}. The headings are {headings}. Say which holds {' and '.join(self.required)} "
            f"(--column FIELD=HEADING, or FIELD=NUMBER; the fields are {', '.join(fields)})"
        )


def words(heading: str) -> set[str]:
    """StartDevice, start_device and "Start device" have the same words; so has STARTDEVICE, for the usual ones."""
    spaced = re.sub(
        r"(?i)(device|port|hostname|switch|rack|bandwidth|gbps|mbps|kbps|gpus?|pdus?|psus?|guid)",
        lambda m: f" {m[0].lower()} ",
        heading[:200],
    )
    return {word.lower() for word in WORD.findall(spaced)} - FILLER


def chosen_columns(table: Table, columns: Mapping[str, str]) -> dict[str, int]:
    """The user's mapping, as indexes. A column is named by its heading or its number, from 1."""
    headings = [heading.casefold() for heading in table.header]
    chosen = {}
    for field, heading in columns.items():
        wanted = heading.strip().casefold()
        if not wanted:
            continue
        if re.fullmatch(r"[0-9]{1,3}", wanted) and 0 < int(wanted) <= len(headings):
            chosen[field] = int(wanted) - 1
        elif headings.count(wanted) > 1:
            raise InputError(
                f"more than one column is headed '{heading}'; give its number for {field}"
            )
        elif wanted in headings:
            chosen[field] = headings.index(wanted)
        else:
            raise InputError(f"no column is headed '{heading}'.{suggestion(heading, table.header)}")
    return chosen


def cell(row: Row, index: int | None) -> str:
    """With runs of spaces and line breaks as one space, and marks such as N/A as nothing."""
    if index is None:
        return ""
    text = " ".join(original_text(row.cells[index]).split())
    return "" if text.lower() in BLANKS else text


def names_in(text: str) -> list[str]:
    return [name for part in re.split(r"[;,|]| [/+&] ", text) if (name := part.strip())]


def needed_kind(heading: str) -> str | None:
    """A column headed "needs cooling" names domains of any kind."""
    match = re.fullmatch(r"(?i)needs[ _.:-]+(\S.*)", heading)
    return match[1].lower() if match else None


def read_each_table(
    tables: list[Table], find: Callable[[Table], T], notes: Notes
) -> list[tuple[Table, T]]:
    """The tables whose columns `find` can tell. A workbook's other sheets are left out, unless that is all of them."""
    usable, errors = [], []
    for table in tables:
        try:
            usable.append((table, find(table)))
        except InputError as error:
            errors.append((table, error))
    if not usable:
        raise max(errors, key=lambda failure: len(failure[0].rows))[1]
    notes.warnings += [
        f"The sheet '{table.sheet}' was left out: its columns are not understood."
        for table, _ in errors
    ]
    return usable

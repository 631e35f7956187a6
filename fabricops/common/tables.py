"""Tables from CSV and xlsx files, as people save them. Every cell is text."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from fabricops.common.errors import InputError
from fabricops.common.text import decode_text

MAX_BYTES = 128 * 2**20
MAX_UNZIPPED_BYTES = 256 * 2**20
MAX_ROWS = 1_048_576
MAX_COLUMNS = 256
# Empty ones too, which cost as much to read.
MAX_CELLS = 20_000_000
HEADER_WITHIN_ROWS = 30
# On a tie the earlier wins: a comma may be a decimal mark.
SEPARATORS = "\t;|,"


class Row(NamedTuple):
    number: int
    cells: list[str]


class Table(NamedTuple):
    """Rows are those below the header. None is empty, and none is shorter than the header."""

    sheet: str
    header: list[str]
    rows: list[Row]

    def place(self, row: Row) -> str:
        return f"sheet '{self.sheet}', row {row.number}" if self.sheet else f"line {row.number}"


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_tables(
    content: bytes, filename: str, is_heading: Callable[[str], int] | None = None
) -> list[Table]:
    """One table for a CSV file, or one for each visible sheet that has cells.

    The header is the early row whose cells `is_heading` scores highest; failing that, the first row that is about as
    full as the others. What stands above it is a title, and is left out.
    """
    if len(content) > MAX_BYTES:
        raise InputError(f"{filename} is over the limit of {MAX_BYTES // 2**20} MiB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{filename} is an old .xls or a password-protected workbook; save it as .xlsx or CSV"
        )
    sheets = (
        _sheets(content, filename)
        if is_workbook(content)
        else {"": _csv_rows(decode_text(content), filename)}
    )
    tables = [_table(sheet, rows, is_heading, filename) for sheet, rows in sheets.items() if rows]
    if not tables:
        raise InputError(f"{filename} is empty")
    return tables


def _table(
    sheet: str, rows: list[Row], is_heading: Callable[[str], int] | None, filename: str
) -> Table:
    early = [[cell for cell in row.cells if cell] for row in rows[:HEADER_WITHIN_ROWS]]
    known = [
        sum(map(is_heading, cells)) - sum(map(str.isdigit, cells)) if is_heading else 0
        for cells in early
    ]
    if max(known) > 1:
        start = known.index(max(known))
    else:
        fullest = max(map(len, early))
        start = next(index for index, cells in enumerate(early) if len(cells) > fullest / 2)
    header = rows[start].cells
    _check_cells(len(header) * len(rows), filename)
    # Pasted exports and printed pages repeat their header.
    body = [row for row in rows[start + 1 :] if row.cells != header]
    for row in body:
        row.cells.extend([""] * (len(header) - len(row.cells)))
    return Table(sheet, header, body)


def _check_cells(count: int, filename: str) -> None:
    if count > MAX_CELLS:
        raise InputError(f"{filename} is over the limit of {MAX_CELLS:,} cells")


def _filled(lines: Iterable[tuple[int, Iterable[str]]], filename: str) -> list[Row]:
    rows = []
    for number, line in lines:
        cells = [cell.strip() for cell in line]
        while cells and not cells[-1]:
            cells.pop()
        if number > MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise InputError(
                f"{filename}: row {number}: over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS} columns"
            )
        if cells:
            rows.append(Row(number, cells))
    return rows


def _csv_rows(text: str, filename: str) -> list[Row]:
    if "\0" in text:
        raise InputError(f"{filename} is not a text file")
    # Excel's own hint, "sep=;", is not a row.
    text = re.sub(r'\A"?sep=."?(?=[\r\n])', "", text)
    sample = list(islice(filter(str.strip, text[:65536].splitlines()), 100))
    separator = max(SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
    _check_cells(text.count(separator), filename)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    lines = ((reader.line_num, _without_open_quote(cells, text)) for cells in reader)
    try:
        return _filled(lines, filename)
    except csv.Error as error:
        raise InputError(f"{filename}: line {reader.line_num}: not valid CSV ({error})") from None


def _without_open_quote(cells: list[str], text: str) -> list[str]:
    """An unclosed quote would swallow every later row in silence."""
    if (
        cells
        and "\n" in cells[-1]
        and text.endswith(cells[-1][-200:])
        and not text.rstrip().endswith('"')
    ):
        raise csv.Error(f"the quote before {cells[-1][:30]!r} is never closed")
    return cells


def _regularity(lines: list[str], separator: str) -> int:
    """How many lines the separator splits, plus how many it splits alike."""
    widths = Counter(
        len(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines
    )
    del widths[1]
    return widths.total() + max(widths.values(), default=0)


def _sheets(content: bytes, filename: str) -> dict[str, list[Row]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_BYTES:
                raise InputError(
                    f"{filename} unzips to more than the limit of {MAX_UNZIPPED_BYTES // 2**20} MiB"
                )
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            seen: Counter[str] = Counter()
            return {
                sheet.title: _filled(_sheet_lines(sheet, seen, filename), filename)
                for sheet in visible
            }
    except InputError:
        raise
    except (
        Exception
    ) as error:  # A damaged workbook can raise nearly anything from zip, zlib, XML or openpyxl.
        raise InputError(
            f"{filename} is not an xlsx workbook, or is damaged or truncated ({error})"
        ) from None


def _sheet_lines(
    sheet: Any, seen: Counter[str], filename: str
) -> Iterator[tuple[int, Iterable[str]]]:
    # Some programs write wrong dimensions, which would cut rows off.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        # An empty row costs about as much as ten cells.
        seen["cells"] += len(cells) or 10
        _check_cells(seen["cells"], filename)
        beyond = any(cell.value is not None for cell in cells[MAX_COLUMNS:])
        yield number, map(_cell_text, cells if beyond else cells[:MAX_COLUMNS])


def _cell_text(cell: Any) -> str:
    """A number keeps the zeros that its format shows (3.10, 007), and loses no digits."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    whole, _, fraction = f"{value:.15g}".partition(".")
    shown = re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format or "")
    if shown:
        whole, fraction = whole.zfill(len(shown[1])), fraction.ljust(len(shown[2] or ""), "0")
    return f"{whole}.{fraction}" if fraction else whole

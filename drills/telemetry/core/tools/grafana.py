"""A panel's data, exported from Grafana as CSV: a column of times, and one for each series."""

import re

from drills.telemetry.core.numbers import MISSING, UnreadableNumberError, read_numbers
from drills.telemetry.core.times import UnreadableTimeError, iso_time
from drills.telemetry.core.tools.report import (
    MAX_MEASUREMENTS,
    Measurement,
    ToolReport,
    ToolTextError,
)
from fabricops.common.errors import InputError
from fabricops.common.tables import Row, Table, read_tables

SIGNATURE = re.compile(
    r'(?:^|[,;\t|]) *+"? *+time(?:stamp)? *+"? *+(?:[,;\t|]|$)', re.IGNORECASE | re.MULTILINE
)
TIME_HEADING = re.compile(r"time(?:stamp)?", re.IGNORECASE)
UNIT = re.compile(r"(?<=\d) ?([A-Za-z%µ][A-Za-z/%µ]{0,11})$")
# A smaller number is a spreadsheet's count of days, or no time at all.
EARLIEST_S = 1e9
LABEL = re.compile(r'(\w{1,40})="([^"]{0,200})"')


def read(text: str, report: ToolReport) -> None:
    table = _table(text)
    clock = next(
        index for index, heading in enumerate(table.header) if TIME_HEADING.fullmatch(heading)
    )
    rows = [row for row in table.rows if _is_sample(row, clock, table)]
    columns = [index for index, heading in enumerate(table.header) if heading and index != clock]
    for column in [column for column in columns if _is_text(rows, column)]:
        columns.remove(column)
        report.find(
            "column-skipped", "info", f"The column '{table.header[column][:100]}' holds no numbers."
        )
    if not rows or not columns:
        raise ToolTextError(
            "it has no samples; export the panel's data with its series joined by time"
        )
    if len(rows) * len(columns) > MAX_MEASUREMENTS:
        raise ToolTextError(f"over the limit of {MAX_MEASUREMENTS:,} measurements")
    units = [_unit(table, rows, column) for column in columns]
    try:
        times = report.read_times([row.cells[clock] for row in rows])
        # All cells together, so that one series settles what a comma means in another.
        values = read_numbers(
            [UNIT.sub("", row.cells[column]) for column in columns for row in rows]
        )
    except (UnreadableTimeError, UnreadableNumberError) as error:
        raise ToolTextError(f"{table.place(rows[error.index % len(rows)])}: {error}") from None
    if not EARLIEST_S <= min(times) <= max(times) < 1e11:
        raise ToolTextError(
            "a time is before 2001 or far ahead; in a spreadsheet, format the column as dates"
        )
    for position, column in enumerate(columns):
        series = values[position * len(rows) : (position + 1) * len(rows)]
        _measure(
            table.header[column], units[position], list(zip(times, series, strict=True)), report
        )
    report.summary = {
        "rows": len(rows),
        "series": len(columns),
        "first_time": iso_time(min(times)),
        "last_time": iso_time(max(times)),
        "missing_values": values.count(None),
    }
    report.find(
        "not-judged",
        "gap",
        "Numbers from a panel say nothing of health until a baseline judges them.",
    )


def _table(text: str) -> Table:
    try:
        table = read_tables(
            text.encode(), "the table", lambda cell: bool(TIME_HEADING.fullmatch(cell))
        )[0]
    except InputError as error:
        raise ToolTextError(str(error)) from None
    if not any(map(TIME_HEADING.fullmatch, table.header)):
        raise ToolTextError("its header has no column named Time")
    return table


def _is_sample(row: Row, clock: int, table: Table) -> bool:
    """Not a comment, a row of units or a total."""
    time = row.cells[clock]
    if row.cells[0].startswith("#") or not any(map(str.isdigit, time)):
        return False
    if len(row.cells) > len(table.header):
        raise ToolTextError(
            f"{table.place(row)}: more cells than headings; is a comma inside a number?"
        )
    return True


def _is_text(rows: list[Row], column: int) -> bool:
    words = [cell for row in rows if (cell := row.cells[column]).lower() not in MISSING]
    return bool(words) and not any(character.isdigit() for word in words for character in word)


def _unit(table: Table, rows: list[Row], column: int) -> str:
    units = {found[1]: row for row in rows if (found := UNIT.search(row.cells[column]))}
    if len(units) > 1:
        first, second, *_ = units
        raise ToolTextError(
            f"{table.place(units[second])}: '{table.header[column][:60]}' is in both {first} and {second}; "
            "export it again with Formatted data turned off"
        )
    return next(iter(units), "")


def _measure(
    heading: str, unit: str, samples: list[tuple[float, float | None]], report: ToolReport
) -> None:
    labels = dict(LABEL.findall(heading))
    host = next(
        (labels[name] for name in ("hostname", "Hostname", "node", "instance") if name in labels),
        "",
    )
    host, device = re.sub(r":\d+$", "", host), labels.get("device", "")
    metric = heading.partition("{")[0].strip() if host else ""
    for at, value in sorted(samples, key=lambda sample: sample[0]):
        # A panel may plot anything, negative numbers too, so no figure of it is impossible.
        if value is not None:
            report.keep(
                Measurement(metric or heading, unit, value, time=at, host=host, device=device)
            )
    if all(value is None for _, value in samples):
        report.find("series-empty", "gap", f"The series '{heading[:100]}' has no values.")

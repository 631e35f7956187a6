"""A trace file: a table of times and throughput."""

import re
from collections.abc import Sequence
from datetime import UTC, tzinfo
from itertools import takewhile

from drills.telemetry.core.numbers import UnreadableNumberError, is_number, read_numbers
from drills.telemetry.core.recovery import Marks, Thresholds, TracePoint, measure_normal
from drills.telemetry.core.times import UnreadableTimeError, read_times, show_time
from fabricops.common.errors import InputError
from fabricops.common.tables import Row, Table, read_tables

MAX_BYTES = 32 * 2**20
MAX_SAMPLES = 250_000
# One noisy sample does not widen a band by this factor.
WIDENED = 1.25
TIME_HEADING = re.compile(
    r"(time|timestamp|date|datetime|ts|t|at|epoch|seconds|elapsed)(?![a-z])", re.IGNORECASE
)
FOOTER = re.compile(r"(grand )?(total|sum|average|avg|mean|min|max|count)", re.IGNORECASE)
VALUE_HEADING = re.compile(
    r"(value|throughput|goodput|bandwidth|busbw|rate)(?![a-z])", re.IGNORECASE
)


def read_trace(
    content: bytes,
    filename: str,
    *,
    column: str = "",
    zone: tzinfo = UTC,
    near: float | None = None,
) -> list[TracePoint]:
    """The samples in order of time. An empty or NaN value is a missing sample, never a zero."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{filename} is over the limit of {MAX_BYTES // 2**20} MiB for a trace")
    tables = read_tables(
        content, filename, lambda cell: bool(TIME_HEADING.match(cell) or VALUE_HEADING.match(cell))
    )
    table = _with_header(max(tables, key=lambda table: len(table.rows)))
    time_columns, value_column = _columns(table, column, filename)
    rows = [row for row in table.rows if not _is_remark(row, time_columns, value_column)]
    if len(rows) > MAX_SAMPLES:
        raise InputError(f"{filename} has more than the limit of {MAX_SAMPLES:,} samples")
    for row in rows:
        if len(row.cells) > len(table.header):
            raise InputError(
                f"{filename}: {table.place(row)}: more cells than headings; is a comma inside a number?"
            )
    try:
        times = read_times(
            [" ".join(row.cells[index] for index in time_columns) for row in rows], zone, near
        )
        values = read_numbers([row.cells[value_column] for row in rows])
    except (UnreadableTimeError, UnreadableNumberError) as error:
        raise InputError(f"{filename}: {table.place(rows[error.index])}: {error}") from None
    by_time: dict[float, float] = {}
    for row, at, value in zip(rows, times, values, strict=True):
        if value is not None and by_time.setdefault(at, value) != value:
            raise InputError(
                f"{filename}: {table.place(row)}: a second value for {show_time(at)}. "
                "A trace has one series, and its times need their seconds."
            )
    if len(by_time) < 2:
        raise InputError(
            f"{filename} has fewer than two samples; a trace is a table of times and values"
        )
    return [TracePoint(at, by_time[at]) for at in sorted(by_time)]


def check_marks(samples: Sequence[TracePoint], marks: Marks, filename: str) -> None:
    if marks.repair_at <= marks.fault_at:
        raise InputError("The repair must come after the fault.")
    first, last = samples[0].at, samples[-1].at
    for event, at in (("fault", marks.fault_at), ("repair", marks.repair_at)):
        if not first < at <= last:
            raise InputError(
                f"{filename} runs from {show_time(first)} to {show_time(last)}, "
                f"but the {event} is at {show_time(at)}. Check the times and their zone."
            )


def check_clock(
    samples: Sequence[TracePoint], marks: Marks, thresholds: Thresholds, filename: str
) -> None:
    """With a clock that is behind, the fault would widen the baseline's band, and a bad recovery pass."""
    before = [sample for sample in samples if sample.at < marks.baseline_end]
    normal = measure_normal(before, thresholds)
    if normal is None:
        return
    early = measure_normal(before[: max(thresholds.min_samples, len(before) // 3)], thresholds)
    if early is None or early.flaw or normal.band <= WIDENED * early.band:
        return
    fallen = list(takewhile(lambda each: each.value < early.median - early.band, reversed(before)))
    if fallen:
        raise InputError(
            f"In {filename}, throughput falls at {show_time(fallen[-1].at)}, before the fault at "
            f"{show_time(marks.fault_at)}. If its clock is behind, give the times of the fault and "
            "the repair by that clock."
        )


def _with_header(table: Table) -> Table:
    """A file may begin with its first sample."""
    if len(table.header) == 2 and is_number(table.header[1]) and re.match(r"\d", table.header[0]):
        return Table(table.sheet, ["time", "value"], [Row(1, table.header), *table.rows])
    return table


def _is_remark(row: Row, time_columns: list[int], value_column: int) -> bool:
    """A comment, a row of units, or a footer such as a total."""
    time = row.cells[time_columns[0]]
    if time.startswith("#"):
        return True
    if not time:
        return not is_number(row.cells[value_column])
    return bool(FOOTER.match(time)) or not any(
        character.isdigit() for character in time + row.cells[value_column]
    )


def _columns(table: Table, wanted: str, filename: str) -> tuple[list[int], int]:
    header = [heading.lower() for heading in table.header]
    if "date" in header and "time" in header:
        time_columns = [header.index("date"), header.index("time")]
    else:
        named = [index for index, heading in enumerate(header) if TIME_HEADING.match(heading)]
        time_columns = named[:1] or [next(index for index, heading in enumerate(header) if heading)]
    others = [
        index for index, heading in enumerate(header) if heading and index not in time_columns
    ]
    if wanted:
        candidates = [index for index in others if header[index] == wanted.strip().lower()]
    else:
        numeric = [
            index for index in others if any(is_number(row.cells[index]) for row in table.rows)
        ]
        candidates = [index for index in others if VALUE_HEADING.match(header[index])] or numeric
    if len(candidates) == 1:
        return time_columns, candidates[0]
    if not candidates and not wanted:
        raise InputError(
            f"{filename} has no column of numbers; a trace is a table of times and values"
        )
    choices = ", ".join(f"'{table.header[index][:60]}'" for index in others[:10])
    raise InputError(f"{filename}: name the column that holds the throughput; there are {choices}")

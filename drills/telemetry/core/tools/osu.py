"""The OSU micro-benchmarks."""

import re
from dataclasses import dataclass, field

from drills.telemetry.core.tools.lines import NOT_A_NUMBER, figure, lines_of, quoted
from drills.telemetry.core.tools.report import ToolReport
from drills.telemetry.core.tools.transport import note_transport

SIGNATURE = re.compile(r"# OSU |# Size[ \t]++(?:Avg )?(?:Latency|Bandwidth|MB/s)")
TITLE = re.compile(r"# OSU (.{1,100}?)(?: Test)?(?: v(\d[\d.]*))?$")
HEADER = re.compile(r"# *(?:Size|Avg Latency)")
FAILURE = re.compile(r"DATA VALIDATION ERROR|\sFail$")
ENDING = re.compile(r"\.\d\d$|Pass$")
CHOSEN_SIZES = re.compile(
    r"osu_\w{1,30} [^\n]{0,200}?(?:-m|--message-size)[ =]?(?:\d{0,15}:)?(\d{0,15})"
)
VALUE = re.compile(rf"-?\d{{1,15}}\.\d{{2,9}}|{NOT_A_NUMBER.pattern}", re.IGNORECASE)
# Under this, a bandwidth of 0.00 may be only rounding.
LEAST_BYTES = 1024
POINT_TO_POINT = re.compile(r"MPI\S* (?:Latency|Bandwidth|Bi-Directional|Multi)")
MEGABYTES_TO_GBPS = 0.008


@dataclass
class OsuTable:
    title: str = "unnamed"
    header: str = ""
    rows: list[tuple[int | None, float]] = field(default_factory=list)

    @property
    def is_bandwidth(self) -> bool:
        return "MB/s" in self.header if self.header else "Bandwidth" in self.title

    def stops_early(self, chosen_last: int | None) -> bool:
        """OSU prints no footer. A sweep must end where -m says, or where the default does if it starts like it."""
        first, last = self.rows[0][0], self.rows[-1][0]
        if first is None or last is None:
            return False
        if chosen_last:
            return 2 * last <= chosen_last
        return first <= 4 and last < (4 * 2**20 if POINT_TO_POINT.match(self.title) else 2**20)


def read(text: str, report: ToolReport) -> None:
    tables = _tables(text, report)
    for table in tables:
        table.rows = [
            (size, value) for size, value in table.rows if _measure(table, size, value, report)
        ]
    values = [value for table in tables for _, value in table.rows]
    report.summary = {
        "rows": len(values),
        "first_value": values[0] if values else None,
        "last_value": values[-1] if values else None,
        "unit": "MB/s" if tables[0].is_bandwidth else "us",
        "tests": list(dict.fromkeys(table.title for table in tables)),
    }
    chosen_last = min((int(size) for size in CHOSEN_SIZES.findall(text) if size), default=None)
    report.context.message_sizes = sorted(
        {size for table in tables for size, _ in table.rows if size is not None}
    )
    failure = next((line for line in lines_of(text) if FAILURE.search(line)), "")
    if failure:
        report.find("run-failed", "error", f"The run failed: {quoted(failure)}.")
    elif not all(table.rows for table in tables):
        report.find("no-results", "gap", "A test has no results.")
    elif any(table.stops_early(chosen_last) for table in tables):
        message = "The sizes stop early. If -m chose them, put the command line above the output."
        report.find("run-cut-off", "gap", message)
    note_transport(text, report)


def _measure(table: OsuTable, size: int | None, value: float, report: ToolReport) -> bool:
    where = {"operation": table.title, "size_bytes": size}
    if not table.is_bandwidth:
        return report.measure_time("latency", value, **where)
    if value == 0 and (size or 0) >= LEAST_BYTES:
        report.find("no-traffic", "error", f"The bandwidth of {table.title} is zero.")
    return report.measure("bandwidth", "Gb/s", round(value * MEGABYTES_TO_GBPS, 9), **where)


def _tables(text: str, report: ToolReport) -> list[OsuTable]:
    tables: list[OsuTable] = []
    for line in lines_of(text):
        title = TITLE.match(line)
        if title:
            tables.append(OsuTable(title[1]))
            report.context.software_versions |= {"osu": title[2]} if title[2] else {}
        elif HEADER.match(line):
            if not tables or tables[-1].rows:
                tables.append(OsuTable(tables[-1].title if tables else "unnamed"))
            tables[-1].header = line
        elif tables and (row := _row(line.split(), tables[-1].header)):
            tables[-1].rows.append(row)
        elif tables and re.fullmatch(r"\d{1,15}(?:\s+[\d.]*)?", line):
            report.find("row-unreadable", "gap", f"A row is unfinished: {quoted(line)}.")
    return tables or [OsuTable()]


def _row(cells: list[str], header: str) -> tuple[int | None, float] | None:
    if header and "Size" not in header:  # A barrier has no message.
        return None if (value := figure(cells[0])) is None else (None, value)
    # Values have two decimals; one without them was cut short.
    if len(cells) > 1 and re.fullmatch(r"\d{1,15}", cells[0]) and VALUE.fullmatch(cells[1]):
        return int(cells[0]), float(cells[1])
    return None

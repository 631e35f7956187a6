"""perftest: ib_write_bw, ib_send_lat and their kin."""

import math
import re
from dataclasses import dataclass, field

from drills.telemetry.core.tools.lines import figure, lines_of, quoted
from drills.telemetry.core.tools.report import Measurement, ToolReport
from drills.telemetry.core.tools.transport import note_transport

TITLE = re.compile(r"(?:RDMA_)?(Write|Read|Send|Atomic)[\w ]{0,30}? (?:BW|Latency) Test")
FAILURE = re.compile(
    r"Couldn't (?:connect|read|allocate|create|get|listen|open)|Unable to (?:open|read|init|find|create|perform)"
    r"|Failed to (?:exchange|complete|modify|create|handshake)|Completion with error|Failed status \d+"
    r"|Did not detect devices|IB device \S+ not found|Port number \d+ state is"
)
SIGNATURE = re.compile(
    rf"#bytes[ \t]++#iterations|^[ \t]*+{TITLE.pattern}|Unable to init the socket connection|Did not detect devices"
    r"|Waiting for client to connect|Unable to find the Infiniband/RoCE device|Couldn't get context for the device",
    re.MULTILINE,
)
KNOWN = re.compile(
    r"WARNING: (?:BW peak won't be measured|CPU is not PCIe relaxed ordering|You should disable PCIe RO)"
    r"|Warning: (?:Large message requested and CQ moderation|It can lead to inaccurate results|measured timestamp freq)"
    r"|^Conflicting CPU frequency values"
)
ROW = re.compile(r"\d{1,15}\s+-?\d{1,20}(?:\s|$)")
COLUMN = re.compile(r"#\w+|tps average|(?:BW |[\d.]{2,5}% )?\w{1,20} ?\[[^\]]{1,12}\]")
SETTING = re.compile(r"(Device|Link type|Mtu|Number of qps|Connection type)\s*: (\S+)")
BANNER = re.compile(r"\*{20}|\* Waiting for client")
ADDRESS = re.compile(r"QPN \w+ PSN \w+")
# perftest's MB has always been 2^20 bytes, whichever label it carries.
TO_GBPS = {"Gb/sec": 1.0, "MB/sec": 2**20 * 8 / 1e9, "MiB/sec": 2**20 * 8 / 1e9}

# Two ports of 1,600 Gb/s, in both directions.
MOST_GBPS = 6400
# Under this, a bandwidth of 0.00 may be only rounding.
LEAST_BYTES = 1024
# Of the best result at the same size, in a run that reports again and again.
COLLAPSED_SHARE = 0.1

JSON_SIGNATURE = re.compile(r'\btest_info"?: *+\{|"(?:BW_average|t_typical)": ')
JSON_KNOWN = re.compile(r'^"?WARNING\d"?: "(?:CPU is not PCIe relaxed|You should disable PCIe RO)')
FIELD = re.compile(r'\b([A-Za-z][\w.]{0,40})"?: *+"?([^",{}\n]{0,100})')
SETTINGS = ("Device", "Link_type", "Mtu", "Number_of_qps", "Connection_type")
LATENCIES = {
    "t_typical": "t_typical[usec]",
    "t_avg": "t_avg[usec]",
    "percentile_99": "99% percentile[usec]",
}
FIGURES = ("BW_average", "MsgRate", *LATENCIES)


@dataclass
class PerftestTable:
    operation: str = "unnamed"
    settings: dict[str, str] = field(default_factory=dict)
    addresses: set[str] = field(default_factory=set)
    columns: list[str] = field(default_factory=list)
    rows: list[dict[str, float]] = field(default_factory=list)
    closed: bool = False


def read(text: str, report: ToolReport) -> None:
    failure = next((line for line in lines_of(text) if FAILURE.search(line)), "")
    report_tables(_once_each(_tables(text, report)), failure, report)
    *_, last = ["", *(line for line in lines_of(text) if line.strip("-"))]
    # Only a server's banner shows this. A run opens with a rule too, but some end with several.
    if BANNER.match(last):
        report.find("run-cut-off", "gap", "It ends where a run begins.")
    note_transport(text, report)


def report_tables(tables: list[PerftestTable], failure: str, report: ToolReport) -> None:
    for table in tables:
        report.context.settings |= {
            name: value for name, value in table.settings.items() if name != "Device"
        }
        before = len(report.measurements)
        for row in table.rows:
            _measure(table, row, report)
        _judge_traffic(
            [one for one in report.measurements[before:] if one.metric == "bandwidth"], report
        )
        if table.rows and "Device" in table.settings:
            report.cover(device=table.settings["Device"])
    rates = [one.value for one in report.measurements if one.metric == "bandwidth"]
    latencies = [one for one in report.measurements if one.metric == "latency"]
    if latencies or any("usec" in column for table in tables for column in table.columns):
        smallest = min(latencies, key=lambda one: one.size_bytes or 0, default=None)
        report.summary["typical_latency_us"] = smallest and smallest.value
    if rates or not report.summary:
        report.summary["peak_gbps"] = max(rates, default=None)
    report.summary |= {
        "rows": sum(len(table.rows) for table in tables),
        "bidirectional": any("bidirectional" in table.operation for table in tables),
        "failed": bool(failure),
        "complete": all(table.closed for table in tables),
    }
    report.context.message_sizes = sorted({one.size_bytes or 0 for one in report.measurements})
    if failure:
        report.find("run-failed", "error", f"The run failed: {quoted(failure)}.")
    elif not rates and not latencies:
        report.find("no-results", "gap", "The run has no results.")
    elif not report.summary["complete"]:
        report.find(
            "run-cut-off", "gap", "A table has no closing rule: the run was stopped or cut off."
        )


def operation_of(title: str) -> str:
    found = TITLE.match(title)
    if not found:
        return "unnamed"
    operation = found[1].lower()
    return f"{operation} bidirectional" if "Bidirectional" in title else operation


def _judge_traffic(rates: list[Measurement], report: ToolReport) -> None:
    """Each run by itself: in a loop over adapters, the others may be well."""
    best: dict[int | None, float] = {}
    for one in rates:
        on, earlier = f" on {one.device}" if one.device else "", best.get(one.size_bytes, 0)
        if not one.value and ((one.size_bytes or 0) >= LEAST_BYTES or one is rates[-1]):
            report.find("no-traffic", "error", f"The bandwidth{on} is zero.", device=one.device)
        elif one.value < earlier * COLLAPSED_SHARE:
            report.find(
                "no-traffic",
                "error",
                f"The bandwidth{on} fell to under a tenth.",
                device=one.device,
            )
        best[one.size_bytes] = max(earlier, one.value)


def _tables(text: str, report: ToolReport) -> list[PerftestTable]:
    tables: list[PerftestTable] = []
    for line in lines_of(text):
        title, header = TITLE.match(line), line.startswith("#bytes")
        if title or not tables or (header and tables[-1].columns):
            tables.append(PerftestTable())
        table = tables[-1]
        if title:
            table.operation = operation_of(line)
        elif header:
            table.columns = COLUMN.findall(line)
        elif line.startswith("-----"):
            table.closed = bool(table.rows)
        elif table.columns and line[0].isdigit():
            values = [value for cell in line.split() if (value := figure(cell)) is not None]
            if len(values) >= len(table.columns) and ROW.match(line):
                table.rows.append(dict(zip(table.columns, values, strict=False)))
                table.closed = False
            elif ROW.match(line) and not table.closed:
                report.find(
                    "row-unreadable", "gap", f"A row is unfinished or garbled: {quoted(line)}."
                )
        else:
            table.settings |= dict(SETTING.findall(line))
            table.addresses |= set(ADDRESS.findall(line))
    return [table for table in tables if table.columns or table.operation != "unnamed"] or [
        PerftestTable()
    ]


def _once_each(tables: list[PerftestTable]) -> list[PerftestTable]:
    """The client and the server both print the result of one connection."""
    kept: dict[object, PerftestTable] = {}
    for position, table in enumerate(tables):
        connection = frozenset(table.addresses) or position
        kept[connection] = max(
            kept.get(connection, table), table, key=lambda one: (len(one.rows), one.closed)
        )
    return list(kept.values())


def _measure(table: PerftestTable, row: dict[str, float], report: ToolReport) -> None:
    size_bytes = int(row.get("#bytes", 0))
    where = {
        "operation": table.operation,
        "size_bytes": size_bytes,
        "device": table.settings.get("Device", ""),
    }
    for unit, factor in TO_GBPS.items():
        average = row.get(f"BW average[{unit}]")
        if average is not None and average * factor > MOST_GBPS:
            report.refuse("bandwidth", unit, average)
        elif average is not None:
            report.measure("bandwidth", "Gb/s", round(average * factor, 6), **where)
    report.measure_time("latency", row.get("t_typical[usec]", row.get("t_avg[usec]")), **where)
    report.measure_time("latency_p99", row.get("99% percentile[usec]"), **where)


# perftest's --out_json. Older versions quote no names and leave commas over, so it is not read as
# JSON.


def read_json(text: str, report: ToolReport) -> None:
    tables = [PerftestTable()]
    results: list[tuple[PerftestTable, dict[str, float]]] = []
    for name, value in FIELD.findall(text):
        if name == "test_info" and (tables[-1].settings or results):
            tables.append(PerftestTable())
        elif name == "test" and TITLE.match(title := value.replace("_", " ").replace("RDMA ", "")):
            tables[-1].operation = operation_of(title)
        elif name in SETTINGS:
            # As the printed table has them, so that one baseline serves both.
            tables[-1].settings[name.replace("_", " ")] = (
                f"{value}[B]" if name == "Mtu" else value.strip()
            )
        elif name == "MsgSize" and value.isdecimal():
            results.append((tables[-1], {"#bytes": float(value)}))
        elif name in FIGURES and results and (amount := figure(value.strip())) is not None:
            results[-1][1][name] = amount
    for table, result in results:
        table.rows.append(_row(result, report))
    for table in tables:
        table.closed = bool(table.rows) and text.count("{") == text.count("}")
    report_tables(tables, "", report)


def _row(result: dict[str, float], report: ToolReport) -> dict[str, float]:
    row = {"#bytes": result["#bytes"]} | {
        column: result[name] for name, column in LATENCIES.items() if name in result
    }
    if "BW_average" not in result:
        return row
    average = result["BW_average"]
    # The file names no unit, but its messages a second and their size settle it.
    gbps = result.get("MsgRate", math.nan) * result["#bytes"] * 8 / 1000
    for unit, factor in TO_GBPS.items():
        if average <= 0 or math.isclose(
            average * factor, gbps, rel_tol=0.02, abs_tol=0.005 * factor
        ):
            return row | {f"BW average[{unit}]": average}
    report.find(
        "unit-unknown",
        "gap",
        f"The bandwidth {average:g} has no unit, and the message rate does not settle it.",
    )
    return row

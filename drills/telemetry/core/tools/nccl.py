"""nccl-tests and rccl-tests, as they print to the terminal."""

import re

from drills.telemetry.core.tools.lines import figure, lines_of, number, quoted
from drills.telemetry.core.tools.messages import JOB_FAILED
from drills.telemetry.core.tools.nccl_runs import NcclRow, NcclRun, Timing, report_runs
from drills.telemetry.core.tools.report import ToolReport
from drills.telemetry.core.tools.transport import note_transport

ROW_START = (
    r"\d{1,15}[ \t]++\d{1,15}[ \t]++(?:u?int\d+|half|float|double|bfloat16|bf16|fp?8\w{0,8})\b"
)
SIGNATURE = re.compile(
    rf"nThread \d+ nGpus|algbw[ \t]++busbw|Collective test starting|Test (?:NCCL|CUDA|HIP) failure|^[ \t]*+{ROW_START}",
    re.MULTILINE,
)
ROW = re.compile(ROW_START)
# What opens a run, in the order in which it is printed.
OPENINGS = [
    re.compile(r"# *[nr]ccl-tests version"),
    re.compile(r"# *Collective test starting: *(\w+)"),
    re.compile(r"#? *nThread \d"),
    re.compile(r"#?\s*size\s+count\s"),
]
RANK = re.compile(
    r"#\s*Rank +(\d{1,7}) .{0,40}?\bon +(\S+) +device(?: +\d+ \[[^\]]{1,20}\] (.{1,60}))?"
)
DEBUG = re.compile(r"(?:\[\d{4}-[\d :.-]{10,30}\] )?[A-Za-z][\w.-]{0,80}+:\d+:\d+ \[\d+\] .*")
FAILURE = re.compile(
    rf"Test (?:NCCL |CUDA |HIP )?failure|Test timeout|Avg bus bandwidth.{{0,40}}FAILED|{JOB_FAILED.pattern}"
)
KNOWN = re.compile(r"busbw +error|^# Errors with asterisks|Out of bounds values *: *\d+ +FAILED")
ENDING = re.compile(r"Collective test concluded: \w+_perf$|Destroy COMPLETE$")
FAILED_HOST = re.compile(r"(?:\.\. )?([\w.-]+)(?: pid \d+)?: Test ")
OUT_OF_BOUNDS = re.compile(r"Out of bounds values *: *(?:[1-9]|\d+ +FAILED)")
VERSIONS = {
    "nccl": re.compile(r"[NR]CCL version[ :]{1,4}(\d+\.\d+\.\d+)"),
    "nccl-tests": re.compile(r"ccl-tests:? [Vv]ersion (\S{1,40})"),
    "aws-ofi-nccl": re.compile(r"aws-ofi-nccl (\d[\w.-]{0,30})"),
}
LIBRARY = re.compile(r"nccl-library=(\d)(\d\d)(\d\d)")
TIMINGS = ["time", "algbw", "busbw", "error"] * 2


class Log:
    def __init__(self) -> None:
        self.runs = [NcclRun()]
        self.stage = -1
        self.header: list[str] = []
        self.begun: list[str] = []  # a row that a debug line interrupted

    def take(self, line: str) -> None:
        run = self.runs[-1]
        if FAILURE.search(line) and not run.failure:
            run.failure = quoted(line)
            run.failed_host = found[1] if (found := FAILED_HOST.match(line)) else ""
        if "NCCL " in line:
            line = DEBUG.sub("", line)
        if ROW.match(line):
            self._enter(len(OPENINGS))
            self.drop_begun()
            self._add_cells(line.split())
        elif self.begun and line and number(line.split()[0]) is not None:
            self._add_cells(self.begun + line.split())
        elif found := RANK.match(line):
            run.hosts[int(found[1])] = found[2]
            run.gpus |= {found[3]} if found[3] else set()
        elif OUT_OF_BOUNDS.search(line):
            run.wrong_values = True
        elif "Avg bus bandwidth" in line:
            run.finished = True
        else:
            self._open(line)

    def drop_begun(self) -> None:
        self.runs[-1].broken_rows += bool(self.begun)
        self.begun = []

    def _enter(self, stage: int) -> None:
        if self.runs[-1].finished or stage <= min(self.stage, len(OPENINGS) - 1):
            self.drop_begun()
            self.runs.append(NcclRun())
            self.header = []
        self.stage = stage

    def _open(self, line: str) -> None:
        for stage, opening in enumerate(OPENINGS):
            found = opening.match(line)
            if found:
                self._enter(stage)
                if found.groups():
                    self.runs[-1].collective = found[1]
                if "busbw" in line:
                    # With -C 1 the time is the CPU's.
                    names = line.lstrip("#").replace("cputime", "time").split()
                    self.header = [name for name in names if name != "timestamp"]

    def _add_cells(self, cells: list[str]) -> None:
        header = self.header or _header_for(cells)
        # Some versions leave the cell empty where a collective reduces nothing.
        if "redop" in header and len(cells) > 3 and number(cells[3]) is not None:
            header = [name for name in header if name != "redop"]
        self.begun = cells if len(cells) < len(header) else []
        if self.begun:
            return
        columns: dict[str, list[str]] = {}
        for name, cell in zip(header, cells, strict=False):
            columns.setdefault(name, []).append(cell)
        run = self.runs[-1]
        triples = zip(*(columns.get(name, []) for name in ("time", "algbw", "busbw")), strict=False)
        timings = [Timing(*map(figure, triple)) for triple in triples]
        if any(timing.busbw is not None for timing in timings):
            run.rows.append(NcclRow(int(cells[0]), timings))
        else:
            run.broken_rows += 1
        # The older `error` column holds rounding error, which is too large only where it has an asterisk.
        run.wrong_values |= any(map(number, columns.get("#wrong", []))) or "*" in "".join(
            columns.get("error", [])
        )


def _header_for(cells: list[str]) -> list[str]:
    """For rows that were pasted without their header. A root is a whole number; a short time is not."""
    numbers = [cell for cell in cells[3:] if cell == "N/A" or number(cell.rstrip("*")) is not None]
    has_root = len(numbers) > len(TIMINGS) or (numbers and numbers[0] in ("-1", "0"))
    return ["size", "count", "type", "redop", *(["root"] if has_root else []), *TIMINGS]


def read(text: str, report: ToolReport) -> None:
    log = Log()
    for line in lines_of(text):
        log.take(line)
    log.drop_begun()
    report_runs(log.runs, report)
    versions = report.context.software_versions
    found = LIBRARY.search(text)
    if found:
        versions["nccl"] = ".".join(str(int(part)) for part in found.groups())
    versions |= {
        name: found[1] for name, pattern in VERSIONS.items() if (found := pattern.search(text))
    }
    note_transport(text, report)

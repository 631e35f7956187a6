"""What reading a tool's output gives, for one host or several."""

import math
import re
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from drills.telemetry.core.times import find_zone, read_times

MAX_MEASUREMENTS = 1_000_000
MAX_FINDINGS = 2000
SEVERITIES = ("error", "gap", "warning", "info")
ABOVE_ZERO = 1e-9
# The least and the most that can be true, by unit. The ceilings are several times what today's hardware does.
POSSIBLE = {
    "Gb/s": (0, 50_000),
    "GB/s": (0, 6_000),
    "us": (0, math.inf),
    "s": (ABOVE_ZERO, math.inf),
    "%": (0, 100),
    "errors/bit": (0, 1),
    "°C": (-60, 200),
    "dBm": (-100, 20),
}
HAS_ZONE = re.compile(r"(?:Z|UTC|GMT|[+-]\d\d:?\d\d|^[\d.,]+)$")

Health = Literal["healthy", "sick", "unknown"]
# An error makes the output sick. A gap, something that should be there and is not, makes it unknown.
Severity = Literal["error", "gap", "warning", "info"]

MOST_NAMED = 12

ADDED = {
    *(
        "ports",
        "active_ports",
        "infiniband_ports",
        "ethernet_ports",
        "links",
        "counters",
        "rows",
        "cables",
    ),
    *(
        "nodes_checked",
        "ports_checked",
        "ports_with_errors",
        "saturated_counters",
        "ports_with_bit_error_rates",
    ),
    *("errors", "warnings"),
}
HIGHEST = {"peak_gbps", "typical_latency_us", "failed", "bidirectional"}
LOWEST = {"complete", "has_rdma_transport", "uses_rdma"}


class ToolTextError(Exception):
    """The place and the cause. The caller adds the file's name."""


class Finding(Struct, frozen=True):
    code: str
    severity: Severity
    message: str
    host: str = ""
    device: str = ""
    port: str = ""
    guid: str = ""


class Measurement(Struct, frozen=True, omit_defaults=True):
    metric: str
    unit: str
    value: float
    operation: str = ""  # all_reduce, write, "write bidirectional"...: never pool two of them
    size_bytes: int | None = None
    host: str = ""
    device: str = ""  # the adapter, which stands for its rail: mlx5_0
    port: str = ""
    peer: str = ""
    guid: str = ""  # 0x and sixteen digits
    time: float | None = None  # seconds since 1970


class Context(Struct):
    """What must be alike for two results to be compared. Empty where the output does not say."""

    node_count: int | None = None
    rank_placement: dict[str, int] = {}  # ranks on each host
    message_sizes: list[int] = []
    software_versions: dict[str, str] = {}
    settings: dict[str, str] = {}


class CoveredPort(Struct, frozen=True, omit_defaults=True):
    host: str = ""
    device: str = ""
    port: str = ""
    guid: str = ""

    def __str__(self) -> str:
        node = f"{self.host} {self.device}".strip() or self.guid
        return " port ".join(filter(None, (node, self.port))) or "one that it does not name"


class OutputCoverage(Struct):
    """What the output saw. Its health says nothing of anything else."""

    hosts: list[str] = []
    ports: list[CoveredPort] = []
    # Read and found clean by a tool that lists only the others.
    unnamed_ports: int = 0
    counters: list[str] = []
    first_time: float | None = None
    last_time: float | None = None
    # Its times name no zone, and were read in the report's.
    is_zone_assumed: bool = False


class ToolReport(Struct):
    format: str = ""
    summary: dict[str, Any] = {}
    findings: list[Finding] = []
    health: Health = "unknown"
    measurements: list[Measurement] = []
    context: Context = field(default_factory=Context)
    coverage: OutputCoverage = field(default_factory=OutputCoverage)
    time_zone: str = "UTC"
    text: str = ""  # the content, without secrets: safe to store and to read again

    def find(self, code: str, severity: Severity, message: str, **place: str) -> None:
        self.findings.append(Finding(code, severity, message, **place))

    def cover(self, **place: str) -> None:
        self.coverage.ports.append(CoveredPort(**place))

    def measure(self, metric: str, unit: str, value: float | None, **where: Any) -> bool:
        """Returns whether it was kept. An absent value is left out, never stored as zero. So is an impossible one."""
        if value is None:
            return False
        if not is_possible(value, unit):
            self.refuse(metric, unit, value)
            return False
        self.keep(Measurement(metric, unit, float(value), **where))
        return True

    def measure_time(self, metric: str, value_us: float | None, **where: Any) -> bool:
        """Nothing is sent in no time."""
        if value_us == 0:
            self.refuse(metric, "us", 0)
        return value_us != 0 and self.measure(metric, "us", value_us, **where)

    def refuse(self, metric: str, unit: str, value: float) -> None:
        self.find(
            "impossible-figure",
            "gap",
            f"{metric} cannot be {value:g} ({unit}), so that figure is left out.",
        )

    def keep(self, measurement: Measurement) -> None:
        if len(self.measurements) >= MAX_MEASUREMENTS:
            raise ToolTextError(f"over the limit of {MAX_MEASUREMENTS:,} measurements")
        self.measurements.append(measurement)

    def read_times(self, texts: Sequence[str]) -> list[float]:
        """As seconds since 1970, which the coverage then spans. Raises UnreadableTimeError."""
        times = read_times(texts, find_zone(self.time_zone))
        covered = self.coverage
        covered.is_zone_assumed |= not all(HAS_ZONE.search(text.strip()) for text in texts)
        known = [
            *times,
            *(time for time in (covered.first_time, covered.last_time) if time is not None),
        ]
        covered.first_time, covered.last_time = min(known, default=None), max(known, default=None)
        return times

    def conclude(self) -> None:
        """Put the worst findings first, and give the health that follows from them."""
        ordered = sorted(
            dict.fromkeys(self.findings), key=lambda finding: SEVERITIES.index(finding.severity)
        )
        self.findings = ordered[:MAX_FINDINGS]
        if len(ordered) > MAX_FINDINGS:
            self.find(
                "more-findings",
                "info",
                f"{len(ordered) - MAX_FINDINGS:,} more findings are not listed.",
            )
        worst = ordered[0].severity if ordered else "info"
        if worst == "error":
            self.health = "sick"
        elif worst == "gap":
            self.health = "unknown"
        else:
            self.health = "healthy"


def is_possible(value: float, unit: str) -> bool:
    least, most = POSSIBLE.get(unit, (0, math.inf))
    return math.isfinite(value) and least <= value <= most


# What an output covered, in words.


def facts_of_coverage(report: ToolReport, zone: tzinfo) -> list[tuple[str, str]]:
    """`zone` is the one to show times in."""
    covered = report.coverage
    ports = [str(port) for port in covered.ports]
    unnamed = (
        [f"{covered.unnamed_ports:,} without errors, which it does not name"]
        if covered.unnamed_ports
        else []
    )
    facts = {
        "hosts": _listed(covered.hosts),
        "ports": "; and ".join(filter(None, [_listed(ports), *unnamed])),
        "counters": _listed(covered.counters),
        "times": _span(report, zone),
    }
    return [(name, value) for name, value in facts.items() if value]


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + rest


def _span(report: ToolReport, zone: tzinfo) -> str:
    covered = report.coverage
    times = dict.fromkeys(
        time for time in (covered.first_time, covered.last_time) if time is not None
    )
    span = " to ".join(
        f"{datetime.fromtimestamp(time, zone):%Y-%m-%d %H:%M:%S %Z}" for time in times
    )
    return (
        f"{span} (they name no zone, and were read in {report.time_zone})"
        if covered.is_zone_assumed
        else span
    )


# One report from those of several hosts that each ran the tool.


def merge_hosts(parts: dict[str, ToolReport], report: ToolReport) -> None:
    if sum(len(part.measurements) for part in parts.values()) > MAX_MEASUREMENTS:
        raise ToolTextError(f"over the limit of {MAX_MEASUREMENTS:,} measurements")
    for host, part in parts.items():
        _add(host, part, report)
    names = dict.fromkeys(name for part in parts.values() for name in part.summary)
    report.summary = {
        name: _merged(name, [part.summary.get(name) for part in parts.values()]) for name in names
    }


def _add(host: str, part: ToolReport, report: ToolReport) -> None:
    for finding in part.findings:
        is_ours = host and not finding.host
        report.findings.append(
            replace(finding, host=host, message=f"{host}: {finding.message}")
            if is_ours
            else finding
        )
    report.measurements += [replace(one, host=one.host or host) for one in part.measurements]
    report.coverage.ports += [replace(port, host=port.host or host) for port in part.coverage.ports]
    report.coverage.counters += part.coverage.counters
    report.coverage.unnamed_ports = max(report.coverage.unnamed_ports, part.coverage.unnamed_ports)
    report.context.message_sizes = sorted(
        {*report.context.message_sizes, *part.context.message_sizes}
    )
    _gather(report.context.software_versions, part.context.software_versions)
    _gather(report.context.settings, part.context.settings)


def _gather(ours: dict[str, str], theirs: dict[str, str]) -> None:
    for name, value in theirs.items():
        ours[name] = ", ".join(sorted({*ours.get(name, value).split(", "), *value.split(", ")}))


def _merged(name: str, values: list[Any]) -> Any:
    """Unknown where the hosts differ and no rule combines them."""
    given = [value for value in values if value is not None]
    if not given:
        return None
    if name in ADDED:
        return sum(given)
    if name in HIGHEST:
        return max(given)
    if name in LOWEST:
        return min(given)
    return given[0] if all(value == given[0] for value in given) else None

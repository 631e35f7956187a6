"""The runs of nccl-tests or rccl-tests, however they were printed, and what they come to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from drills.telemetry.core.tools.report import ToolReport, is_possible

# Under these, a bus bandwidth of 0.00 is only rounding.
LEAST_ALGBW, LEAST_BYTES = 0.05, 2**20


class Timing(NamedTuple):
    time_us: float | None
    algbw: float | None
    busbw: float | None


class NcclRow(NamedTuple):
    size_bytes: int
    placements: list[Timing]  # out of place first


@dataclass
class NcclRun:
    collective: str = ""
    hosts: dict[int, str] = field(default_factory=dict)  # by rank
    gpus: set[str] = field(default_factory=set)
    rows: list[NcclRow] = field(default_factory=list)
    failure: str = ""
    failed_host: str = ""
    wrong_values: bool = False
    finished: bool = False
    broken_rows: int = 0

    @property
    def operation(self) -> str:
        if self.collective:
            return self.collective.removesuffix("_perf")
        # Older versions do not name it. Only an all-reduce has a bus bandwidth above its algorithm bandwidth.
        last = self.rows[-1].placements[0] if self.rows else None
        return (
            "all_reduce"
            if last and last.algbw and (last.busbw or 0) > 1.2 * last.algbw
            else "unnamed"
        )

    @property
    def peak_busbw(self) -> float | None:
        rates = (timing.busbw for row in self.rows for timing in row.placements)
        return max((rate for rate in rates if rate is not None), default=None)


def report_runs(runs: list[NcclRun], report: ToolReport) -> None:
    for run in runs:
        run.rows = [row for row in run.rows if _is_possible(row, report)]
    peaks = [peak for run in runs if (peak := run.peak_busbw) is not None]
    report.summary = {
        "runs": len(runs),
        "rows": sum(len(run.rows) for run in runs),
        "peak_busbw_gb_per_s": max(peaks, default=None),
        "failed": any(run.failure or run.wrong_values for run in runs),
        "complete": all(run.finished for run in runs),
        "collectives": list(dict.fromkeys(run.operation for run in runs)),
    }
    gpus = sorted({gpu for run in runs for gpu in run.gpus})
    if gpus:
        report.summary["gpus"] = gpus
    placement = Counter(max((run.hosts for run in runs), key=len).values())
    report.context.rank_placement = dict(placement)
    report.context.node_count = len(placement) or None
    report.context.message_sizes = sorted({row.size_bytes for run in runs for row in run.rows})
    if len(placement) == 1:
        report.find(
            "single-node",
            "info",
            "All ranks are on one host: this measures NVLink or PCIe, not the fabric.",
        )
    for position, run in enumerate(runs, 1):
        _judge(run, f"Run {position}" if len(runs) > 1 else "The run", report)
        _measure(run, report)


def _is_possible(row: NcclRow, report: ToolReport) -> bool:
    # A row of no bytes measures nothing, and may divide zero by zero.
    if not row.size_bytes:
        row.placements[:] = [Timing(None, None, 0) for _ in row.placements]
    for timing in row.placements:
        if timing.busbw is not None and not is_possible(timing.busbw, "GB/s"):
            report.refuse("busbw", "GB/s", timing.busbw)
            return False
        if (
            timing.time_us is not None
            and timing.busbw
            and not (timing.time_us and is_possible(timing.time_us, "us"))
        ):
            report.refuse("collective_time", "us", timing.time_us)
            return False
    return True


def _judge_traffic(run: NcclRun, name: str, report: ToolReport) -> None:
    idle = [
        (row.size_bytes, timing.algbw or 0)
        for row in run.rows
        for timing in row.placements
        if timing.busbw == 0
    ]
    if not run.peak_busbw and (
        len(run.hosts) == 1 or any(algbw >= LEAST_ALGBW for _, algbw in idle)
    ):
        message = f"{name} had one rank, so it sent nothing. Was nccl-tests built without MPI=1?"
        report.find("no-peers", "gap", message)
    elif any(size_bytes >= LEAST_BYTES for size_bytes, _ in idle):
        report.find("no-traffic", "error", f"{name} has a bus bandwidth of zero.")


def _judge(run: NcclRun, name: str, report: ToolReport) -> None:
    if run.failure:
        report.find("run-failed", "error", f"{name} failed: {run.failure}.", host=run.failed_host)
    if run.wrong_values:
        report.find("wrong-values", "error", f"{name} delivered wrong values.")
    if not run.failure and not run.finished:
        report.find(
            "run-cut-off",
            "gap",
            f"{name} has no footer: it was cut off, or only part of it is here.",
        )
    elif not run.failure and not any(row.size_bytes for row in run.rows):
        report.find("no-results", "gap", f"{name} has no results.")
    if run.rows:
        _judge_traffic(run, name, report)
    if run.broken_rows and not run.failure:
        report.find(
            "row-unreadable", "gap", f"{name} has unfinished or garbled rows ({run.broken_rows})."
        )


def _measure(run: NcclRun, report: ToolReport) -> None:
    hosts = list(dict.fromkeys(run.hosts.values()))
    path = dict(zip(("host", "peer"), hosts, strict=False)) if len(hosts) <= 2 else {}
    operation = run.operation
    for row in run.rows:
        timing = next((timing for timing in row.placements if timing.busbw is not None), None)
        if timing and row.size_bytes:
            where = {"operation": operation, "size_bytes": row.size_bytes, **path}
            report.measure("busbw", "GB/s", timing.busbw, **where)
            report.measure("collective_time", "us", timing.time_us, **where)

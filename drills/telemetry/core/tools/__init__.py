"""The outputs of benchmarks and diagnostic tools, read into findings and measurements."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from drills.telemetry.core.times import UnreadableTimeError, find_zone
from drills.telemetry.core.tools import (
    adapters,
    grafana,
    ibdiagnet,
    ibportstate,
    ibqueryerrors,
    mlxlink,
    nccl,
    nccl_json,
    nic_counters,
    osu,
    perfquery,
    perftest,
    roce,
    sminfo,
    training,
    transport,
)
from drills.telemetry.core.tools.endings import note_unanswered_start
from drills.telemetry.core.tools.lines import (
    DATED,
    PROMPT,
    Line,
    by_host,
    lines_of,
    quoted,
    strip_prefixes,
    text_of,
)
from drills.telemetry.core.tools.messages import note_messages
from drills.telemetry.core.tools.redaction import without_secrets
from drills.telemetry.core.tools.report import (
    Context,
    Finding,
    Measurement,
    OutputCoverage,
    ToolReport,
    ToolTextError,
    merge_hosts,
)
from fabricops.common.errors import InputError
from fabricops.common.text import decode_text

__all__ = [
    "MAX_BYTES",
    "READER_VERSION",
    "TOOL_FORMATS",
    "Context",
    "Finding",
    "Measurement",
    "OutputCoverage",
    "ToolReport",
    "ended",
    "read_tool_output",
]

# Raise it when a reader may judge the same text differently. Stored outputs are then read again.
READER_VERSION = 1
MAX_BYTES = 64 * 2**20
MAX_LINES = 1_000_000
ANY = re.compile("")


class Tool(NamedTuple):
    title: str
    signature: re.Pattern[str]
    read: Callable[[str, ToolReport], None]
    # The lines that look like errors, and that its reader judges.
    known: re.Pattern[str] | None = None
    # A last line that is whole even without its line break.
    ending: re.Pattern[str] | None = None
    # All hosts' lines tell of one job or subnet. Otherwise each host ran the tool for itself.
    is_shared: bool = False
    reads_times: bool = False


# The first whose signature is found reads the file.
TOOLS = {
    "perftest-json": Tool(
        "perftest (JSON)",
        perftest.JSON_SIGNATURE,
        perftest.read_json,
        perftest.JSON_KNOWN,
        re.compile(r"\}$"),
    ),
    "nccl-tests-json": Tool(
        "nccl-tests (JSON)", nccl_json.SIGNATURE, nccl_json.read, ANY, ANY, is_shared=True
    ),
    "ibdiagnet": Tool(
        "ibdiagnet", ibdiagnet.SIGNATURE, ibdiagnet.read, ibdiagnet.KNOWN, re.compile("^END_")
    ),
    "ibdiagnet-log": Tool(
        "ibdiagnet's log", ibdiagnet.LOG_SIGNATURE, ibdiagnet.read_log, ibdiagnet.LOG_KNOWN
    ),
    "nccl-tests": Tool(
        "nccl-tests", nccl.SIGNATURE, nccl.read, nccl.KNOWN, nccl.ENDING, is_shared=True
    ),
    "osu": Tool("OSU micro-benchmarks", osu.SIGNATURE, osu.read, ending=osu.ENDING, is_shared=True),
    "perftest": Tool(
        "perftest", perftest.SIGNATURE, perftest.read, perftest.KNOWN, re.compile("^-{50}")
    ),
    "training-log": Tool(
        "Training log",
        training.SIGNATURE,
        training.read,
        training.KNOWN,
        ANY,
        is_shared=True,
        reads_times=True,
    ),
    "ibqueryerrors": Tool(
        "ibqueryerrors", ibqueryerrors.SIGNATURE, ibqueryerrors.read, ibqueryerrors.KNOWN
    ),
    "perfquery": Tool("perfquery", perfquery.SIGNATURE, perfquery.read, perfquery.KNOWN),
    "ibportstate": Tool("ibportstate", ibportstate.SIGNATURE, ibportstate.read, ibportstate.KNOWN),
    "mlxlink": Tool("mlxlink", mlxlink.SIGNATURE, mlxlink.read, mlxlink.KNOWN),
    "ibstat": Tool("ibstat", adapters.IBSTAT, adapters.read, adapters.FAILURE, adapters.ENDING),
    "ibstatus": Tool(
        "ibstatus", adapters.IBSTATUS, adapters.read, adapters.FAILURE, adapters.ENDING
    ),
    "ibv_devinfo": Tool(
        "ibv_devinfo", adapters.IBV_DEVINFO, adapters.read, adapters.FAILURE, adapters.ENDING
    ),
    "sminfo": Tool(
        "sminfo",
        sminfo.SIGNATURE,
        sminfo.read,
        sminfo.KNOWN,
        re.compile(r"SMINFO_\w"),
        is_shared=True,
    ),
    "mlnx_qos": Tool("mlnx_qos", roce.MLNX_QOS, roce.read_mlnx_qos, ending=ANY),
    "ecn": Tool("ECN settings", roce.ECN, roce.read_ecn, ending=roce.ECN),
    "ucx_info": Tool(
        "ucx_info", transport.UCX_SIGNATURE, transport.read_ucx, transport.KNOWN, re.compile("^#")
    ),
    "rdma-statistic": Tool(
        "rdma statistic", nic_counters.RDMA_STATISTIC, nic_counters.read_rdma_statistic
    ),
    "ethtool": Tool(
        "ethtool -S", nic_counters.ETHTOOL, nic_counters.read_ethtool, nic_counters.ETHTOOL_KNOWN
    ),
    "transport-log": Tool(
        "Transport log or settings", transport.SIGNATURE, transport.read, ending=transport.FINISHED
    ),
    "grafana-csv": Tool(
        "Grafana CSV", grafana.SIGNATURE, grafana.read, ANY, ANY, is_shared=True, reads_times=True
    ),
}
TOOL_FORMATS = {name: tool.title for name, tool in TOOLS.items()}


def read_tool_output(
    content: bytes, filename: str, format: str | None = None, time_zone: str = "UTC"
) -> ToolReport:
    """Recognise the tool from the content, unless `format` names it. Raises InputError.

    `time_zone` is for times that name none.
    """
    if format and format not in TOOLS:
        raise InputError(f"'{format}' is not a known tool; choose from {', '.join(TOOLS)}")
    find_zone(time_zone)
    text = _text_of(content, filename)
    try:
        report = ToolReport(text=without_secrets(text), time_zone=time_zone)
        lines = strip_prefixes(report.text, lambda rest: bool(_recognise(rest)))
        report.format = _format_of(text_of(lines), format)
        tool = TOOLS[report.format]
        _read(tool, lines, report)
    except ToolTextError as error:
        raise InputError(f"{filename}: {error}") from None
    note_messages(lines, tool.known, report)
    note_unanswered_start(lines, report)
    _note_ending(tool, lines[-1].text.strip(), report)
    _note_coverage(lines, report)
    report.conclude()
    return report


def ended(text: str) -> bytes:
    """A text that a person pasted, or that a command printed to its end, may have lost its last line break."""
    return (text if text.endswith("\n") else f"{text}\n").encode(errors="replace")


def _text_of(content: bytes, filename: str) -> str:
    if len(content) > MAX_BYTES or max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise InputError(
            f"{filename} is over the limit of {MAX_BYTES // 2**20} MiB or {MAX_LINES:,} lines"
        )
    text = decode_text(content)
    if not text.strip():
        raise InputError(f"{filename} is empty")
    if "\0" in text:
        raise InputError(f"{filename} is not a text file; unpack it, or save it as text or CSV")
    return text


def _recognise(text: str) -> str | None:
    return next((name for name, tool in TOOLS.items() if tool.signature.search(text)), None)


def _format_of(text: str, named: str | None) -> str:
    if named and not TOOLS[named].signature.search(text):
        raise ToolTextError(f"nothing in it is output of {TOOLS[named].title}")
    format = named or _recognise(text)
    if not format:
        raise ToolTextError(f"not the output of a known tool ({', '.join(TOOLS)})")
    return format


def _read(tool: Tool, lines: list[Line], report: ToolReport) -> None:
    hosts = by_host(lines)
    if tool.is_shared:
        tool.read(
            "".join(text_of(own, with_times=tool.reads_times) for own in hosts.values()), report
        )
        return
    parts = {}
    for host, own in hosts.items():
        # Under srun --label, the lines of several copies of the tool are interleaved too.
        text = text_of(
            sorted(own, key=lambda line: line.rank) if any(line.rank for line in own) else own
        )
        if tool.signature.search(text):
            parts[host] = ToolReport(time_zone=report.time_zone)
            tool.read(text, parts[host])
        elif host and text.strip():
            said = quoted(next(lines_of(text)))
            report.find(
                "query-failed",
                "gap",
                f"{host} gave no output of {tool.title}, but {said}.",
                host=host,
            )
    merge_hosts(parts, report)


def _note_ending(tool: Tool, last: str, report: ToolReport) -> None:
    """`last` is what follows the last line break."""
    is_whole = not last or PROMPT.match(last) or (tool.ending and tool.ending.search(last))
    if not is_whole and not any(
        finding.severity in ("error", "gap") for finding in report.findings
    ):
        report.find(
            "output-cut-off",
            "gap",
            f"It ends with no line break, so it may be cut off: {quoted(last)}.",
        )


def _note_coverage(lines: list[Line], report: ToolReport) -> None:
    covered = report.coverage
    silent = {finding.host for finding in report.findings if finding.code == "query-failed"}
    hosts = {line.host for line in lines} - silent
    hosts |= {*report.context.rank_placement, *(port.host for port in covered.ports)}
    covered.hosts = sorted((hosts | {one.host for one in report.measurements}) - {""})
    covered.ports = list(dict.fromkeys(covered.ports))
    counted = (one.metric for one in report.measurements if one.unit in ("count", "errors/bit"))
    covered.counters = sorted({*covered.counters, *counted})
    stamps = [found[0] for line in lines if line.time and (found := DATED.search(line.time))]
    if stamps and covered.first_time is None:
        with suppress(UnreadableTimeError):
            report.read_times([min(stamps), max(stamps)])
    if not any(
        (
            report.findings,
            report.measurements,
            covered.ports,
            covered.unnamed_ports,
            *report.summary.values(),
        )
    ):
        report.find("no-results", "gap", "It shows nothing that could be judged.")

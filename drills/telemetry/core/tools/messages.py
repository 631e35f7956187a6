"""The errors and warnings among any tool's lines. One that no rule knows makes the output unknown."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from drills.telemetry.core.tools.lines import LONGEST_LINE, PROMPT, Line, quoted
from drills.telemetry.core.tools.report import Severity, ToolReport

# Of a line in lower case. Whole words, as the names of counters and settings hold the same ones.
ALARM = re.compile(
    r"\b(?:err(?:ors?|no)?|warn(?:ings?)?|fail(?:s|ed|ing|ures?)?|fatal|panic|critical|abort(?:ed|ing)?|exception"
    r"|traceback|segfault|segmentation fault|core dumped|killed|terminat(?:ed|ion)|cancell?ed|interrupted"
    r"|timed out|timeout(?![ \t]*+[:=]?[ \t]*+\d)|cannot|can't|could ?n[o']t|unable|denied|refused|invalid"
    r"|not (?:found|permitted|responding)|no (?:such|route|response|space)|unreachable|bad status|out of memory"
    r"|broken pipe|connection (?:reset|closed|lost)|link (?:is )?down|exited (?:on|with)|exceeded|xid"
    r"|ib(?:warn|error|panic)|mpi_abort|ibv_wc_\w{1,30}_err|nccl[a-z]{1,20}error)\b"
    r"|[a-z](?:error|exception): |(?:^| )-[ewf]- |nccl info \S{1,80}:\d+ -> \d|^[ew]\d{4} "
)
JOB_FAILED = re.compile(
    r"Segmentation fault|exited on signal|exited with non-zero status|srun: error|CANCELLED AT|MPI_ABORT"
    r"|BAD TERMINATION|Fatal error in|Traceback \(most recent|Watchdog caught collective|NCCL error|ChildFailedError"
    r"|CUDA out of memory|nccl(?:System|Remote|Internal|UnhandledCuda)Error|NCCL WARN (?:Cuda|HIP) failure"
)
PORT_FLAP = re.compile(r"async event ?: ?port (?:error|active)|IBV_EVENT_PORT_ERR")
NETWORK_FAILED = re.compile(
    r"[Gg]ot (?:completion|CQE) (?:from peer|with error)|IBV_WC_\w{1,30}_ERR|[Tt]ransport retry count|UCX +ERROR"
    r"|async fatal event|async event ?: .{0,40}(?:fatal|catastrophic)|NCCL WARN Call to (?:ibv|rdma|fi)_\w+ failed"
    r"|NCCL WARN (?:socket|Net ?:|NET/).{0,300}(?:[Cc]onnection (?:closed|reset|refused|timed out|abort)|No route)"
    # A plugin that cannot start is passed over for the next, and an event may be harmless: neither ends a job.
    r"|NCCL WARN NET/(?!.{0,200}(?:[Ii]nitiali[sz]|async event)).{0,300}(?:[Ff]ail|[Ee]rror|Unable|Couldn't)"
)
HARMLESS = re.compile(
    # NCCL tries plugins and libraries in turn, and says so at this level. `file:line -> code` is an error's trail.
    r"NCCL INFO (?!\S{1,80}:\d+ -> \d)"
    r"|Warning: Permanently added|ibwarn: \[\d+\] sim_connect: attached|Setting OMP_NUM_THREADS"
    r"|(?:User|Future|Deprecation)Warning: |^warnings\.warn\(|^(?:export )?[A-Z][A-Z0-9_]*=\S*$"
    r"|^[\w ]{0,60}(?i:err|errors|warnings|failures) *[:=] *0$|^max_vl_num:\s+invalid value"
    # These are findings of their own.
    r"|libibverbs: Warning: (?:RLIMIT_MEMLOCK|couldn't load driver)"
)
NCCL_HOST = re.compile(r"(?<![\w.-])([A-Za-z][\w.-]{0,80}+):\d+:\d+ \[\d+\] ")
ADAPTER = re.compile(r"\b((?:mlx\d|bnxt_re|ionic|irdma)_?\w{1,20})(?::(\d{1,3})\b)?")
DIGITS = re.compile(r"0x[0-9a-f]+|\d+")
MOST_QUOTED = 20


class MessageRule(NamedTuple):
    pattern: re.Pattern[str]
    code: str
    severity: Severity
    meaning: str


RULES = (
    MessageRule(PORT_FLAP, "port-flap", "error", "A port went down or came back during the run"),
    MessageRule(NETWORK_FAILED, "network-error", "error", "The network failed"),
    MessageRule(JOB_FAILED, "run-failed", "error", "The run failed"),
)
UNKNOWN = MessageRule(ALARM, "unknown-message", "gap", "No rule knows this error or warning")


def note_messages(lines: Iterable[Line], known: re.Pattern[str] | None, report: ToolReport) -> None:
    """`known` matches the lines that the tool's own reader has judged."""
    found: dict[MessageRule, dict[object, tuple[str, dict[str, str]]]] = {
        rule: {} for rule in (*RULES, UNKNOWN)
    }
    for line in lines:
        text = line.text.strip()[:LONGEST_LINE]
        rule = _rule_for(text, known)
        if rule and len(found[rule]) < MOST_QUOTED:
            place = _place(text, line.host)
            # Every rank prints the same line, with numbers of its own.
            found[rule].setdefault((DIGITS.sub("", text), *place.values()), (text, place))
    has_failed = any(finding.code == "run-failed" for finding in report.findings)
    for rule, messages in found.items():
        # One failure is followed by many lines about it.
        if has_failed and rule.code in ("run-failed", UNKNOWN.code):
            continue
        for text, place in messages.values():
            report.find(
                rule.code, rule.severity, f"{rule.meaning}: {quoted(_gist(text))}.", **place
            )
            has_failed |= rule.code == "run-failed"
            if rule.code in ("run-failed", "network-error") and "failed" in report.summary:
                report.summary["failed"] = True


def _rule_for(text: str, known: re.Pattern[str] | None) -> MessageRule | None:
    if not ALARM.search(text.lower()) or PROMPT.match(text) or (known and known.search(text)):
        return None
    for rule in RULES:
        if rule.pattern.search(text):
            return rule
    return None if HARMLESS.search(text) and "NCCL WARN" not in text else UNKNOWN


def _place(text: str, host: str) -> dict[str, str]:
    speaker, adapter = NCCL_HOST.search(text), ADAPTER.search(text)
    device, port = adapter.groups("") if adapter else ("", "")
    return {"host": speaker[1] if speaker else host, "device": device, "port": port}


def _gist(text: str) -> str:
    """Without NCCL's process and source file, which would fill the quotation."""
    return text[max(text.find("NCCL WARN"), 0) :]

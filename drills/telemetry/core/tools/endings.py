"""Signs that an output was cut off between two lines, for tools that print no end mark."""

import re
from collections.abc import Collection, Mapping, Sequence

from drills.telemetry.core.tools.lines import PROMPT, Line, quoted
from drills.telemetry.core.tools.report import ToolReport

# The start of the heading that clush -b and dshbak put above each host.
BEGUN_HEADING = re.compile(
    r"(?:^|\n)-{15,16}(?:\n[A-Za-z0-9][\w.,\[\]-]{0,252}(?: \(\d{1,9}\))?)?$"
)


def note_unfinished_record(
    records: Sequence[Collection[str]], report: ToolReport, always_later: Mapping[str, str] = {}
) -> None:
    """Each record is the names of a port's fields, as printed. Where a key of `always_later` is, its value follows."""
    if not records:
        return
    *earlier, last = map(list, records)
    lost = [later for name, later in always_later.items() if name in last and later not in last]
    if not last or last not in earlier:
        lost += [names[len(last)] for names in earlier if names and names[: len(last)] == last]
    if lost:
        report.find("output-cut-off", "gap", f"It ends before the last port's {quoted(lost[0])}.")


def note_unanswered_start(lines: Sequence[Line], report: ToolReport) -> None:
    """The output of one more host or command was to follow."""
    written = [line for line in lines if line.text.strip()]
    if not written:
        return
    last = written[-1].text.strip()
    program = _program_of(last)
    is_repeated = program and any(_program_of(line.text) == program for line in written[:-1])
    if is_repeated or BEGUN_HEADING.search("\n".join(line.text.strip() for line in written[-2:])):
        report.find("output-cut-off", "gap", f"Nothing follows {quoted(last)}.")
    for host in sorted({line.host for line in lines} - {line.host for line in written} - {""}):
        report.find("query-failed", "gap", f"{host} gave no output.", host=host)


def _program_of(line: str) -> str:
    """Empty unless the line is a shell's prompt with a command."""
    prompt = PROMPT.match(line.strip())
    words = line.strip()[prompt.end() :].removeprefix("sudo ").split() if prompt else []
    return words[0] if words and words[0] not in ("echo", "date", "sleep", "set") else ""

"""The lines of an output: their prefixes, their text and their numbers."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

# No tool's record is longer, and it bounds the time that a pattern can take on one line.
LONGEST_LINE = 4000
NUMBER = re.compile(r"[+-]?\d{1,20}(?:\.\d{1,20})?(?:[eE][+-]?\d{1,3})?")
NOT_A_NUMBER = re.compile(r"[+-]?(?:nan|inf)", re.IGNORECASE)
PROMPT = re.compile(r"(?:\$|\++|[\w.-]+@[\w.-]+:\S{0,200}[$#]|\[[\w.-]+@[^\]]{1,200}\][$#])(?: |$)")

COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
DATED = re.compile(rf"\d{{4}}-\d\d-\d\d[T ]{CLOCK}(?:Z| UTC| ?[+-]\d\d:?\d\d)?")
TIME = rf"(?:{DATED.pattern}|(?:[A-Z][a-z]{{2}} ){{1,2}}[ \d]\d {CLOCK}(?: \d{{4}})?|{CLOCK})"
PREFIX = re.compile(
    # mpirun --tag-output, srun --label, torchrun and MPICH's -prepend-rank.
    r"[ \t]{0,40}(?:\[(?P<tag>[\w.,:@-]{1,80})\]<std(?:out|err)>:"
    r"|(?P<rank>\d{1,6}:(?= |$)|\[(?:default|rank)\d{1,6}\]:|\[\d{1,6}\](?= ))"
    # kubectl logs --prefix.
    r"|\[pod/(?P<pod>[\w.-]{1,253})/[\w.-]{1,63}\](?: |$)"
    # kubectl logs --timestamps, ts, a container runtime's log file, and journalctl.
    rf"|(?P<time>(?:\[{TIME}\]:?|{TIME}:?)(?:[ \t]|$))"
    r"(?:std(?:out|err) F(?: |$)|(?P<logger>[\w.-]{1,253}) [\w.-]{1,60}\[\d{1,9}\]:(?: |$))?)"
)
MOST_PREFIXES = 4
# pdsh and clush, and docker compose.
HOST = re.compile(r"([A-Za-z0-9][\w.-]{0,252})(?::| {1,40}\|)(?: |$)")
PROGRAM = re.compile(
    r"ib(?:warn|panic|stat|queryerrors|portstate)|sminfo|perfquery|libibverbs|mlx5|(?:ba|s|clu)?sh|srun|slurmstepd"
    r"|\w*error|warning|fatal",
    re.IGNORECASE,
)
# clush -b and dshbak put the hosts between two rules; Ansible heads each host's output with its name.
HEADING = re.compile(
    r"^-{15,16}\n([A-Za-z0-9][\w.,\[\]-]{0,252})(?: \(\d{1,9}\))?\n-{15,16}$"
    r"|^([\w.-]{1,253}) \| (?:CHANGED|SUCCESS) \| rc=0 >>$",
    re.MULTILINE,
)


# The lines of an output, and the numbers in them.


def lines_of(text: str) -> Iterator[str]:
    """The lines that have text, without indentation."""
    return filter(None, (line.strip()[:LONGEST_LINE] for line in text.split("\n")))


def number(text: str) -> float | None:
    """None for N/A, nan, and anything else that is not a plain number."""
    if not NUMBER.fullmatch(text):
        return None
    value = float(text)
    return value if abs(value) < 1e100 else None


def figure(text: str) -> float | None:
    """A number, or the nan or inf of a tool that divided by zero. None for N/A and other text."""
    return float(text) if NUMBER.fullmatch(text) or NOT_A_NUMBER.fullmatch(text) else None


def whole_number(text: str) -> int | None:
    """Decimal or hexadecimal."""
    if re.fullmatch(r"0x[0-9a-fA-F]{1,16}", text):
        return int(text, 16)
    return int(text) if re.fullmatch(r"\d{1,20}", text) else None


def quoted(line: str) -> str:
    return f"“{line.strip()[:200]}”"


# What launchers, parallel shells and log collectors put before each line. No reader sees any of it.


class Line(NamedTuple):
    text: str
    host: str = ""
    rank: str = ""
    time: str = ""  # as it was written, with what parts it from the text


def strip_prefixes(text: str, is_output: Callable[[str], bool]) -> list[Line]:
    """`is_output` says whether a text is some tool's."""
    text = COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    before, *parts = HEADING.split(text)
    lines = [_stripped(Line(line)) for line in before.split("\n")]
    for gathered, named, block in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines += [_stripped(Line(line, gathered or named)) for line in block.split("\n")]
    hosted = [_hosted(line) for line in lines]
    # `gpu01: text` looks like `name: value`. It names a host if most lines are so, and the rest is a tool's output.
    rests = [line for line in hosted if line]
    if 2 * len(rests) >= sum(bool(line.text.strip()) for line in lines) and is_output(
        text_of(rests)
    ):
        return [with_host or line for with_host, line in zip(hosted, lines, strict=True)]
    return lines


def by_host(lines: Iterable[Line]) -> dict[str, list[Line]]:
    """Hosts that print at once are interleaved."""
    hosts: dict[str, list[Line]] = {}
    for line in lines:
        hosts.setdefault(line.host, []).append(line)
    return hosts


def text_of(lines: Iterable[Line], *, with_times: bool = False) -> str:
    return "".join(f"{line.time if with_times else ''}{line.text}\n" for line in lines)


def _stripped(line: Line) -> Line:
    for _ in range(MOST_PREFIXES):
        found = PREFIX.match(line.text)
        if not found:
            break
        line = Line(
            line.text[found.end() :],
            line.host or found["pod"] or found["logger"] or "",
            line.rank or found["tag"] or found["rank"] or "",
            line.time or found["time"] or "",
        )
    return line


def _hosted(line: Line) -> Line | None:
    found = HOST.match(line.text)
    if not found or PROGRAM.fullmatch(found[1]):
        return None
    return _stripped(line._replace(text=line.text[found.end() :], host=found[1]))

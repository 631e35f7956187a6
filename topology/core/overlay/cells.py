"""What a cell of an inventory names. People also write in one that there is nothing to name."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from fabricops.common.spreadsheet import original_text
from topology.core.formats.columns import BLANKS, names_in

NOT_WORKING = (
    r"not? [a-z]{3}[a-z ]*|not in use|not(connected|used)"
    r"|(un|dis)(connected|plugged|used|populated|cabled|assigned|abled)|n ?c"
    r"|empty|spare|free|vacant|open|absent|missing|removed|reserved|planned|pending|future"
    r"|dead|down|failed|faulty|broken|tripped|off|offline|inactive|decom\w*|out of (service|order)"
)
NOT_SAID = (
    r"n ?a|none|null|nil|nan|blank|unknown|unk|tb[acd]|to ?do|to be \w+|ref|value|error|ditto|same( as .*)?|see .*"
    r"|not (known|applicable|available|sure)"
)
ABSENT = re.compile(rf"{NOT_WORKING}|no|false|无|空|未连接|未使用")
UNKNOWN = re.compile(NOT_SAID)
# These could be a rail, a rack or a firmware, but are no source of power or cooling.
NO_SUPPLY = re.compile(r"0[0 ]*|x+")
ABOUT_A_SUPPLY = re.compile(
    r"yes|true|ok|on|active|connected|(single|dual|redundant)( \w+)?|[0-9 ]+(k?w|k?va|v)"
)
REMARK = re.compile(r".*\S(?: ?[(\[]| - |: )(.+)")
OUTLET = re.compile(
    r"(?<=\w)[ :/(-]{1,3}(?:outlet|socket|port)[ #-]{0,2}[0-9]+\)?\Z", re.IGNORECASE
)
JOINERS = re.compile(r"[/+&]| and ", re.IGNORECASE)
# Longer text is refused as a name, and is not worth matching.
MAX_LENGTH = 300


class Supplies(NamedTuple):
    names: tuple[str, ...]
    # What was written, and is no name.
    ignored: tuple[str, ...]
    # It says that nothing is connected, where a blank only leaves that open.
    is_absent: bool


def is_placeholder(text: str) -> bool:
    words = _words(text)
    return not words or bool(UNKNOWN.fullmatch(words) or ABSENT.fullmatch(words))


@lru_cache(4096)
def supplies_in(cell: str) -> Supplies:
    """The working sources of power or cooling that a cell lists."""
    lines = (" ".join(line.split()) for line in original_text(cell).splitlines())
    names, ignored = [], []
    for text in (part for line in lines for listed in names_in(line) for part in _parted(listed)):
        if text.lower() in BLANKS:
            continue
        if (
            is_placeholder(text)
            or _is_absent(text)
            or text.endswith("?")
            or ABOUT_A_SUPPLY.fullmatch(_words(text))
        ):
            ignored.append(text)
        else:
            # Two outlets of one PDU fail together.
            names.append(OUTLET.sub("", text))
    return Supplies(tuple(names), tuple(ignored), not names and any(map(_is_absent, ignored)))


def _is_absent(text: str) -> bool:
    """Also for a name with a remark, such as `pdu-b (planned)`."""
    words = _words(text)
    if UNKNOWN.fullmatch(words):
        return False
    remark = REMARK.fullmatch(text[:MAX_LENGTH])
    return bool(
        ABSENT.fullmatch(words)
        or NO_SUPPLY.fullmatch(words)
        or (remark and is_placeholder(remark[1]))
    )


def _parted(text: str) -> list[str]:
    """`pdu-a/pdu-b` is two names, as they are alike. `east/feed-1` and `pdu-1/pdu-1-bank2` are one each."""
    parts = [part.strip() for part in JOINERS.split(text)]
    shapes = {(part[:3].casefold(), len(_words(part).split())) for part in parts}
    return parts if len(shapes) == 1 else [text]


def _words(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text[:MAX_LENGTH]).casefold()
    return " ".join(re.findall(r"[^\W_]+", plain))

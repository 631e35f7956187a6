"""Finds the commands' outputs in a text, and under whose name each stands."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from fabricops.common.errors import InputError
from topology.core.formats.lldp import linux, vendors
from topology.core.formats.lldp.report import Report, mapping, text
from topology.core.formats.reading import Notes

NAME = r"([A-Za-z][\w.-]{0,200}+|[0-9]{1,3}(?:\.[0-9]{1,3}){3})"
HEADINGS = [
    re.compile(pattern)
    for pattern in (
        # head and tail, of several files.
        r"==> (.{1,300}) <==$",
        rf"[#=*-]++ ++{NAME}(?: ++[#=*-]++)?$",
        # Ansible.
        rf"{NAME} \| (?:CHANGED|SUCCESS|FAILED|UNREACHABLE)\b.*$",
        # The prompts of a shell, and of Arista.
        rf"\[?[\w.-]++@{NAME}[: ][^$#]{{0,200}}[$#](?: .*)?$",
        rf"{NAME}[#>] ?(?:sh.*)?$",
    )
]
# `clush -b` and dshbak put the name between two of these.
DASHES = re.compile(r"-{3,}$")
# pdsh and clush put it before every line.
PREFIX = re.compile(rf"{NAME}:(?: |$)")
OWN_NAME = re.compile(r"hostname=(\S+)$")
OPENS_JSON = re.compile(r"\s*+(?=\{|\[\s*+[{\]])")
# A log of a terminal has these in its prompts, and in what grep prints.
COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
HARMLESS = re.compile(r"Capability codes:|-{3,}$")
# Words in a file's name that say what it holds, and not whose it is.
NOT_A_NAME = re.compile(
    r"(?:^|[._ -]++)(?:lldp(?:d|cli|ctl)?|neighbou?rs?|ip|links?|speeds?|chassis|interfaces?|ports|status|show|table"
    r"|details?|output|capture|stdin|push|input|upload|content|json0?|keyvalue|kv|txt|text|log|out|gz)(?=$|[._ -])",
    re.IGNORECASE,
)
MAX_DEPTH = 6
# Numbers stay text, as in every document that is read.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


@dataclass(slots=True)
class Section:
    """The outputs of one device."""

    # The name that they stand under: a heading's or the file's. It may be empty, or an address.
    label: str
    outputs: dict[str, Report] = field(default_factory=dict)


def label_of(filename: str) -> str:
    """`leaf01` for leaf01.lldp.json, lldp-leaf01.txt or leaf01/neighbors.json."""
    path = PurePath(filename.replace("\\", "/"))
    return text(
        NOT_A_NAME.sub("", path.name).strip("._ -")
        or NOT_A_NAME.sub("", path.parent.name).strip("._ -")
    )


def sections_of(content: str, label: str, notes: Notes) -> list[Section]:
    finder = _Finder(notes)
    plain = COLOUR.sub("", content).replace("\u00a0", " ")
    finder.read_text(plain.replace("\r\n", "\n").replace("\r", "\n"), label)
    return finder.sections


class _Finder:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.sections: list[Section] = []
        self.label = ""

    def read_text(self, content: str, label: str) -> None:
        self.label = label
        lines = content.split("\n")
        prefixes = [PREFIX.match(line) for line in lines]
        if 2 * sum(map(bool, prefixes)) <= sum(bool(line.strip()) for line in lines):
            self._read_lines(list(enumerate(lines, 1)), 0)
            return
        by_device = defaultdict(list)
        for number, (line, prefix) in enumerate(zip(lines, prefixes, strict=True), 1):
            if prefix:
                by_device[prefix[1]].append((number, line[prefix.end() :]))
            elif line.strip():
                self.notes.skip(number, line)
        for device, own in by_device.items():
            self._begin(device)
            self._read_lines(own, 0)

    def _begin(self, heading: str) -> None:
        label = label_of(heading)
        if label and (label != self.label or not self.sections):
            self.label = label
            self.sections.append(Section(label))

    def _add(self, output: Report) -> None:
        """A second output of one kind is the next device's, as where files were joined end to end."""
        if not self.sections:
            self.sections.append(Section(self.label))
        if output.kind in self.sections[-1].outputs:
            self.sections.append(Section(self.label))
        self.sections[-1].outputs[output.kind] = output

    def _read_lines(self, numbered: list[tuple[int, str]], depth: int) -> None:
        lines = [line for _, line in numbered]
        content = "\n".join(lines)
        index = offset = 0
        while index < len(lines):
            try:
                if lines[index].strip() and OPENS_JSON.match(content, offset):
                    end = index + self._read_json(content, offset, depth, numbered[index])
                else:
                    end = self._read_plain(lines, index)
            except InputError as error:
                raise InputError(f"line {numbered[index][0]}: {error}") from None
            if end == index:
                self.notes.skip(*numbered[index])
                end += 1
            offset += sum(len(line) + 1 for line in lines[index:end])
            index = end

    def _read_json(self, content: str, offset: int, depth: int, first_line: tuple[int, str]) -> int:
        """Returns how many lines it took. Documents may follow each other on one line."""
        position = offset
        while (opening := OPENS_JSON.match(content, position)) and "\n" not in opening[0]:
            try:
                document, position = DECODER.raw_decode(content, opening.end())
            except (ValueError, RecursionError):
                raise InputError("the JSON that starts here is damaged or truncated") from None
            count, label = len(self.sections), self.label
            if not self._read_document(document, depth):
                # Its keys were no devices' names after all.
                del self.sections[count:]
                self.label = label
                self.notes.skip(*first_line)
        return content.count("\n", offset, position) + 1

    def _read_document(self, document: object, depth: int) -> bool:
        """False if nothing in it was understood."""
        output = linux.from_json(document) or vendors.from_json(document)
        if output:
            self._add(output)
            return True
        if depth > MAX_DEPTH:
            return False
        if isinstance(document, str):
            if "\n" not in document and not document.startswith(("{", "[")):
                return False
            self._read_lines(list(enumerate(document.splitlines(), 1)), depth + 1)
            return True
        found = [self._read_document(part, depth + 1) for part in self._parts(document, depth)]
        return any(found)

    def _parts(self, document: object, depth: int) -> Iterator[object]:
        if not isinstance(document, dict):
            yield from document if isinstance(document, list) else ()
        elif wrapper := document.keys() & {"result", "stdout"}:
            # eAPI's reply, or Ansible's.
            yield document[min(wrapper)]
        elif "jsonrpc" in document:
            raise InputError(
                f"the switch refused: {text(mapping(document.get('error')).get('message'))}"
            )
        else:
            for key, part in document.items():
                # At the top, the keys are the devices' names.
                if depth == 0:
                    self._begin(key)
                yield part

    def _read_plain(self, lines: list[str], index: int) -> int:
        """Returns the index of the first line that it did not take."""
        line = lines[index].strip()
        if vendors.SONIC_HEADING.match(line):
            output, end = vendors.sonic_table(lines, index)
            self._add(output)
            return end
        if linux.KEY_VALUE.match(line):
            return self._read_key_values(lines, index)
        run = _run(lines, index, linux.SYSFS)
        if run:
            self._add(linux.from_sysfs(run))
            return index + len(run)
        if line == "LLDP neighbors:":
            raise InputError(
                "this is lldpcli's form for people; run `lldpcli -f json0 show neighbors`"
            )
        own = OWN_NAME.match(line)
        if own:
            self._add(Report("hostname", text(own[1])))
            return index + 1
        name, closing = ([each.strip() for each in lines[index + 1 : index + 3]] + ["", ""])[:2]
        if (
            DASHES.match(line)
            and DASHES.match(closing)
            and re.fullmatch(r"\S+( \([0-9]+\))?", name)
        ):
            self._begin(name.split()[0])
            return index + 3
        heading = _heading(line)
        if heading:
            self._begin(heading)
        return index + 1 if heading or not line or HARMLESS.match(line) else index

    def _read_key_values(self, lines: list[str], index: int) -> int:
        """A description may run over several lines, so the output goes on past lines that have no key."""
        end = last = index
        while end < len(lines):
            line = lines[end].strip()
            if linux.KEY_VALUE.match(line):
                last = end
            elif ".chassis.descr=" not in lines[last] or not line[:1].isalnum() or _heading(line):
                break
            end += 1
        for output in linux.from_key_values([line.strip() for line in lines[index : last + 1]]):
            self._add(output)
        return last + 1


def _heading(line: str) -> str:
    for pattern in HEADINGS:
        match = pattern.match(line)
        if match:
            return match[1]
    return ""


def _run(lines: list[str], start: int, pattern: re.Pattern[str]) -> list[str]:
    end = start
    while end < len(lines) and pattern.match(lines[end].strip()):
        end += 1
    return [line.strip() for line in lines[start:end]]

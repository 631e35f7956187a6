"""The DOT files of Cumulus PTM and NVIDIA Air: flat lists of nodes and of port-to-port edges.

pydot's grammar takes seconds for each thousand edges, so the small part of DOT that these files use is read here.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from fabricops.common.errors import InputError
from topology.core.fabric import Link, Topology
from topology.core.formats import management
from topology.core.formats.rates import parse_rate
from topology.core.formats.reading import InputFile, Notes
from topology.core.inference import infer_fabric
from topology.core.inference.wiring import DraftFabric

GAP = r"(?:[\s;,]++|(?://|#)[^\r\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
WORD = r'"(?:[^"\\]++|\\[\s\S])*+"|(?:[\w./]++|-(?![->]))++'
HEADER = re.compile(
    r"^[ \t]*+(?:/\*.{0,200}\*/ *)?(?:strict +)?(?:di)?graph\b[^{]{0,200}+\{",
    re.IGNORECASE | re.MULTILINE,
)
TOKEN = re.compile(
    rf"{GAP}(?:(?P<word>{WORD}|<[^<>]*+>)|(?P<mark>--|->|[:=\[\]{{}}])|(?P<other>[\s\S]?))"
)
PLACEHOLDERS = {"fake", "unconnected", "outbound"}
NETWORK_FUNCTIONS = {"exit", "border", "internet"}


class Statement(NamedTuple):
    offset: int
    # A device and its port, if given: one for a node, and more for an edge.
    ends: list[tuple[str, str]]
    attributes: dict[str, str]


def read(source: InputFile, notes: Notes) -> Topology:
    statements = list(_Parser(source.text).statements())
    functions = {}
    for statement in statements:
        stated = statement.attributes.get("role") or statement.attributes.get("function")
        if stated and len(statement.ends) == 1:
            functions[statement.ends[0][0]] = stated.lower()
    wiring = DraftFabric(source.fabric_name)
    left_out = 0
    for statement in statements:
        for near, far in pairwise(statement.ends):
            if any(
                _is_not_data(device, port, functions.get(device, ""))
                for device, port in (near, far)
            ):
                left_out += 1
                continue
            try:
                _connect(wiring, near, far, statement.attributes)
            except InputError as error:
                raise InputError(f"{_place(source.text, statement.offset)}: {error}") from None
    for name, node in wiring.nodes.items():
        node.is_switch = functions.get(name) in NETWORK_FUNCTIONS or None
        management.describe(node, functions.get(name, ""))
    management.note_management_links(left_out, notes)
    management.note_uncabled({statement.ends[0][0] for statement in statements}, wiring, notes)
    return infer_fabric(wiring, notes)


def write(fabric: Topology) -> str:
    lines = [f"graph {_quoted(fabric.name)} {{"]
    for device in fabric.devices:
        function = (
            {"core": "superspine"}.get(device.role, device.role) if device.is_switch else "host"
        )
        lines.append(f'  {_quoted(device.name)} [function="{function}" role="{device.role}"]')
    for link in fabric.links:
        rate = f' [gbps="{link.gbps:.12g}"]' if link.gbps else ""
        lines.append(
            f"  {_quoted(link.a)}:{_quoted(link.a_port)} -- {_quoted(link.b)}:{_quoted(link.b_port)}{rate}"
        )
    return "\n".join([*lines, "}", ""])


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _is_not_data(device: str, port: str, function: str) -> bool:
    if (
        function in PLACEHOLDERS
        or device in PLACEHOLDERS
        or management.is_management_device(function)
    ):
        return True
    return management.is_management_end(device, port, False if function == "host" else None)


def _connect(
    wiring: DraftFabric, near: tuple[str, str], far: tuple[str, str], attributes: dict[str, str]
) -> None:
    (a, a_port), (b, b_port) = near, far
    # Some generators list every cable from both ends.
    known = wiring.cable_at(a, a_port)
    if known and {(known.a, known.a_port), (known.b, known.b_port)} == {near, far}:
        return
    gbps = (
        parse_rate(attributes["gbps"], "g")
        if "gbps" in attributes
        else parse_rate(attributes.get("speed", ""))
    )
    wiring.connect(
        Link(a, a_port or wiring.free_port(a, b), b, b_port or wiring.free_port(b, a), gbps)
    )


def _place(text: str, offset: int) -> str:
    return f"line {text.count(chr(10), 0, offset) + 1}"


class _Parser:
    def __init__(self, text: str) -> None:
        header = HEADER.search(text)
        if not header:
            raise InputError("not a DOT file: it has no 'graph NAME {' line")
        self.text = text
        self.tokens = TOKEN.finditer(text, header.end())
        self.token = next(self.tokens)

    def statements(self) -> Iterator[Statement]:
        depth = 1
        while depth:
            if self._accept("}"):
                depth -= 1
            elif self._accept("{"):
                depth += 1
            elif statement := self._statement():
                yield statement

    def _statement(self) -> Statement | None:
        offset, keyword = self.token.end(), (self.token["word"] or "").lower()
        first = self._word()
        if keyword == "subgraph" or self._accept("="):
            if self.token["mark"] != "{":
                self._word()
            return None
        ends = [self._end(first)]
        while self._accept("--") or self._accept("->"):
            ends.append(self._end(self._word()))
        attributes = {}
        while self._accept("["):
            while not self._accept("]"):
                key = self._word().lower()
                attributes[key] = self._word() if self._accept("=") else ""
        if keyword in ("graph", "node", "edge"):
            return None
        # PTM also takes "device:port" as one string.
        if len(ends) > 1:
            ends = [(device, port) if port else device.partition(":")[::2] for device, port in ends]
        return Statement(offset, ends, attributes)

    def _end(self, device: str) -> tuple[str, str]:
        port = self._word() if self._accept(":") else ""
        if self._accept(":"):
            self._word()  # A compass point.
        return device, port

    def _accept(self, mark: str) -> bool:
        found = self.token["mark"] == mark
        if found:
            self.token = next(self.tokens)
        return found

    def _word(self) -> str:
        word, wrong = self.token["word"], self.token["mark"] or self.token["other"]
        if word is None:
            cause = (
                f"a name was expected, not {wrong!r}"
                if wrong not in ("", '"')
                else "a quote or the graph is never closed; the file may be truncated"
            )
            raise InputError(f"{_place(self.text, self.token.end())}: {cause}")
        self.token = next(self.tokens)
        return re.sub(r'\\(["\\])', r"\1", word[1:-1]).strip() if word.startswith('"') else word

"""YAML and JSON from users, as plain dicts and lists.

Numbers stay text, as typed, so that version 3.10 is not 3.1 and port 010 is not 8. To get numbers, pass the result to
`msgspec.convert(..., strict=False)`. Only true, false and null are not text.
"""

import json
from collections import Counter
from itertools import chain
from typing import Any

from fabricops.common.errors import InputError
from fabricops.common.text import decode_text

MAX_BYTES = 128 * 2**20
MAX_DEPTH = 64
# Counted before parsing, as commas and lines.
MAX_VALUES = 12_000_000
# Values that YAML aliases may add to a document, beyond those written out.
MAX_ALIASED_VALUES = 5_000_000

CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}


def load_document(content: bytes | str, filename: str, max_bytes: int = MAX_BYTES) -> Any:
    """JSON if the name ends in .json, or if the text opens with `{"` and is not named as YAML; otherwise YAML."""
    if len(content) > max_bytes:
        raise InputError(f"{filename} is over the limit of {max_bytes:,} bytes")
    text = content if isinstance(content, str) else decode_text(content)
    if not text or text.isspace():
        raise InputError(f"{filename} is empty")
    if max(text.count(","), text.count("\n"), text.count("\r")) > MAX_VALUES:
        raise InputError(f"{filename} is over the limit of {MAX_VALUES:,} values")
    if text.startswith("```"):
        raise InputError(f"{filename}: line 1: remove the Markdown fence (```) from round the text")
    name = filename.lower()
    looks_like_json = "".join(text[:200].split()).startswith(('{"', '[{"')) and not name.endswith(
        (".yaml", ".yml")
    )
    try:
        return _load_json(text) if name.endswith(".json") or looks_like_json else _load_yaml(text)
    except InputError as error:
        raise InputError(f"{filename}: {error}") from None


def _load_json(text: str) -> Any:
    try:
        document = json.loads(
            text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_mapping
        )
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: {_json_fault(error)}"
        ) from None
    except RecursionError:
        raise InputError(f"nested more than {MAX_DEPTH} levels deep") from None
    level: list[Any] = [[document]]
    for _ in range(MAX_DEPTH + 1):
        values = chain.from_iterable(
            parent.values() if type(parent) is dict else parent for parent in level
        )
        level = [
            value for value in values if type(value) is not str and isinstance(value, dict | list)
        ]
    if level:
        raise InputError(f"nested more than {MAX_DEPTH} levels deep")
    return document


def _json_fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return "the JSON stops short; the file looks truncated"
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments; remove it, or use YAML"
    if before.endswith(",") and rest.startswith(("]", "}")):
        return "JSON allows no comma after the last item"
    return f"not valid JSON ({error.msg})"


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key[:80]!r} is given twice in one object")
    return mapping


def _load_yaml(text: str) -> Any:
    import yaml

    # Text pasted from a web page has no-break spaces, which YAML does not take as spaces.
    text = text.replace("\u00a0", " ")
    builder = _YamlBuilder()
    try:
        for event in yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            try:
                builder.take(event)
            except InputError as error:
                raise InputError(f"{_line(event.start_mark)}{error}") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{_line(error.problem_mark)}not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError("not valid YAML (it holds characters that are not text)") from None
    documents = [document for document in builder.items if document is not None]
    if len(documents) != 1:
        raise InputError(
            "holds more than one YAML document" if documents else "is empty apart from comments"
        )
    return documents[0]


def _line(mark: Any) -> str:
    return f"line {mark.line + 1}: " if mark else ""


class _YamlBuilder:
    """Builds values from the parser's events: PyYAML's own loaders limit neither nesting nor aliases."""

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.parents: list[tuple[list[Any], str | None, int]] = []
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.written = self.aliased = 0

    def take(self, event: Any) -> None:
        kind = type(event).__name__
        self.written += 1
        if kind == "ScalarEvent":
            plain = event.implicit[0]
            self._add(
                CONSTANTS.get(event.value.lower(), event.value) if plain else event.value,
                event.anchor,
                1,
            )
        elif kind == "AliasEvent":
            self._add_alias(event.anchor)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            if len(self.parents) >= MAX_DEPTH:
                raise InputError(f"nested more than {MAX_DEPTH} levels deep")
            self.parents.append((self.items, event.anchor, self.written + self.aliased))
            self.items = []
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            value = self._merged(self.items) if kind == "MappingEndEvent" else self.items
            self.items, anchor, start = self.parents.pop()
            self._add(value, anchor, self.written + self.aliased - start)

    def _add(self, value: Any, anchor: str | None, size: int) -> None:
        self.items.append(value)
        if anchor:
            self.anchors[anchor] = value, size

    def _add_alias(self, anchor: str) -> None:
        if anchor not in self.anchors:
            raise InputError(
                f"*{anchor} names no earlier anchor; put quotes round a pattern that starts with *"
            )
        value, size = self.anchors[anchor]
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise InputError(f"aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        self.items.append(value)

    @staticmethod
    def _merged(items: list[Any]) -> dict[str, Any]:
        keys = items[::2]
        if any(isinstance(key, dict | list) for key in keys):
            raise InputError("a key must be text, not a list or a mapping")
        keys = [key if isinstance(key, str) else json.dumps(key) for key in keys]
        mapping = _mapping(list(zip(keys, items[1::2], strict=True)))
        defaults = mapping.pop("<<", [])
        merged: dict[str, Any] = {}
        for default in reversed(defaults) if isinstance(defaults, list) else [defaults]:
            if not isinstance(default, dict):
                raise InputError("<< must name a mapping")
            merged.update(default)
        return merged | mapping if merged else mapping
